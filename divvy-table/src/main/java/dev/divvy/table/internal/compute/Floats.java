package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.stream.DoubleStream;

/**
 * Converts between decimal digits and floating-point numbers, for those within 22 places of the
 * point. A power of ten is then an exact double, and a fused multiply-add gives what a product with
 * it has lost. Whatever is too close to call goes to Jackson, which takes two to three times as
 * long for a value.
 */
final class Floats {
  /** Those that a double holds exactly. */
  private static final double[] POWERS =
      DoubleStream.iterate(1, power -> 10 * power).limit(23).toArray();

  private static final double MARGIN = 1e-6;

  /** The bits of a double that a float lacks, where it lies halfway between two floats. */
  private static final long HALFWAY = 1L << 28;

  private Floats() {}

  private static boolean reaches(int places) {
    return places >= 0 && places < POWERS.length;
  }

  /** The double that is nearest to some digits with so many places, or NaN if it is in doubt. */
  static double nearest(long unscaled, int places) {
    if (!reaches(places)) {
      return Double.NaN;
    }
    double power = POWERS[places];
    double rounded = (double) unscaled;
    double quotient = rounded / power;
    if (unscaled < 1L << 53) {
      return quotient; // Both are exact, so it rounds once.
    }
    double rest =
        (Math.fma(-quotient, power, rounded) + (double) (unscaled - (long) rounded)) / power;
    double above = quotient + rest * (1 + MARGIN);
    return above == quotient + rest * (1 - MARGIN) ? above : Double.NaN;
  }

  /** The float nearest to a number, given the double nearest to it; or NaN if that is in doubt. */
  static float narrowed(double nearest) {
    boolean isHalfway = (Double.doubleToRawLongBits(nearest) & (2 * HALFWAY - 1)) == HALFWAY;
    return isHalfway || (nearest != 0 && Math.abs(nearest) < Float.MIN_NORMAL)
        ? Float.NaN
        : (float) nearest;
  }

  /** Whether it is plain to see that a number without a sign rounds to some digits. */
  static boolean roundsTo(double size, long unscaled, int places) {
    return reaches(places) && Math.abs(excess(size, POWERS[places], unscaled)) <= 0.5;
  }

  /** By how much a product exceeds a whole number that is close to it. */
  private static double excess(double size, double power, long whole) {
    double product = size * power;
    long floor = (long) product;
    return (double) (floor - whole) + (product - (double) floor) + Math.fma(size, power, -product);
  }

  /**
   * Prints a finite number with the fewest digits that give it back, as Java 19 and later do, and
   * returns where it ends.
   */
  static int print(double value, boolean isFloat, byte[] into, int from) {
    double size = Math.abs(value);
    // The step to the next number is 2^step. So many places make that at least 1 and below 10.
    int step = Math.getExponent(size) - (isFloat ? 23 : 52);
    int places = size == 0 ? 0 : -((step * 1233) >> 12);
    long digits = size == 0 ? 0 : reaches(places) ? shortest(size, step, POWERS[places]) : -1;
    if (digits < 0) {
      byte[] text =
          (isFloat
                  ? NumberOutput.toString((float) value, true)
                  : NumberOutput.toString(value, true))
              .getBytes(ISO_8859_1);
      System.arraycopy(text, 0, into, from, text.length);
      return from + text.length;
    }
    into[from] = '-';
    int at = from + (int) (Double.doubleToRawLongBits(value) >>> 63);
    if (size < 1e7 && (size >= 1e-3 || size == 0)) {
      return places == 0
          ? printTrimmed(10 * digits, 1, into, at)
          : printTrimmed(digits, places, into, at);
    }
    int later = 1;
    while (digits >= Digits.power(later + 1)) {
      later++;
    }
    at = printTrimmed(digits, later, into, at);
    into[at] = 'E';
    return Digits.printDecimal(later - places, 0, into, at + 1);
  }

  /**
   * The float 0.3 with 8 places is 30,000,001.2, and every whole number within 1.5 of that gives it
   * back. That range is less than 10 wide, so at most one number in it ends in zero, here
   * 30,000,000. That one is the shortest, and if there is none the nearest is. Returns -1 where
   * that is too close to call.
   */
  private static long shortest(double size, int step, double power) {
    double reach = Double.longBitsToDouble((long) (step - 1 + Double.MAX_EXPONENT) << 52) * power;
    long tens = (long) (size * power) / 10 * 10;
    double rest = excess(size, power, tens);
    double ten = 10 * Math.rint(rest * 0.1);
    double one = Math.rint(rest);
    double spare = Math.abs(rest - ten) - reach;
    long takesTen = Double.doubleToRawLongBits(spare) >> 63;
    // Below a power of two the numbers lie closer, which matters unless the digits are exact.
    boolean isClose =
        Math.abs(spare) < MARGIN
            || Math.abs(rest - one) > 0.5 - MARGIN
            || (Double.doubleToRawLongBits(size) << 12 == 0 && rest != ten);
    return isClose ? -1 : tens + (((long) ten & takesTen) | ((long) one & ~takesTen));
  }

  /** Leaves out the zeros at the end, but keeps one place. */
  private static int printTrimmed(long digits, int places, byte[] into, int at) {
    int zeros = 0;
    long rest = digits;
    for (; rest % 100_000_000 == 0 && zeros < places; rest /= 100_000_000) {
      zeros += 8;
    }
    zeros += Long.numberOfLeadingZeros(Digits.eightOf((int) (rest % 100_000_000))) >>> 3;
    return Digits.printDecimal(digits, places, into, at) - Math.min(zeros, places - 1);
  }
}
