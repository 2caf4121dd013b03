package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.compute.Cast;
import dev.divvy.table.internal.spi.RowCheck;
import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.JsonRecords;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Storage;
import java.util.List;

/**
 * Checks that JSON has no half of a surrogate pair where the output needs text. A half pair does no
 * harm in a column that is left out or stays JSON, so the few records that have one are converted
 * as a trial.
 *
 * @param columns those that are written
 * @param isDelimited whether the output is CSV, which keeps nested values as JSON
 */
record WholePairs(Projection columns, boolean isDelimited) implements RowCheck {
  @Override
  public void check(RowBatch rows) {
    JsonRecords records = rows.asJson();
    for (int row = 0; records != null && row < records.rows; row++) {
      if (records.hasHalfPair(row)) {
        convert((RowBatch) rows.slice(row, row + 1));
      }
    }
  }

  private void convert(RowBatch row) {
    List<Field> fields =
        columns.columns().stream()
            .map(Field::of)
            .map(field -> isDelimited ? field.spelled(Storage.TEXT) : field)
            .toList();
    try {
      Cast.to(fields, row.decode(columns));
    } catch (HalfPairException e) {
      throw e;
    } catch (BadInputException e) {
      // The types may be a wrong guess, which the write finds out for itself.
    }
  }

  @Override
  public String reasonOf(RowBatch row) {
    return "with half of a surrogate pair";
  }
}
