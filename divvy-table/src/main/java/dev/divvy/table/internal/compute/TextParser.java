package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.time.Year;

/**
 * Parses the usual spellings of one leaf's values exactly as {@link ValueText#parse} would. In a
 * column to which {@link TypeInference} has given this type, text that it takes cannot change that.
 */
final class TextParser {
  /** Stands for any other spelling. */
  static final long NONE = Long.MIN_VALUE;

  private static final int DATE_LENGTH = "2024-03-01".length();

  final Digits digits = new Digits();

  private final byte[] wide = new byte[32];
  private final Type type;
  private final Storage storage;
  private final Spelling spelling;
  private final int scale;
  private final long perSecond;

  /** What the size of a decimal stays below. */
  private final long limit;

  TextParser(Field leaf) {
    this.type = leaf.storedType();
    this.storage = requireNonNull(leaf.storage());
    this.spelling =
        type == Type.FLOAT || storage.physical() == Storage.Physical.INT96
            ? Spelling.OTHER
            : Spelling.of(leaf);
    this.scale = type instanceof Type.Decimal decimal ? decimal.scale() : 0;
    this.limit =
        Digits.power(
            type instanceof Type.Decimal decimal
                ? Math.min(Digits.MAX_COUNT, decimal.precision())
                : Digits.MAX_COUNT);
    this.perSecond = 1_000_000_000 / Math.max(1, storage.unitNanos());
  }

  /** Returns the bits of the value, or {@link #NONE}. */
  long parse(byte[] text, int from, int to) {
    return switch (spelling) {
      case BOOLEAN -> parseBoolean(text, from, to - from);
      case INTEGER -> parseInteger(text, from, to);
      case FLOATING -> parseDouble(text, from, to);
      case DATE -> to - from == DATE_LENGTH ? parseDate(text, from) : NONE;
      case MOMENT -> parseMoment(text, from, to);
      case WIDE_DECIMAL, OTHER -> NONE;
    };
  }

  /** Adds values for as long as they are usual, and returns the index of the first that is not. */
  int parseAll(ValueList texts, int first, ValueList out) {
    int index = first;
    while (index < texts.count && add(texts.data, texts.start(index), texts.end(index), out)) {
      index++;
    }
    return index;
  }

  /** Adds a value if it is usual. */
  boolean add(byte[] text, int from, int to, ValueList out) {
    if (spelling == Spelling.WIDE_DECIMAL) {
      return addWideDecimal(text, from, to, out);
    }
    long bits = parse(text, from, to);
    if (bits != NONE) {
      out.addNumber(bits);
    }
    return bits != NONE;
  }

  /** Takes digits that fit a long, and scales them in 128 bits. */
  private boolean addWideDecimal(byte[] text, int from, int to, ValueList out) {
    if (out.width < 0
        || out.width > 16
        || !digits.scan(text, from, to)
        || !digits.fitsLong()
        || digits.isNegativeZero()
        || digits.scale > scale
        || scale - digits.scale > Digits.MAX_COUNT
        || digits.whole + scale > ((Type.Decimal) type).precision()) {
      return false;
    }
    long factor = Digits.power(scale - digits.scale);
    ValueList.LONGS.set(wide, 0, Long.reverseBytes(Math.multiplyHigh(digits.signed(), factor)));
    ValueList.LONGS.set(wide, 8, Long.reverseBytes(digits.signed() * factor));
    out.add(wide, 16 - out.width, 16);
    return true;
  }

  private static long parseBoolean(byte[] text, int from, int length) {
    int truth = 5 - length;
    return truth >>> 1 == 0
            && Swar.first(text, from, length) == Swar.FALSE + truth * (Swar.TRUE - Swar.FALSE)
        ? truth
        : NONE;
  }

  private long parseInteger(byte[] text, int from, int to) {
    if (!digits.scan(text, from, to)
        || digits.scale > scale
        || digits.whole + scale > Digits.MAX_COUNT
        || digits.isNegativeZero()) {
      return NONE;
    }
    long number = digits.signed() * Digits.power(scale - digits.scale);
    return Math.abs(number) < limit && storage.holds(number) ? number : NONE;
  }

  /** A long whole number may be an id that must not be rounded, so it is left to the slow way. */
  private long parseDouble(byte[] text, int from, int to) {
    int exponent = to;
    if (!digits.scan(text, from, to)) {
      for (exponent = from; exponent < to && (text[exponent] | 0x20) != 'e'; ) {
        exponent++;
      }
      if (exponent == to
          || !Character.isDigit(text[to - 1])
          || !digits.scan(text, from, exponent)) {
        return NONE;
      }
    } else if (digits.scale == 0 && digits.whole > Digits.IN_DOUBLE) {
      return NONE;
    }
    double value = digits.toDouble(text, from, to, exponent < to);
    return Double.isFinite(value) ? Double.doubleToRawLongBits(value) : NONE;
  }

  /** Counts in years that start in March, so that a leap day comes last. */
  private static long parseDate(byte[] text, int at) {
    long head = Swar.at(text, at) ^ Spelling.ZERO_DATE;
    long tail = ((Swar.at(text, at + 2) >>> 48) ^ Spelling.ZERO_DATE) << 48;
    int all = (int) Digits.valueOf((head & 0xFFFFFFFFL) | ((head >>> 8) & 0xFFFF00000000L) | tail);
    int year = all / 10_000;
    int month = all / 100 % 100;
    int day = all % 100;
    if ((head & 0xFF0000FF00000000L) != 0
        || year < 1
        || month < 1
        || month > 12
        || day < 1
        || day
            > (month != 2
                ? 30 + ((month + (month >> 3)) & 1)
                : day == 29 && Year.isLeap(year) ? 29 : 28)) {
      return NONE;
    }
    int early = (month - 3) >> 31;
    int years = year + early;
    int months = month - 3 - 12 * early;
    return 365L * years
        + years / 4
        - years / 100
        + years / 400
        + (153 * months + 2) / 5
        + day
        - 719_469;
  }

  private long parseMoment(byte[] text, int from, int to) {
    int at = type == Type.TIME ? from : from + DATE_LENGTH + 1;
    int end = type == Type.TIMESTAMP ? to - 1 : to;
    if (end - at < 8
        || (end < to && text[end] != 'Z')
        || (at > from && text[at - 1] != 'T' && text[at - 1] != ' ')) {
      return NONE;
    }
    long day = at > from ? parseDate(text, from) : 0;
    long time = Swar.at(text, at) ^ Spelling.ZERO_TIME;
    int all = (int) Digits.valueOf(time);
    int hour = all / 1_000_000;
    int minute = all / 1000 % 100;
    int second = all % 100;
    long seconds = 86_400 * day + 3600L * hour + 60L * minute + second;
    long fraction = end - at == 8 ? 0 : parseFraction(text, at + 8, end);
    boolean isValid =
        (time & 0x0000FF0000FF0000L) == 0 && all >= 0 && hour < 24 && minute < 60 && second < 60;
    return isValid
            && day != NONE
            && fraction >= 0
            && (storage.unitNanos() > 1 || Math.abs(seconds) < 9_000_000_000L)
        ? seconds * perSecond + fraction
        : NONE;
  }

  /**
   * Takes a point and up to nine digits. Returns -1 for anything else, or if the unit is too
   * coarse.
   */
  private long parseFraction(byte[] text, int from, int to) {
    if (text[from] != '.' || to - from < 2 || to - from > 10) {
      return -1;
    }
    long nanos = 0;
    for (int at = from + 1; at < to; at++) {
      if (text[at] < '0' || text[at] > '9') {
        return -1;
      }
      nanos = 10 * nanos + text[at] - '0';
    }
    nanos *= Digits.power(10 - (to - from));
    return nanos % storage.unitNanos() == 0 ? nanos / storage.unitNanos() : -1;
  }
}
