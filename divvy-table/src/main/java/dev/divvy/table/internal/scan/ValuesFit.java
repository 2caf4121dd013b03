package dev.divvy.table.internal.scan;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import java.util.List;

/**
 * Checks that the text of some columns spells values of their types, and that strings are UTF-8.
 */
public record ValuesFit(Projection columns) implements RowCheck {
  @Override
  public void check(RowBatch rows) {
    Cast.check(rows.decode(columns));
  }

  @Override
  public String reasonOf(RowBatch row) {
    for (Projection.Pick pick : columns.picks()) {
      try {
        Cast.check(row.decode(new Projection(List.of(pick))));
      } catch (BadInputException e) {
        return "with a bad value in '" + pick.column().name() + "'";
      }
    }
    throw new IllegalStateException("the row has not failed");
  }
}
