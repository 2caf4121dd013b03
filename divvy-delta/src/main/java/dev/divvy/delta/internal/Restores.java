package dev.divvy.delta.internal;

import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.snapshot.LoadState;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Finds what {@code RESTORE} has undone. It brings back old files, but not old {@code txn} actions.
 */
final class Restores {
  private Restores() {}

  /** The last state of the loads whose rows the table has not lost to a restore. */
  static Optional<LoadState> stateInEffect(DeltaLog log, LoadState last) throws IOException {
    Optional<LoadState> state = Optional.of(last);
    long version = log.version();
    try {
      while (state.isPresent() && state.get().id() != 0 && version > state.get().after() + 1) {
        long before = isRestore(log, version) ? restoredBy(log, version) : version - 1;
        state = state.get().newestThat(log.root, load -> load.after() < before);
        version = before;
      }
    } catch (NoSuchFileException e) {
      // The log has been cleaned up this far, and nothing shows that a load was undone.
    }
    return state;
  }

  private static boolean isRestore(DeltaLog log, long version) throws IOException {
    try (Cursor<Struct> infos = actionsOf(log, version, "commitInfo")) {
      Struct info = infos.next();
      return info != null && "RESTORE".equals(info.members().get("operation"));
    }
  }

  /**
   * The newest version that has the files which a restore has left. It undoes commits until no
   * difference remains, since a restore may name its version by a time in an unknown zone. If none
   * has them, no load counts as undone.
   */
  private static long restoredBy(DeltaLog log, long restore) throws IOException {
    Set<AddFile.Key> extra = filesOf(log, restore, "remove");
    Set<AddFile.Key> missing = filesOf(log, restore, "add");
    for (long version = restore - 1; version >= 0; version--) {
      if (extra.isEmpty() && missing.isEmpty()) {
        return version;
      }
      Set<AddFile.Key> removed = filesOf(log, version, "remove");
      // A commit that changes no data and removes nothing only lists files again, as with new
      // statistics.
      if (!removed.isEmpty()
          || actionsOf(log, version, "add")
              .map(add -> add.is("dataChange"))
              .toList()
              .contains(true)) {
        undo(filesOf(log, version, "add"), extra, missing);
        undo(removed, missing, extra);
      }
    }
    return restore - 1;
  }

  /** Each file either settles a difference or makes one of the other kind. */
  private static void undo(
      Set<AddFile.Key> files, Set<AddFile.Key> settled, Set<AddFile.Key> made) {
    for (AddFile.Key file : files) {
      if (!settled.remove(file)) {
        made.add(file);
      }
    }
  }

  private static Set<AddFile.Key> filesOf(DeltaLog log, long version, String kind)
      throws IOException {
    return new HashSet<>(
        actionsOf(log, version, kind).map(action -> AddFile.Key.of(action, log.root)).toList());
  }

  private static Cursor<Struct> actionsOf(DeltaLog log, long version, String kind)
      throws IOException {
    return new LogLines(DeltaLog.inputOf(log.root.io().status(log.commitFile(version))))
        .filter(line -> line.contains(kind))
        .flatMap(line -> Cursor.over(Struct.parse(line).child(kind).stream().toList()));
  }
}
