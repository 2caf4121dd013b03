package dev.divvy.avro.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What some schemas say of their values beyond the columns' types: what a plain number or string
 * stands for. Rows of schemas that disagree cannot be mixed.
 */
final class Meanings {
  private final Map<String, String> byPath = new HashMap<>();

  /** Takes a schema that is not recursive, and says how it contradicts those before, if it does. */
  Optional<String> add(Schema schema) {
    return Optional.ofNullable(add(schema, ""));
  }

  private @Nullable String add(Schema schema, String path) {
    return switch (schema.getType()) {
      case RECORD ->
          first(
              schema.getFields().stream()
                  .map(field -> add(field.schema(), path + "." + field.name())));
      case ARRAY -> add(schema.getElementType(), path);
      case MAP -> add(schema.getValueType(), path);
      case UNION -> addBranches(Shapes.withoutNull(schema.getTypes()), path);
      default -> addLeaf(schema, path);
    };
  }

  private @Nullable String addLeaf(Schema leaf, String path) {
    LogicalType logical = leaf.getLogicalType();
    // These are read as the bytes that they are stored as, so their columns' types do not tell them
    // from plain values.
    boolean isOpaque = logical != null && logical.getName().matches("big-decimal|duration");
    if (leaf.getType() == Schema.Type.BYTES || leaf.getType() == Schema.Type.FIXED) {
      String conflict =
          note(
              path,
              "bytes",
              isOpaque ? leaf.getProp(LogicalType.LOGICAL_TYPE_PROP) : "other bytes");
      if (conflict != null) {
        return conflict;
      }
    }
    return logical != null
        ? null
        : first(
            Stream.of("connect.name", LogicalType.LOGICAL_TYPE_PROP)
                .map(key -> note(path, key, leaf.getProp(key))));
  }

  private @Nullable String addBranches(List<Schema> types, String path) {
    if (types.size() == 1) {
      return add(types.get(0), path);
    }
    return first(types.stream().map(type -> add(type, path + "." + Shapes.memberOf(type, types))));
  }

  private @Nullable String note(String path, String key, @Nullable String meaning) {
    String known = meaning == null ? null : byPath.putIfAbsent(path + " " + key, meaning);
    return known == null || known.equals(meaning)
        ? null
        : "'%s' is %s, and in an earlier file %s; such rows cannot be mixed, so keep their files apart"
            .formatted(path.isEmpty() ? "value" : path.substring(1), meaning, known);
  }

  private static @Nullable String first(Stream<@Nullable String> conflicts) {
    return conflicts.filter(Objects::nonNull).findFirst().orElse(null);
  }
}
