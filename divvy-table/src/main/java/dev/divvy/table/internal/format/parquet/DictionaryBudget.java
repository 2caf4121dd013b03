package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.plan.Backlog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Limits the memory that the large dictionaries of one row group take together, since they cannot
 * be spilled. All grow freely until a round of rows ends with the budget spent.
 *
 * <p>Like {@link SizeForecast}, it waits for a round only when the rounds that it does not know
 * could spend the rest. That depends on the rows alone, so the file is the same with any threads.
 */
final class DictionaryBudget {
  private static final long BYTES = 40 << 20;

  /** A value takes up to this many times its size, in an array that doubles. */
  private static final int GROWTH = 2;

  private record Round(long input, CompletableFuture<EncodedSize> sizeAfter) {}

  private final Backlog backlog;
  private final Deque<Round> unknown = new ArrayDeque<>();
  private long unknownInput;
  private boolean isInUse;
  private long used;

  DictionaryBudget(Backlog backlog) {
    this.backlog = backlog;
  }

  /**
   * Takes the bytes of a round's rows, and the size that the row group will have after it.
   *
   * @param raisesLimit whether the rows could raise a {@link DictionaryLimit}
   */
  void add(long input, boolean raisesLimit, CompletableFuture<EncodedSize> sizeAfter) {
    isInUse |= raisesLimit;
    if (!isInUse || isSpent()) {
      return;
    }
    unknown.add(new Round(input, sizeAfter));
    unknownInput += input;
    while (!isSpent() && used + GROWTH * unknownInput >= BYTES) {
      Round oldest = unknown.remove();
      unknownInput -= oldest.input();
      used = backlog.await(oldest.sizeAfter()).largeDictionaries();
    }
  }

  boolean isSpent() {
    return used >= BYTES;
  }
}
