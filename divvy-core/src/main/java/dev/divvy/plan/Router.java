package dev.divvy.plan;

import dev.divvy.block.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a partition for each row. Several threads may ask at once.
 *
 * @param <T> the rows
 */
public interface Router<T extends @Nullable Object> {
  /** Returns the new partition of each row of a batch that comes from {@code partition}. */
  int[] route(int partition, Batch<T> batch);
}
