package dev.divvy.error;

/**
 * The data or the request cannot be accepted. The message is meant for users as it stands: it names
 * the place, the cause and the way out.
 */
public class BadInputException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }
}
