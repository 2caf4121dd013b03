package dev.divvy.table;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.function.Fn;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.plan.Action;
import dev.divvy.table.internal.value.Values;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.LazyColumns;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.type.Column;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The way between the batches that a table holds and the rows that a user's functions see. */
final class RowBatches {
  private static final int MAX_ROWS = 4096;
  private static final int MAX_BYTES = 512 << 10;

  private RowBatches() {}

  /** Makes rows that can be kept, or spilled, each by itself. */
  static Action<RowRef, Cursor<Block<Row>>> unpacking(Schema schema) {
    return (partition, blocks, task) ->
        blocks
            .<RowBatch>flatMap(RowBatch::load)
            .flatMap(
                batch -> {
                  task.checkCancelled();
                  LazyColumns columns = new LazyColumns(batch, schema.columns());
                  WeakReference<LazyColumns> shared = new WeakReference<>(columns);
                  return ObjectBatch.<Row>pack(
                      IntStream.range(0, batch.rows())
                          .mapToObj(row -> new Row(schema, columns, row).detached(shared))
                          .iterator());
                });
  }

  /**
   * Makes rows of some columns that only point into their batch, for a next step that keeps none of
   * them.
   */
  static Action<RowRef, Cursor<Block<Row>>> viewing(Projection needed) {
    Schema schema = Schema.of(needed.columns());
    return (partition, blocks, task) ->
        blocks
            .<ColumnBatch>flatMap(needed::decode)
            .map(
                batch -> {
                  LazyColumns columns = new LazyColumns(batch, schema.columns());
                  Object[] rows = new Object[batch.rows()];
                  Arrays.setAll(rows, row -> new Row(schema, columns, row));
                  return ObjectBatch.of(rows, batch.footprint());
                });
  }

  /** The rows that a predicate accepts, in the form that they had. */
  static RowBatch filter(RowBatch batch, Schema schema, Fn<Row, Boolean> predicate)
      throws Exception {
    LazyColumns columns = new LazyColumns(batch, schema.columns());
    int[] kept = new int[batch.rows()];
    int count = 0;
    for (int row = 0; row < kept.length; row++) {
      if (predicate.call(new Row(schema, columns, row))) {
        kept[count++] = row;
      }
    }
    return count == kept.length ? batch : (RowBatch) batch.select(kept, 0, count);
  }

  /** Puts what a function gives for each row at a position, which may be the one after the last. */
  static RowBatch withColumn(
      RowBatch batch, Schema old, int position, Column column, Fn<Row, ?> function)
      throws Exception {
    ColumnBatch decoded = batch.decode(Projection.all(old.columns()));
    LazyColumns columns = new LazyColumns(decoded, old.columns());
    List<@Nullable Object> values = new ArrayList<>();
    while (values.size() < batch.rows()) {
      values.add(Values.conform(function.call(new Row(old, columns, values.size())), column));
    }
    return with(decoded, position, column, values);
  }

  /**
   * Stores values in the usual way or, if one is too fine or too large for that, in a slower one.
   */
  private static ColumnBatch with(
      ColumnBatch batch, int position, Column column, List<@Nullable Object> values) {
    try {
      return with(batch, position, Field.of(column), values);
    } catch (BadInputException e) {
      return with(batch, position, Field.lossless(column), values);
    }
  }

  private static ColumnBatch with(
      ColumnBatch batch, int position, Field field, List<@Nullable Object> values) {
    Shredder leaves = new Shredder(field, values.size());
    for (int row = 0; row < values.size(); row++) {
      leaves.add(values.get(row), batch.places(), row);
    }
    return batch.with(position, field, leaves.build());
  }

  /** Joins neighbours that are still records of one syntax, and makes columns of all other rows. */
  static Cursor<Block<RowRef>> pack(Cursor<Block<Row>> blocks, Schema schema) {
    return Morsel.gather(blocks, MAX_ROWS, MAX_BYTES)
        .<Batch<Row>>flatMap(morsel -> Cursor.over(morsel.load()))
        .flatMap(
            batch -> {
              List<Row> rows = batch.toList();
              List<Batch<RowRef>> packed = new ArrayList<>();
              for (int from = 0, to = 0; from < rows.size(); from = to) {
                while (to < rows.size() && rows.get(to).record() == null) {
                  to++;
                }
                packed.add(
                    to > from
                        ? columnsOf(rows.subList(from, to), schema)
                        : requireNonNull(rows.get(to++).record()));
              }
              return Cursor.over(Morsel.join(packed));
            });
  }

  private static ColumnBatch columnsOf(List<Row> rows, Schema schema) {
    ColumnBatch batch = ColumnBatch.ofLeaves(List.of(), List.of(), rows.size());
    for (Column column : schema.columns()) {
      int position = batch.fields().size();
      batch =
          with(
              batch,
              position,
              column,
              rows.stream().<@Nullable Object>map(row -> row.get(position)).toList());
    }
    return batch;
  }
}
