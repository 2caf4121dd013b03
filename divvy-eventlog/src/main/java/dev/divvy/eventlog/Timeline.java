package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Lays an application's tasks out as its cores ran them. A picture has only so many lanes and
 * points, so neighbours are joined.
 */
final class Timeline {
  private static final int MAX_LANES = 48;
  private static final double NARROWEST = 1.0 / 320;

  private Timeline() {}

  /** Takes the numbers of the stages to mark. */
  static List<Span> of(Application application, Set<Integer> marked) {
    List<TaskMetrics> tasks =
        application.stages().stream()
            .flatMap(stage -> stage.tasks.stream())
            .sorted(Comparator.comparingLong(task -> task.start))
            .toList();
    long origin = tasks.isEmpty() ? 0 : tasks.get(0).start;
    double length =
        Math.max(1, tasks.stream().mapToLong(task -> task.end).max().orElse(0) - origin);
    int step = (application.cores() - 1) / MAX_LANES + 1;
    // A task's end is noted a little after the next has been given its core, so the core that is
    // free first takes it.
    PriorityQueue<long[]> cores =
        new PriorityQueue<>(
            Comparator.<long[]>comparingLong(core -> core[0]).thenComparingLong(core -> core[1]));
    IntStream.range(0, application.cores()).forEach(number -> cores.add(new long[] {0, number}));
    Map<Integer, List<Span>> lanes = new TreeMap<>();
    for (TaskMetrics task : tasks) {
      long[] core = cores.remove();
      cores.add(new long[] {task.end, core[1]});
      if (core[1] % step == 0) {
        int lane = (int) (core[1] / step);
        add(
            lanes.computeIfAbsent(lane, first -> new ArrayList<>()),
            new Span(
                lane,
                (task.start - origin) / length,
                (task.end - origin) / length,
                "stage "
                    + task.stage
                    + ", task "
                    + task.partition
                    + ": "
                    + Amounts.time(task.end - task.start),
                marked.contains(task.stage)));
      }
    }
    return lanes.values().stream().flatMap(List::stream).toList();
  }

  private static void add(List<Span> lane, Span next) {
    Span last = lane.isEmpty() ? null : lane.get(lane.size() - 1);
    if (last != null && next.to() - last.from() < NARROWEST) {
      lane.set(
          lane.size() - 1,
          new Span(
              last.lane(),
              last.from(),
              next.to(),
              "short tasks",
              last.isMarked() || next.isMarked()));
    } else {
      lane.add(next);
    }
  }
}
