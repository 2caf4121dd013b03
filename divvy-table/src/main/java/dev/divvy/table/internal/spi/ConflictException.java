package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;

/** Another writer has changed the dataset since the run looked at it. A new attempt may succeed. */
public final class ConflictException extends BadInputException {
  private static final long serialVersionUID = 1;

  public ConflictException(String message) {
    super(message);
  }
}
