package dev.divvy.table.internal.verify;

import dev.divvy.Partitioned;
import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Columns that hold the values of both sides. Where the two have other types, that is the wider
 * number, or else text.
 *
 * @param fromA decodes A's own values
 * @param fromB the same for B, in the same order
 */
record DiffColumns(List<Column> columns, Projection fromA, Projection fromB)
    implements Serializable {
  private static final Column SIDE = new Column("_side", Type.STRING);

  static DiffColumns of(Projection fromA, Projection fromB) {
    if (ColumnNames.indexOf(ColumnNames.of(fromA.columns()), SIDE.name()) >= 0) {
      throw new BadInputException(
          "the rows that differ get a column '_side', and the tables have one; drop it");
    }
    List<Column> columns = new ArrayList<>();
    for (Projection.Pick pick : fromA.picks()) {
      Type own = pick.column().unformatted().type();
      Type other = fromB.picks().get(columns.size()).column().unformatted().type();
      boolean differInWidth = new ColumnMatch(own, null, other, null).differInWidth();
      Type wider = own == Type.INT || own == Type.FLOAT ? other : own;
      columns.add(
          new Column(
              pick.column().name(), own.equals(other) ? own : differInWidth ? wider : Type.STRING));
    }
    return new DiffColumns(columns, fromA, fromB);
  }

  /** Decodes rows of one side. */
  List<@Nullable Object[]> valuesOf(RowBatch rows, boolean isOfA) {
    ColumnBatch batch = rows.decode(isOfA ? fromA : fromB);
    List<@Nullable Object[]> all = new ArrayList<>();
    for (int row = 0; row < batch.rows(); row++) {
      @Nullable Object[] values = new Object[columns.size() + 1];
      for (int column = 0; column < columns.size(); column++) {
        Object value = batch.value(row, column);
        values[column] = value == null ? null : as(columns.get(column).type(), value);
      }
      values[columns.size()] = isOfA ? "A" : "B";
      all.add(values);
    }
    return all;
  }

  private static Object as(Type type, Object value) {
    if (type == Type.LONG || type == Type.DOUBLE) {
      Number number = (Number) value;
      return type == Type.LONG ? (Object) number.longValue() : (Object) number.doubleValue();
    }
    return type == Type.STRING ? ValueText.format(value) : value;
  }

  /** Takes rows from {@link #valuesOf}, which it may read, and the positions of the key. */
  Diff diffOf(Partitioned<@Nullable Object[]> rows, int[] key) {
    List<Column> all = new ArrayList<>(columns);
    if (columns.stream().anyMatch(column -> ValueText.isTime(column.type()))) {
      rows.flatMap(
              values ->
                  IntStream.range(0, values.length).filter(i -> hasNanos(values[i])).iterator())
          .distinct()
          .collect()
          .forEach(column -> all.set(column, all.get(column).inNanos()));
    }
    all.add(SIDE);
    Stream<Column> sortable =
        IntStream.of(key)
            .mapToObj(columns::get)
            .filter(column -> Field.of(column).isLeaf() && column.type() != Type.JSON);
    return new Diff(all, rows, Stream.concat(sortable, Stream.of(SIDE)).map(Column::name).toList());
  }

  private static boolean hasNanos(@Nullable Object value) {
    return value instanceof TemporalAccessor time
        && time.isSupported(ChronoField.NANO_OF_SECOND)
        && time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
  }
}
