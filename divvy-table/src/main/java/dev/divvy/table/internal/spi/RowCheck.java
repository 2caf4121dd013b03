package dev.divvy.table.internal.spi;

import dev.divvy.table.internal.vector.RowBatch;
import java.util.function.Consumer;

/** Something that each record of a file must pass, or else be set aside. */
public interface RowCheck {
  /**
   * Takes rows with the columns of their file.
   *
   * @throws BadInputException if one of them fails
   */
  void check(RowBatch rows);

  /**
   * Completes "3 records", for one row that has failed, such as {@code with a bad value in
   * 'price'}.
   */
  String reasonOf(RowBatch row);

  /** One whose reason is always the same. */
  static RowCheck of(String reason, Consumer<RowBatch> check) {
    return new RowCheck() {
      @Override
      public void check(RowBatch rows) {
        check.accept(rows);
      }

      @Override
      public String reasonOf(RowBatch row) {
        return reason;
      }
    };
  }
}
