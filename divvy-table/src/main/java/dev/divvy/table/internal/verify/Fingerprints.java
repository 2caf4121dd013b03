package dev.divvy.table.internal.verify;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.key.Keys;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.compute.Hash;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;

/**
 * Hashes rows without making an object of any value. Rows of two tables that have one fingerprint
 * are equal. Equal rows nearly always have one, and {@link CellText} judges those that do not.
 *
 * @param columns those of one table, in the order of the comparison
 * @param haveOneFormat whether both tables are likely to store equal values alike
 */
record Fingerprints(Projection columns, List<ColumnMatch> matches, boolean haveOneFormat)
    implements Serializable {
  long[] of(ColumnBatch batch) {
    long[] hashes = new long[batch.rows()];
    for (int column = 0; column < batch.fields().size(); column++) {
      add(batch, column, hashes);
    }
    return hashes;
  }

  /** Mixes one column into the hashes of its rows. */
  void add(ColumnBatch batch, int column, long[] hashes) {
    ColumnMatch match = matches.get(column);
    ColumnBatch values = batch.columns(column, column + 1);
    Type decimal = match.commonDecimal();
    if (match.areBothTyped() && match.differInWidth()) {
      Hash.add(Cast.widened(values), 0, hashes);
    } else if (decimal != null) {
      Hash.add(Cast.to(Field.of("", decimal), values, 0).get(0), 0, hashes);
    } else if (haveOneFormat && Objects.equals(match.spelling(), match.otherSpelling())) {
      addAsStored(values, hashes);
    } else if (match.hasText()
        && (match.type() == Type.BOOLEAN || ValueText.isTime(match.type()))) {
      addByValue(values, match.type(), hashes);
    } else if (match.hasText()) {
      Hash.add(trimmed(asText(values), match.type()), 0, hashes);
    } else if (match.areBothTyped() && !match.own().equals(match.other())) {
      addAsStored(values, hashes);
    } else {
      Field stored = Field.of("", match.own());
      boolean isExact =
          match.own().equals(match.other())
              && stored.equals(Field.lossless(stored.column()))
              && match.own() != Type.JSON;
      Cast.to(isExact ? stored : Field.leaf("", Type.JSON, Storage.JSON), values, 0)
          .forEach(leaf -> Hash.add(leaf, 0, hashes));
    }
  }

  /** Equal bytes are equal values only where they are stored alike. */
  private static void addAsStored(ColumnBatch column, long[] hashes) {
    long storage = saltOf(column.fields().get(0));
    column.column(0).forEach(leaf -> Hash.add(leaf, storage, hashes));
  }

  /** Times and truths have many spellings, and one sort key. */
  private static void addByValue(ColumnBatch column, Type type, long[] hashes) {
    Field own = column.fields().get(0);
    try {
      ValueList keys =
          SortKey.ASCENDING.of(
              own.type().equals(type)
                  ? column
                  : column.with(
                      0, Field.leaf(own.name(), type, Storage.TEXT), List.of(asText(column))));
      Hash.add(Vector.required(keys), 0, hashes);
    } catch (BadInputException e) {
      addAsStored(column, hashes); // Some text is not of the type.
    }
  }

  private static Vector asText(ColumnBatch column) {
    Field own = column.fields().get(0);
    return own.isStoredAs(Storage.Physical.TEXT)
        ? column.vector(0)
        : Cast.to(own.spelled(Storage.TEXT), column, 0).get(0);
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

  /** Takes the zeros off the end of a fraction. */
  private static Vector trimmed(Vector texts, Type type) {
    if (type != Type.FLOAT && type != Type.DOUBLE && !(type instanceof Type.Decimal)) {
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
    }
    return new Vector(texts.leaf, texts.entries, null, texts.defs, trimmed, texts.ids);
  }
}
