package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonStrings;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Casts the values of one leaf to another. One thread uses it. */
final class ValueCast {
  private final Field from;
  private final Field to;
  private final Storage target;
  private final Runnable beforeUnusual;
  private final boolean isFromText;
  private final boolean isFromJson;

  /** Whether the target holds the very text that CSV would. */
  private final boolean isToText;

  // Text that has a type is parsed, and numbers are printed. From typed text to JSON takes both.
  private final @Nullable TextParser parser;
  private final @Nullable TextPrinter printer;

  ValueCast(Field from, Field to, Runnable beforeUnusual) {
    this.from = from;
    this.to = to;
    this.beforeUnusual = beforeUnusual;
    this.target = requireNonNull(to.storage());
    this.isFromText = from.isStoredAs(Storage.Physical.TEXT) || isPlainString(from);
    this.isFromJson = from.isStoredAs(Storage.Physical.JSON);
    this.isToText = target.equals(Storage.TEXT) || isPlainString(to);
    boolean isSpelled = isFromText || isFromJson;
    Field number = !isSpelled ? from : target.isSpelled() ? Field.of(from.column()) : to;
    boolean isDirect =
        number.isLeaf() && !(isSpelled && (isToText || (isFromJson && target.isSpelled())));
    this.parser =
        isDirect && isSpelled && from.type().equals(number.type())
            ? new TextParser(number, beforeUnusual)
            : null;
    this.printer =
        isDirect && (target.isSpelled() || isToText) ? new TextPrinter(number, !isToText) : null;
  }

  static boolean isPlainString(Field leaf) {
    return leaf.storedType() == Type.STRING
        && leaf.conversion() == null
        && leaf.isStoredAs(Storage.Physical.BYTES);
  }

  /** Whether these values are right as they are. */
  boolean keeps(ValueList values) {
    if (isFromText && isToText) {
      return (isPlainString(from) && isPlainString(to)) || values.isUtf8();
    }
    return target.equals(from.storage())
        && (isFromJson
            || ((from.storedType().equals(to.storedType()) || gainsDigits())
                && Objects.equals(from.conversion(), to.conversion())));
  }

  private boolean gainsDigits() {
    return from.storedType() instanceof Type.Decimal own
        && to.storedType() instanceof Type.Decimal wanted
        && own.scale() == wanted.scale()
        && own.precision() <= wanted.precision();
  }

  /** Adds all values, or returns false at one that is a null. */
  boolean addAll(ValueList values, ValueList out) {
    long factor = unitsPerUnit();
    if (factor > 0) {
      for (int slot = 0; slot < values.count; slot++) {
        out.addNumber(Math.multiplyExact(values.number(slot), factor));
      }
      return true;
    }
    for (int slot = 0; slot < values.count; slot++) {
      if (parser != null && printer == null && isFromText) {
        slot = parser.parseAll(values, slot, out);
      } else if (printer != null && !isFromText) {
        slot = printer.printAll(values, slot, out);
      }
      if (slot < values.count && !add(values.data, values.start(slot), values.end(slot), out)) {
        return false;
      }
    }
    return true;
  }

  /** What times are multiplied by on their way into a finer unit of 64 bits, or else 0. */
  private long unitsPerUnit() {
    boolean isRescaled =
        target.unitNanos() > 0
            && target.width() == 8
            && from.storedType() == to.storedType()
            && from.conversion() == null
            && to.conversion() == null;
    return isRescaled ? requireNonNull(from.storage()).unitNanos() / target.unitNanos() : 0;
  }

  /** As the other {@code add}, and names the row of a value that is refused. */
  boolean add(byte[] bytes, int start, int end, ValueList out, RowBatch.Places places, int row) {
    try {
      return add(bytes, start, end, out);
    } catch (Scalars.Misfit e) {
      throw e.at(places.of(row), to.name());
    } catch (HalfPairException e) {
      throw e.at(places.of(row), to.name());
    } catch (ArithmeticException | ClassCastException e) {
      throw Shredder.cannotHold(to, Scalars.decode(from, bytes, start, end), places.of(row), e);
    }
  }

  /** Adds one value, or returns false if it is a null: blank text, or JSON's own. */
  private boolean add(byte[] bytes, int start, int end, ValueList out) {
    if (isFromJson && bytes[start] == 'n') {
      return false;
    } else if (addQuickly(bytes, start, end, out)) {
      return true;
    }
    beforeUnusual.run();
    Object value = Scalars.decode(from, bytes, start, end);
    if (value != null) {
      Scalars.encode(to, to.conversion() == null ? value : to.conversion().encode(value), out);
    }
    return value != null;
  }

  private boolean addQuickly(byte[] bytes, int start, int end, ValueList out) {
    int quote = isFromJson && bytes[start] == '"' ? 1 : 0;
    if (isFromJson && to.type() == Type.JSON && to.conversion() == null && !isToText) {
      out.add(bytes, start, end);
    } else if ((isToText && (isFromText || isFromJson))
        || (isFromText && from.type() == Type.STRING && target.isSpelled())) {
      if (!Transcoding.isUtf8(bytes, start, end)) {
        throw Scalars.Misfit.notText(from);
      } else if (!isToText) {
        JsonStrings.quote(bytes, start, end, out);
      } else if (quote == 0) {
        out.add(bytes, start, end);
      } else if (!JsonStrings.unquote(bytes, start, end, out)) {
        throw new HalfPairException();
      }
    } else if (parser == null) {
      return printer != null && !isFromText && printer.print(bytes, start, end, out);
    } else if (printer != null
        && from.type() instanceof Type.Decimal
        && parser.digits.scan(bytes, start, end)) {
      out.add(bytes, start, end); // It keeps its own number of places.
    } else if (printer == null) {
      return parser.add(bytes, start + quote, end - quote, out);
    } else {
      long bits = parser.parse(bytes, start + quote, end - quote);
      return bits != TextParser.NONE && printer.print(bits, out);
    }
    return true;
  }
}
