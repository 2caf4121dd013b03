package dev.divvy.table.internal.vector;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a table in memory, in whatever form their format keeps them. Text stays whole records, so
 * that rows which are only moved keep their bytes.
 */
public interface RowBatch extends Batch<RowRef>, Projection.Projectable {
  /** Where a row came from, such as {@code a.csv, line 7}, for messages. */
  interface Places {
    Places UNKNOWN = row -> "a row";

    String of(int row);
  }

  Places places();

  /** Decodes these columns and no others. Each keeps its type, but may have any storage. */
  ColumnBatch decode(Projection columns);

  /** A hash of each row's bytes and of their dialect, or null unless rows are records of text. */
  default long @Nullable [] hashRecords() {
    return null;
  }

  /** The bytes of a record with its line end, or null unless rows are records of text. */
  default byte @Nullable [] line(int row) {
    return null;
  }

  /** Null unless each row is one JSON value. */
  default @Nullable JsonRecords asJson() {
    return null;
  }

  /** The same rows with other columns. A format may do that without decoding them. */
  @Override
  default RowBatch project(Projection columns) {
    return decode(columns);
  }

  /**
   * As {@link #project} and then {@link #scatter(int[], int)}.
   *
   * @param columns null for all
   */
  default List<@Nullable Batch<RowRef>> scatter(
      @Nullable Projection columns, int[] bucketOfRow, int buckets) {
    return (columns == null ? this : project(columns)).scatter(bucketOfRow, buckets);
  }

  @Override
  default RowRef get(int row) {
    return new RowRef(this, row);
  }

  /** Loads a table's block, whose batches are all of this kind. */
  static Cursor<RowBatch> load(Block<RowRef> block) {
    return block.load().map(RowBatch.class::cast);
  }
}
