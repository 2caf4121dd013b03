package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.layout.Goal;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When a row group is full. Engines scan a file with one thread for each row group, and skip no
 * less than one, so small files and ordered rows get smaller ones.
 *
 * @param asked in rows or bytes, or null
 * @param isOrdered whether rows were sorted or clustered for this file
 */
record RowGroupSize(@Nullable Goal asked, boolean isOrdered) implements Serializable {
  private static final int ORDERED_ROWS = 120_000;
  private static final int FIRST_ROWS = 250_000;
  private static final int MAX_ROWS = 1_000_000;
  private static final int SHARE_OF_FILE = 8;

  /** Fixed, so that no file depends on the memory. */
  private static final long FULL_BYTES = 36 << 20;

  private static final long FULL_FOOTPRINT = 48 << 20;

  /** The rows of the one that comes after so many of its file. */
  long rows(long rowsBefore) {
    if (asked != null) {
      return asked.unit() == Goal.Unit.ROWS
          ? Math.min(Integer.MAX_VALUE, asked.amount())
          : Integer.MAX_VALUE;
    }
    return isOrdered
        ? ORDERED_ROWS
        : Math.max(FIRST_ROWS, Math.min(MAX_ROWS, rowsBefore / SHARE_OF_FILE));
  }

  long bytes() {
    return asked == null
        ? FULL_BYTES
        : asked.unit() == Goal.Unit.BYTES ? asked.amount() : Long.MAX_VALUE;
  }

  /** The memory that it may take. */
  long footprint() {
    return asked == null ? FULL_FOOTPRINT : Long.MAX_VALUE / 8;
  }

  /** The memory that it may take to spare the file a short last one. */
  long maxFootprint() {
    return footprint() * 5 / 4;
  }

  /** Whether one that exists is near enough to what was asked for. */
  boolean admits(ParquetFile.Group group) {
    return Math.abs(excessOf(group)) <= tolerance();
  }

  /** Whether all of a file's are, though its last may be smaller. */
  boolean describes(List<ParquetFile.Group> groups) {
    return groups.isEmpty()
        || (groups.stream().limit(groups.size() - 1L).allMatch(this::admits)
            && excessOf(groups.get(groups.size() - 1)) <= tolerance());
  }

  private double excessOf(ParquetFile.Group group) {
    return asked == null
        ? 0
        : (double) (asked.unit() == Goal.Unit.ROWS ? group.rows() : group.bytes()) / asked.amount()
            - 1;
  }

  /** Bytes are known only once they are written. */
  private double tolerance() {
    return asked != null && asked.unit() == Goal.Unit.BYTES ? 0.6 : 0;
  }
}
