package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.spi.FormatOptions;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parquet's own options for writing.
 *
 * @param size of a row group, in rows or bytes; null for the usual one
 * @param bloomFilters the columns, or fields inside them, that get one
 */
record RowGroupSpec(@Nullable Goal size, List<String> bloomFilters) implements Serializable {
  static final List<String> OPTIONS = List.of("rowGroupSize", "bloomFilter");

  static RowGroupSpec of(FormatOptions asked) {
    return new RowGroupSpec(asked.get("rowGroupSize", Goal.class), asked.names("bloomFilter"));
  }
}
