package dev.divvy.table.internal.write;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.schema.TargetFields;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.FormattedText;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.List;

/**
 * Gives decoded rows other columns.
 *
 * @param own those that the rows have
 */
record Retyping(List<Column> own, Projection wanted) implements Serializable {
  Cursor<Block<RowRef>> apply(Cursor<Block<RowRef>> blocks, Task task) {
    List<Column> before =
        wanted.picks().stream()
            .map(pick -> pick.source() < 0 ? pick.column().unformatted() : own.get(pick.source()))
            .toList();
    return wanted.as(before).<Block<RowRef>>map(blocks, task, this::convert);
  }

  /** Values that are still spelled are parsed as the wanted type, and the others are cast to it. */
  private ColumnBatch convert(ColumnBatch decoded) {
    ColumnBatch batch = decoded;
    for (int i = 0; i < decoded.fields().size(); i++) {
      Column column = wanted.picks().get(i).column();
      Field from = decoded.fields().get(i).named(column.name());
      ColumnBatch one = decoded.columns(i, i + 1).with(0, from, decoded.column(i));
      if (!from.type().equals(column.unformatted().type())) {
        Storage storage = from.storage();
        one =
            storage != null
                    && storage.isSpelled()
                    && (from.type() == Type.STRING || storage.equals(Storage.JSON))
                ? FormattedText.read(
                    List.of(column),
                    one.with(0, Field.leaf(column.name(), column.type(), storage), one.column(0)))
                : TargetFields.cast(
                    one,
                    new TargetSchema(
                        List.of(new TargetSchema.Entry(List.of(column.name()), column, true))),
                    "the input");
      }
      batch = batch.with(i, one.fields().get(0), one.column(0));
    }
    return batch;
  }
}
