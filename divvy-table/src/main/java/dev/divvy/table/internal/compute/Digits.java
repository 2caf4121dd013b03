package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import java.math.BigInteger;
import java.util.stream.LongStream;

/** One number of the form {@code -12.50}, as it was last scanned. */
final class Digits {
  /** So many always fit a long. */
  static final int MAX_COUNT = 18;

  /** So many always come back from a double. */
  static final int IN_DOUBLE = 15;

  /** So many tell any double from its neighbours. */
  static final int OF_DOUBLE = 17;

  /** Amounts rarely have so many places, and a double that is printed in full mostly has. */
  static final int PLACES_OF_DOUBLE = 13;

  private static final long[] POWERS =
      LongStream.iterate(1, power -> 10 * power).limit(MAX_COUNT + 1).toArray();

  /** Within so many places of the point, a double has all its precision. */
  private static final int MAX_PLACES = 290;

  static final long ZEROS = Swar.pattern((byte) '0');

  boolean isNegative;
  int whole;
  int scale;

  /** Only {@link #scanFloat} takes one. */
  int exponent;

  boolean hasExponent;

  /** How many digits it has. Where those would not fit a long, its leading zeros do not count. */
  int count;

  /** All digits as one number without its sign, if they fit a long. */
  long unscaled;

  private final char[] chars = new char[40];

  static long power(int exponent) {
    return POWERS[exponent];
  }

  /**
   * Returns false for any other spelling, such as {@code +5}, {@code 007}, {@code .5} or {@code
   * 1e3}.
   */
  boolean scan(byte[] text, int from, int to) {
    isNegative = from < to && text[from] == '-';
    hasExponent = false;
    exponent = 0;
    int first = isNegative ? from + 1 : from;
    boolean isNumber =
        to - first > 8
            ? scanLong(text, first, to)
            : first < to && scanShort(text, first, to - first);
    return isNumber && whole > 0 && (text[first] != '0' || whole == 1);
  }

  /** As {@link #scan}, and also takes an exponent of up to three digits. */
  boolean scanFloat(byte[] text, int from, int to) {
    if (scan(text, from, to)) {
      return true;
    }
    int first = to;
    int size = 0;
    for (int unit = 1;
        first > from && unit < 1000 && text[first - 1] >= '0' && text[first - 1] <= '9';
        unit *= 10) {
      size += unit * (text[--first] - '0');
    }
    int sign = first > from && (text[first - 1] == '-' || text[first - 1] == '+') ? 1 : 0;
    int letter = first - sign - 1;
    if (first == to
        || letter <= from
        || (text[letter] | 0x20) != 'e'
        || !scan(text, from, letter)) {
      return false;
    }
    hasExponent = true;
    exponent = text[first - 1] == '-' ? -size : size;
    return true;
  }

  /** Whether it has neither a point nor an exponent. */
  boolean isWhole() {
    return scale == 0 && !hasExponent;
  }

  /** Takes all digits at once, since the end of a loop over them could not be predicted. */
  private boolean scanShort(byte[] text, int first, int length) {
    long word = Swar.padded(text, first);
    long digits = (word ^ ZEROS) << (64 - 8 * length);
    long points = Swar.matches(word, Swar.pattern((byte) '.')) << (64 - 8 * length);
    scale = 0;
    count = length;
    if (points != 0) {
      long upToPoint = points ^ (points - 1);
      digits = (digits & ~upToPoint) | (digits << 8 & upToPoint);
      scale = 7 - Swar.first(points);
      count--;
    }
    whole = count - scale;
    unscaled = valueOf(digits);
    return unscaled >= 0 && (points == 0 || scale > 0);
  }

  /** Takes eight digits from 0 to 9, the first in the lowest byte. It is negative for any other. */
  static long valueOf(long digits) {
    long pairs = (10 * digits + (digits >>> 8)) & 0x00FF00FF00FF00FFL;
    long fours = (100 * pairs + (pairs >>> 16)) & 0x0000FFFF0000FFFFL;
    long value = (10_000 * fours + (fours >>> 32)) & 0xFFFFFFFFL;
    return Swar.aboveNine(digits) == 0 ? value : -1;
  }

  private boolean scanLong(byte[] text, int first, int to) {
    unscaled = 0;
    int point = takeDigits(text, first, to);
    if (point < to
        && (text[point] != '.' || point == to - 1 || takeDigits(text, point + 1, to) < to)) {
      return false;
    }
    whole = point - first;
    scale = Math.max(0, to - point - 1);
    count = whole + scale;
    for (int at = first; count > IN_DOUBLE && at < to && text[at] <= '0'; at++) {
      count -= at == point ? 0 : 1;
    }
    return true;
  }

  /** Appends a run of digits to the number, up to eight at a time, and returns where it ends. */
  private int takeDigits(byte[] text, int from, int to) {
    long number = unscaled;
    int at = from;
    for (int taken = 8; taken == 8 && at < to; at += taken) {
      long digits = Swar.padded(text, at) ^ ZEROS;
      taken = Math.min(Swar.first(Swar.aboveNine(digits)), to - at);
      number = POWERS[taken] * number + valueOf(digits << (32 - 4 * taken) << (32 - 4 * taken));
    }
    unscaled = number;
    return at;
  }

  /** Takes the text that was scanned. */
  boolean isLong(byte[] text, int from, int to) {
    return isWhole()
        && (fitsLong()
            || (whole == MAX_COUNT + 1
                && new BigInteger(new String(text, from, to - from, ISO_8859_1)).bitLength()
                    < Long.SIZE));
  }

  /** Whether it has many places and ends in a zero, as a decimal of a fixed scale may. */
  boolean isPadded() {
    return scale >= PLACES_OF_DOUBLE && !hasExponent && unscaled % 10 == 0;
  }

  boolean fitsLong() {
    return count <= MAX_COUNT;
  }

  long signed() {
    return isNegative ? -unscaled : unscaled;
  }

  boolean isNegativeZero() {
    return isNegative && unscaled == 0 && fitsLong();
  }

  /** The nearest double to the text that was scanned, or NaN. */
  double toDouble(byte[] text, int from, int to) {
    double size = fitsLong() ? Floats.nearest(unscaled, scale - exponent) : Double.NaN;
    if (!Double.isNaN(size)) {
      return Math.copySign(size, isNegative ? -1.0 : 1.0);
    } else if (to - from > chars.length) {
      return Double.NaN;
    }
    for (int at = from; at < to; at++) {
      chars[at - from] = (char) text[at];
    }
    try {
      return NumberInput.parseDouble(chars, 0, to - from, true);
    } catch (NumberFormatException e) {
      return Double.NaN;
    }
  }

  /** Whether it has so few digits that it comes back from the nearest double. */
  boolean isShort() {
    return count <= IN_DOUBLE && Math.abs(scale - exponent) < MAX_PLACES;
  }

  /**
   * Whether it is plain to see that the nearest double, rounded to as many digits, is this number.
   */
  boolean comesBackFrom(double nearest) {
    return count <= IN_DOUBLE
        ? isShort()
        : count <= OF_DOUBLE && Floats.roundsTo(Math.abs(nearest), unscaled, scale - exponent);
  }

  /** The reverse of {@link #valueOf}, for a number below 100 million. */
  static long eightOf(int number) {
    long fours = (number / 10_000) | ((long) (number % 10_000) << 32);
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000007F0000007FL;
    long pairs = (fours - 100 * hundreds) << 16 | hundreds;
    long tens = ((pairs * 103) >>> 10) & 0x000F000F000F000FL;
    return (pairs - 10 * tens) << 8 | tens;
  }

  /**
   * Prints a number that is not negative, and returns where it ends. It may write eight bytes more.
   */
  static int print(long number, byte[] into, int at) {
    if (number >= 100_000_000) {
      return print(number % 100_000_000, 8, into, print(number / 100_000_000, into, at));
    }
    long digits = eightOf((int) number);
    int zeros = Long.numberOfTrailingZeros(digits | 1L << 56) >>> 3;
    ValueList.LONGS.set(into, at, (digits | ZEROS) >>> (8 * zeros));
    return at + 8 - zeros;
  }

  /** The same with exactly so many digits, and zeros in front. */
  static int print(long number, int count, byte[] into, int from) {
    int at = count > 8 ? print(number / 100_000_000, count - 8, into, from) : from;
    int last = Math.min(8, count);
    ValueList.LONGS.set(
        into, at, (eightOf((int) (number % 100_000_000)) | ZEROS) >>> (64 - 8 * last));
    return at + last;
  }

  /** Prints a number with so many places, and returns where it ends. It is not the least long. */
  static int printDecimal(long unscaled, int scale, byte[] into, int from) {
    into[from] = '-';
    int at = from + (int) (unscaled >>> 63);
    long size = Math.abs(unscaled);
    if (scale == 0) {
      return print(size, into, at);
    }
    long unit = POWERS[Math.min(scale, MAX_COUNT)];
    long whole = scale > MAX_COUNT ? 0 : size / unit;
    at = print(whole, into, at);
    into[at] = '.';
    return print(size - whole * unit, scale, into, at + 1);
  }
}
