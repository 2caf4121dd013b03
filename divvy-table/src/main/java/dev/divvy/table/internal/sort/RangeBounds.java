package dev.divvy.table.internal.sort;

import dev.divvy.table.internal.vector.ValueList;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Ascending bounds that divide all keys into ranges. Each range starts at its bound. */
final class RangeBounds implements Serializable {
  private static final int BLOCK = 512;

  private final byte[][] bounds;

  /** How many bytes all bounds begin alike with. */
  private final int shared;

  /** The next eight bytes of each bound. Their number is filled up to a power of two. */
  private final long[] words;

  RangeBounds(List<byte[]> bounds) {
    this.bounds = bounds.toArray(new byte[0][]);
    int mismatch =
        bounds.size() < 2 ? 0 : Arrays.mismatch(bounds.get(0), bounds.get(bounds.size() - 1));
    this.shared = Math.max(0, mismatch);
    this.words = new long[2 * Integer.highestOneBit(bounds.size() + 1)];
    Arrays.setAll(
        words,
        i ->
            i < bounds.size()
                ? RadixSort.word(bounds.get(i), shared, bounds.get(i).length)
                : Long.MAX_VALUE);
  }

  /**
   * Divides a sample into about so many even ranges. A key that could fill half of one gets a range
   * to itself, which needs no sorting however many rows it has.
   */
  static RangeBounds of(ValueList sample, int ranges) {
    int[] order = RadixSort.order(sample);
    double share = (double) order.length / ranges;
    List<byte[]> bounds = new ArrayList<>();
    for (int from = 0, to = 1, start = 0; from < order.length; from = to++) {
      while (to < order.length && RadixSort.compare(sample, order[from], order[to]) == 0) {
        to++;
      }
      boolean isHeavy = 2 * (to - from) > share;
      if (isHeavy || from - start >= share) {
        bounds.add(sample.copyOf(order[from]));
        start = isHeavy ? to : from;
      }
      if (isHeavy) {
        bounds.add(successor(sample.copyOf(order[from])));
      }
    }
    return new RangeBounds(bounds);
  }

  private static byte[] successor(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  int ranges() {
    return bounds.length + 1;
  }

  /** Whether all keys of a range are equal. */
  boolean isOneKey(int range) {
    return range > 0
        && range < bounds.length
        && Arrays.equals(successor(bounds[range - 1]), bounds[range]);
  }

  /**
   * The range of each key. All keys take each step of the search together, so no step waits for
   * another.
   */
  int[] route(ValueList keys) {
    int[] ranges = new int[keys.count];
    long[] own = new long[BLOCK];
    for (int first = 0; bounds.length > 0 && first < keys.count; first += BLOCK) {
      int count = Math.min(BLOCK, keys.count - first);
      loadWords(keys, first, count, own);
      for (int step = words.length / 2; step > 0; step /= 2) {
        advance(own, step, ranges, first, count);
      }
      for (int i = 0; i < count; i++) {
        if (words[ranges[first + i]] == own[i]) {
          ranges[first + i] =
              settle(
                  ranges[first + i], own[i], keys.data, keys.start(first + i), keys.end(first + i));
        }
      }
    }
    return ranges;
  }

  /** A key that does not begin as the bounds do gets the least word, or the greatest. */
  private void loadWords(ValueList keys, int first, int count, long[] into) {
    long start = RadixSort.word(bounds[0], 0, shared);
    for (int i = 0; i < count; i++) {
      int from = keys.start(first + i);
      int to = keys.end(first + i);
      int end = Math.min(to, from + shared);
      int order =
          shared <= 8
              ? Long.compare(RadixSort.word(keys.data, from, end), start)
              : Arrays.compareUnsigned(keys.data, from, end, bounds[0], 0, shared);
      into[i] =
          order == 0
              ? RadixSort.word(keys.data, end, to)
              : order < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
  }

  private void advance(long[] own, int step, int[] ranges, int first, int count) {
    for (int i = 0; i < count; i++) {
      int low = ranges[first + i];
      ranges[first + i] = low + (step & -isLess(words[low + step - 1], own[i]));
    }
  }

  /** Where words tie, whole keys decide: first in steps that double, and then by halving. */
  private int settle(int first, long word, byte[] key, int from, int to) {
    int low = first;

    int high = low;
    for (int step = 1; high < bounds.length && isAtMost(high, word, key, from, to); step *= 2) {
      low = high + 1;
      high = Math.min(bounds.length, high + step);
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (isAtMost(middle, word, key, from, to)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** One or zero, with no branch, since no processor could predict it. */
  private static int isLess(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> 63);
  }

  private boolean isAtMost(int bound, long word, byte[] key, int from, int to) {
    return words[bound] == word && compare(bound, key, from, to) <= 0;
  }

  private int compare(int bound, byte[] key, int from, int to) {
    return Arrays.compareUnsigned(bounds[bound], 0, bounds[bound].length, key, from, to);
  }
}
