package dev.divvy.delta.internal;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.InputFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Streams the last action on each file of a table, with all its members. It holds only the keys of
 * the files that the commits since the last checkpoint name.
 */
final class Replay {
  private Replay() {}

  /** Gives an {@code add} for each file of the table, and a {@code remove} for each tombstone. */
  static Cursor<Struct> of(DeltaLog log) {
    Map<AddFile.Key, Long> lastPlaces = new HashMap<>();
    long[] places = {0, 0};
    committed(log).drain(action -> lastPlaces.put(keyOf(action, log), places[0]++));
    Cursor<Struct> old =
        Cursor.over(log.checkpoint().stream().toList())
            .flatMap(
                base ->
                    onFiles(
                        base.actions(List.of(Actions.ADD, Actions.REMOVE)), base.parts().get(0)))
            .filter(action -> !lastPlaces.containsKey(keyOf(action, log)));
    Cursor<Struct> recent =
        committed(log)
            .filter(action -> Objects.equals(lastPlaces.get(keyOf(action, log)), places[1]++));
    return Cursor.over(List.of(old, recent)).flatMap(part -> part);
  }

  private static Cursor<Struct> committed(DeltaLog log) {
    InputFile.expect(log.commits().stream().map(DeltaLog::inputOf).toList());
    return Cursor.over(log.commits())
        .flatMap(
            commit -> onFiles(new LogLines(DeltaLog.inputOf(commit)).map(Struct::parse), commit));
  }

  /** A removal that states no time gets that of the file which holds it. */
  private static Cursor<Struct> onFiles(Cursor<Struct> actions, FileStatus source) {
    return actions
        .filter(action -> action.child("add").or(() -> action.child("remove")).isPresent())
        .map(
            action ->
                action
                    .child("remove")
                    .map(remove -> remove.orElse("deletionTimestamp", source.modifiedMillis()))
                    .map(remove -> remove.as("remove"))
                    .orElse(action));
  }

  private static AddFile.Key keyOf(Struct action, DeltaLog log) {
    return AddFile.Key.of(
        action.child("add").orElseGet(() -> action.childOrEmpty("remove")), log.root);
  }
}
