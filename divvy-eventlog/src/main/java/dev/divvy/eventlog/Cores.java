package dev.divvy.eventlog;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Counts the cores of an application's executors as they come and go. */
final class Cores {
  private final Map<String, Long> ofExecutors = new HashMap<>();
  private long now;
  private long most;
  private boolean isOnCluster;

  void add(JsonObject event) {
    remove(event);
    long cores = event.child("Executor Info").number("Total Cores");
    ofExecutors.put(event.text("Executor ID"), cores);
    now += cores;
    most = Math.max(most, now);
    isOnCluster |= !event.text("Executor ID").equals("driver");
  }

  void remove(JsonObject event) {
    now -= Objects.requireNonNullElse(ofExecutors.remove(event.text("Executor ID")), 0L);
  }

  long now() {
    return now;
  }

  long most() {
    return most;
  }

  /** Only a log that names the driver as its one executor is known to come from one machine. */
  boolean isLocal() {
    return most > 0 && !isOnCluster;
  }

  /**
   * The most tasks that ran at once. A task's end is noted after the next one has got its core, so
   * a task counts only for its run time.
   */
  static int mostAtOnce(Collection<SparkStage> stages) {
    List<TaskMetrics> tasks = stages.stream().flatMap(stage -> stage.tasks.stream()).toList();
    long[] starts = tasks.stream().mapToLong(task -> task.start).sorted().toArray();
    long[] ends =
        tasks.stream()
            .mapToLong(task -> Math.min(task.end, task.start + task.run))
            .sorted()
            .toArray();
    int most = 0;
    for (int started = 0, ended = 0; started < starts.length; started++) {
      while (ended < ends.length && ends[ended] <= starts[started]) {
        ended++;
      }
      most = Math.max(most, started + 1 - ended);
    }
    return most;
  }
}
