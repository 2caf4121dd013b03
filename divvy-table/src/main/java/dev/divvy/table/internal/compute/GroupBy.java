package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Dictionary;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Numbers the distinct keys of any number of batches, in the order of their first rows. A key that
 * comes with a dictionary is looked up once for each entry.
 */
public final class GroupBy {
  private final List<Field> fields;

  /** For each column, its values. */
  private final List<Dictionary> values = new ArrayList<>();

  /** For each column but the first, the pairs of a key so far and this column's id. */
  private final List<Dictionary> pairs = new ArrayList<>();

  /** Takes the fields of the batches, which are all leaves. */
  public GroupBy(List<Field> fields) {
    this.fields = fields;
    for (Field field : fields) {
      values.add(new Dictionary(requireNonNull(field.storage()).width()));
      pairs.add(new Dictionary(8));
    }
  }

  /**
   * Keys as one leaf a column, which holds equal bytes for equal values of that column's type. Text
   * stays undecoded, so that its encoding does not matter.
   */
  public static ColumnBatch comparable(List<Column> columns, ColumnBatch keys) {
    List<Field> fields = comparable(columns);
    List<List<Vector>> leaves = new ArrayList<>();
    for (Field wanted : fields) {
      int column = leaves.size();
      List<Vector> cast =
          wanted.equals(keys.fields().get(column))
              ? keys.column(column)
              : Cast.to(wanted, keys, column);
      leaves.add(
          wanted.isStoredAs(Storage.Physical.JSON)
                  && (wanted.type() == Type.JSON
                      || keys.fields().get(column).isStoredAs(Storage.Physical.JSON))
              ? List.of(normalized(wanted, cast.get(0)))
              : wanted.isStoredAs(Storage.Physical.FLOATING)
                  ? List.of(withOneZero(cast.get(0)))
                  : cast);
    }
    return new ColumnBatch(fields, leaves, keys.rows(), keys.places());
  }

  public static List<Field> comparable(List<Column> columns) {
    return columns.stream()
        .map(Field::of)
        .map(
            field ->
                field.type() == Type.STRING
                    ? field.spelled(Storage.TEXT)
                    : field.storage() == null
                            || field.storage().unitNanos() > 0
                            || field.type() == Type.JSON
                        ? field.spelled(Storage.JSON)
                        : field)
        .toList();
  }

  /** The two zeros are one key, and so are all NaNs. */
  private static Vector withOneZero(Vector floats) {
    ValueList all = floats.values;
    ValueList out = new ValueList(all.width, all.count, 0);
    for (int i = 0; i < all.count; i++) {
      out.addNumber(
          all.width == 4
              ? Float.floatToIntBits(Float.intBitsToFloat((int) all.number(i)) + 0.0f)
              : Double.doubleToLongBits(Double.longBitsToDouble(all.number(i)) + 0.0));
    }
    return new Vector(floats.leaf, floats.entries, null, floats.defs, out, floats.ids);
  }

  /** JSON can spell one value in many ways. */
  private static Vector normalized(Field field, Vector json) {
    LeafCursor row = new LeafCursor(json);
    Digits digits = new Digits();
    VectorBuilder out = new VectorBuilder(json.leaf, json.entries, json.values.bytes());
    for (int i = 0; i < json.entries; i++) {
      byte first = row.next() ? row.bytes[row.start] : (byte) 'n';
      if (first != 'n' && hasOtherSpellings(field, row, digits)) {
        Object value = Scalars.decode(field, row.bytes, row.start, row.end);
        byte[] spelled =
            JsonValues.toJson(field.type() == Type.JSON ? JsonValues.sorted(value) : value)
                .getBytes(UTF_8);
        out.addRow(spelled, 0, spelled.length);
      } else {
        out.addRow(row.bytes, first == 'n' ? -1 : row.start, row.end);
      }
    }
    return out.build();
  }

  private static boolean hasOtherSpellings(Field field, LeafCursor json, Digits digits) {
    byte first = json.bytes[json.start];
    return field.type() != Type.JSON
        || (first == '"'
            ? Swar.count(json.bytes, json.start, json.end, (byte) '\\') > 0
            : first != 't' && first != 'f' && !digits.scan(json.bytes, json.start, json.end));
  }

  /** An upper bound on the codes so far. */
  public int size() {
    return fields.size() == 1
        ? values.get(0).values.count + 1
        : pairs.get(fields.size() - 1).values.count;
  }

  public long footprint() {
    return Stream.concat(values.stream(), pairs.stream()).mapToLong(Dictionary::footprint).sum();
  }

  /** Returns the code of each row's key. */
  public int[] add(ColumnBatch keys) {
    int[] codes = ids(keys, 0);
    for (int column = 1; column < fields.size(); column++) {
      int[] ids = ids(keys, column);
      ValueList both = new ValueList(8, ids.length, 0);
      for (int row = 0; row < ids.length; row++) {
        both.addNumber((long) codes[row] << 32 | ids[row]);
      }
      pairs.get(column).addAll(Vector.required(both), 0, ids.length, codes, 0);
    }
    return codes;
  }

  /** Zero for a null, and otherwise one more than the value's id. */
  private int[] ids(ColumnBatch keys, int column) {
    Vector vector = keys.vector(column);
    int[] ids = new int[keys.rows()];
    values.get(column).addAll(vector, 0, vector.valueCount(), ids, 0);
    byte[] defs = vector.defs;
    for (int row = 0; defs == null && row < ids.length; row++) {
      ids[row]++;
    }
    for (int row = ids.length - 1, value = vector.valueCount(); defs != null && row >= 0; row--) {
      ids[row] = defs[row] != 0 ? ids[--value] + 1 : 0;
    }
    return ids;
  }

  /** The keys that have these codes, one a row. */
  public ColumnBatch keys(int[] codes) {
    int[] rest = codes.clone();
    List<Vector> leaves = new ArrayList<>();
    for (int column = fields.size() - 1; column >= 0; column--) {
      ValueList known = values.get(column).values;
      int[] ids = new int[rest.length];
      byte[] defs = new byte[rest.length];
      int count = 0;
      for (int row = 0; row < rest.length; row++) {
        long pair = column == 0 ? rest[row] : pairs.get(column).values.number(rest[row]);
        rest[row] = (int) (pair >>> 32);
        ids[count] = (int) pair - 1;
        defs[row] = (byte) Integer.signum((int) pair);
        count += defs[row];
      }
      leaves.add(
          0,
          new Vector(
                  new Leaf(1, 0, known.width),
                  rest.length,
                  null,
                  count == rest.length ? null : defs,
                  known,
                  Arrays.copyOf(ids, count))
              .withoutDictionary());
    }
    return ColumnBatch.ofLeaves(fields, leaves, rest.length);
  }
}
