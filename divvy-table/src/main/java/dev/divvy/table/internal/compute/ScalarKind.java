package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;

/** The kinds of leaf whose usual values are parsed and printed without making an object. */
enum ScalarKind {
  BOOLEAN,
  /** With any scale, so a decimal too. */
  INTEGER,
  FLOATING,
  DATE,
  /** A decimal as big-endian bytes. */
  WIDE_DECIMAL,
  /** A time or a timestamp. */
  MOMENT,
  UUID,
  /** Bytes, which are spelled in Base64. */
  BINARY,
  OTHER;

  /** The first eight bytes of a date, and those of a time, without their digits. */
  static final long ZERO_DATE = Swar.wordOf("0000-00-");

  static final long ZERO_TIME = Swar.wordOf("00:00:00");

  static ScalarKind of(Field leaf) {
    Storage storage = requireNonNull(leaf.storage());
    return leaf.conversion() != null
        ? OTHER
        : switch (storage.physical()) {
          case BOOLEAN -> BOOLEAN;
          case INTEGER ->
              leaf.storedType() == Type.DATE ? DATE : storage.unitNanos() > 0 ? MOMENT : INTEGER;
          case FLOATING -> storage.width() > 2 ? FLOATING : OTHER;
          case INT96 -> MOMENT;
          case BYTES -> ofBytes(leaf.storedType());
          default -> OTHER;
        };
  }

  private static ScalarKind ofBytes(Type type) {
    if (type instanceof Type.Decimal) {
      return WIDE_DECIMAL;
    }
    return type == Type.UUID ? UUID : type == Type.BINARY ? BINARY : OTHER;
  }

  /** Whether a value is bytes, and not a number of at most 64 bits. */
  boolean isBytes() {
    return this == WIDE_DECIMAL || this == UUID || this == BINARY;
  }
}
