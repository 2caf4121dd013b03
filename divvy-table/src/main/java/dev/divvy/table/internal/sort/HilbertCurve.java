package dev.divvy.table.internal.sort;

import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.vector.ValueList;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A row's place on a Hilbert curve through the ranks of its terms. Ranks are even however skewed
 * the values are, so each stretch of the curve has a narrow range of every term. They come from a
 * sample, and count from the start of a row's group.
 */
final class HilbertCurve implements Serializable {
  private static final int MAX_BITS = 12;

  /**
   * A value with many rows ranks a little before their middle, which is often a fold of the curve.
   */
  private static final double NEAR_MIDDLE = 0.45;

  /** The rank of the keys in each range. */
  private static final class Ranks implements Serializable {
    private final RangeBounds bounds;
    private final int[] ofRange;

    Ranks(RangeBounds bounds, int[] ofRange) {
      this.bounds = bounds;
      this.ofRange = ofRange;
    }

    int[] of(ValueList keys) {
      int[] ranks = bounds.route(keys);
      Arrays.setAll(ranks, row -> ofRange[ranks[row]]);
      return ranks;
    }
  }

  private final boolean isGrouped;
  private final int bits;
  private final List<Ranks> ranks;

  /** Takes the {@link KeyParts} of some rows. */
  HilbertCurve(List<ValueList> sample, boolean isGrouped) {
    this.isGrouped = isGrouped;
    List<ValueList> axes = axesOf(sample);
    this.bits = Math.min(MAX_BITS, Long.SIZE / axes.size());
    this.ranks = axes.stream().map(this::ranksOf).toList();
  }

  private List<ValueList> axesOf(List<ValueList> parts) {
    return isGrouped
        ? parts.stream().skip(1).map(term -> SortKey.join(List.of(parts.get(0), term))).toList()
        : parts;
  }

  private Ranks ranksOf(ValueList keys) {
    int[] order = RadixSort.order(keys);
    List<byte[]> bounds = new ArrayList<>();
    IntStream.Builder ofRange = IntStream.builder().add(0);
    for (int first = 0, end; first < order.length; first = end) {
      end = isGrouped ? GroupPrefix.endOfGroup(keys, order, first, order.length) : order.length;
      if (isGrouped) {
        int row = order[first];
        bounds.add(Arrays.copyOfRange(keys.data, keys.start(row), GroupPrefix.end(keys, row)));
        ofRange.add(0);
      }
      for (int from = first, to = from + 1, last = 0; from < end; from = to++) {
        while (to < end && RadixSort.compare(keys, order[from], order[to]) == 0) {
          to++;
        }
        int rank = (int) ((from - first + NEAR_MIDDLE * (to - from)) / (end - first) * (1 << bits));
        if (rank > last) {
          bounds.add(keys.copyOf(order[from]));
          ofRange.add(rank);
          last = rank;
        }
      }
    }
    return new Ranks(new RangeBounds(bounds), ofRange.build().toArray());
  }

  /** Takes the {@link KeyParts} of some rows, and returns their whole keys. */
  ValueList keysOf(List<ValueList> parts) {
    List<ValueList> axes = axesOf(parts);
    int[][] point = new int[axes.size()][];
    Arrays.setAll(point, axis -> ranks.get(axis).of(axes.get(axis)));
    ValueList places = new ValueList(8, point[0].length, 0);
    for (long place : placesOf(point)) {
      places.addNumber(Long.reverseBytes(place));
    }
    return isGrouped ? SortKey.join(List.of(parts.get(0), places)) : places;
  }

  /**
   * John Skilling's method, from "Programming the Hilbert curve" (2004). Each step takes all rows
   * with no branch.
   */
  private long[] placesOf(int[][] point) {
    long[] places = new long[point[0].length];
    for (int bit = bits - 1; bit >= 0; bit--) {
      for (int[] axis : point) {
        turn(point[0], axis, bit, places);
      }
    }
    for (int row = 0; row < places.length; row++) {
      for (int shift = 1; shift < Long.SIZE; shift *= 2) {
        places[row] ^= places[row] >>> shift; // From a Gray code to its number.
      }
    }
    return places;
  }

  /** Appends one bit of an axis, and by it mirrors the lower bits of the first or swaps the two. */
  private static void turn(int[] first, int[] axis, int bit, long[] places) {
    int lower = (1 << bit) - 1;
    for (int row = 0; row < places.length; row++) {
      int isSet = axis[row] >>> bit & 1;
      int swapped = (first[row] ^ axis[row]) & lower & (isSet - 1);
      places[row] = places[row] << 1 | isSet;
      axis[row] ^= swapped;
      first[row] ^= swapped | (lower & -isSet);
    }
  }
}
