package dev.divvy.internal.block;

import org.jspecify.annotations.Nullable;

/**
 * The boxed numbers that can be held as 64 bits. A box that stays alive costs the garbage collector
 * far more than one that is made again when it is read.
 */
public enum Boxes {
  LONG,
  INTEGER,
  DOUBLE;

  /** Null for any other value. */
  public static @Nullable Boxes of(@Nullable Object value) {
    return value instanceof Long
        ? LONG
        : value instanceof Integer ? INTEGER : value instanceof Double ? DOUBLE : null;
  }

  /** Takes a value of this class. */
  @SuppressWarnings("NullAway") // A value that has a class is not null.
  public long unbox(@Nullable Object value) {
    if (this == LONG) {
      return (Long) value;
    }
    return this == INTEGER ? (Integer) value : Double.doubleToRawLongBits((Double) value);
  }

  public Object box(long bits) {
    if (this == LONG) {
      return bits;
    }
    return this == INTEGER ? (Object) (int) bits : (Object) Double.longBitsToDouble(bits);
  }

  /** The heap that a box and the reference to it would take. */
  public long bytes() {
    return this == INTEGER ? 20 : 28;
  }
}
