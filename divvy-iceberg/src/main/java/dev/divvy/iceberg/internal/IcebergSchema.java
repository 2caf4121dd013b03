package dev.divvy.iceberg.internal;

import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** A table's current schema in Divvy's terms. */
final class IcebergSchema {
  private static final Storage NANOSECONDS = new Storage(Storage.Physical.INTEGER, 8, 64, false, 1);

  private final String table;
  final Schema schema;
  private final NameMapping names;
  private final Map<Integer, Integer> parents;

  IcebergSchema(LoadedTable loaded) {
    this(loaded.name, loaded.table.operations().current());
  }

  IcebergSchema(String table, TableMetadata metadata) {
    this.table = table;
    this.schema = metadata.schema();
    this.names =
        NameMappingParser.fromJson(
            metadata.properties().getOrDefault(TableProperties.DEFAULT_NAME_MAPPING, "[]"));
    this.parents = TypeUtil.indexParents(schema.asStruct());
  }

  /** Takes columns to add after the table's own. */
  TableSchema toDivvy(List<Types.NestedField> hidden) {
    return new TableSchema(
        Stream.concat(schema.columns().stream(), hidden.stream()).map(this::fieldOf).toList(),
        true,
        false);
  }

  /** The names that lead to a field. */
  List<String> pathOf(int id) {
    if (schema.findField(id) == null) {
      throw Snapshots.unsupported(
          table, "the dropped column with the id " + id + " in its deletes or its layout");
    }
    List<String> path = new ArrayList<>();
    for (Integer step = id; step != null; step = parents.get(step)) {
      path.add(0, schema.findField(step).name());
    }
    return path;
  }

  /** Whether only structs lie around a field. */
  boolean isInStructs(int id) {
    Integer parent = parents.get(id);
    return parent == null || (schema.findType(parent).isStructType() && isInStructs(parent));
  }

  TableField fieldOf(Types.NestedField field) {
    if (field.initialDefault() != null
        && (parents.containsKey(field.fieldId()) || !field.type().isPrimitiveType())) {
      throw Snapshots.unsupported(
          table, "a default value for the nested field '" + field.name() + "'");
    }
    MappedField mapped = names.find(field.fieldId());
    return typed(field.name(), field.type())
        .required(field.isRequired())
        .storedAs(
            field.name(),
            mapped == null ? List.of() : List.copyOf(mapped.names()),
            field.fieldId());
  }

  private TableField typed(String name, org.apache.iceberg.types.Type type) {
    List<TableField> children =
        type.isNestedType()
            ? type.asNestedType().fields().stream().map(this::fieldOf).toList()
            : List.of();
    return switch (type.typeId()) {
      case STRUCT -> TableField.struct(name, children);
      case LIST -> TableField.list(name, children.get(0));
      case MAP -> TableField.map(name, children.get(0), children.get(1));
      case BOOLEAN -> TableField.of(name, Type.BOOLEAN);
      case INTEGER -> TableField.of(name, Type.INT);
      case LONG -> TableField.of(name, Type.LONG);
      case FLOAT -> TableField.of(name, Type.FLOAT);
      case DOUBLE -> TableField.of(name, Type.DOUBLE);
      case DATE -> TableField.of(name, Type.DATE);
      case TIME -> TableField.of(name, Type.TIME);
      case STRING -> TableField.of(name, Type.STRING);
      case UUID -> TableField.of(name, Type.UUID);
      case BINARY -> TableField.of(name, Type.BINARY);
      case VARIANT -> TableField.of(name, Type.JSON);
      case UNKNOWN -> TableField.ofVoid(name);
      case FIXED ->
          TableField.leaf(
              name,
              Type.BINARY,
              Storage.of(Storage.Physical.BYTES, ((Types.FixedType) type).length()));
      case DECIMAL ->
          TableField.of(
              name,
              new Type.Decimal(
                  ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale()));
      case TIMESTAMP ->
          TableField.of(name, timestamp(((Types.TimestampType) type).shouldAdjustToUTC()));
      case TIMESTAMP_NANO ->
          TableField.leaf(
              name, timestamp(((Types.TimestampNanoType) type).shouldAdjustToUTC()), NANOSECONDS);
      default -> throw Snapshots.unsupported(table, "the type " + type);
    };
  }

  private static Type timestamp(boolean isMoment) {
    return isMoment ? Type.TIMESTAMP : Type.TIMESTAMP_NTZ;
  }
}
