package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.time.LocalDate;

/** Prints the usual values of one leaf exactly as {@link ValueText#format} would. */
final class TextPrinter {
  /** What a value may take, with the bytes that are written past its end. */
  private static final int ROOM = 80;

  private static final int STEP = 64;
  private static final int MAX_SCALE = 38;
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  /** So many days from the epoch always fit a long of nanoseconds. */
  private static final long MAX_DAYS = 100_000;

  private static final long FIRST_DAY = LocalDate.of(0, 3, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private final Type type;
  private final Storage storage;
  private final ScalarKind spelling;
  private final int scale;
  private final long perSecond;
  private final int quotes;
  private final int[] ends = new int[STEP];

  /** With {@code asJson}, what JSON has no form for is put in quotes. */
  TextPrinter(Field leaf, boolean asJson) {
    this.type = leaf.storedType();
    this.storage = requireNonNull(leaf.storage());
    this.scale = type instanceof Type.Decimal decimal ? decimal.scale() : 0;
    this.spelling = scale > MAX_SCALE ? ScalarKind.OTHER : ScalarKind.of(leaf);
    this.perSecond = 1_000_000_000 / Math.max(1, storage.unitNanos());
    this.quotes = asJson && (spelling == ScalarKind.DATE || spelling == ScalarKind.MOMENT) ? 1 : 0;
  }

  /** Adds values for as long as they are usual, and returns the index of the first that is not. */
  int printAll(ValueList values, int first, ValueList out) {
    int index = first;
    if (values.width == 1 || values.width == 4 || values.width == 8) {
      for (int end = index;
          index == end && index < values.count && spelling != ScalarKind.WIDE_DECIMAL; ) {
        end = Math.min(values.count, index + STEP);
        index = printSome(values, index, end, out);
      }
    }
    while (spelling != ScalarKind.OTHER
        && index < values.count
        && print(values.data, values.start(index), values.end(index), out)) {
      index++;
    }
    return index;
  }

  /** Keeps its place in a register, and not in the list. */
  private int printSome(ValueList values, int from, int to, ValueList out) {
    int at = out.open((long) ROOM * (to - from));
    byte[] into = out.data;
    byte[] bytes = values.data;
    int width = values.width;
    int index = from;
    for (int place = values.start(from); index < to; index++, place += width) {
      int end = print(ValueList.number(bytes, place, width), into, at);
      if (end < 0) {
        break;
      }
      ValueList.INTS.set(into, at - 4, end - at);
      ends[index - from] = end;
      at = end + 4;
    }
    out.close(ends, index - from);
    return index;
  }

  /** Adds a value as it is stored, or returns false. */
  boolean print(byte[] bytes, int from, int to, ValueList out) {
    if (spelling == ScalarKind.WIDE_DECIMAL) {
      return printWideDecimal(bytes, from, to, out);
    } else if (to - from != 12) {
      return spelling != ScalarKind.OTHER && print(ValueList.number(bytes, from, to - from), out);
    }
    long day = ValueList.number(bytes, from + 8, 4) - JULIAN_DAY_OF_EPOCH;
    long nanos = Swar.at(bytes, from);
    return Math.abs(day) < MAX_DAYS
        && nanos >= 0
        && nanos < 86_400 * perSecond
        && print(86_400 * perSecond * day + nanos, out);
  }

  /** Most of them fit a long. */
  private boolean printWideDecimal(byte[] bytes, int from, int to, ValueList out) {
    long unscaled = from == to ? 0 : bytes[from];
    for (int at = from + 1; at < to; at++) {
      if (unscaled << 8 >> 8 != unscaled) {
        return false;
      }
      unscaled = unscaled << 8 | (bytes[at] & 0xFF);
    }
    return print(unscaled, out);
  }

  /** Adds the value that has these bits, or returns false. */
  boolean print(long bits, ValueList out) {
    int start = out.open(ROOM);
    int end = print(bits, out.data, start);
    if (end >= 0) {
      out.close(end);
    }
    return end >= 0;
  }

  /** Returns where the value ends, or -1. */
  private int print(long bits, byte[] into, int start) {
    into[start] = '"';
    int at = start + quotes;
    int end =
        switch (spelling) {
          case BOOLEAN -> printBoolean(bits == 0 ? 0 : 1, into, at);
          case INTEGER, WIDE_DECIMAL ->
              bits < 0 && (storage.isUnsigned() || bits == Long.MIN_VALUE)
                  ? -1
                  : printDecimal(bits, scale, into, at);
          case FLOATING -> printFloating(bits, into, at);
          case DATE -> printDate(bits, into, at);
          case MOMENT -> printMoment(bits, into, at);
          case OTHER -> -1;
        };
    if (end < 0 || quotes == 0) {
      return end;
    }
    into[end] = '"';
    return end + 1;
  }

  private static int printBoolean(int truth, byte[] into, int at) {
    ValueList.LONGS.set(into, at, Swar.FALSE + truth * (Swar.TRUE - Swar.FALSE));
    return at + 5 - truth;
  }

  private static int printDecimal(long unscaled, int scale, byte[] into, int from) {
    into[from] = '-';
    int at = from + (int) (unscaled >>> 63);
    long size = Math.abs(unscaled);
    if (scale == 0) {
      return Digits.print(size, into, at);
    }
    long unit = Digits.power(Math.min(scale, Digits.MAX_COUNT));
    long whole = scale > Digits.MAX_COUNT ? 0 : size / unit;
    at = Digits.print(whole, into, at);
    into[at] = '.';
    return Digits.print(size - whole * unit, scale, into, at + 1);
  }

  private int printFloating(long bits, byte[] into, int from) {
    double value =
        storage.width() == 4 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    double size = Math.abs(value);
    int places = storage.width() == 8 && size >= 1e-3 && size < 1e7 ? Digits.placesFor17(size) : 0;
    long shortest = places == 0 ? -1 : Digits.shortest(size, places);
    if (shortest >= 0) {
      int end = printDecimal(value < 0 ? -shortest : shortest, places, into, from);
      for (int zeros = 8; zeros == 8; end -= zeros) {
        zeros =
            end - from < 8
                ? 0
                : Long.numberOfLeadingZeros(Swar.at(into, end - 8) ^ Swar.pattern((byte) '0'))
                    >>> 3;
      }
      while (into[end - 1] == '0') {
        end--;
      }
      return into[end - 1] == '.' ? end + 1 : end;
    } else if (!Double.isFinite(value)) {
      return -1;
    }
    byte[] text =
        (storage.width() == 4
                ? NumberOutput.toString((float) value, true)
                : NumberOutput.toString(value, true))
            .getBytes(ISO_8859_1);
    System.arraycopy(text, 0, into, from, text.length);
    return from + text.length;
  }

  /** Counts in years that start in March, so that a leap day comes last. */
  private static int printDate(long epochDay, byte[] into, int at) {
    if (epochDay < FIRST_DAY || epochDay > LAST_DAY) {
      return -1;
    }
    int day = (int) (epochDay - FIRST_DAY);
    int century = (4 * day + 3) / 146_097;
    day -= 146_097 * century / 4;
    int year = (4 * day + 3) / 1461;
    day -= 1461 * year / 4;
    int month = (5 * day + 2) / 153;
    int late = (9 - month) >>> 31;
    long digits =
        Digits.eightOf(
            10_000 * (100 * century + year + late)
                + 100 * (month + 3 - 12 * late)
                + day
                - (153 * month + 2) / 5
                + 1);
    ValueList.LONGS.set(
        into,
        at,
        (digits & 0xFFFFFFFFL) | ((digits << 8) & 0xFFFF0000000000L) | ScalarKind.ZERO_DATE);
    ValueList.LONGS.set(into, at + 8, digits >>> 48 | ScalarKind.ZERO_DATE);
    return at + 10;
  }

  private int printMoment(long units, byte[] into, int from) {
    long seconds = Math.floorDiv(units, perSecond);
    long day = Math.floorDiv(seconds, 86_400L);
    int at = type != Type.TIME ? printDate(day, into, from) : day == 0 ? from : -1;
    if (at < 0) {
      return -1;
    } else if (at > from) {
      into[at++] = 'T';
    }
    int second = (int) (seconds - 86_400 * day);
    ValueList.LONGS.set(
        into,
        at,
        Digits.eightOf(second / 3600 * 1_000_000 + second / 60 % 60 * 1000 + second % 60)
            | ScalarKind.ZERO_TIME);
    at += 8;
    long fraction = (units - seconds * perSecond) * Math.max(1, storage.unitNanos());
    if (fraction != 0) {
      into[at] = '.';
      at = Digits.print(fraction, 9, into, at + 1);
      // An instant's fraction comes in threes.
      int step = type == Type.TIMESTAMP ? 3 : 1;
      for (int zeros = step; fraction % Digits.power(zeros) == 0; zeros += step) {
        at -= step;
      }
    }
    into[at] = 'Z';
    return type == Type.TIMESTAMP ? at + 1 : at;
  }
}
