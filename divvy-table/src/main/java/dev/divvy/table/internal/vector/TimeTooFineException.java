package dev.divvy.table.internal.vector;

import dev.divvy.error.BadInputException;

/** A column has a time that only a finer unit could store. */
public final class TimeTooFineException extends BadInputException {
  private final String column;

  TimeTooFineException(String message, String column) {
    super(message);
    this.column = column;
  }

  public String column() {
    return column;
  }
}
