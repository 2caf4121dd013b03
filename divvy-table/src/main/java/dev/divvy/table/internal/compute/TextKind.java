package dev.divvy.table.internal.compute;

/** What a value of untyped text spells. {@link TextClassifier} decides it for every step. */
enum TextKind {
  /** Nothing but white space. */
  BLANK,
  /** A number that a long or a decimal gives back, such as {@code -12.50}. */
  NUMBER,
  /** A number as programs print a float: {@code 7.5e-05}, {@code 1e+21} or {@code -0.0}. */
  FLOAT,
  /**
   * A float if others are, and else perhaps a code or a null: {@code 1e3}, {@code -0} or {@code
   * NaN}.
   */
  MAYBE_FLOAT,
  /** A number whose spelling may matter: {@code 007}, {@code +5} or {@code .5}. */
  PADDED_NUMBER,
  BOOLEAN,
  DATE,
  /** A date and a time of day in ISO 8601, with no offset. */
  LOCAL_TIME,
  UTC_TIME,
  /** A time with an offset from UTC, which a timestamp would not keep. */
  OFFSET_TIME,
  WORD;

  boolean isNumber() {
    return this == NUMBER || this == FLOAT || this == MAYBE_FLOAT || this == PADDED_NUMBER;
  }

  boolean isTime() {
    return this == DATE || this == LOCAL_TIME || this == UTC_TIME || this == OFFSET_TIME;
  }
}
