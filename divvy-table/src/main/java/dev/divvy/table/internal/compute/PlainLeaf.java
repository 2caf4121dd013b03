package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;

/**
 * One column of keys in a storage that the kernels read directly: numbers as numbers, text as its
 * bytes, and mixed values as JSON.
 */
record PlainLeaf(Type type, Storage storage, Vector vector) {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long SECONDS_PER_DAY = 86_400;

  /** Takes a batch of one column that is not nested. */
  static PlainLeaf of(ColumnBatch batch) {
    Field own = batch.fields().get(0);
    Storage stored = own.storage();
    Storage usual = usualFor(own.column());
    boolean isPlain =
        stored != null
            && own.conversion() == null
            && (own.type() == Type.JSON
                ? stored.equals(usual)
                : own.type() == Type.STRING
                    ? !stored.equals(Storage.JSON)
                    : !stored.isSpelled() && !(own.type() == Type.FLOAT && stored.width() == 2));
    if (isPlain) {
      return new PlainLeaf(own.type(), requireNonNull(stored), batch.vector(0));
    }
    try {
      return cast(batch, usual);
    } catch (BadInputException e) {
      if (own.type() != Type.TIMESTAMP && own.type() != Type.TIMESTAMP_NTZ) {
        throw e;
      }
      return cast(batch, Storage.ANY_MOMENT); // Some value is finer than a microsecond.
    }
  }

  /** The same, with each value as CSV would spell it. */
  static PlainLeaf asText(ColumnBatch batch) {
    Field own = batch.fields().get(0);
    boolean isText = own.isStoredAs(Storage.Physical.TEXT) || ValueCast.isPlainString(own);
    return new PlainLeaf(
        Type.STRING,
        Storage.TEXT,
        isText ? batch.vector(0) : Cast.to(own.spelled(Storage.TEXT), batch, 0).get(0));
  }

  private static Storage usualFor(Column column) {
    if (column.type() == Type.JSON) {
      return Storage.JSON;
    } else if (column.type() == Type.TIME) {
      return Storage.NANOSECONDS;
    } else if (column.type() == Type.DATE) {
      return Storage.of(Storage.Physical.INTEGER, 8);
    }
    return column.type() == Type.STRING ? Storage.TEXT : requireNonNull(Field.of(column).storage());
  }

  private static PlainLeaf cast(ColumnBatch batch, Storage storage) {
    Field own = batch.fields().get(0);
    Field wanted = Field.leaf(own.name(), own.type(), storage);
    return new PlainLeaf(own.type(), storage, Cast.to(wanted, batch, 0).get(0));
  }

  /** The values, or the dictionary of them. */
  ValueList values() {
    return vector.values;
  }

  /** A value of at most 64 bits: a boolean, an integer, unscaled digits, or days. */
  long integer(int slot) {
    long number = values().number(slot);
    return storage.isUnsigned() && storage.width() == 4 ? number & 0xFFFFFFFFL : number;
  }

  double floating(int slot) {
    long bits = values().number(slot);
    return storage.width() == 4 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
  }

  /** Of a time or a timestamp, the whole seconds since midnight or since 1970. */
  long seconds(int slot) {
    if (storage.physical() != Storage.Physical.INT96) {
      return Math.floorDiv(integer(slot), NANOS_PER_SECOND / storage.unitNanos());
    }
    int at = values().start(slot);
    return Scalars.dayOfInt96(values().data, at) * SECONDS_PER_DAY
        + Math.floorDiv(ValueList.number(values().data, at, 8), NANOS_PER_SECOND);
  }

  /** What is left over after {@link #seconds}. */
  int nanos(int slot) {
    return storage.physical() == Storage.Physical.INT96
        ? Math.floorMod(
            ValueList.number(values().data, values().start(slot), 8), (int) NANOS_PER_SECOND)
        : Math.floorMod(integer(slot), (int) NANOS_PER_SECOND / storage.unitNanos())
            * storage.unitNanos();
  }

  /** The slow way, for rare types. */
  Object boxed(int slot) {
    return requireNonNull(Scalars.decode(Field.leaf("", type, storage), values(), slot));
  }

  /** The same rows, with another value in each slot. */
  Vector with(ValueList others) {
    byte[] defs = vector.defs;
    return new Vector(new Leaf(1, 0, others.width), vector.entries, null, defs, others, vector.ids);
  }
}
