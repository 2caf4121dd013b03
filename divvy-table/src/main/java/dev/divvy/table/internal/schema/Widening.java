package dev.divvy.table.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** One type that holds the values of two leaves, and the way into it. No value ever changes. */
final class Widening {
  private static final int MAX_PRECISION = 38;
  private static final long NANOS_PER_DAY = 86_400_000_000_000L;

  /** This many days before or after 1970 fit a long as nanoseconds. */
  private static final long USUAL_DAYS = 100_000;

  private Widening() {}

  /** The wider of two, or one that is wider than both; or null if there is none. */
  static @Nullable Field common(Field a, Field b) {
    if (!a.isLeaf() || !b.isLeaf()) {
      return null;
    } else if (unitOf(a) > 0 && unitOf(b) > 0) {
      return !a.storedType().equals(b.storedType()) || unitOf(a) == unitOf(b)
          ? null
          : unitOf(a) < unitOf(b) ? a : b;
    } else if (isFloating(a) && isFloating(b)) {
      return widthOf(a) > widthOf(b) ? a : b;
    } else if ((isFloating(a) && isInteger(b)) || (isInteger(a) && isFloating(b))) {
      return of(Type.DOUBLE);
    } else if (isInteger(a) && isInteger(b)) {
      Storage s = requireNonNull(a.storage());
      Storage t = requireNonNull(b.storage());
      int bits = Math.max(signedBits(s), signedBits(t));
      return s.isUnsigned() == t.isUnsigned()
          ? (s.bits() > t.bits() ? a : b)
          : of(
              bits <= Integer.SIZE
                  ? Type.INT
                  : bits <= Long.SIZE ? Type.LONG : new Type.Decimal(20, 0));
    }
    Type.Decimal first = asDecimal(a);
    Type.Decimal second = asDecimal(b);
    return first == null || second == null ? null : commonDecimal(first, second);
  }

  /**
   * Whether a table's type holds what a file's leaf does, as after the changes of type that tables
   * allow.
   */
  static boolean leadsTo(Field own, Field wanted) {
    Field from = plain(own);
    Field to = plain(wanted);
    Field wider = common(own, wanted);
    return from.type().equals(to.type())
        || (wider != null && wider.storedType().equals(to.type()))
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

  private static @Nullable Field commonDecimal(Type.Decimal a, Type.Decimal b) {
    int scale = Math.max(a.scale(), b.scale());
    int precision = scale + Math.max(a.precision() - a.scale(), b.precision() - b.scale());
    return precision > Math.max(MAX_PRECISION, Math.max(a.precision(), b.precision()))
        ? null
        : of(new Type.Decimal(precision, scale));
  }

  private static Field of(Type type) {
    return Field.of("", type);
  }

  /** A leaf as it is stored, without its conversion and its annotation. */
  static Field plain(Field leaf) {
    return Field.leaf(leaf.name(), leaf.storedType(), requireNonNull(leaf.storage()));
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

  /** Whether it is a whole number, and no date, decimal or duration that is stored as one. */
  private static boolean isInteger(Field leaf) {
    return leaf.isStoredAs(Storage.Physical.INTEGER)
        && leaf.conversion() == null
        && leaf.annotation().mark().isEmpty()
        && (leaf.type() == Type.INT
            || leaf.type() == Type.LONG
            || requireNonNull(leaf.storage()).isUnsigned());
  }

  private static int signedBits(Storage integer) {
    return integer.bits() + (integer.isUnsigned() ? 1 : 0);
  }

  private static Type.@Nullable Decimal asDecimal(Field leaf) {
    if (leaf.storedType() instanceof Type.Decimal decimal) {
      return decimal;
    }
    return isInteger(leaf) ? new Type.Decimal(leaf.type() == Type.INT ? 10 : 19, 0) : null;
  }

  /**
   * Whether {@link #widen} leads from one leaf to the other by arithmetic alone, be it wider or
   * narrower.
   */
  static boolean rescales(Field from, Field to) {
    boolean isSigned =
        from.isStoredAs(Storage.Physical.INTEGER) && !requireNonNull(from.storage()).isUnsigned();
    if (from.type().equals(to.type()) && unitOf(to) > 0) {
      return true;
    } else if (to.type() == Type.DOUBLE) {
      return isFloating(from) || (isSigned && isInteger(from));
    }
    return isSigned
        && to.isStoredAs(Storage.Physical.INTEGER)
        && !requireNonNull(to.storage()).isUnsigned()
        && ValueText.isNumber(from.type())
        && ValueText.isNumber(to.type());
  }

  /** Throws {@link ArithmeticException} with the value, at one that would change. */
  static ValueList widen(ValueList values, Field from, Field to) {
    Storage source = requireNonNull(from.storage());
    if (source.physical() == Storage.Physical.INT96
        && unitOf(to) > 0
        && from.conversion() == null
        && to.conversion() == null
        && from.type().equals(to.type())) {
      ValueList usual = usualMoments(values, unitOf(to));
      if (usual != null) {
        return usual;
      }
    }
    ValueList wide = new ValueList(widthOf(to), values.count, 0);
    boolean isSigned = from.isStoredAs(Storage.Physical.INTEGER) && !source.isUnsigned();
    Rescaling scale =
        isSigned && to.isStoredAs(Storage.Physical.INTEGER) ? Rescaling.between(from, to) : null;
    for (int slot = 0; slot < values.count; slot++) {
      try {
        if (scale != null) {
          wide.addNumber(scale.apply(values.number(slot)));
        } else if (isBytes(from)) {
          wide.add(values.data, values.start(slot), values.end(slot));
        } else if (source.physical() == Storage.Physical.INT96) {
          Scalars.encode(to, requireNonNull(Scalars.decode(from, values, slot)), wide);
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

  /**
   * Turns INT96 values into a unit without making objects, or returns null if one is far away or
   * too fine. Spark writes the timestamps of Delta tables so, and 2 million took 65 ms as objects.
   */
  private static @Nullable ValueList usualMoments(ValueList values, int unitNanos) {
    byte[] moments = new byte[8 * values.count];
    for (int slot = 0, at = values.base(); slot < values.count; slot++, at += 12) {
      long nanos = (long) ValueList.LONGS.get(values.data, at);
      long day = Scalars.dayOfInt96(values.data, at);
      if (nanos < 0
          || nanos >= NANOS_PER_DAY
          || Math.abs(day) > USUAL_DAYS
          || nanos % unitNanos != 0) {
        return null;
      }
      ValueList.LONGS.set(moments, 8 * slot, (day * NANOS_PER_DAY + nanos) / unitNanos);
    }
    return new ValueList(8, moments, 0, moments.length, values.count);
  }

  /**
   * The way from one stored integer to another, of another scale, unit or size.
   *
   * @param most the largest that a decimal has digits for, or -1 for other types
   */
  private record Rescaling(long factor, long divisor, Storage target, long most) {
    static Rescaling between(Field from, Field to) {
      long source = from.type() == Type.DATE ? NANOS_PER_DAY : unitOf(from);
      int places = scaleOf(to) - scaleOf(from);
      boolean isTime = unitOf(to) > 0;
      return new Rescaling(
          isTime ? Math.max(1, source / unitOf(to)) : power(places),
          isTime ? Math.max(1, unitOf(to) / source) : power(-places),
          requireNonNull(to.storage()),
          to.type() instanceof Type.Decimal decimal && decimal.precision() <= 18
              ? power(decimal.precision()) - 1
              : -1);
    }

    private static long power(int places) {
      return BigInteger.TEN.pow(Math.max(0, places)).longValueExact();
    }

    long apply(long number) {
      long scaled = divisor == 1 ? Math.multiplyExact(number, factor) : number / divisor;
      if ((divisor != 1 && scaled * divisor != number)
          || !target.holds(scaled)
          || (most >= 0 && (scaled > most || scaled < -most))) {
        throw new ArithmeticException();
      }
      return scaled;
    }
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
