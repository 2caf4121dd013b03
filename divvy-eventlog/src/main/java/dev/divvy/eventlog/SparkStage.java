package dev.divvy.eventlog;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** One stage, with the tasks that succeeded in any of its attempts. */
final class SparkStage {
  final int id;

  /** From the first to the last. */
  final List<Rdd> rdds;

  final List<TaskMetrics> tasks = new ArrayList<>();

  /** The stages whose shuffles it reads, as far as they have run. */
  final List<SparkStage> parents = new ArrayList<>();

  final List<SparkStage> children = new ArrayList<>();
  final CallSites sites;

  /** Its query's, with those that the session has changed. */
  SparkSettings settings;

  Fragment sql = Fragment.NONE;
  long start = Long.MAX_VALUE;
  long end;
  private final BitSet done = new BitSet();
  private final int partitions;

  SparkStage(JsonObject info, CallSites sites, SparkSettings settings) {
    this.id = (int) info.number("Stage ID");
    this.partitions = (int) info.number("Number of Tasks");
    this.rdds =
        info.list("RDD Info", JsonObject.class).stream()
            .map(Rdd::of)
            .sorted(Comparator.comparingLong(Rdd::id))
            .toList();
    this.sites = sites;
    this.settings = settings;
  }

  void add(TaskMetrics task) {
    if (task.hasSucceeded && task.partition >= 0 && !done.get(task.partition)) {
      done.set(task.partition);
      tasks.add(task);
      start = Math.min(start, task.start);
      end = Math.max(end, task.end);
    }
  }

  /** Some of a stage's tasks say nothing of its balance. */
  boolean isComplete() {
    return !tasks.isEmpty() && tasks.size() >= partitions;
  }

  boolean isSql() {
    return sql != Fragment.NONE;
  }

  long millis() {
    return Math.max(0, end - start);
  }

  long sum(ToLongFunction<TaskMetrics> measure) {
    return tasks.stream().mapToLong(measure).sum();
  }

  Distribution spread(ToLongFunction<TaskMetrics> measure) {
    return Distribution.of(tasks, measure);
  }

  /**
   * The most that it is known to have handled. A Python RDD's shuffles count batches, and so too
   * few.
   */
  long rows() {
    return Math.max(
        sum(task -> task.inputRows + task.shuffleReadRows),
        sum(task -> task.outputRows + task.shuffleWriteRows));
  }

  Optional<Rdd> rdd(Predicate<Rdd> wanted) {
    return isSql() ? Optional.empty() : rdds.stream().filter(wanted).findFirst();
  }

  /** Whether its rows are dealt out evenly next, which is what fixes most skew. */
  boolean isSpreadNext() {
    return sql.output != null
        ? sql.output.partitioning().spreads()
        : children.stream().anyMatch(child -> child.rdd(Rdd::isOfRepartition).isPresent());
  }
}
