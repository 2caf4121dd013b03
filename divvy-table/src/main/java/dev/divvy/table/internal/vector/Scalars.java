package dev.divvy.table.internal.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.Lookalike;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A leaf's values as Java objects, and back. This is the slow way, which serves a user's functions
 * and the cases that the kernels leave to it. Encoding throws ArithmeticException rather than
 * round.
 */
public final class Scalars {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long SECONDS_PER_DAY = 86_400;
  private static final long MICROS_PER_DAY = SECONDS_PER_DAY * 1_000_000;
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  /** A stored value that is not of its type. Whoever knows its row makes the message. */
  public static final class Misfit extends RuntimeException {
    private final transient BiFunction<String, String, Message> message;

    private Misfit(BiFunction<String, String, Message> message) {
      super(null, null, false, false);
      this.message = message;
    }

    public BadInputException at(String place, String column) {
      return new BadInputException(message.apply(place, column));
    }

    public static Misfit notText(Field leaf) {
      return leaf.isStoredAs(Storage.Physical.BYTES)
          ? stored("is declared as text, but a value is not UTF-8")
          : new Misfit((place, column) -> Transcoding.notText(place, UTF_8).text());
    }

    public static Misfit notOfType(String text, Type type) {
      return new Misfit(
          (place, column) ->
              Message.of(
                  place,
                  ": '",
                  ValueText.shortened(text),
                  "' in column '",
                  column,
                  "' is not ",
                  TypeNames.inWords(type),
                  "; ",
                  wayOut(column, text, type)));
    }

    /** For a member of an object that its struct would lose. */
    public static Misfit unwanted(String key, Type struct) {
      return new Misfit(
          (place, column) ->
              Message.of(
                  place,
                  ": column '",
                  column,
                  "' has the key '",
                  ValueText.shortened(key),
                  "', for which ",
                  struct,
                  " has no room; declare it too with ",
                  Option.SCHEMA));
    }

    private static Misfit stored(String cause) {
      return new Misfit(
          (place, column) ->
              Message.of(
                  "column '",
                  column,
                  "' ",
                  cause,
                  "; keep it as Parquet, which copies it as it is"));
    }
  }

  /** A time that is finer than the unit in which it is to be stored. */
  static final class TooFine extends ArithmeticException {
    private TooFine(Storage storage) {
      super(
          "it is finer than the column's unit, which is a "
              + (storage.unitNanos() == 1000 ? "microsecond" : "millisecond"));
    }
  }

  private Scalars() {}

  public static @Nullable Object decode(Field leaf, ValueList values, int slot) {
    return decode(leaf, values.data, values.start(slot), values.end(slot));
  }

  public static @Nullable Object decode(Field leaf, byte[] bytes, int from, int to) {
    Storage storage = requireNonNull(leaf.storage());
    try {
      Object stored =
          storage.isSpelled()
              ? parse(leaf, text(leaf, bytes, from, to))
              : decode(leaf, storage, bytes, from, to);
      return stored == null || leaf.conversion() == null
          ? stored
          : leaf.conversion().decode(stored);
    } catch (DateTimeException | ArithmeticException e) {
      throw Misfit.stored("holds a value that is not a valid " + leaf.storedType());
    }
  }

  private static @Nullable Object parse(Field leaf, String text) {
    return leaf.isStoredAs(Storage.Physical.JSON)
        ? typed(JsonValues.parse(text), leaf.type())
        : require(text, leaf.type());
  }

  /** Blank text is a null of any type but text. */
  private static @Nullable Object require(String text, Type type) {
    Object value = ValueText.parse(text, type);
    if (value == null && !text.isBlank() && !(type == Type.JSON && text.strip().equals("null"))) {
      throw Misfit.notOfType(text, type);
    }
    return value;
  }

  private static Message wayOut(String column, String text, Type type) {
    Lookalike shape = Lookalike.of(text);
    if (type == Type.TIMESTAMP && ValueText.parse(text, Type.TIMESTAMP_NTZ) != null) {
      return Message.of(
          "it names no time zone, so give the column the type timestamp_ntz, or the zone with ",
          Option.TIME_ZONE);
    } else if (ValueText.isTime(type)
        && (shape != Lookalike.NONE || ValueText.parseDecimal(text) != null)) {
      return Lookalike.askForTime(column, text);
    } else if (ValueText.isNumber(type) && text.matches("[^,]*\\d,\\d+")) {
      return Message.of("if that is a decimal comma, give ", Option.DECIMAL_COMMA);
    }
    return Message.of("fix it, or give the column another type with ", Option.SCHEMA);
  }

  private static @Nullable Object typed(@Nullable Object json, Type type) {
    if (json == null || type == Type.JSON) {
      return json;
    } else if (type instanceof Type.ListOf list && json instanceof List<?> elements) {
      return elements.stream().map(element -> typed(element, list.element())).toList();
    } else if (type instanceof Type.Struct struct && json instanceof Map<?, ?> members) {
      Map<String, @Nullable Object> typed = new LinkedHashMap<>();
      struct
          .fields()
          .forEach(
              field -> typed.put(field.name(), typed(members.get(field.name()), field.type())));
      for (Object key : members.keySet()) {
        if (!typed.containsKey(key.toString())) {
          throw Misfit.unwanted(key.toString(), type);
        }
      }
      return typed;
    } else if (type instanceof Type.MapOf map && json instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> typed = new LinkedHashMap<>();
      for (Map.Entry<?, ?> member : members.entrySet()) {
        Object key = typed(member.getKey(), map.key());
        if (key == null || typed.containsKey(key)) {
          throw Misfit.unwanted(member.getKey().toString(), type);
        }
        typed.put(key, typed(member.getValue(), map.value()));
      }
      return typed;
    }
    // 2e23 keeps its exponent, since it is not the whole number that it would be spelled out as.
    boolean isRounded = json instanceof BigDecimal && (type == Type.DOUBLE || type == Type.FLOAT);
    return require(isRounded ? json.toString() : ValueText.format(json), type);
  }

  private static @Nullable Object decode(
      Field leaf, Storage storage, byte[] bytes, int from, int to) {
    long number =
        storage.width() == 4 || storage.width() == 8
            ? ValueList.number(bytes, from, storage.width())
            : 0;
    if (leaf.storedType() instanceof Type.Decimal decimal) {
      return storage.physical() == Storage.Physical.BYTES
          ? new BigDecimal(integer(bytes, from, to), decimal.scale())
          : storage.isUnsigned()
              ? new BigDecimal(Long.toUnsignedString(number))
              : BigDecimal.valueOf(number, decimal.scale());
    }
    return switch ((Type.Simple) leaf.storedType()) {
      case STRING -> text(leaf, bytes, from, to);
      case JSON -> {
        String text = text(leaf, bytes, from, to);
        yield text.strip().equals("null")
            ? null
            : Objects.requireNonNullElse(JsonValues.parse(text), text);
      }
      case BINARY -> Arrays.copyOfRange(bytes, from, to);
      case BOOLEAN -> bytes[from] != 0;
      case INT -> (int) number;
      case LONG -> storage.width() == 4 ? number & 0xFFFFFFFFL : number;
      case FLOAT ->
          storage.width() == 2
              ? halfToFloat(bytes[from + 1] << 8 | (bytes[from] & 0xFF))
              : Float.intBitsToFloat((int) number);
      case DOUBLE -> Double.longBitsToDouble(number);
      case DATE -> LocalDate.ofEpochDay(number);
      case TIME -> LocalTime.ofNanoOfDay(Math.multiplyExact(number, storage.unitNanos()));
      case TIMESTAMP, TIMESTAMP_NTZ -> {
        Instant moment = storage.width() == 12 ? int96(bytes, from) : instant(number, storage);
        yield leaf.storedType() == Type.TIMESTAMP
            ? moment
            : LocalDateTime.ofInstant(moment, ZoneOffset.UTC);
      }
      case UUID ->
          new UUID(ByteBuffer.wrap(bytes).getLong(from), ByteBuffer.wrap(bytes).getLong(from + 8));
    };
  }

  public static BigInteger integer(byte[] bytes, int from, int to) {
    return from == to ? BigInteger.ZERO : new BigInteger(bytes, from, to - from);
  }

  private static String text(Field leaf, byte[] bytes, int from, int to) {
    String text = Transcoding.decode(bytes, from, to, UTF_8);
    if (text == null) {
      throw Misfit.notText(leaf);
    }
    return text;
  }

  /** The days since 1970 of the INT96 value that starts at a position. */
  public static long dayOfInt96(byte[] bytes, int from) {
    return (int) ValueList.INTS.get(bytes, from + 8) - JULIAN_DAY_OF_EPOCH;
  }

  private static Instant int96(byte[] bytes, int from) {
    long day = dayOfInt96(bytes, from);
    long nanos = ValueList.number(bytes, from, 8);
    // Spark's latest timestamps overflow as it writes them, and overflow back as it reads them.
    return day < Long.MIN_VALUE / MICROS_PER_DAY
        ? Instant.EPOCH.plus(day * MICROS_PER_DAY + nanos / 1000, ChronoUnit.MICROS)
        : Instant.ofEpochSecond(day * SECONDS_PER_DAY, nanos);
  }

  private static Instant instant(long units, Storage storage) {
    long perSecond = NANOS_PER_SECOND / storage.unitNanos();
    return Instant.ofEpochSecond(
        Math.floorDiv(units, perSecond), Math.floorMod(units, perSecond) * storage.unitNanos());
  }

  private static float halfToFloat(int half) {
    int exponent = half >> 10 & 0x1F;
    int fraction = half & 0x3FF;
    float size =
        exponent == 0x1F
            ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
            : Math.scalb(
                (float) (exponent == 0 ? fraction : fraction + 0x400), Math.max(1, exponent) - 25);
    return (half & 0x8000) == 0 ? size : -size;
  }

  private static int floatToHalf(float value) {
    int sign = Float.floatToRawIntBits(value) >>> 16 & 0x8000;
    int exponent = Math.max(-14, Math.getExponent(value));
    int half =
        Float.isNaN(value)
            ? 0x7E00
            : Float.isInfinite(value)
                ? sign | 0x7C00
                : sign
                    | ((((exponent + 14) << 10) + (int) Math.scalb(Math.abs(value), 10 - exponent))
                        & 0x7FFF);
    if (Float.compare(halfToFloat(half), value) != 0) {
      throw new ArithmeticException("it needs more than 16 bits");
    }
    return half;
  }

  /** Adds a value of the leaf's stored type. */
  public static void encode(Field leaf, Object value, ValueList into) {
    Storage storage = requireNonNull(leaf.storage());
    if (storage.physical() == Storage.Physical.JSON
        || (leaf.storedType() == Type.JSON && !storage.isSpelled())) {
      add(Transcoding.encode(JsonValues.toJson(value), UTF_8), into);
    } else if (storage.isSpelled() || leaf.storedType() == Type.STRING) {
      add(Transcoding.encode(ValueText.format(value), UTF_8), into);
    } else if (value instanceof Long || value instanceof Integer) {
      addInteger(storage, ((Number) value).longValue(), into);
    } else if (value instanceof Double number) {
      into.addNumber(Double.doubleToRawLongBits(number));
    } else if (value instanceof Float number && into.width == 2) {
      add(new byte[] {(byte) floatToHalf(number), (byte) (floatToHalf(number) >>> 8)}, into);
    } else if (value instanceof Float number) {
      into.addNumber(Float.floatToRawIntBits(number));
    } else if (value instanceof Boolean truth) {
      into.addNumber(truth ? 1 : 0);
    } else if (value instanceof BigDecimal number) {
      addDecimal(
          storage,
          number
              .setScale(((Type.Decimal) leaf.storedType()).scale(), RoundingMode.UNNECESSARY)
              .unscaledValue(),
          into);
    } else if (value instanceof LocalDate date) {
      addInteger(storage, date.toEpochDay(), into);
    } else if (value instanceof LocalTime time) {
      into.addNumber(inUnits(time.toNanoOfDay(), storage));
    } else if (value instanceof LocalDateTime time) {
      addInstant(storage, time.toInstant(ZoneOffset.UTC), into);
    } else if (value instanceof Instant instant) {
      addInstant(storage, instant, into);
    } else if (value instanceof UUID id) {
      add(
          ByteBuffer.allocate(16)
              .putLong(id.getMostSignificantBits())
              .putLong(id.getLeastSignificantBits())
              .array(),
          into);
    } else {
      add((byte[]) value, into);
    }
  }

  private static void add(byte[] bytes, ValueList into) {
    if (into.width >= 0 && bytes.length != into.width) {
      throw new ArithmeticException("it does not have " + into.width + " bytes");
    }
    into.add(bytes, 0, bytes.length);
  }

  private static void addInteger(Storage storage, long number, ValueList into) {
    if (!storage.holds(number)) {
      throw new ArithmeticException("it is out of range");
    }
    into.addNumber(number);
  }

  private static void addDecimal(Storage storage, BigInteger unscaled, ValueList into) {
    if (storage.isUnsigned()
        ? unscaled.signum() < 0 || unscaled.bitLength() > 64
        : into.width >= 0 && unscaled.bitLength() >= 8 * into.width) {
      throw new ArithmeticException("it is out of range");
    } else if (storage.physical() == Storage.Physical.INTEGER) {
      into.addNumber(unscaled.longValue());
      return;
    }
    byte[] shortest = unscaled.toByteArray();
    byte[] bytes = new byte[Math.max(into.width, shortest.length)];
    Arrays.fill(bytes, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(shortest, 0, bytes, bytes.length - shortest.length, shortest.length);
    add(bytes, into);
  }

  private static void addInstant(Storage storage, Instant instant, ValueList into) {
    long seconds = instant.getEpochSecond();
    int fraction = instant.getNano();
    if (into.width == 12) {
      long nanos = Math.floorMod(seconds, SECONDS_PER_DAY) * NANOS_PER_SECOND + fraction;
      int day = Math.toIntExact(Math.floorDiv(seconds, SECONDS_PER_DAY) + JULIAN_DAY_OF_EPOCH);
      add(
          ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN).putLong(nanos).putInt(day).array(),
          into);
    } else {
      // The earliest timestamp lies inside a second whose start is out of range.
      long carry = seconds < 0 ? 1 : 0;
      into.addNumber(
          Math.addExact(
              Math.multiplyExact(seconds + carry, NANOS_PER_SECOND / storage.unitNanos()),
              inUnits(fraction - carry * NANOS_PER_SECOND, storage)));
    }
  }

  private static long inUnits(long nanos, Storage storage) {
    if (nanos % storage.unitNanos() != 0) {
      throw new TooFine(storage);
    }
    return nanos / storage.unitNanos();
  }
}
