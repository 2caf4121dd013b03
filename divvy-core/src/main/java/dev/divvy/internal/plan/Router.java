package dev.divvy.internal.plan;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a partition for each row. Several threads may ask at once.
 *
 * @param <T> the rows
 */
public interface Router<T extends @Nullable Object> extends Serializable {
  /** Returns the new partition of each row of a batch that comes from {@code partition}. */
  int[] route(int partition, Batch<T> batch);

  /**
   * Whether an engine may join small batches first. Without that, every engine makes the same
   * blocks.
   */
  default boolean takesJoinedBatches() {
    return true;
  }

  /** About how many bytes all rows have, or 0 if that is not known. */
  default long expectedBytes() {
    return 0;
  }

  /** What an engine scatters at a time, if it wants so many rows. */
  static <T extends @Nullable Object> Cursor<Morsel<T>> chunks(
      Cursor<Block<T>> blocks, long rows, @Nullable Router<T> router) {
    return Morsel.gather(
        blocks, router == null || router.takesJoinedBatches() ? rows : 1, Morsel.MAX_BYTES);
  }

  /** The partitions of rows that are dealt in turn, from row {@code firstRow} of all on. */
  static int[] deal(long firstRow, int rows, int buckets) {
    int[] bucketOfRow = new int[rows];
    int bucket = (int) (firstRow % buckets);
    for (int row = 0; row < rows; row++) {
      bucketOfRow[row] = bucket;
      bucket = bucket + 1 == buckets ? 0 : bucket + 1;
    }
    return bucketOfRow;
  }
}
