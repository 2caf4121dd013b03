package dev.divvy.error;

/**
 * The data or the request cannot be accepted. The message is meant for users as it stands: it names
 * the place, the cause and the way out.
 */
public class BadInputException extends IllegalArgumentException implements Message.Carrier {
  private static final long serialVersionUID = 1;

  private final Message text;

  public BadInputException(String message) {
    this(Message.of(message));
  }

  public BadInputException(Message message) {
    super(message.toString());
    this.text = message;
  }

  public BadInputException(String message, Throwable cause) {
    this(Message.of(message), cause);
  }

  public BadInputException(Message message, Throwable cause) {
    super(message.toString(), cause);
    this.text = message;
  }

  @Override
  public Message text() {
    return text;
  }
}
