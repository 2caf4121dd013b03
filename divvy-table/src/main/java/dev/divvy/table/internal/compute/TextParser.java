package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;

/**
 * Parses the usual spellings of one leaf's values exactly as {@link ValueText#parse} would.
 *
 * <p>In a column to which {@link TypeInference} has given this type, text that it takes without
 * calling {@code beforeUnusual} cannot change that.
 */
final class TextParser {
  /** Stands for any other spelling. */
  static final long NONE = IsoTime.NO_DATE;

  private static final long LOWER_CASE = Swar.pattern((byte) 0x20);

  final Digits digits = new Digits();

  private final IsoTime time = new IsoTime();
  private final Runnable beforeUnusual;
  private final WideDecimals wide = new WideDecimals();
  private final byte[] uuid = new byte[UuidText.BYTES];
  private final long[] numbers = new long[64];
  private final Type type;
  private final Storage storage;
  private final ScalarKind spelling;
  private final int scale;
  private final long perSecond;

  /** What the size of a decimal stays below. */
  private final long limit;

  TextParser(Field leaf, Runnable beforeUnusual) {
    this.beforeUnusual = beforeUnusual;
    this.type = leaf.storedType();
    this.storage = requireNonNull(leaf.storage());
    this.spelling =
        storage.physical() == Storage.Physical.INT96 ? ScalarKind.OTHER : ScalarKind.of(leaf);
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
      case FLOATING ->
          type == Type.FLOAT ? parseFloat(text, from, to) : parseDouble(text, from, to);
      case DATE -> to - from == IsoTime.DATE_LENGTH ? IsoTime.parseDate(text, from) : NONE;
      case MOMENT -> parseMoment(text, from, to);
      case WIDE_DECIMAL, UUID, BINARY, OTHER -> NONE;
    };
  }

  /** Adds values for as long as they are usual, and returns the index of the first that is not. */
  int parseAll(ValueList texts, int first, ValueList out) {
    int index = first;
    while (!spelling.isBytes() && texts.width < 0 && index < texts.count) {
      int wanted = Math.min(numbers.length, texts.count - index);
      int parsed = parseSome(texts.data, texts.offsets(), index, wanted);
      out.addNumbers(numbers, parsed);
      index += parsed;
      if (parsed < wanted) {
        return index;
      }
    }
    while (index < texts.count && add(texts.data, texts.start(index), texts.end(index), out)) {
      index++;
    }
    return index;
  }

  private int parseSome(byte[] text, int[] offsets, int first, int count) {
    long[] into = numbers;
    int i = 0;
    while (i < count
        && (into[i] = parse(text, offsets[first + i] + 4, offsets[first + i + 1])) != NONE) {
      i++;
    }
    return i;
  }

  /** Adds a value if it is usual. */
  boolean add(byte[] text, int from, int to, ValueList out) {
    if (spelling == ScalarKind.WIDE_DECIMAL) {
      return addWideDecimal(text, from, to, out);
    } else if (spelling == ScalarKind.UUID && UuidText.parse(text, from, to, uuid)) {
      out.add(uuid, 0, uuid.length);
      return true;
    }
    long bits = parse(text, from, to);
    if (bits != NONE) {
      out.addNumber(bits);
    }
    return bits != NONE;
  }

  private boolean addWideDecimal(byte[] text, int from, int to, ValueList out) {
    if (out.width < 0
        || out.width > WideDecimals.MAX_BYTES
        || !digits.scan(text, from, to)
        || digits.isNegativeZero()
        || digits.scale > scale
        || digits.whole + scale > ((Type.Decimal) type).precision()) {
      return false;
    }
    wide.add(digits, text, from, to, scale, out);
    return true;
  }

  /** Takes true and false in any letter case. */
  static long parseBoolean(byte[] text, int from, int length) {
    int truth = 5 - length;
    return truth >>> 1 == 0
            && (Swar.first(text, from, length) | LOWER_CASE)
                == ((Swar.FALSE + truth * (Swar.TRUE - Swar.FALSE)) | LOWER_CASE)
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
    if (!digits.scanFloat(text, from, to)
        || (digits.isWhole() && digits.whole > Digits.IN_DOUBLE)) {
      return NONE;
    }
    double value = digits.toDouble(text, from, to);
    if (!digits.comesBackFrom(value) || digits.isPadded()) {
      beforeUnusual.run();
    }
    return Double.isFinite(value) ? Double.doubleToRawLongBits(value) : NONE;
  }

  /** A whole number that a float may round is left to the slow way, as for a double. */
  private long parseFloat(byte[] text, int from, int to) {
    if (!digits.scanFloat(text, from, to)) {
      return NONE;
    }
    float value = Floats.narrowed(digits.toDouble(text, from, to));
    boolean isUsual =
        value == 0
            ? digits.fitsLong() && digits.unscaled == 0
            : Math.abs(value) < (digits.isWhole() ? 1 << 24 : Float.MAX_VALUE);
    return isUsual ? Float.floatToRawIntBits(value) : NONE;
  }

  private long parseMoment(byte[] text, int from, int to) {
    boolean isValid =
        type == Type.TIME
            ? time.parseClock(text, from, to)
            : time.parse(text, from, to) && time.hasClock;
    int unit = storage.unitNanos();
    if (!isValid
        || !time.isExact
        || time.hasZone != (type == Type.TIMESTAMP)
        || time.nanos % unit != 0
        || (unit == 1 && !time.fitsNanoseconds())) {
      return NONE;
    } else if (time.offset != 0) {
      beforeUnusual.run();
    }
    return time.seconds * perSecond + time.nanos / unit;
  }
}
