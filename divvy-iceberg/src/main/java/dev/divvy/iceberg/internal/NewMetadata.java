package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;

/** Says in Iceberg's terms what a new table, or a new field, is to be. */
final class NewMetadata {
  /** A key as Divvy describes it. Iceberg has no use for its time zone. */
  private static final Pattern TRANSFORM =
      Pattern.compile(
          "(?s)(year|month|day|hour|bucket|truncate)\\((?:(\\d+), )?(.*)\\)(?: of numbers| in \\S+)?");

  private int lastId;

  private NewMetadata() {}

  /** Its fields have the ids that any catalog will give them. */
  static TableMetadata of(String table, TableDefinition.Blueprint blueprint, String location) {
    List<TableField> columns = new ArrayList<>(blueprint.columns());
    Map<String, String> hidden = new HashMap<>();
    for (var key : blueprint.keys().keys()) {
      String from = key.derivedFrom();
      boolean isColumn = columns.stream().anyMatch(column -> column.name().equals(key.name()));
      // The input's folders may have the key as a column, which stays only if it cannot be
      // computed.
      if (from != null && !(isColumn && from.contains(") in "))) {
        columns.removeIf(column -> column.name().equals(key.name()));
        hidden.put(key.name(), from);
      }
    }
    Schema schema = new Schema(new NewMetadata().fieldsOf(columns));
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (var key : blueprint.keys().keys()) {
      String from = hidden.getOrDefault(key.name(), key.name());
      try {
        add(spec, key.name(), from, hidden.containsKey(key.name())).build();
      } catch (IllegalArgumentException | ValidationException e) {
        throw new BadInputException(
            Message.of(
                "Iceberg cannot partition "
                    + table
                    + " by "
                    + from
                    + " ("
                    + e.getMessage()
                    + "); choose another key, or give its column a type with ",
                Option.SCHEMA));
      }
    }
    SortOrder.Builder order = SortOrder.builderFor(schema);
    blueprint
        .order()
        .forEach(
            key ->
                order.sortBy(
                    String.join(".", key.path()),
                    key.isDescending() ? SortDirection.DESC : SortDirection.ASC,
                    key.hasNullsFirst() ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST));
    return TableMetadata.newTableMetadata(
        schema, spec.build(), order.build(), location, propertiesOf(blueprint.defaults()));
  }

  private static PartitionSpec.Builder add(
      PartitionSpec.Builder spec, String name, String from, boolean isDerived) {
    Matcher call = TRANSFORM.matcher(from);
    if (!isDerived || !call.matches()) {
      return spec.identity(from, name);
    }
    String source = call.group(3);
    return switch (call.group(1)) {
      case "year" -> spec.year(source, name);
      case "month" -> spec.month(source, name);
      case "day" -> spec.day(source, name);
      case "hour" -> spec.hour(source, name);
      case "bucket" -> spec.bucket(source, Integer.parseInt(call.group(2)), name);
      default -> spec.truncate(source, Integer.parseInt(call.group(2)), name);
    };
  }

  private static Map<String, String> propertiesOf(WriteDefaults defaults) {
    Map<String, String> properties = new HashMap<>();
    Compression codec = defaults.compression();
    if (codec != null) {
      properties.put(
          TableProperties.PARQUET_COMPRESSION,
          codec == Compression.NONE
              ? "uncompressed"
              : codec == Compression.LZ4 ? "lz4_raw" : codec.toString());
    }
    if (defaults.size() != null && defaults.size().unit() == Goal.Unit.BYTES) {
      properties.put(
          TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, Long.toString(defaults.size().amount()));
    }
    return properties;
  }

  /** The ids inside it are only for now. */
  static org.apache.iceberg.types.Type typeOf(TableField field) {
    return new NewMetadata().convert(field);
  }

  private List<Types.NestedField> fieldsOf(List<TableField> fields) {
    return fields.stream()
        .map(field -> Types.NestedField.optional(++lastId, field.name(), convert(field)))
        .toList();
  }

  private org.apache.iceberg.types.Type convert(TableField field) {
    List<TableField> parts = field.children();
    if (field.type() instanceof Type.Struct) {
      return Types.StructType.of(fieldsOf(parts));
    } else if (field.type() instanceof Type.ListOf) {
      return Types.ListType.ofOptional(++lastId, convert(parts.get(0)));
    } else if (field.type() instanceof Type.MapOf) {
      int keyId = ++lastId;
      return Types.MapType.ofOptional(
          keyId, ++lastId, convert(parts.get(0)), convert(parts.get(1)));
    }
    return field.type() == Type.TIMESTAMP
        ? Types.TimestampType.withZone()
        : field.type() == Type.TIMESTAMP_NTZ
            ? Types.TimestampType.withoutZone()
            : Types.fromPrimitiveString(field.type().toString());
  }
}
