package dev.divvy.internal.layout;

/**
 * Converts between rows and weight along all partitions laid end to end. Weight is what a goal
 * evens out: rows, or bytes.
 */
public interface PrefixWeights {
  /** Every row weighs one. */
  PrefixWeights ROWS =
      new PrefixWeights() {
        @Override
        public long weightBefore(long row) {
          return row;
        }

        @Override
        public long rowsWithin(long weight) {
          return weight;
        }
      };

  /** The weight of the first {@code row} rows. It never falls as {@code row} grows. */
  long weightBefore(long row);

  /**
   * The most rows, from the first on, that weigh at most {@code weight}, which is within 0 and the
   * total.
   */
  long rowsWithin(long weight);

  /** The last index whose value is at most {@code value}, in an array that never falls. */
  static int lastAtMost(long[] ascending, long value) {
    int atMost = 0;
    int above = ascending.length;
    while (above - atMost > 1) {
      int middle = (atMost + above) >>> 1;
      if (ascending[middle] <= value) {
        atMost = middle;
      } else {
        above = middle;
      }
    }
    return atMost;
  }
}
