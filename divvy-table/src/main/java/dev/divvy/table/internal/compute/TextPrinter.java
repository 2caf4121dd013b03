package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Base64;

/** Prints the usual values of one leaf exactly as {@link ValueText#format} would. */
final class TextPrinter {
  /** What a value may take, with the bytes that are written past its end. */
  private static final int ROOM = 80;

  private static final int STEP = 64;
  private static final int MAX_SCALE = 38;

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
  private final WideDecimals wide = new WideDecimals();

  /** With {@code asJson}, what JSON has no form for is put in quotes. */
  TextPrinter(Field leaf, boolean asJson) {
    this.type = leaf.storedType();
    this.storage = requireNonNull(leaf.storage());
    this.scale = type instanceof Type.Decimal decimal ? decimal.scale() : 0;
    this.spelling = scale > MAX_SCALE ? ScalarKind.OTHER : ScalarKind.of(leaf);
    this.perSecond = 1_000_000_000 / Math.max(1, storage.unitNanos());
    this.quotes =
        switch (spelling) {
          case DATE, MOMENT, UUID, BINARY -> asJson ? 1 : 0;
          default -> 0;
        };
  }

  /** Adds values for as long as they are usual, and returns the index of the first that is not. */
  int printAll(ValueList values, int first, ValueList out) {
    int index = first;
    if (values.width == 1 || values.width == 4 || values.width == 8) {
      for (int end = index; index == end && index < values.count && !spelling.isBytes(); ) {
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
    if (spelling.isBytes()) {
      return printBytes(bytes, from, to, out);
    } else if (to - from != 12) {
      return spelling != ScalarKind.OTHER && print(ValueList.number(bytes, from, to - from), out);
    }
    long day = Scalars.dayOfInt96(bytes, from);
    long nanos = Swar.at(bytes, from);
    return Math.abs(day) < MAX_DAYS
        && nanos >= 0
        && nanos < 86_400 * perSecond
        && print(86_400 * perSecond * day + nanos, out);
  }

  private boolean printBytes(byte[] bytes, int from, int to, ValueList out) {
    int length = to - from;
    int at = out.open(ROOM + 4L * length / 3) + quotes;
    int end;
    if (spelling == ScalarKind.BINARY) {
      ByteBuffer text = Base64.getEncoder().encode(ByteBuffer.wrap(bytes, from, length));
      end = at + text.remaining();
      text.get(out.data, at, end - at);
    } else if (spelling == ScalarKind.UUID && length == UuidText.BYTES) {
      end = UuidText.print(bytes, from, out.data, at);
    } else if (spelling == ScalarKind.WIDE_DECIMAL
        && length > 0
        && length <= WideDecimals.MAX_BYTES) {
      end = wide.print(bytes, from, to, scale, out.data, at);
    } else {
      return false;
    }
    if (quotes == 1) {
      out.data[at - 1] = '"';
      out.data[end] = '"';
    }
    out.close(end + quotes);
    return true;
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
          case INTEGER ->
              bits < 0 && (storage.isUnsigned() || bits == Long.MIN_VALUE)
                  ? -1
                  : Digits.printDecimal(bits, scale, into, at);
          case FLOATING -> printFloating(bits, into, at);
          case DATE -> printDate(bits, into, at);
          case MOMENT -> printMoment(bits, into, at);
          case WIDE_DECIMAL, UUID, BINARY, OTHER -> -1;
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

  private int printFloating(long bits, byte[] into, int from) {
    boolean isFloat = storage.width() == 4;
    double value = isFloat ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    return Double.isFinite(value) ? Floats.print(value, isFloat, into, from) : -1;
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
