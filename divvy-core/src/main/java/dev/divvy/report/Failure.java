package dev.divvy.report;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import java.io.Serializable;

/**
 * Something that went wrong without stopping the rest of a run.
 *
 * @param kind such as {@code corrupt-file} or {@code schema-mismatch}
 * @param path the file at fault, or else its folder
 * @param text the message, with the options that it names as data
 */
public record Failure(String kind, String path, Message text) implements Serializable {
  public Failure(String kind, String path, String message) {
    this(kind, path, Message.of(message));
  }

  /** Takes the place to name if the exception names no file. */
  public static Failure of(BadInputException cause, String place) {

    return cause instanceof BadFileException file
        ? new Failure(file.kind().toString(), file.path(), cause.text())
        : new Failure("bad-input", place, cause.text());
  }

  /** The message, with options as Java spells them. */
  public String message() {
    return text.toString();
  }
}
