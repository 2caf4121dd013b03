package dev.divvy.spark.internal.extension;

/** Ends the rule's work on a write, which then runs as it would without Divvy. */
final class StandAside extends RuntimeException {
  StandAside(String reason) {
    super(reason, null, false, false);
  }

  static void when(boolean isInTheWay, String reason) {
    if (isInTheWay) {
      throw new StandAside(reason);
    }
  }
}
