package dev.divvy.table.internal.verify;

import dev.divvy.internal.key.Keys;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.List;

/**
 * Hashes rows without making an object of any value. Rows of two tables that have one fingerprint
 * are equal. Equal rows nearly always have one, and {@link RowText} judges those that do not.
 *
 * @param columns those of one table, in the order of the comparison
 * @param common for each, how both tables store it for this; or empty, if they have one format
 */
record Fingerprints(Projection columns, List<Field> common) implements Serializable {
  private static final int TIME_START = "2024-03-01T".length();

  /** A field that can hold a column of both tables, and keeps different values apart. */
  static Field commonField(Type a, Type b, boolean asSpelled) {
    Field stored = Field.of("", a);
    boolean isExact =
        a.equals(b) && stored.equals(Field.lossless(stored.column())) && a != Type.JSON;
    return asSpelled
        ? Field.leaf("", RowText.readAs(a, b), Storage.TEXT)
        : isExact ? stored : Field.leaf("", Type.JSON, Storage.JSON);
  }

  long[] of(ColumnBatch batch) {
    long[] hashes = new long[batch.rows()];
    for (int column = 0; column < batch.fields().size(); column++) {
      Field own = batch.fields().get(column);
      Field wanted = common.isEmpty() ? own : common.get(column);
      boolean isAsItIs =
          common.isEmpty()
              || (own.isStoredAs(Storage.Physical.TEXT)
                  && wanted.isStoredAs(Storage.Physical.TEXT));
      // Equal bytes are equal values only where they are stored alike.
      long storage = saltOf(wanted);
      for (Vector leaf : isAsItIs ? batch.column(column) : Cast.to(wanted, batch, column)) {
        Hash.add(
            !common.isEmpty() && wanted.isStoredAs(Storage.Physical.TEXT)
                ? trimmed(leaf, wanted.type())
                : leaf,
            storage,
            hashes);
      }
    }
    return hashes;
  }

  private static long saltOf(Field field) {
    Storage storage = field.storage();
    long salt =
        Hash.mix(
            Keys.hash(field.storedType().toString()),
            Keys.hash(String.valueOf(field.conversion())));
    if (storage != null) {
      return Hash.mix(
          Hash.mix(
              salt,
              (long) storage.physical().name().hashCode() << 16
                  | storage.bits() << 1
                  | (storage.isUnsigned() ? 1 : 0)),
          (long) storage.unitNanos() << 32 ^ storage.width());
    }
    for (Field child : field.children()) {
      salt = Hash.mix(salt + (child.isNullable() ? 1 : 0), saltOf(child));
    }
    return Hash.mix(salt, field.isNullable() ? 1 : 0);
  }

  /** Takes the zeros off the end of a fraction, and puts a T between a date and its time. */
  private static Vector trimmed(Vector texts, Type type) {
    boolean isMoment = type == Type.TIMESTAMP || type == Type.TIMESTAMP_NTZ;
    if (!isMoment && type != Type.DOUBLE && !(type instanceof Type.Decimal)) {
      return texts;
    }
    ValueList all = texts.values;
    ValueList trimmed = new ValueList(-1, all.count, all.bytes());
    for (int i = 0; i < all.count; i++) {
      int end = all.end(i);
      int point = end;
      while (point > all.start(i) && Character.isDigit(all.data[point - 1])) {
        point--;
      }
      if (point < end
          && point > all.start(i) + 1
          && all.data[point - 1] == '.'
          && Character.isDigit(all.data[point - 2])) {
        while (all.data[end - 1] == '0') {
          end--;
        }
        end -= end == point ? 1 : 0;
      }
      trimmed.add(all.data, all.start(i), end);
      if (isMoment
          && end - all.start(i) > TIME_START
          && all.data[all.start(i) + TIME_START - 1] == ' ') {
        trimmed.data[trimmed.start(i) + TIME_START - 1] = 'T';
      }
    }
    return new Vector(texts.leaf, texts.entries, null, texts.defs, trimmed, texts.ids);
  }
}
