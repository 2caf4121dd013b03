package dev.divvy.table.internal.vector;

import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How the values of a leaf lie in a {@link ValueList}. A format decodes to the storage that costs
 * it least, and a cast changes it only if someone needs another.
 *
 * @param width the bytes of a value, or -1 where they vary
 * @param bits how many of an integer's bits may be used
 * @param unitNanos what one step of a time or a timestamp is
 */
public record Storage(Physical physical, int width, int bits, boolean isUnsigned, int unitNanos)
    implements Serializable {
  /** What the bytes of a value are. Numbers are little-endian. */
  public enum Physical {
    BOOLEAN,
    INTEGER,
    FLOATING,
    /** The nanoseconds of a day, and then its Julian number. */
    INT96,
    /** Text, binary, a UUID, or a big-endian decimal. */
    BYTES,
    /** A value of any type as CSV spells it. Nobody has checked it yet. */
    TEXT,
    /** A value of any type as valid JSON. */
    JSON
  }

  public static final Storage TEXT = of(Physical.TEXT, -1);
  public static final Storage JSON = of(Physical.JSON, -1);
  public static final Storage NANOSECONDS = new Storage(Physical.INTEGER, 8, 64, false, 1);

  /** It holds a timestamp of any year to the nanosecond. */
  public static final Storage ANY_MOMENT = of(Physical.INT96, 12);

  public static Storage of(Physical physical, int width) {
    return new Storage(physical, width, physical == Physical.INTEGER ? 8 * width : 0, false, 0);
  }

  /** The usual one for a type that is not nested, with times in microseconds. */
  static Storage of(Type type) {
    if (type instanceof Type.Decimal decimal) {
      return decimal.precision() <= 18
          ? of(Physical.INTEGER, decimal.precision() <= 9 ? 4 : 8)
          : of(Physical.BYTES, BigInteger.TEN.pow(decimal.precision()).bitLength() / 8 + 1);
    }
    return switch ((Type.Simple) type) {
      case BOOLEAN -> of(Physical.BOOLEAN, 1);
      case INT, DATE -> of(Physical.INTEGER, 4);
      case LONG -> of(Physical.INTEGER, 8);
      case FLOAT -> of(Physical.FLOATING, 4);
      case DOUBLE -> of(Physical.FLOATING, 8);
      case TIME, TIMESTAMP, TIMESTAMP_NTZ -> new Storage(Physical.INTEGER, 8, 64, false, 1000);
      case UUID -> of(Physical.BYTES, 16);
      case STRING, BINARY, JSON -> of(Physical.BYTES, -1);
    };
  }

  public boolean isSpelled() {
    return physical == Physical.TEXT || physical == Physical.JSON;
  }

  /** Whether an integer of this storage can be this number. */
  public boolean holds(long number) {
    int spare = Long.SIZE - bits;
    return isUnsigned
        ? number >= 0 && number << spare >>> spare == number
        : number << spare >> spare == number;
  }

  // Written out, since the generated ones take several milliseconds to link in every run.
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Storage that
            && physical == that.physical
            && width == that.width
            && bits == that.bits
            && isUnsigned == that.isUnsigned
            && unitNanos == that.unitNanos);
  }

  @Override
  public int hashCode() {
    return 31 * physical.name().hashCode() + width;
  }
}
