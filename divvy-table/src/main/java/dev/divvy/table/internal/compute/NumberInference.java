package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** What some numbers have in common, and so the type that gives every one of them back. */
final class NumberInference implements Serializable {
  /** Other systems cannot read a longer decimal. */
  private static final int MAX_PRECISION = 38;

  private boolean allLongs = true;
  private boolean allDoubles = true;

  /** Whether one has no decimal form: a negative zero, an infinity or NaN. */
  private boolean needsDouble;

  /** Whether one is spelled as no double is printed. */
  private boolean showsDecimal;

  private long wholeDigits;
  private long scale;

  /** Takes a number that has no padding, and something to scan it with. */
  void add(byte[] text, int from, int to, Digits digits) {
    if (!digits.scanFloat(text, from, to)) {
      addUnusual(text, from, to);
      return;
    }
    allLongs = allLongs && digits.isLong(text, from, to);
    needsDouble |= digits.isNegativeZero() && !digits.isWhole();
    showsDecimal |= digits.count > Digits.OF_DOUBLE || digits.isPadded();
    boolean isFraction = digits.whole == 1 && text[digits.isNegative ? from + 1 : from] == '0';
    wholeDigits = Math.max(wholeDigits, (isFraction ? 0 : digits.whole) + digits.exponent);
    scale = Math.max(scale, digits.scale - digits.exponent);
    allDoubles =
        allDoubles
            // A long whole number may be an id, which no double may stand in for.
            && (!digits.isWhole()
                || digits.whole <= Digits.IN_DOUBLE
                || (digits.fitsLong() && digits.unscaled <= 1L << 53))
            && (digits.isShort()
                || digits.comesBackFrom(digits.toDouble(text, from, to))
                || ValueText.isExactDouble(decimal(text, from, to)));
  }

  /** NaN, an infinity, or a number with a long exponent. */
  private void addUnusual(byte[] text, int from, int to) {
    allLongs = false;
    needsDouble = true;
    allDoubles &=
        text[to - 1] < '0'
            || text[to - 1] > '9'
            || ValueText.isExactDouble(decimal(text, from, to));
  }

  private static BigDecimal decimal(byte[] text, int from, int to) {
    return NumberInput.parseBigDecimal(new String(text, from, to - from, ISO_8859_1), true);
  }

  void merge(NumberInference other) {
    allLongs &= other.allLongs;
    allDoubles &= other.allDoubles;
    needsDouble |= other.needsDouble;
    showsDecimal |= other.showsDecimal;
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    scale = Math.max(scale, other.scale);
  }

  /**
   * Returns null if no type holds them all. A decimal gets all the digits that its storage has, so
   * that the larger values of later files fit too.
   */
  @Nullable Type type(boolean prefersDouble) {
    long precision = wholeDigits + scale;
    if (allLongs) {
      return Type.LONG;
    } else if (allDoubles
        && (prefersDouble || needsDouble || (scale >= Digits.PLACES_OF_DOUBLE && !showsDecimal))) {
      return Type.DOUBLE;
    }
    return needsDouble || precision > MAX_PRECISION
        ? null
        : new Type.Decimal(
            precision <= Digits.MAX_COUNT ? Digits.MAX_COUNT : MAX_PRECISION, (int) scale);
  }
}
