package dev.divvy.table.format;

import dev.divvy.block.Batch;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** A pass over every row of an input, for what can only be known from all of them. */
public interface Survey {
  /**
   * Gathers what batches show, on many threads.
   *
   * @param merge adds to its first argument what later rows showed
   */
  <R> R run(Supplier<R> start, BiConsumer<R, Batch<Tuple>> add, BiConsumer<R, R> merge);
}
