package dev.divvy.benchmarks;

import com.google.common.math.Quantiles;
import dev.divvy.benchmarks.engine.Timing;
import dev.divvy.benchmarks.engine.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;

/** Has the engines do the library's jobs, each in a JVM of its own and one JVM at a time. */
final class LibraryRace {
  /** Each engine's median seconds for one job. */
  record Result(String job, double divvy, double spark, OptionalDouble streams) {}

  private static final String ENGINES = "dev.divvy.benchmarks.engine.";
  private static final List<String> PARTITION_SUMS =
      List.of("[3, 7]", "[partition 0: 3, partition 1: 7]");

  private final Jvms jvms;
  private final Stopwatch stopwatch;

  LibraryRace(Jvms jvms, Stopwatch stopwatch) {
    this.jvms = jvms;
    this.stopwatch = stopwatch;
  }

  List<Result> run(int rows, int runs) throws IOException, InterruptedException {
    String size = Integer.toString(rows);
    String count = Integer.toString(runs);
    String divvy = printedBy("Divvy", jvms.divvy(ENGINES + "DivvyEngine", size, count));
    String spark = printedBy("Spark", jvms.spark(ENGINES + "SparkEngine", size, count));
    String streams = printedBy("Streams", jvms.divvy(ENGINES + "StreamsEngine", size, count));

    List<Result> results = new ArrayList<>();
    for (Workload job : Workload.values()) {
      results.add(
          new Result(
              job.title(rows),
              median(Timing.read(divvy, job)),
              median(Timing.read(spark, job)),
              OptionalDouble.of(median(Timing.read(streams, job)))));
    }
    results.add(wholeProcesses(runs));
    return results;
  }

  private String printedBy(String engine, List<String> command)
      throws IOException, InterruptedException {
    System.err.printf("%s: all warm jobs in %.0f s%n", engine, stopwatch.time(command).seconds());
    return stopwatch.printed();
  }

  /** The two take turns, and their first round only warms the file cache. */
  private Result wholeProcesses(int runs) throws IOException, InterruptedException {
    List<Double> divvy = new ArrayList<>();
    List<Double> spark = new ArrayList<>();
    for (int round = 0; round <= runs; round++) {
      divvy.add(partitionSums(jvms.divvy("dev.divvy.examples.PartitionSums")));
      spark.add(partitionSums(jvms.spark(ENGINES + "SparkPartitionSums")));
    }
    return new Result(
        "the `partition-sums` example, as a whole process",
        median(divvy.subList(1, divvy.size())),
        median(spark.subList(1, spark.size())),
        OptionalDouble.empty());
  }

  private double partitionSums(List<String> command) throws IOException, InterruptedException {
    double seconds = stopwatch.time(command).seconds();
    String printed = stopwatch.printed();
    if (!printed.lines().toList().containsAll(PARTITION_SUMS)) {
      throw new IllegalStateException("Expected the lines " + PARTITION_SUMS + " in:\n" + printed);
    }
    return seconds;
  }

  private static double median(List<Double> seconds) {
    return Quantiles.median().compute(seconds);
  }
}
