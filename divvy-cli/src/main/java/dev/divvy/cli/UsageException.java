package dev.divvy.cli;

import dev.divvy.error.BadInputException;

/** The options are wrong, whatever the files hold. */
final class UsageException extends BadInputException {
  private static final long serialVersionUID = 1;

  UsageException(String message) {
    super(message);
  }

  UsageException(String message, Throwable cause) {
    super(message, cause);
  }
}
