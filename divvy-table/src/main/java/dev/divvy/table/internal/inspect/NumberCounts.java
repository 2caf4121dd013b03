package dev.divvy.table.internal.inspect;

import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import org.jspecify.annotations.Nullable;

/**
 * Counts numbers that lie close together, as dates and small keys do, in an array with a place for
 * each. A number's code is its place, and that of a null is zero. For 6 million rows of 200,000
 * keys, that saves a seventh of the whole run.
 */
final class NumberCounts {
  /** Numbers may be this far apart however few they are. */
  private static final int FREE_RANGE = 1 << 18;

  private static final int RANGE_PER_ROW = 4;
  private static final int MAX_RANGE = 1 << 21;

  private final int width;
  private long[] counts = new long[1];

  /** A number less its code. It may have overflowed, which the subtraction undoes. */
  private long origin;

  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;
  private long rows;

  NumberCounts(int width) {
    this.width = width;
  }

  /** The count of each code. */
  long[] counts() {
    return counts;
  }

  /**
   * Counts each row once, or as often as its weight says. If the numbers would be too far apart, it
   * counts none and returns false.
   */
  boolean add(Vector keys, @Nullable ValueList weights) {
    rows += keys.entries;
    if (keys.values.count > 0 && !makeRoom(keys.values)) {
      return false;
    }
    ValueList numbers = keys.withoutDictionary().values;
    int[] codes = new int[numbers.count];
    findCodes(numbers, origin, codes);
    if (weights == null) {
      countOnce(codes, counts);
      counts[0] += keys.entries - codes.length;
      return true;
    }
    for (int row = 0, value = 0; row < keys.entries; row++) {
      boolean isNull = keys.defs != null && keys.defs[row] < keys.leaf.maxDef();
      counts[isNull ? 0 : codes[value++]] += weights.number(row);
    }
    return true;
  }

  /** The codes are found first, so that the counting waits for many places at once. */
  private static void findCodes(ValueList numbers, long origin, int[] codes) {
    for (int i = 0; i < codes.length; i++) {
      codes[i] = (int) (numbers.number(i) - origin);
    }
  }

  private static void countOnce(int[] codes, long[] counts) {
    for (int code : codes) {
      counts[code]++;
    }
  }

  private boolean makeRoom(ValueList numbers) {
    long low = least;
    long high = greatest;
    for (int i = 0; i < numbers.count; i++) {
      long number = numbers.number(i);
      low = number < low ? number : low;
      high = number > high ? number : high;
    }
    long range = high - low;
    if (range < 0 || range > Math.min(MAX_RANGE, Math.max(FREE_RANGE, RANGE_PER_ROW * rows))) {
      return false;
    } else if (!hasPlaceFor(low) || !hasPlaceFor(high)) {
      move(low - 1 - range / 8, (int) (range + range / 4 + 2));
    }
    least = low;
    greatest = high;
    return true;
  }

  private boolean hasPlaceFor(long number) {
    return number - origin > 0 && number - origin < counts.length;
  }

  private void move(long newOrigin, int places) {
    long[] moved = new long[places];
    moved[0] = counts[0];
    if (least <= greatest) {
      System.arraycopy(
          counts,
          (int) (least - origin),
          moved,
          (int) (least - newOrigin),
          (int) (greatest - least + 1));
    }
    counts = moved;
    origin = newOrigin;
  }

  /** The keys that have these codes, one a row. */
  Vector keys(int[] codes) {
    long[] found = new long[codes.length];
    byte[] defs = new byte[codes.length];
    int count = 0;
    for (int row = 0; row < codes.length; row++) {
      if (codes[row] > 0) {
        defs[row] = 1;
        found[count++] = origin + codes[row];
      }
    }
    ValueList numbers = new ValueList(width, count, 0);
    numbers.addNumbers(found, count);
    return new Vector(
        new Leaf(1, 0, width),
        codes.length,
        null,
        count == codes.length ? null : defs,
        numbers,
        null);
  }
}
