package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;
import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/** One type that holds the values of two leaves, and the way into it. No value ever changes. */
final class Widening {
  private static final int MAX_PRECISION = 38;
  private static final long NANOS_PER_DAY = 86_400_000_000_000L;

  private Widening() {}

  /** The wider of two, or one that is wider than both; or null if there is none. */
  static @Nullable Node common(Node a, Node b) {
    if (!a.isLeaf() || !b.isLeaf()) {
      return null;
    }
    Field x = plain(a);
    Field y = plain(b);
    if (unitOf(x) > 0 && unitOf(y) > 0) {
      return !x.type().equals(y.type()) || unitOf(x) == unitOf(y)
          ? null
          : unitOf(x) < unitOf(y) ? a : b;
    } else if (isFloating(x) && isFloating(y)) {
      return widthOf(x) > widthOf(y) ? a : b;
    } else if ((isFloating(x) && isInteger(b, y)) || (isInteger(a, x) && isFloating(y))) {
      return of(Type.DOUBLE);
    } else if (isInteger(a, x) && isInteger(b, y)) {
      Storage s = requireNonNull(x.storage());
      Storage t = requireNonNull(y.storage());
      int bits = Math.max(signedBits(s), signedBits(t));
      return s.isUnsigned() == t.isUnsigned()
          ? (s.bits() > t.bits() ? a : b)
          : of(
              bits <= Integer.SIZE
                  ? Type.INT
                  : bits <= Long.SIZE ? Type.LONG : new Type.Decimal(20, 0));
    }
    Type.Decimal first = asDecimal(a, x);
    Type.Decimal second = asDecimal(b, y);
    return first == null || second == null ? null : commonDecimal(first, second);
  }

  /**
   * Whether a table's type holds what a file's leaf does, as after the changes of type that tables
   * allow.
   */
  static boolean leadsTo(Node own, Node wanted) {
    Field from = plain(own);
    Field to = plain(wanted);
    Node wider = common(own, wanted);
    return from.type().equals(to.type())
        || (wider != null && plain(wider).type().equals(to.type()))
        || (isBytes(from) && isBytes(to) && (widthOf(to) < 0 || widthOf(to) == widthOf(from)))
        || (isMoment(to)
            && (isMoment(from) || (from.type() == Type.DATE && to.type() == Type.TIMESTAMP_NTZ)));
  }

  private static boolean isBytes(Field leaf) {
    return leaf.isStoredAs(Storage.Physical.BYTES) && !(leaf.type() instanceof Type.Decimal);
  }

  private static boolean isMoment(Field leaf) {
    return leaf.type() == Type.TIMESTAMP || leaf.type() == Type.TIMESTAMP_NTZ;
  }

  private static @Nullable Node commonDecimal(Type.Decimal a, Type.Decimal b) {
    int scale = Math.max(a.scale(), b.scale());
    int precision = scale + Math.max(a.precision() - a.scale(), b.precision() - b.scale());
    return precision > Math.max(MAX_PRECISION, Math.max(a.precision(), b.precision()))
        ? null
        : of(new Type.Decimal(precision, scale));
  }

  private static Node of(Type type) {
    return FieldTypes.fieldFor(new Column("", type));
  }

  /** A leaf as it is stored, whatever a footer makes of it. */
  static Field plain(Node leaf) {
    return Field.leaf(leaf.name(), FieldTypes.scalarType(leaf), FieldTypes.storageOf(leaf));
  }

  private static int unitOf(Field leaf) {
    return requireNonNull(leaf.storage()).unitNanos();
  }

  private static int widthOf(Field leaf) {
    return requireNonNull(leaf.storage()).width();
  }

  private static boolean isFloating(Field leaf) {
    return leaf.isStoredAs(Storage.Physical.FLOATING);
  }

  private static boolean isInteger(Node node, Field leaf) {
    return leaf.isStoredAs(Storage.Physical.INTEGER)
        && node.conversion == null
        && (node.logical() == null || node.kind() == LogicalType._Fields.INTEGER);
  }

  private static int signedBits(Storage integer) {
    return integer.bits() + (integer.isUnsigned() ? 1 : 0);
  }

  private static Type.@Nullable Decimal asDecimal(Node node, Field leaf) {
    if (leaf.type() instanceof Type.Decimal decimal) {
      return decimal;
    }
    return isInteger(node, leaf) ? new Type.Decimal(leaf.type() == Type.INT ? 10 : 19, 0) : null;
  }

  /** Throws {@link ArithmeticException} with the value, at one that would change. */
  static ValueList widen(ValueList values, Field from, Field to) {
    Storage source = requireNonNull(from.storage());
    ValueList wide = new ValueList(widthOf(to), values.count, 0);
    boolean isSigned = from.isStoredAs(Storage.Physical.INTEGER) && !source.isUnsigned();
    for (int slot = 0; slot < values.count; slot++) {
      try {
        if (isBytes(from)) {
          wide.add(values.data, values.start(slot), values.end(slot));
        } else if (source.physical() == Storage.Physical.INT96) {
          Scalars.encode(to, requireNonNull(Scalars.decode(from, values, slot)), wide);
        } else if (isSigned
            && to.isStoredAs(Storage.Physical.INTEGER)
            && (unitOf(from) == 0 || unitOf(from) >= unitOf(to))) {
          wide.addNumber(Math.multiplyExact(values.number(slot), factor(from, to)));
        } else if (isSigned && isFloating(to) && Math.abs(values.number(slot) / 2) < 1L << 52) {
          wide.addNumber(Double.doubleToRawLongBits((double) values.number(slot)));
        } else if (isFloating(from) && source.width() == 4) {
          wide.addNumber(
              Double.doubleToRawLongBits(Float.intBitsToFloat((int) values.number(slot))));
        } else {
          Scalars.encode(
              to, converted(requireNonNull(Scalars.decode(from, values, slot)), to.type()), wide);
        }
      } catch (ArithmeticException e) {
        throw new ArithmeticException(
            ValueText.format(requireNonNull(Scalars.decode(from, values, slot))));
      }
    }
    return wide;
  }

  private static long factor(Field from, Field to) {
    long factor =
        unitOf(to) == 0
            ? 1
            : (from.type() == Type.DATE ? NANOS_PER_DAY : unitOf(from)) / unitOf(to);
    for (int places = scaleOf(to) - scaleOf(from); places > 0; places--) {
      factor *= 10;
    }
    return factor;
  }

  private static int scaleOf(Field leaf) {
    return leaf.type() instanceof Type.Decimal decimal ? decimal.scale() : 0;
  }

  private static Object converted(Object value, Type type) {
    if (!(value instanceof Number whole)) {
      return value;
    } else if (value instanceof Float half) {
      return type == Type.DOUBLE ? (Object) half.doubleValue() : half;
    }
    BigDecimal number =
        value instanceof BigDecimal exact ? exact : BigDecimal.valueOf(whole.longValue());
    if (type == Type.DOUBLE && new BigDecimal(number.doubleValue()).compareTo(number) != 0) {
      throw new ArithmeticException();
    }
    return type == Type.DOUBLE
        ? (Object) number.doubleValue()
        : type instanceof Type.Decimal ? number : number.longValueExact();
  }
}
