package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.type.Column;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A table's partitions and its sort order as Divvy's key expressions, whose transforms are
 * Iceberg's.
 */
record IcebergKeys(String table, IcebergSchema schema) {
  private static final Pattern TRANSFORM =
      Pattern.compile("identity|(year|month|day|hour)|(bucket|truncate)\\[(\\d+)]");

  String expression(Transform<?, ?> transform, int sourceId) {
    Matcher call = TRANSFORM.matcher(transform.toString());
    if (!call.matches()) {
      throw Snapshots.unsupported(table, "the transform " + transform);
    }
    String column = String.join(".", schema.pathOf(sourceId));
    return call.group(1) != null
        ? call.group(1) + "(" + column + ")"
        : call.group(2) != null ? call.group(2) + "(" + call.group(3) + "," + column + ")" : column;
  }

  List<String> sortBy(SortOrder order) {
    return order.fields().stream()
        .map(
            field ->
                expression(field.transform(), field.sourceId())
                    + (field.direction() == SortDirection.DESC ? " desc" : " asc")
                    + (field.nullOrder() == NullOrder.NULLS_FIRST ? " nulls first" : " nulls last"))
        .toList();
  }

  /** One for each field that can have a value. */
  List<String> keysOf(PartitionSpec spec) {
    return spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .map(field -> keyName(field) + "=" + expression(field.transform(), field.sourceId()))
        .toList();
  }

  /** It must be no column's. */
  private static String keyName(PartitionField field) {
    return "partition " + field.name().replace("=", "%3D").strip();
  }

  /** The partition of rows that have these values of {@link #keysOf}, under any names. */
  StructLike partitionOf(PartitionSpec spec, PartitionValues keys) {
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int i = 0, key = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      String text = field.transform().isVoid() ? null : keys.values().get(key++);
      partition.set(i, text == null ? null : valueOf(field, text));
    }
    return partition;
  }

  private Object valueOf(PartitionField field, String text) {
    String transform = field.transform().toString();
    Types.NestedField source = schema.schema.findField(field.sourceId());
    return switch (transform.replaceFirst("\\[.*", "")) {
      case "bucket" -> Integer.parseInt(text);
      case "year" -> Integer.parseInt(text) - LocalDate.EPOCH.getYear();
      case "month" ->
          Math.toIntExact(
              ChronoUnit.MONTHS.between(YearMonth.from(LocalDate.EPOCH), YearMonth.parse(text)));
      case "day" -> daysOf(text);
      case "hour" ->
          24 * daysOf(text.substring(0, text.length() - 3))
              + Integer.parseInt(text.substring(text.length() - 2));
      default ->
          IcebergValues.toIceberg(
              source.type(),
              requireNonNull(
                  dev.divvy.table.internal.spi.PartitionSpec.NONE.parse(
                      text, schema.fieldOf(source).type())));
    };
  }

  private static int daysOf(String date) {
    return Math.toIntExact(LocalDate.parse(date).toEpochDay());
  }

  /** The keys that have the type of their column, or are buckets. Others are spelled as times. */
  List<Column> typesOf(Collection<PartitionSpec> specs) {
    Map<String, Column> keys = new LinkedHashMap<>();
    for (PartitionField field : specs.stream().flatMap(spec -> spec.fields().stream()).toList()) {
      String transform = field.transform().toString();
      Types.NestedField source = schema.schema.findField(field.sourceId());
      if (transform.startsWith("bucket")) {
        keys.put(field.name(), new Column(field.name(), dev.divvy.table.type.Type.INT));
      } else if (source != null
          && (transform.equals("identity") || transform.startsWith("truncate"))) {
        keys.put(field.name(), new Column(field.name(), schema.fieldOf(source).type()));
      }
    }
    return List.copyOf(keys.values());
  }

  /** A file's partition as its folders' names spell it, for a user to choose by. */
  static PartitionValues spelled(PartitionSpec spec, StructLike partition) {
    return spelled(spec, partition, PartitionField::name);
  }

  /**
   * The same by the ids of its fields, so that it cannot be taken for values of {@link #keysOf}.
   */
  static PartitionValues identify(PartitionSpec spec, StructLike partition) {
    return spelled(spec, partition, field -> "partition field #" + field.fieldId());
  }

  private static PartitionValues spelled(
      PartitionSpec spec, StructLike partition, Function<PartitionField, String> nameOf) {
    List<String> names = new ArrayList<>();
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      Object value = partition.get(i, Object.class);
      if (!field.transform().isVoid()) {
        names.add(nameOf.apply(field));
        values.add(
            value == null
                ? null
                : spell(field.transform(), spec.partitionType().fields().get(i), value));
      }
    }
    return new PartitionValues(names, values);
  }

  @SuppressWarnings("unchecked") // The value is one of this transform's results.
  private static <T> String spell(
      Transform<?, T> transform, Types.NestedField result, Object value) {
    return transform.toHumanString(result.type(), (T) value);
  }
}
