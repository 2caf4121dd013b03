package dev.divvy.table.internal.compute;

import dev.divvy.report.Finding;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A job's note that a key of text was understood as something else.
 *
 * @param meaning such as {@code numbers}
 */
public record ReadAs(String key, String meaning) implements Serializable {
  /** Is empty unless its transform takes text for numbers. */
  public static Optional<ReadAs> of(KeyExpression key) {
    return key.takesTextForNumbers()
        ? Optional.of(new ReadAs(key.operand().toString(), "numbers"))
        : Optional.empty();
  }

  /** All notes as one finding. */
  public static Optional<Finding> finding(List<ReadAs> notes) {
    return notes.stream()
        .distinct()
        .map(note -> "'" + note.key + "' was read as " + note.meaning)
        .reduce((all, next) -> all + "; " + next)
        .map(message -> new Finding(Finding.Kind.READ_AS, message));
  }
}
