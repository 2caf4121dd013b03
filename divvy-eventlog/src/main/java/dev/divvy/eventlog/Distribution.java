package dev.divvy.eventlog;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * How one measure is divided among a stage's tasks.
 *
 * @param filled the tasks that have any of it
 * @param usual the median of those, without the largest
 */
record Distribution(int tasks, int filled, long total, long usual, long most, TaskMetrics largest) {
  static Distribution of(List<TaskMetrics> tasks, ToLongFunction<TaskMetrics> measure) {
    long[] filled =
        tasks.stream().mapToLong(measure).filter(amount -> amount > 0).sorted().toArray();
    TaskMetrics largest = Collections.max(tasks, Comparator.comparingLong(measure));
    return new Distribution(
        tasks.size(),
        filled.length,
        Arrays.stream(filled).sum(),
        filled.length < 2 ? 0 : filled[(filled.length - 1) / 2],
        measure.applyAsLong(largest),
        largest);
  }

  /** How many cores it can keep busy for as long as its largest task takes. */
  double width() {
    return most == 0 ? tasks : (double) total / most;
  }
}
