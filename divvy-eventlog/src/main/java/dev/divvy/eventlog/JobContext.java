package dev.divvy.eventlog;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a stage is judged against. */
record JobContext(int cores, boolean isPython, CoreUsage load) {
  /** A stage that could keep this share of the cores busy is wide enough. */
  private static final double ENOUGH = 0.7;

  boolean isNarrow(double width) {
    return width < ENOUGH * cores;
  }

  /** The most that a stage could gain by using the cores that nothing else has used meanwhile. */
  double idleMillis(SparkStage stage) {
    return Math.max(0, stage.millis() - (double) load.between(stage.start, stage.end) / cores);
  }

  /**
   * What a stage would gain if some of its longest task were shared among all cores, and not among
   * so few.
   */
  double gainOfSpreading(SparkStage stage, double millis, double width) {
    return Math.min(idleMillis(stage), Math.max(0, millis) * Math.max(0, 1 - width / cores));
  }

  /** The same, of a task that may have been the first to load its classes or to connect. */
  double gainBeyondStartUp(SparkStage stage, long millis, double width) {
    return gainOfSpreading(stage, (double) (millis - Diagnosis.START_UP), width);
  }

  /** A number of partitions that keeps all cores busy. */
  int enoughPartitions() {
    return 2 * cores;
  }

  /** One of Spark's SQL functions, as the job's language calls it. */
  String function(String name) {
    return (isPython ? "F." : "functions.") + name;
  }

  /** Columns as the arguments of {@code repartition}. */
  String columns(String names) {
    return Stream.of(names.split(", ", -1))
        .map(
            name ->
                !name.matches("\\w+")
                    ? name
                    : isPython ? '"' + name + '"' : "col(\"" + name + "\")")
        .collect(Collectors.joining(", "));
  }

  String repartition(Operator.Partitioning how) {
    return "repartition("
        + Stream.of(
                how.origin().endsWith("BY_COL") ? "" : "" + how.count(),
                how.isByHash() ? columns(how.keys()) : "")
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(", "))
        + ")";
  }
}
