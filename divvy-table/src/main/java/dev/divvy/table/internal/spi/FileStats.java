package dev.divvy.table.internal.spi;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table's metadata says of a file, so that queries can skip it.
 *
 * @param rows as many as its footer states
 * @param columns by the names that lead to each leaf
 * @param splitOffsets where its row groups start
 */
public record FileStats(long rows, Map<List<String>, Column> columns, List<Long> splitOffsets)
    implements Serializable {
  /**
   * One leaf. Of one inside a list or a map, only the bytes are known.
   *
   * @param min no value is less, NaN aside; null if there is no such bound
   */
  public record Column(
      long bytes, long nulls, long nans, @Nullable Object min, @Nullable Object max)
      implements Serializable {}
}
