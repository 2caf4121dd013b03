package dev.divvy.table.internal.value;

import dev.divvy.error.BadInputException;

/** Half of a surrogate pair, which JSON can spell and UTF-8 cannot. */
public final class HalfPairException extends BadInputException {
  private static final long serialVersionUID = 1;

  private final String subject;

  public HalfPairException() {
    this("a value");
  }

  /** Takes what holds the half pair, such as {@code the key "a"}. */
  public HalfPairException(String subject) {
    super(
        subject
            + " holds half of a surrogate pair, which is not valid text; fix it, or keep it as JSON Lines");
    this.subject = subject;
  }

  /** The same fault, with the place of its row. */
  public HalfPairException at(String place) {
    return new HalfPairException(place + ": " + subject);
  }

  /** The same fault, with the place of its row and the name of its column. */
  public HalfPairException at(String place, String column) {
    return new HalfPairException(place + ": " + subject + " in column '" + column + "'");
  }
}
