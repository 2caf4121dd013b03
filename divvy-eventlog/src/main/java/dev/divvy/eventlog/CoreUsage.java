package dev.divvy.eventlog;

import dev.divvy.internal.layout.Layout;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** How much work all of an application's tasks had done by each moment. */
final class CoreUsage {
  private final long[] starts;
  private final long[] ends;
  private final long[] sumsOfStarts;
  private final long[] sumsOfEnds;
  private final long origin;

  /** Counts a task for as long as it ran the user's work. */
  CoreUsage(Collection<SparkStage> stages) {
    List<TaskMetrics> tasks = stages.stream().flatMap(stage -> stage.tasks.stream()).toList();
    origin = tasks.stream().mapToLong(task -> task.start).min().orElse(0);
    starts =
        tasks.stream()
            .mapToLong(task -> Math.max(task.start, task.end - task.run) - origin)
            .sorted()
            .toArray();
    ends = tasks.stream().mapToLong(task -> task.end - origin).sorted().toArray();
    sumsOfStarts = Layout.runningTotals(starts);
    sumsOfEnds = Layout.runningTotals(ends);
  }

  /** In milliseconds of one core. */
  long between(long from, long to) {
    return until(to - origin) - until(from - origin);
  }

  private long until(long moment) {
    return elapsedSince(starts, sumsOfStarts, moment) - elapsedSince(ends, sumsOfEnds, moment);
  }

  private static long elapsedSince(long[] moments, long[] sums, long now) {
    int found = Arrays.binarySearch(moments, now);
    int earlier = found >= 0 ? found : -found - 1;
    return earlier * now - sums[earlier];
  }
}
