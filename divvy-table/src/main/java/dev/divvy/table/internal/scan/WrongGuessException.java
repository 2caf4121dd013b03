package dev.divvy.table.internal.scan;

import dev.divvy.error.BadInputException;

/** A row does not fit the columns that the first rows suggested. */
public final class WrongGuessException extends BadInputException {
  WrongGuessException() {
    super("a later row does not fit the columns of the first");
  }
}
