package dev.divvy.eventlog;

import dev.divvy.report.Finding;

/**
 * One problem.
 *
 * @param cause a sentence that starts with the call
 * @param site Spark's own note of where the call is, or ""
 * @param millis what the fix would save
 */
record Diagnosis(
    Finding.Kind kind,
    String call,
    String site,
    String cause,
    String fix,
    String evidence,
    double millis) {
  /**
   * A pattern that small healthy jobs also have counts only from this saving on, in milliseconds.
   */
  static final double BEYOND_DOUBT = 1_500;

  /** What the first task of its kind on an executor may take before it does any work. */
  static final long START_UP = 2_000;
}
