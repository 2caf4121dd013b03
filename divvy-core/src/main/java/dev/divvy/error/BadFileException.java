package dev.divvy.error;

import java.util.Locale;

/**
 * Bad input that is the fault of one file, and so says nothing against the files in other folders.
 */
public class BadFileException extends BadInputException {
  private static final long serialVersionUID = 1;

  /**
   * What is wrong with a file. Its text is the name that users see, such as {@code corrupt-file}.
   */
  public enum Kind {
    /** It is cut short or damaged, or is not in its format. */
    CORRUPT_FILE,
    /** One of its records cannot be read, or does not fit the table. */
    BAD_RECORD,
    /** Its columns do not go with those of the other files. */
    SCHEMA_MISMATCH,
    /** Another program wrote to it during the run. */
    FILE_CHANGED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private final Kind kind;
  private final String path;

  public BadFileException(Kind kind, String path, String message) {
    this(kind, path, Message.of(message));
  }

  public BadFileException(Kind kind, String path, Message message) {
    super(message);
    this.kind = kind;
    this.path = path;
  }

  public BadFileException(Kind kind, String path, String message, Throwable cause) {
    this(kind, path, Message.of(message), cause);
  }

  public BadFileException(Kind kind, String path, Message message, Throwable cause) {
    this(kind, path, message);
    initCause(cause);
  }

  public Kind kind() {
    return kind;
  }

  /** The file, as the user would name it. */
  public String path() {
    return path;
  }
}
