package dev.divvy.table.internal.spi;

import dev.divvy.error.BadFileException;

/** Bad input whose message advises an option that would drop some lines. */
public final class DroppableLinesException extends BadFileException {
  private static final long serialVersionUID = 1;

  public DroppableLinesException(String file, String message) {
    super(Kind.BAD_RECORD, file, message);
  }
}
