package dev.divvy.delta.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds fields to a schema's JSON, and changes their types. All else stays just as it is spelled.
 */
final class SchemaEditor {
  private static final String LAST_ID = "delta.columnMapping.maxColumnId";
  private static final String TYPE_CHANGES = "delta.typeChanges";

  /** Without column mapping, Spark takes no name that has one of these. */
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\\n\\t=]");

  private static final Set<String> OF_CHANGE_FEED =
      Set.of("_change_type", "_commit_version", "_commit_timestamp");

  /** The key that holds the type of each part of a list or a map. */
  private static final Map<String, String> PARTS =
      Map.of("element", "elementType", "key", "keyType", "value", "valueType");

  private final String table;
  private final Protocol protocol;
  private final Metadata metadata;

  /** Whether no file keeps an old type, so that readers need no record of the changes. */
  private final boolean rewritesFiles;

  private Object schema;
  private long lastId;

  SchemaEditor(String table, Protocol protocol, Metadata metadata, boolean rewritesFiles) {
    this.table = table;
    this.protocol = protocol;
    this.metadata = metadata;
    this.rewritesFiles = rewritesFiles;
    this.schema = Struct.parse(metadata.schemaString()).members();
    this.lastId =
        Math.max(
            Long.parseLong(
                Objects.requireNonNullElse(metadata.properties().textOrNull(LAST_ID), "0")),
            highestId(metadata.declaredSchema(table).fields()));
  }

  private static int highestId(List<TableField> fields) {
    return fields.stream()
        .mapToInt(field -> Math.max(field.id(), highestId(field.children())))
        .max()
        .orElse(0);
  }

  static boolean needsMapping(String name) {
    return NEEDS_MAPPING.matcher(name).find();
  }

  private boolean mapsColumns() {
    return !metadata.columnMapping().equals("none");
  }

  void apply(TableDefinition.Change change) {
    schema = edited(schema, change, 0);
  }

  /** The members of the table's metadata that have changed. */
  Map<String, Object> result() {
    Map<Object, Object> properties = new LinkedHashMap<>(metadata.properties().members());
    if (mapsColumns()) {
      properties.put(LAST_ID, Long.toString(lastId));
    }
    return Struct.of("schemaString", JsonValues.toJson(schema), "configuration", properties);
  }

  /** A type that lies so deep on the path of a change, once that has been made. */
  private Object edited(Object json, TableDefinition.Change change, int depth) {
    Map<Object, Object> type = new LinkedHashMap<>((Map<?, ?>) json);
    boolean isLast = depth == change.parent().size();
    String name = isLast ? change.field().name() : change.parent().get(depth);
    String path =
        Stream.concat(change.parent().stream(), Stream.of(change.field().name()))
            .collect(Collectors.joining("."));
    if (!(type.get("fields") instanceof List<?> old)) {
      String part = requireNonNull(PARTS.get(name));
      if ((isLast && !rewritesFiles) || !type.containsKey(part)) {
        throw Snapshots.cannotHold(
            table, path, change.field().type(), "until an engine has changed it");
      }
      type.put(
          part,
          isLast
              ? typeOf(change.field(), path)
              : edited(requireNonNull(type.get(part)), change, depth + 1));
      return type;
    }
    List<Object> fields = new ArrayList<>(old);
    int index =
        fields.stream().map(field -> ((Map<?, ?>) field).get("name")).toList().indexOf(name);
    if (index < 0) {
      fields.add(newField(change.field(), path));
    } else {
      Map<Object, Object> field = new LinkedHashMap<>((Map<?, ?>) fields.get(index));
      Object before = requireNonNull(field.get("type"));
      field.put("type", isLast ? typeOf(change.field(), path) : edited(before, change, depth + 1));
      if (rewritesFiles) {
        Map<Object, Object> notes = notesOf(new Struct(field));
        notes.remove(TYPE_CHANGES);
        field.put("metadata", notes);
      } else if (isLast && !before.equals("void")) {
        field.put("metadata", withTypeChange(new Struct(field), before));
      }
      fields.set(index, field);
    }
    type.put("fields", fields);
    return type;
  }

  private static Map<Object, Object> notesOf(Struct field) {
    return new LinkedHashMap<>(field.childOrEmpty("metadata").members());
  }

  private static Map<Object, Object> withTypeChange(Struct field, Object before) {
    Map<Object, Object> notes = notesOf(field);
    List<Object> changes = new ArrayList<>(new Struct(notes).list(TYPE_CHANGES));
    changes.add(Struct.of("fromType", before, "toType", field.text("type")));
    notes.put(TYPE_CHANGES, changes);
    return notes;
  }

  private Map<String, Object> newField(TableField field, String path) {
    boolean isReserved =
        OF_CHANGE_FEED.contains(path) && metadata.properties().is("delta.enableChangeDataFeed");
    if (isReserved || (!mapsColumns() && needsMapping(field.name()))) {
      throw new BadInputException(
          table
              + " can have no column called '"
              + path
              + (isReserved ? "' beside its change feed" : "' without column mapping")
              + "; rename it, or drop it");
    }
    Map<String, Object> notes =
        mapsColumns()
            ? Struct.of(
                "delta.columnMapping.id",
                ++lastId,
                "delta.columnMapping.physicalName",
                "col-" + UUID.randomUUID())
            : Map.of();
    return Struct.of(
        "name", field.name(), "type", typeOf(field, path), "nullable", true, "metadata", notes);
  }

  private Object typeOf(TableField field, String path) {
    List<TableField> parts = field.children();
    Type type = field.type();
    if (type instanceof Type.Struct) {
      return Struct.of(
          "type",
          "struct",
          "fields",
          parts.stream().map(part -> newField(part, path + "." + part.name())).toList());
    } else if (type instanceof Type.ListOf) {
      return Struct.of(
          "type", "array", "elementType", typeOf(parts.get(0), path), "containsNull", true);
    } else if (type instanceof Type.MapOf) {
      return Struct.of(
          "type",
          "map",
          "keyType",
          typeOf(parts.get(0), path),
          "valueType",
          typeOf(parts.get(1), path),
          "valueContainsNull",
          true);
    } else if (type == Type.TIME || type == Type.UUID) {
      throw Snapshots.cannotHold(table, path, type, "as a Delta Lake table");
    } else if (type == Type.TIMESTAMP_NTZ && !protocol.has(Protocol.LOCAL_TIMES)) {
      throw Snapshots.cannotHold(
          table, path, type, "without the table feature " + Protocol.LOCAL_TIMES);
    } else if (type == Type.INT) {
      return field.storage() == null
          ? "integer"
          : field.storage().bits() == Byte.SIZE ? "byte" : "short";
    }
    return type.toString();
  }
}
