package dev.divvy.cli;

import java.time.Instant;
import java.time.format.DateTimeFormatterBuilder;
import java.util.concurrent.TimeUnit;

/** Times a run. Setting the system's clock meanwhile does not change the duration. */
record Stopwatch(long startMillis, long startNanos) {
  static Stopwatch start() {
    return new Stopwatch(System.currentTimeMillis(), System.nanoTime());
  }

  /** In UTC and always with three places, so that such texts sort by time. */
  String startedAt() {
    return new DateTimeFormatterBuilder()
        .appendInstant(3)
        .toFormatter()
        .format(Instant.ofEpochMilli(startMillis));
  }

  double seconds() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) / 1000.0;
  }
}
