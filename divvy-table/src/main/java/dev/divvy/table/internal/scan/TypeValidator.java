package dev.divvy.table.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks text against the types that the user has declared. It refuses a value that does not fit,
 * or sets its record aside.
 *
 * @param typed the columns to check
 */
record TypeValidator(Projection typed, @Nullable Rejects rejects) {
  /** Some rows that fit, and the records that did not, each with the reason. */
  private record Screened(List<Block<RowRef>> kept, List<Map.Entry<byte[], String>> rejected) {}

  Cursor<Block<RowRef>> apply(int file, Cursor<Block<RowRef>> blocks, Task task) {
    Cursor<Screened> screened = task.mapAhead(blocks, this::screen);
    if (rejects == null) {
      return screened.flatMap(some -> Cursor.over(some.kept()));
    }
    Rejects.OfFile aside = rejects.ofValues(file);
    return screened
        .peek(
            some ->
                some.rejected().forEach(record -> aside.add(record.getKey(), record.getValue())))
        .<Block<RowRef>>flatMap(some -> Cursor.over(some.kept()))
        .onClose(aside::close);
  }

  private Screened screen(Block<RowRef> block) {
    try {
      typed.decode(block).drain(Cast::check);
      return new Screened(List.of(block), List.of());
    } catch (BadInputException e) {
      if (rejects == null) {
        throw new BadInputException(
            e.getMessage() + ", or set such records aside with ReadOptions.rejects(FILE)", e);
      }
      Screened rows = new Screened(new ArrayList<>(), new ArrayList<>());
      RowBatch.load(block).drain(batch -> screenEach(batch, rows));
      return rows;
    }
  }

  private void screenEach(RowBatch batch, Screened into) {
    ColumnBatch values = batch.decode(typed);
    int[] kept = new int[batch.rows()];
    int count = 0;
    for (int row = 0; row < kept.length; row++) {
      try {
        values.values(row);
        kept[count++] = row;
      } catch (BadInputException e) {
        into.rejected()
            .add(Map.entry(requireNonNull(batch.line(row)), String.valueOf(e.getMessage())));
      }
    }
    if (count > 0) {
      into.kept().add(batch.select(kept, 0, count));
    }
  }
}
