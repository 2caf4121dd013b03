package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;

/**
 * Parses and prints decimals of up to 128 bits, which are stored as big-endian bytes. One thread
 * uses it.
 */
final class WideDecimals {
  static final int MAX_BYTES = 16;

  private static final int EIGHT_DIGITS = 100_000_000;
  private static final int MAX_DIGITS = 40;

  private final byte[] bytes = new byte[MAX_BYTES];
  private final byte[] text = new byte[MAX_DIGITS];

  // The halves of the number at hand.
  private long high;
  private long low;

  /**
   * Adds a number that has just been scanned, and has at most 38 digits once it has so many places.
   */
  void add(Digits digits, byte[] scanned, int from, int to, int scale, ValueList out) {
    high = 0;
    low = digits.fitsLong() ? digits.unscaled : 0;
    for (int at = from; !digits.fitsLong() && at < to; at++) {
      long eight = at + 8 <= to ? Digits.valueOf(Swar.at(scanned, at) ^ Digits.ZEROS) : -1;
      if (eight >= 0) {
        multiplyAndAdd(EIGHT_DIGITS, eight);
        at += 7;
      } else if (scanned[at] >= '0') {
        multiplyAndAdd(10, scanned[at] - '0');
      }
    }
    for (int left = scale - digits.scale; left > 0; left -= Digits.MAX_COUNT) {
      multiplyAndAdd(Digits.power(Math.min(left, Digits.MAX_COUNT)), 0);
    }
    if (digits.isNegative) {
      negate();
    }
    ValueList.LONGS.set(bytes, 0, Long.reverseBytes(high));
    ValueList.LONGS.set(bytes, 8, Long.reverseBytes(low));
    out.add(bytes, MAX_BYTES - out.width, MAX_BYTES);
  }

  private void multiplyAndAdd(long factor, long addend) {
    high = high * factor + Math.multiplyHigh(low, factor) + (low >> 63 & factor);
    low = low * factor + addend;
    high += Long.compareUnsigned(low, addend) < 0 ? 1 : 0;
  }

  private void negate() {
    low = -low;
    high = low == 0 ? -high : ~high;
  }

  /** Prints a stored number of 1 to 16 bytes with at most 38 places, and returns where it ends. */
  int print(byte[] stored, int from, int to, int scale, byte[] into, int start) {
    high = stored[from] >> 7;
    low = high;
    for (int at = from; at < to; at++) {
      high = high << 8 | low >>> 56;
      low = low << 8 | (stored[at] & 0xFF);
    }
    if (high == low >> 63 && low != Long.MIN_VALUE) {
      return Digits.printDecimal(low, scale, into, start);
    }
    int at = start;
    if (high < 0) {
      into[at++] = '-';
      negate();
    }
    int first = MAX_DIGITS;
    while ((high | low) != 0 || first >= MAX_DIGITS - scale) {
      ValueList.LONGS.set(text, first -= 8, Digits.eightOf(takeEightDigits()) | Digits.ZEROS);
    }
    int point = MAX_DIGITS - scale;
    while (first < point - 1 && text[first] == '0') {
      first++;
    }
    System.arraycopy(text, first, into, at, point - first);
    at += point - first;
    into[at] = '.';
    System.arraycopy(text, point, into, at + 1, scale);
    return scale == 0 ? at : at + 1 + scale;
  }

  /** A long division of the number without a sign, 32 bits at a time. Returns the remainder. */
  private int takeEightDigits() {
    long first = high >>> 32;
    long second = (first % EIGHT_DIGITS) << 32 | (high & 0xFFFFFFFFL);
    long third = (second % EIGHT_DIGITS) << 32 | low >>> 32;
    long fourth = (third % EIGHT_DIGITS) << 32 | (low & 0xFFFFFFFFL);
    high = (first / EIGHT_DIGITS) << 32 | (second / EIGHT_DIGITS);
    low = (third / EIGHT_DIGITS) << 32 | (fourth / EIGHT_DIGITS);
    return (int) (fourth % EIGHT_DIGITS);
  }
}
