package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;

/** No partition passes a {@link PartitionFilter}. In place that is nothing to do, and no fault. */
public final class NoMatchException extends BadInputException {
  private static final long serialVersionUID = 1;

  public NoMatchException(String table, PartitionFilter filter) {
    super(
        "no partition folder of "
            + table
            + " has files where "
            + filter.text()
            + "; check ReadOptions.where");
  }
}
