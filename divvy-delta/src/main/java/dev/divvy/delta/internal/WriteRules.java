package dev.divvy.delta.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.snapshot.Snapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a table asks of a writer that changes its rows. Divvy refuses what it cannot enforce. */
final class WriteRules {
  private static final String CONSTRAINT = "delta.constraints.";

  /** By the key in a field's metadata that shows each. */
  private static final Map<String, String> UNENFORCED =
      Map.of(
          "delta.invariants", "an invariant on",
          "delta.generationExpression", "the generated column",
          "delta.identity.start", "the identity column",
          "__CHAR_VARCHAR_TYPE_STRING", "a limit on the length of");

  private WriteRules() {}

  static void require(String table, Metadata metadata, boolean removesRows) {
    Optional<String> rule = unenforced(metadata);
    if (rule.isPresent()) {
      throw Snapshots.unenforced(table, rule.get());
    } else if (removesRows) {
      requireDeletable(table, metadata);
    }
  }

  private static Optional<String> unenforced(Metadata metadata) {
    List<String> rules = new ArrayList<>();
    for (Object key : metadata.properties().members().keySet()) {
      if (key.toString().toLowerCase(Locale.ROOT).startsWith(CONSTRAINT)) {
        rules.add("the CHECK constraint '" + key.toString().substring(CONSTRAINT.length()) + "'");
      }
    }
    forEachField(
        metadata,
        (path, notes) ->
            UNENFORCED.forEach(
                (key, rule) -> {
                  if (notes.members().containsKey(key)) {
                    rules.add(rule + " '" + String.join(".", path) + "'");
                  }
                }));
    return rules.stream().findFirst();
  }

  /** A property or a rule that a rewrite of all rows with other types could break. */
  static Optional<String> againstRetyping(Metadata metadata) {
    return Stream.of("delta.appendOnly", "delta.enableChangeDataFeed", "delta.enableRowTracking")
        .filter(metadata.properties()::is)
        .findFirst()
        .or(() -> unenforced(metadata));
  }

  static void requireDeletable(String table, Metadata metadata) {
    if (metadata.properties().is("delta.appendOnly")) {
      throw new BadInputException(
          Message.of(
              table
                  + " has delta.appendOnly, so its rows cannot be replaced or deleted; add to it with ",
              Option.APPEND));
    }
  }

  /** The paths of the fields that have a default value. */
  static List<List<String>> defaulted(Metadata metadata) {
    List<List<String>> paths = new ArrayList<>();
    forEachField(
        metadata,
        (path, notes) -> {
          if (notes.members().containsKey("CURRENT_DEFAULT")) {
            paths.add(path);
          }
        });
    return paths;
  }

  private static void forEachField(Metadata metadata, BiConsumer<List<String>, Struct> action) {
    forEachField(Struct.parse(metadata.schemaString()).members(), List.of(), action);
  }

  /** Shows the path and the metadata of each field inside some part of a schema's JSON. */
  private static void forEachField(
      @Nullable Object json, List<String> path, BiConsumer<List<String>, Struct> action) {
    if (json instanceof List<?> fields) {
      fields.forEach(field -> forEachField(field, path, action));
    } else if (json instanceof Map<?, ?> node && node.get("name") instanceof String name) {
      List<String> inner = Stream.concat(path.stream(), Stream.of(name)).toList();
      action.accept(inner, new Struct(node).childOrEmpty("metadata"));
      forEachField(node.get("type"), inner, action);
    } else if (json instanceof Map<?, ?> type) {
      type.values().forEach(part -> forEachField(part, path, action));
    }
  }
}
