package dev.divvy.table;

import dev.divvy.error.BadInputException;

/**
 * Some folders could not be rewritten in place, or some files could not be appended. They are as
 * they were, and all others are done. The message is that of the first failure.
 */
public final class PartialFailureException extends BadInputException {
  private static final long serialVersionUID = 1;

  private final transient WriteResult result;

  private PartialFailureException(WriteResult result) {
    super(result.input().failures().get(0).text());
    this.result = result;
  }

  /** Returns a result that has no failures. */
  static WriteResult throwIfAny(WriteResult result) {
    if (!result.input().failures().isEmpty()) {
      throw new PartialFailureException(result);
    }
    return result;
  }

  /** What was done. Its input lists the failures. */
  public WriteResult result() {
    return result;
  }
}
