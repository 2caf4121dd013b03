package dev.divvy.table.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.value.TimeParser;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.value.Values;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the values of a file's leaf the type that the user has declared. No value ever changes.
 *
 * @param from the leaf as it is stored, with its conversion
 * @param declared has the pattern by which text and numbers are read as times
 */
record LeafCast(Field from, Field to, Column declared, List<String> path) implements Serializable {
  /** A double gives back any number of this many digits. */
  private static final int SAFE_DIGITS = 15;

  /** Takes entries that have the wanted levels already. */
  Vector apply(Vector read, String file) {
    ValueList all = quickly(read.values);
    TimeParser times =
        declared.isFormatted()
            ? new TimeParser(declared.type(), requireNonNull(declared.format()))
            : null;
    if (all == null && read.ids != null) {
      all = dictionary(read.values, times);
    }
    if (all != null) {
      return new Vector(read.leaf, read.entries, read.reps, read.defs, all, read.ids);
    }
    VectorBuilder out = new VectorBuilder(read.leaf, read.entries, 0);
    for (int entry = 0, next = 0; entry < read.entries; entry++) {
      int def = read.def(entry);
      if (def == read.leaf.maxDef()) {
        int slot = read.slot(next++);
        try {
          def -= add(read.values, slot, times, out.values) ? 0 : 1;
        } catch (ArithmeticException | Scalars.Misfit e) {
          throw refusal(read.values, slot, file, e);
        }
      }
      out.addEntry(read.reps == null ? 0 : read.reps[entry], def);
    }
    return out.build();
  }

  /** Returns null unless all values become values. A dictionary may list some that no row has. */
  private @Nullable ValueList dictionary(ValueList values, @Nullable TimeParser times) {
    ValueList out = new ValueList(requireNonNull(to.storage()).width(), values.count, 0);
    try {
      return IntStream.range(0, values.count).allMatch(slot -> add(values, slot, times, out))
          ? out
          : null;
    } catch (ArithmeticException | Scalars.Misfit e) {
      return null;
    }
  }

  /** Casts without making objects, or returns null if these types or some value need them. */
  private @Nullable ValueList quickly(ValueList values) {
    Type source = from.type();
    Type target = to.type();
    if (from.conversion() != null) {
      return null;
    } else if (Widening.rescales(from, to)) {
      try {
        return Widening.widen(values, from, to);
      } catch (ArithmeticException e) {
        return null;
      }
    } else if (source == Type.BINARY || target == Type.BINARY || declared.isFormatted()) {
      return null;
    } else if (target == Type.STRING && source != Type.JSON) {
      return Cast.all(from, to, values);
    }
    return source == Type.STRING
            && target != Type.FLOAT
            && target != Type.JSON
            && (!ValueText.isNumber(target) || arePlainNumbers(values))
        ? Cast.all(to.spelled(Storage.TEXT), to, values)
        : null;
  }

  private boolean arePlainNumbers(ValueList texts) {
    int most = to.type() == Type.DOUBLE ? SAFE_DIGITS : Integer.MAX_VALUE;
    for (int slot = 0; slot < texts.count; slot++) {
      int start = texts.start(slot);
      int end = texts.end(slot);
      if (end - start > most || ValueText.isCode(texts.data, start, end)) {
        return false;
      }
    }
    return true;
  }

  /** Adds one value, or returns false if it is a null. Throws at one that would change. */
  private boolean add(ValueList values, int slot, @Nullable TimeParser times, ValueList out) {
    Object value = Scalars.decode(from, values, slot);
    boolean isNull =
        value == null || (times != null && value instanceof String text && text.isBlank());
    if (isNull && to.isNullable()) {
      return false;
    }
    Object cast =
        value == null
            ? null
            : times != null && from.type() != to.type()
                ? times.parse(ValueText.format(value))
                : exactly(value, to.type());
    if (cast == null) {
      throw new ArithmeticException();
    }
    Scalars.encode(to, cast, out);
    return true;
  }

  /** Returns null if the type cannot hold this very value. */
  private static @Nullable Object exactly(Object value, Type type) {
    if (value instanceof byte[] bytes) {
      return type == Type.BINARY
          ? bytes
          : type == Type.STRING ? Transcoding.decode(bytes, 0, bytes.length, UTF_8) : null;
    } else if (type == Type.BINARY) {
      return value instanceof String text ? text.getBytes(UTF_8) : null;
    } else if (type == Type.JSON && !(value instanceof String)) {
      return value;
    } else if (!ValueText.isNumber(type)) {
      return Values.convert(value, type);
    } else if (value instanceof String text
        && ValueText.isCode(text.getBytes(UTF_8), 0, text.length())) {
      return null;
    }
    boolean isFloating = value instanceof Double || value instanceof Float;
    if (isFloating && (type == Type.DOUBLE || type == Type.FLOAT)) {
      double number = ((Number) value).doubleValue();
      return type == Type.DOUBLE
          ? (Object) number
          : Double.compare((float) number, number) == 0 ? (Object) (float) number : null;
    }
    BigDecimal number = ValueText.parseDecimal(ValueText.format(value));
    if (number == null) {
      return Values.convert(value, type); // It may be NaN or infinity.
    } else if (isFloating && number.stripTrailingZeros().scale() <= 0) {
      // A large double is printed with fewer digits than it has.
      number = new BigDecimal(((Number) value).doubleValue());
    }
    Object cast = Values.convert(number, type);
    return (cast instanceof Double || cast instanceof Float)
            && !ValueText.isSame(number, (Number) cast)
        ? null
        : cast;
  }

  private BadFileException refusal(
      ValueList values, int slot, String file, RuntimeException cause) {
    String text;
    try {
      Object value = Scalars.decode(from, values, slot);
      text = value == null ? "null" : ValueText.format(value);
    } catch (Scalars.Misfit e) {
      text = "0x" + HexFormat.of().formatHex(values.copyOf(slot));
    }
    return new BadFileException(
        BadFileException.Kind.SCHEMA_MISMATCH,
        file,
        Message.of(
            file,
            " has '",
            ValueText.shortened(text),
            "' in '",
            String.join(".", path),
            "', which ",
            declared.named("").toString().strip(),
            " cannot hold unchanged; ",
            wayOut(),
            Option.SCHEMA),
        cause);
  }

  private Message wayOut() {
    if (from.type() == Type.TIMESTAMP_NTZ && to.type() == Type.TIMESTAMP) {
      return Message.of("name its zone with ", Option.TIME_ZONE, ", or give another type with ");
    } else if (!ValueText.isTime(to.type()) || to.type() == Type.DATE) {
      return Message.of("give it another type with ");
    }
    return Message.of(
        "give it another type, such as ",
        to.type(),
        ValueText.isNumber(from.type()) ? "(epoch_ms)" : "(9)",
        ", with ");
  }
}
