package dev.divvy.benchmarks.engine;

import com.google.common.math.Quantiles;
import dev.divvy.spark.DivvySpark;
import dev.divvy.spark.Rebalanced;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.sql.SparkSession;

/**
 * The driver of {@code benchmarks/run cluster}: evens out skewed partitions in each way, and prints
 * a Markdown table. Its arguments are the number of rows and of timed rounds.
 */
final class ClusterRace {
  private static final int WANTED = 10;
  private static final String HEADINGS =
      """
      | Shape | API | Call | Partitions | Fewest rows | Most rows | Skew | Shuffled bytes | Median ms | Ratio to Divvy |
      | --- | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |
      """;

  /** One call, from making its input to reading all of its output. */
  private record Way(String call, Supplier<List<Tally>> job) {}

  /** The ways that are compared with each other. Divvy's is the first. */
  private record Heat(Skew skew, String api, List<Way> ways) {}

  private record Run(double seconds, List<Long> sizes, long shuffledBytes) {}

  private final SparkSession spark;
  private final AtomicLong shuffledBytes = new AtomicLong();

  private ClusterRace(SparkSession spark) {
    this.spark = spark;
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onStageCompleted(SparkListenerStageCompleted stage) {
                shuffledBytes.addAndGet(
                    stage.stageInfo().taskMetrics().shuffleWriteMetrics().bytesWritten());
              }
            });
  }

  public static void main(String[] args) throws TimeoutException {
    int rows = Integer.parseInt(args[0]);
    int rounds = Integer.parseInt(args[1]);
    SparkSession spark = SparkSession.builder().config(LocalSpark.twoExecutors()).getOrCreate();
    try {
      ClusterRace race = new ClusterRace(spark);
      List<Heat> heats = new ArrayList<>();
      for (Skew skew : List.of(Skew.mergeable(rows), Skew.inOnePartition(rows))) {
        heats.add(race.onRdd(skew));
        heats.add(race.onDataset(skew));
      }
      System.out.print("\n" + table(heats, race.run(heats, rounds)));
    } finally {
      spark.stop();
    }
  }

  private Heat onRdd(Skew skew) {
    return new Heat(
        skew,
        "RDD",
        List.of(
            divvy(() -> DivvySpark.rebalance(skew.rdd(spark), WANTED), Tally::ofPartitions),
            new Way("`coalesce`", () -> Tally.ofPartitions(skew.rdd(spark).coalesce(WANTED))),
            new Way(
                "`repartition`", () -> Tally.ofPartitions(skew.rdd(spark).repartition(WANTED)))));
  }

  private Heat onDataset(Skew skew) {
    return new Heat(
        skew,
        "Dataset",
        List.of(
            divvy(() -> DivvySpark.rebalance(skew.dataset(spark), WANTED), Tally::ofPartitions),
            new Way("`coalesce`", () -> Tally.ofPartitions(skew.dataset(spark).coalesce(WANTED))),
            new Way(
                "`repartition`", () -> Tally.ofPartitions(skew.dataset(spark).repartition(WANTED))),
            new Way(
                "`REBALANCE` hint",
                () -> Tally.ofPartitions(skew.dataset(spark).hint("rebalance", WANTED)))));
  }

  private static <D> Way divvy(Supplier<Rebalanced<D>> rebalance, Function<D, List<Tally>> action) {
    return new Way(
        "`DivvySpark.rebalance`",
        () -> {
          try (Rebalanced<D> even = rebalance.get()) {
            return action.apply(even.get());
          }
        });
  }

  /** All take turns, so that a slow spell falls on them alike. The first round only warms up. */
  private Map<Way, List<Run>> run(List<Heat> heats, int rounds) throws TimeoutException {
    Map<Skew, Tally> answers = new LinkedHashMap<>();
    Map<Way, List<Run>> runs = new LinkedHashMap<>();
    for (int round = 0; round <= rounds; round++) {
      for (Heat heat : heats) {
        for (Way way : heat.ways()) {
          Run run = run(heat, way, answers.computeIfAbsent(heat.skew(), Skew::answer));
          if (round > 0) {
            runs.computeIfAbsent(way, unused -> new ArrayList<>()).add(run);
          }
        }
      }
    }
    return runs;
  }

  private Run run(Heat heat, Way way, Tally answer) throws TimeoutException {
    long start = System.nanoTime();
    List<Tally> partitions = way.job().get();
    double seconds = (System.nanoTime() - start) / 1e9;
    if (!answer.isSumOf(partitions)) {
      throw new IllegalStateException(
          "wrong result of %s on the %s: %s"
              .formatted(way.call(), heat.api(), heat.skew().title()));
    }
    // Listeners hear of a stage only some time after it has ended.
    spark.sparkContext().listenerBus().waitUntilEmpty();
    return new Run(
        seconds, partitions.stream().map(Tally::rows).toList(), shuffledBytes.getAndSet(0));
  }

  private static String table(List<Heat> heats, Map<Way, List<Run>> runs) {
    StringBuilder table = new StringBuilder(HEADINGS);
    for (Heat heat : heats) {
      Run divvy = median(runs, heat.ways().get(0));
      for (Way way : heat.ways()) {
        Run run = median(runs, way);
        LongSummaryStatistics sizes =
            run.sizes().stream().mapToLong(Long::longValue).summaryStatistics();
        table.append(
            String.format(
                Locale.ROOT,
                "| %s | %s | %s | %d | %,d | %,d | %.2f | %,d | %,.0f | %.2f |\n",
                heat.skew().title(),
                heat.api(),
                way.call(),
                sizes.getCount(),
                sizes.getMin(),
                sizes.getMax(),
                sizes.getMax() / sizes.getAverage(),
                run.shuffledBytes(),
                run.seconds() * 1000,
                run.seconds() / divvy.seconds()));
      }
    }
    return table.toString();
  }

  /** The median time, with the sizes and bytes of the first run. */
  private static Run median(Map<Way, List<Run>> runs, Way way) {
    List<Run> all = runs.getOrDefault(way, List.of());
    double seconds = Quantiles.median().compute(all.stream().map(Run::seconds).toList());
    return new Run(seconds, all.get(0).sizes(), all.get(0).shuffledBytes());
  }
}
