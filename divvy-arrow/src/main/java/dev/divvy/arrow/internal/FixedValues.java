package dev.divvy.arrow.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.format.parquet.footer.ArrowType;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Type;

/**
 * The way between values of a fixed width as Arrow stores them and as Divvy does. Only small
 * integers, seconds, dates in milliseconds and decimals differ. A value that would change is
 * refused.
 */
final class FixedValues {
  private static final long MILLIS_OF_DAY = 86_400_000;
  private static final long MILLIS_OF_SECOND = 1000;

  private FixedValues() {}

  private static boolean isDateInMillis(ArrowType type) {
    return type.id() == Type.Date && type.parameter(0) != DateUnit.DAY;
  }

  static ValueList fromArrow(FieldLayout layout, ValueList values) {
    ArrowType type = layout.type();
    int width = layout.storage().width();
    if (type.isInSeconds()) {
      long most = (width == 4 ? Integer.MAX_VALUE : Long.MAX_VALUE) / MILLIS_OF_SECOND;
      return mapped(
          values,
          width,
          seconds -> {
            require(
                seconds >= -most && seconds <= most,
                layout,
                "a time that is out of range in milliseconds");
            return seconds * MILLIS_OF_SECOND;
          });
    } else if (isDateInMillis(type)) {
      return mapped(
          values,
          width,
          millis -> {
            long days = millis / MILLIS_OF_DAY;
            require((int) days * MILLIS_OF_DAY == millis, layout, "a date that is not a whole day");
            return days;
          });
    } else if (type.id() == Type.Decimal) {
      return resized(
          layout, values, false, width, layout.stored().isStoredAs(Storage.Physical.BYTES));
    } else if (values.width == width) {
      return values;
    }
    long mask = layout.storage().isUnsigned() ? (1L << (8 * values.width)) - 1 : -1;
    return mapped(values, width, number -> number & mask);
  }

  static ValueList toArrow(FieldLayout layout, ValueList values) {
    ArrowType type = layout.type();
    int width = layout.width();
    if (type.isInSeconds()) {
      return mapped(
          values,
          width,
          millis -> {
            require(
                millis % MILLIS_OF_SECOND == 0,
                layout,
                "a time that is finer than its unit, the second");
            return millis / MILLIS_OF_SECOND;
          });
    } else if (isDateInMillis(type)) {
      return mapped(values, width, days -> days * MILLIS_OF_DAY);
    } else if (type.id() == Type.Decimal) {
      return resized(
          layout, values, layout.stored().isStoredAs(Storage.Physical.BYTES), width, false);
    }
    return values.width == width
        ? values
        : mapped(
            values,
            width,
            number -> {
              require(
                  layout.storage().holds(number),
                  layout,
                  "a number that is too large for its type");
              return number;
            });
  }

  private static void require(boolean fits, FieldLayout layout, String fault) {
    if (!fits) {
      throw new BadInputException(
          "'" + layout.path() + "' has " + fault + "; give it a type that holds the value");
    }
  }

  /** Stores one of an array of integers of 1, 2, 4 or 8 bytes. */
  static void put(byte[] bytes, int index, int width, long number) {
    switch (width) {
      case 8 -> ValueList.LONGS.set(bytes, 8 * index, number);
      case 4 -> ValueList.INTS.set(bytes, 4 * index, (int) number);
      case 2 -> {
        bytes[2 * index] = (byte) number;
        bytes[2 * index + 1] = (byte) (number >> 8);
      }
      default -> bytes[index] = (byte) number;
    }
  }

  private static ValueList mapped(ValueList values, int width, LongUnaryOperator change) {
    Region.Slice numbers = new Region.Slice(values.data, values.base());
    byte[] bytes = new byte[width * values.count];
    for (int i = 0; i < values.count; i++) {
      put(bytes, i, width, change.applyAsLong(numbers.number(i, values.width)));
    }
    return new ValueList(width, bytes, 0, bytes.length, values.count);
  }

  /** Gives signed integers of any size another width and another order of bytes. */
  private static ValueList resized(
      FieldLayout layout,
      ValueList values,
      boolean isBigEndian,
      int width,
      boolean becomesBigEndian) {
    byte[] from = values.data;
    byte[] into = new byte[width * values.count];
    if (!isBigEndian && !becomesBigEndian && Math.min(width, values.width) <= 8) {
      resizeSmall(layout, values, into, width);
      return new ValueList(width, into, 0, into.length, values.count);
    }
    int shared = Math.min(width, values.width);
    int readStep = isBigEndian ? -1 : 1;
    int writeStep = becomesBigEndian ? -1 : 1;
    for (int i = 0; i < values.count; i++) {
      int read = isBigEndian ? values.end(i) - 1 : values.start(i);
      int write = becomesBigEndian ? width * (i + 1) - 1 : width * i;
      byte sign = (byte) (from[read + readStep * (shared - 1)] >> 7);
      for (int b = 0; b < width; b++) {
        into[write + writeStep * b] = b < shared ? from[read + readStep * b] : sign;
      }
      for (int b = shared; b < values.width; b++) {
        require(
            from[read + readStep * b] == sign,
            layout,
            "a decimal with more digits than its precision");
      }
    }
    return new ValueList(width, into, 0, into.length, values.count);
  }

  /** The same for little-endian numbers that fit a long, a word at a time. */
  private static void resizeSmall(FieldLayout layout, ValueList values, byte[] into, int width) {
    for (int i = 0; i < values.count; i++) {
      int at = values.start(i);
      long number = ValueList.number(values.data, at, Math.min(8, values.width));
      boolean fits = width > 4 || number == (int) number;
      for (int word = 8; word < values.width; word += 8) {
        fits &= ValueList.number(values.data, at + word, 8) == number >> 63;
      }
      require(fits, layout, "a decimal with more digits than its precision");
      if (width == 4) {
        put(into, i, 4, number);
      }
      for (int word = 0; word < width / 8; word++) {
        put(into, i * (width / 8) + word, 8, word == 0 ? number : number >> 63);
      }
    }
  }
}
