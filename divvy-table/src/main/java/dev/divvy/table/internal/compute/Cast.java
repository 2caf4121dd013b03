package dev.divvy.table.internal.compute;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonRecords;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores the values of a batch in another way. It refuses a value that would change. */
public final class Cast {

  private Cast() {}

  /** Decodes all columns of a batch, each as the field at its position. */
  public static ColumnBatch to(List<Field> wanted, RowBatch rows) {
    return to(wanted, rows, Projection.all(wanted.stream().map(Field::column).toList()), () -> {});
  }

  /**
   * The same, where text may need the formats of its columns to be read.
   *
   * @param beforeUnusual runs before each value that {@link TypeInference} might not give the
   *     wanted type
   */
  public static ColumnBatch to(
      List<Field> wanted, RowBatch rows, Projection read, Runnable beforeUnusual) {
    JsonRecords records = rows.asJson();
    if (records != null
        && wanted.stream().allMatch(JsonShredder::canShred)
        && read.columns().stream().noneMatch(Column::isFormatted)) {
      return JsonShredder.shred(wanted, records, beforeUnusual);
    }
    ColumnBatch batch = rows.decode(read);
    List<List<Vector>> columns = new ArrayList<>();
    wanted.forEach(field -> columns.add(to(field, batch, columns.size(), beforeUnusual)));
    return new ColumnBatch(wanted, columns, batch.rows(), batch.places());
  }

  /** Refuses the first value that is spelled as text, and is not of its column's type. */
  public static void check(ColumnBatch batch) {
    for (int column = 0; column < batch.fields().size(); column++) {
      Field own = batch.fields().get(column);
      if (own.storage() != null && own.storage().isSpelled()) {
        check(batch, column, Field.of(own.column()));
      }
    }
  }

  private static void check(ColumnBatch batch, int column, Field usual) {
    if (usual.type() == Type.STRING && batch.vector(column).values.isUtf8()) {
      return;
    } else if (!usual.isLeaf()
        && batch.fields().get(column).isStoredAs(Storage.Physical.JSON)
        && JsonShredder.canShred(usual)) {
      JsonShredder.shred(usual, batch, column);
      return;
    }
    TextParser parser = usual.isLeaf() ? new TextParser(usual, () -> {}) : null;
    LeafCursor text = new LeafCursor(batch.vector(column));
    for (int row = 0; row < batch.rows(); row++) {

      if (text.next()
          && (parser == null
              || parser.parse(text.bytes, text.start, text.end) == TextParser.NONE)) {
        batch.value(row, column);
      }
    }
  }

  /** Takes one column of ints, longs, floats or doubles, and gives each value in eight bytes. */
  public static Vector widened(ColumnBatch column) {
    PlainLeaf leaf = PlainLeaf.of(column);
    boolean isWhole = leaf.type() == Type.INT || leaf.type() == Type.LONG;
    ValueList wide = new ValueList(8, leaf.values().count, 0);
    for (int slot = 0; slot < leaf.values().count; slot++) {
      wide.addNumber(isWhole ? leaf.integer(slot) : Double.doubleToLongBits(leaf.floating(slot)));
    }
    Vector vector = leaf.vector();
    return new Vector(
        new Leaf(vector.leaf.maxDef(), 0, 8), vector.entries, null, vector.defs, wide, vector.ids);
  }

  private static boolean isUnchecked(Field field) {
    return field.isStoredAs(Storage.Physical.TEXT);
  }

  /** One column as another field. */
  public static List<Vector> to(Field wanted, ColumnBatch batch, int column) {
    return to(wanted, batch, column, () -> {});
  }

  private static List<Vector> to(
      Field wanted, ColumnBatch batch, int column, Runnable beforeUnusual) {
    Field own = batch.fields().get(column);
    if (own.named(wanted.name()).equals(wanted) && !isUnchecked(own)) {
      return batch.column(column);
    } else if (own.isLeaf() && wanted.isLeaf()) {
      return List.of(leaf(new ValueCast(own, wanted, beforeUnusual), wanted, batch, column));
    } else if (own.isStoredAs(Storage.Physical.JSON) && JsonShredder.canShred(wanted)) {
      return JsonShredder.shred(wanted, batch, column);
    }
    List<Vector> byLeaf = NestedCast.to(wanted, own, batch.column(column));
    if (byLeaf != null) {
      return byLeaf;
    }
    Vector printed =
        wanted.isLeaf() && requireNonNull(wanted.storage()).isSpelled() && JsonPrinter.canPrint(own)
            ? JsonPrinter.print(batch, column)
            : null;
    if (printed != null) {
      return List.of(printed);
    }
    Shredder boxed = new Shredder(wanted, batch.rows());
    for (int row = 0; row < batch.rows(); row++) {
      boxed.add(batch.value(row, column), batch.places(), row);
    }
    return boxed.build();
  }

  private static Vector leaf(ValueCast cast, Field wanted, ColumnBatch batch, int column) {
    Vector source = batch.vector(column);

    Leaf leaf = wanted.leaves().get(0);
    ValueList whole =
        source.leaf.maxDef() == leaf.maxDef() || source.defs == null
            ? castAll(cast, source.values, leaf)
            : null;
    if (whole != null) {
      return new Vector(leaf, source.entries, null, source.defs, whole, source.ids);
    }
    // Some value is a null or is refused, and only going by rows can tell which.
    VectorBuilder out = new VectorBuilder(leaf, batch.rows(), 0);
    LeafCursor value = new LeafCursor(source);
    for (int row = 0; row < batch.rows(); row++) {
      boolean isValue =
          value.next()
              && cast.add(value.bytes, value.start, value.end, out.values, batch.places(), row);
      if (!isValue && !wanted.isNullable()) {
        new Shredder(wanted, 1).add(null, batch.places(), row);
      }
      out.addEntry(0, isValue ? leaf.maxDef() : 0);
    }
    return out.build();
  }

  /** Casts the values of one leaf to another. Returns null unless every value becomes one. */
  public static @Nullable ValueList all(Field from, Field to, ValueList values) {
    return castAll(new ValueCast(from, to, () -> {}), values, to.leaves().get(0));
  }

  /** Casts a dictionary once for all its rows. Returns null unless every value becomes one. */
  private static @Nullable ValueList castAll(ValueCast cast, ValueList values, Leaf leaf) {
    if (cast.keeps(values)) {
      return values;
    }
    ValueList out =
        new ValueList(
            leaf.width(),
            values.count,
            values.bytes() + values.bytes() / 32 + (values.width < 0 ? 4 : 16) * values.count + 80);
    try {
      return cast.addAll(values, out) ? out : null;
    } catch (Scalars.Misfit | HalfPairException | ArithmeticException | ClassCastException e) {
      return null;
    }
  }
}
