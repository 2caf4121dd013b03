package dev.divvy.internal.layout;

/**
 * Cuts a run of rows into even pieces under a ceiling. A row that is heavier than the ceiling by
 * itself gets a piece of its own.
 */
final class Cutter {
  private final PrefixWeights weights;
  private final long rows;
  private final long weight;
  private final long ceiling;

  Cutter(PrefixWeights weights, long rows, long ceiling) {
    this.weights = weights;
    this.rows = rows;
    this.weight = weights.weightBefore(rows);
    this.ceiling = ceiling;
  }

  /** The fewest pieces that stay under the ceiling: fill each to the brim. */
  long fewest() {
    long pieces = 1;
    for (long row = latestEnd(0); row < rows; row = latestEnd(row)) {
      pieces++;
    }
    return pieces;
  }

  /**
   * Returns the first row of each piece and then the end. Each cut takes an even share of what is
   * left, but is late enough for the rest to fit and early enough for the piece itself to fit.
   */
  long[] cuts(int pieces) {
    long[] cuts = new long[pieces + 1];
    cuts[pieces] = rows;
    for (int i = pieces - 1; i > 0; i--) {
      cuts[i] = earliestStart(cuts[i + 1]);
    }
    for (int i = 1; i < pieces; i++) {
      long start = cuts[i - 1];
      long earliest = Math.max(cuts[i], start + 1);
      long latest = Math.min(latestEnd(start), rows - (pieces - i));
      long done = weights.weightBefore(start);
      int left = pieces - i + 1;
      long even = nearestRow(done + (weight - done + left - 1) / left);
      cuts[i] = Math.min(Math.max(even, earliest), latest);
    }
    return cuts;
  }

  private long latestEnd(long start) {
    long limit = weights.weightBefore(start) + ceiling;
    return limit >= weight ? rows : Math.max(start + 1, weights.rowsWithin(limit));
  }

  private long earliestStart(long end) {
    long limit = weights.weightBefore(end) - ceiling;
    return limit <= 0 ? 0 : Math.min(end - 1, weights.rowsWithin(limit - 1) + 1);
  }

  private long nearestRow(long target) {
    long row = weights.rowsWithin(target);
    long under = target - weights.weightBefore(row);
    return row < rows && weights.weightBefore(row + 1) - target < under ? row + 1 : row;
  }
}
