package dev.divvy.iceberg.internal;

import dev.divvy.table.internal.spi.FileStats;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Optional;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** A new file's statistics, for the columns and in the detail that a table's properties ask for. */
record IcebergMetrics(IcebergSchema schema, MetricsConfig config) {
  Metrics of(long rows, FileStats stats) {
    Metrics metrics =
        new Metrics(
            rows,
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>(),
            new HashMap<>());
    schema.schema.columns().forEach(column -> add(column, false, stats, metrics));
    return metrics;
  }

  private void add(Types.NestedField field, boolean isRepeated, FileStats stats, Metrics metrics) {
    Type type = field.type();
    if (type.isNestedType()) {
      type.asNestedType()
          .fields()
          .forEach(child -> add(child, isRepeated || !type.isStructType(), stats, metrics));
      return;
    }
    int id = field.fieldId();
    FileStats.Column column = stats.columns().get(schema.pathOf(id));
    MetricsModes.MetricsMode mode = config.columnMode(id);
    if (column == null || mode instanceof MetricsModes.None) {
      return;
    }
    metrics.columnSizes().put(id, column.bytes());
    if (isRepeated) {
      return;
    }
    metrics.valueCounts().put(id, metrics.recordCount());
    metrics.nullValueCounts().put(id, column.nulls());
    if (type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE) {
      metrics.nanValueCounts().put(id, column.nans());
    }
    if (!(mode instanceof MetricsModes.Counts)) {
      int length =
          mode instanceof MetricsModes.Truncate truncate ? truncate.length() : Integer.MAX_VALUE;
      bound(type, column.min(), length, false)
          .ifPresent(bound -> metrics.lowerBounds().put(id, bound));
      bound(type, column.max(), length, true)
          .ifPresent(bound -> metrics.upperBounds().put(id, bound));
    }
  }

  private static Optional<ByteBuffer> bound(
      Type type, @Nullable Object value, int length, boolean isUpper) {
    return Optional.ofNullable(value)
        .map(found -> shortened(type, IcebergValues.toIceberg(type, found), length, isUpper))
        .map(bound -> Conversions.toByteBuffer(type, bound));
  }

  /** Null if no shorter value is greater. */
  private static @Nullable Object shortened(Type type, Object value, int length, boolean isUpper) {
    if (value instanceof String text) {
      return isUpper
          ? UnicodeUtil.truncateStringMax(text, length)
          : UnicodeUtil.truncateStringMin(text, length);
    } else if (value instanceof ByteBuffer bytes && type.typeId() == Type.TypeID.BINARY) {
      return isUpper
          ? BinaryUtil.truncateBinaryMax(bytes, length)
          : BinaryUtil.truncateBinaryMin(bytes, length);
    }
    return value;
  }
}
