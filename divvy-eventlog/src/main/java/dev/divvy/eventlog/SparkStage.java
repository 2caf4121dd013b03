package dev.divvy.eventlog;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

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

  /** The most tasks that could run at once while it ran. */
  int cores;

  /** Whether some of its RDDs come from a cache that an earlier stage has filled. */
  boolean readsCache;

  /** Whether its query has operators of another engine, such as Photon or a GPU's. */
  boolean isAccelerated;

  /** Whether it is the stage in which Divvy's extension joins files. */
  boolean joinsFiles;

  /** Whether the extension has joined the files that it wrote. */
  boolean isJoinedLater;

  final boolean isForEachPartition;

  long start = Long.MAX_VALUE;
  long end;
  private final BitSet done = new BitSet();
  private final int partitions;

  SparkStage(int id, JsonObject info, CallSites sites, SparkSettings settings) {
    this.id = id;
    this.partitions = (int) info.number("Number of Tasks");
    this.rdds =
        info.list("RDD Info", JsonObject.class).stream()
            .map(Rdd::of)
            .sorted(Comparator.comparingLong(Rdd::id))
            .toList();
    this.isForEachPartition = info.text("Stage Name").startsWith("foreachPartition");
    this.sites = sites;
    this.settings = settings;
  }

  /** The time during which any of some stages ran. */
  static long millisOf(Collection<SparkStage> stages) {
    long busy = 0;
    long reached = 0;
    for (SparkStage stage :
        stages.stream().sorted(Comparator.comparingLong(each -> each.start)).toList()) {
      busy += Math.max(0, stage.end - Math.max(reached, stage.start));
      reached = Math.max(reached, stage.end);
    }
    return busy;
  }

  void add(TaskMetrics task) {
    if (task.hasSucceeded && task.partition >= 0 && !done.get(task.partition)) {
      done.set(task.partition);
      tasks.add(task);
      start = Math.min(start, task.start);
      end = Math.max(end, task.end);
    }
  }

  /**
   * Some of a stage's tasks say nothing of its balance. So it is with a stage that has failed, and
   * with one that {@code take} or {@code show} has run on a few partitions.
   */
  boolean isComplete() {
    return !tasks.isEmpty()
        && !rdds.isEmpty()
        && tasks.size() >= Math.max(partitions, rdds.get(rdds.size() - 1).partitions());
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

  /** The median run time of some of its tasks, or 0 if there is none. */
  long usualRun(Predicate<TaskMetrics> which) {
    long[] runs = tasks.stream().filter(which).mapToLong(task -> task.run).sorted().toArray();
    return runs.length == 0 ? 0 : runs[(runs.length - 1) / 2];
  }

  /** Those of SQL operators that any of its tasks has added to. */
  LongStream metricIds() {
    return tasks.stream().flatMapToLong(TaskMetrics::metricIds).distinct();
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
        sum(TaskMetrics::rowsRead), sum(task -> task.outputRows + task.shuffleWriteRows));
  }

  /** The RDD itself if it has no parent in this stage. */
  Rdd parentOf(Rdd child) {
    return rdds.stream()
        .filter(rdd -> child.parents().contains(rdd.id()))
        .findFirst()
        .orElse(child);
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
