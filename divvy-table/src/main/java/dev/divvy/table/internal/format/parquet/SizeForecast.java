package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.plan.Backlog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Tells whether a row group is full while its latest rounds of rows are still being encoded.
 *
 * <p>It waits for the real size after a round only when the rounds since the last one that it knows
 * could take the row group past its limit. For those it assumes the ratio seen so far. For example,
 * with 24 MB known, 36 MB of rows may be on their way before 60 MB are at risk, and if rows have
 * shrunk to a third, the forecast is 36 MB. Which sizes it looks at depends on the rows alone, and
 * never on which happen to be ready, so a row group ends in the same place with any threads.
 */
final class SizeForecast {
  /** What is assumed of a file's first rows. Values that come from a dictionary can grow. */
  private static final double FIRST_RATIO = 8;

  /**
   * The buffers of so many leaves double at the same row, which no ratio foretells. One round of
   * them also has steps enough for all cores, so waiting for it costs little.
   */
  private static final int MANY_LEAVES = 256;

  private record Round(long input, CompletableFuture<EncodedSize> sizeAfter) {}

  private final RowGroupSize limits;
  private final boolean isWide;
  private final Backlog backlog;
  private final Deque<Round> unknown = new ArrayDeque<>();
  private long unknownInput;
  private long knownInput;
  private long bytes;
  private long footprint;

  // Both are for each byte of input, and carry over to the next row group.
  private double bytesRatio = FIRST_RATIO;
  private double footprintRatio = FIRST_RATIO;

  SizeForecast(RowGroupSize limits, int leaves, Backlog backlog) {
    this.isWide = leaves >= MANY_LEAVES;
    this.limits = limits;
    this.backlog = backlog;
  }

  /** Takes the bytes of a round's rows, and the size that the row group will have after it. */
  void add(long input, CompletableFuture<EncodedSize> sizeAfter) {
    unknown.add(new Round(input, sizeAfter));
    unknownInput += input;
    // The ratio of another row group is never enough to end this one.
    while (!unknown.isEmpty() && (isWide || mayPassLimit() || (knownInput == 0 && isFull()))) {
      learn(unknown.remove());
    }
  }

  private boolean mayPassLimit() {
    return limits.asked() == null
        ? footprint + unknownInput * Math.max(1, footprintRatio) >= limits.maxFootprint()
        : bytes + unknownInput * Math.max(1, bytesRatio) >= limits.bytes();
  }

  private void learn(Round round) {
    EncodedSize size = backlog.await(round.sizeAfter());
    unknownInput -= round.input();
    knownInput += round.input();
    bytes = size.bytes() + (limits.asked() == null ? 0 : size.openBytes());
    footprint = size.footprint();
    bytesRatio = (double) bytes / knownInput;
    footprintRatio = (double) footprint / knownInput;
  }

  boolean isFull() {
    double coming = unknownInput * bytesRatio;
    return bytes + coming >= limits.bytes() || footprint + coming >= limits.footprint();
  }

  /** Whether it must end now, however few rows are left for the next. */
  boolean isOverfull() {
    return limits.asked() != null || footprint >= limits.maxFootprint();
  }

  void startRowGroup() {
    unknown.clear();
    unknownInput = 0;
    knownInput = 0;
    bytes = 0;
    footprint = 0;
  }
}
