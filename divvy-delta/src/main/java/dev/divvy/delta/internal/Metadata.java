package dev.divvy.delta.internal;

import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's schema and its properties.
 *
 * @param columnMapping the mode in effect, which is {@code none} unless the protocol has the
 *     feature
 */
record Metadata(
    String id,
    String format,
    String schemaString,
    List<String> partitionColumns,
    Struct properties,
    String columnMapping) {
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d\\d?), ?(\\d\\d?)\\)");

  static Metadata of(Struct action, Protocol protocol) {
    Struct properties = action.childOrEmpty("configuration");
    String mode =
        protocol.allowsColumnMapping() ? properties.textOrNull("delta.columnMapping.mode") : null;
    return new Metadata(
        action.text("id"),
        action.childOrEmpty("format").text("provider"),
        action.text("schemaString"),
        action.texts("partitionColumns"),
        properties,
        mode == null ? "none" : mode.toLowerCase(Locale.ROOT));
  }

  /** All columns, those of the partitions too. */
  TableSchema schema(String table) {
    TableSchema declared = declaredSchema(table);
    return declared.with(declared.fields().stream().map(Metadata::optional).toList());
  }

  /** Writers have not always held old files to NOT NULL, so a reader does not count on it. */
  private static TableField optional(TableField field) {
    List<TableField> children = field.children().stream().map(Metadata::optional).toList();
    return (children.isEmpty() ? field : field.withChildren(children)).required(false);
  }

  /** The same with NOT NULL, as new rows have to be. */
  TableSchema declaredSchema(String table) {
    if (!format.equals("parquet")) {
      throw Snapshots.unsupported(table, "the file format " + format);
    }
    return new TableSchema(
        members(Struct.parse(schemaString), table), columnMapping.equals("id"), true);
  }

  /** The columns that the table is partitioned by, in that order. */
  List<TableField> keys(TableSchema schema) {
    return partitionColumns.stream()
        .map(
            name ->
                schema.fields().stream()
                    .filter(field -> field.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() -> new Struct.MalformedException("it has no column " + name)))
        .toList();
  }

  private List<TableField> members(Struct struct, String table) {
    List<TableField> members = new ArrayList<>();
    for (Object element : struct.list("fields")) {
      Struct member = new Struct(element instanceof Map<?, ?> map ? map : Map.of());
      TableField field =
          field(member.text("name"), member, "type", table).required(forbids(member, "nullable"));
      if (!columnMapping.equals("none")) {
        String stored = member.childOrEmpty("metadata").text("delta.columnMapping.physicalName");
        field =
            field.storedAs(
                stored,
                List.of(stored),
                (int) member.childOrEmpty("metadata").number("delta.columnMapping.id"));
      }
      members.add(field);
    }
    return members;
  }

  /** Takes the object that holds the type, and the type's key in it. */
  private TableField field(String name, Struct holder, String key, String table) {
    if (holder.members().get(key) instanceof String primitive) {
      return leaf(name, primitive, table);
    }
    Struct type = holder.childOrEmpty(key);
    return switch (type.text("type")) {
      case "struct" -> TableField.struct(name, members(type, table));
      case "array" ->
          TableField.list(
              name,
              field("element", type, "elementType", table).required(forbids(type, "containsNull")));
      case "map" ->
          TableField.map(
              name,
              field("key", type, "keyType", table),
              field("value", type, "valueType", table)
                  .required(forbids(type, "valueContainsNull")));
      case "udt" -> field(name, type, "sqlType", table);
      default -> throw Snapshots.unsupported(table, "the type " + type.text("type"));
    };
  }

  private static boolean forbids(Struct holder, String nulls) {
    return !holder.find(nulls, Boolean.class).orElse(true);
  }

  private static TableField leaf(String name, String type, String table) {
    Matcher decimal = DECIMAL.matcher(type);
    if (decimal.matches()) {
      return TableField.of(
          name,
          new Type.Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2))));
    } else if (type.equals("void")) {
      return TableField.ofVoid(name);
    } else if (type.equals("byte") || type.equals("short")) {
      return TableField.leaf(
          name,
          Type.INT,
          new Storage(Storage.Physical.INTEGER, 4, type.equals("byte") ? 8 : 16, false, 0));
    }
    return TableField.of(
        name,
        switch (type) {
          case "string" -> Type.STRING;
          case "integer" -> Type.INT;
          case "long" -> Type.LONG;
          case "float" -> Type.FLOAT;
          case "double" -> Type.DOUBLE;
          case "boolean" -> Type.BOOLEAN;
          case "binary" -> Type.BINARY;
          case "date" -> Type.DATE;
          case "timestamp" -> Type.TIMESTAMP;
          case "timestamp_ntz" -> Type.TIMESTAMP_NTZ;
          case "variant" -> Type.JSON;
          default -> throw Snapshots.unsupported(table, "the type " + type);
        });
  }
}
