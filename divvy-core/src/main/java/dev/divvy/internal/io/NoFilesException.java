package dev.divvy.internal.io;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;

/**
 * An input is there, but has no files to read. To an append that is nothing to do, and no fault.
 */
public class NoFilesException extends BadInputException {
  private static final long serialVersionUID = 1;

  public NoFilesException(Message message) {
    super(message);
  }
}
