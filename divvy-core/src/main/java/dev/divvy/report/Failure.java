package dev.divvy.report;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import java.io.Serializable;

/**
 * Something that went wrong without stopping the rest of a run.
 *
 * @param kind such as {@code corrupt-file} or {@code schema-mismatch}
 * @param path the file at fault, or else its folder
 */
public record Failure(String kind, String path, String message) implements Serializable {
  /** Takes the place to name if the exception names no file. */
  public static Failure of(BadInputException cause, String place) {
    String message = String.valueOf(cause.getMessage());
    return cause instanceof BadFileException file
        ? new Failure(file.kind().toString(), file.path(), message)
        : new Failure("bad-input", place, message);
  }
}
