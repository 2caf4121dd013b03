package dev.divvy.table.internal.spi;

import dev.divvy.error.BadFileException;
import dev.divvy.error.Message;

/** Bad input whose message advises an option that would drop some lines. */
public final class DroppableLinesException extends BadFileException {
  private static final long serialVersionUID = 1;

  public DroppableLinesException(String file, Message message) {
    super(Kind.BAD_RECORD, file, message);
  }
}
