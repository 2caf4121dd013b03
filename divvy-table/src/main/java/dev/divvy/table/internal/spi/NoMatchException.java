package dev.divvy.table.internal.spi;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.NoFilesException;

/** No partition passes a {@link PartitionFilter}. In place that is nothing to do, and no fault. */
public final class NoMatchException extends NoFilesException {
  private static final long serialVersionUID = 1;

  public NoMatchException(String table, PartitionFilter filter) {
    super(
        Message.of(
            "no partition folder of ",
            table,
            " has files where ",
            filter.text(),
            "; check ",
            Option.WHERE));
  }
}
