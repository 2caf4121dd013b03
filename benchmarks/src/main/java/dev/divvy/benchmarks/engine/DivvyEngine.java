package dev.divvy.benchmarks.engine;

import static dev.divvy.benchmarks.engine.Workload.FOUR;
import static dev.divvy.benchmarks.engine.Workload.KEYS;
import static dev.divvy.benchmarks.engine.Workload.NEW_PARTITIONS;
import static dev.divvy.benchmarks.engine.Workload.PARTITIONS;
import static dev.divvy.benchmarks.engine.Workload.mix;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import java.util.List;

/** The jobs on Divvy's embedded engine, with its defaults. */
record DivvyEngine(Divvy divvy) implements Engine {
  public static void main(String[] args) {
    try (Divvy divvy = Divvy.local()) {
      Timing.print(new DivvyEngine(divvy), args);
    }
  }

  @Override
  public List<Long> run(Workload job, int rows) {
    return switch (job) {
      case COLLECT -> range(rows).map(x -> x * x).collect();
      case PRIMITIVE -> Engine.viewOf(divvy.longs(0, rows, PARTITIONS).map(x -> x * x).toArray());
      case REPARTITION -> sum(range(rows).repartition(NEW_PARTITIONS));
      case REDUCE_BY_KEY -> sum(reduced(range(rows), KEYS));
      case JOIN -> sum(joined(Workload.joinRows(rows)));
      case FOUR_ROWS -> sum(reduced(divvy.parallelize(FOUR, 2), 2));
      case MAP -> sum(range(rows).map(x -> x * x));
      case MAP_PARTITIONS -> sum(range(rows).mapPartitions(Squaring::new));
    };
  }

  private Partitioned<Long> range(long rows) {
    return divvy.range(0, rows, PARTITIONS);
  }

  private static Partitioned<Long> reduced(Partitioned<Long> numbers, int keys) {
    return numbers
        .keyBy(x -> x % keys)
        .reduceByKey(Long::sum)
        .map(pair -> mix(pair.key(), pair.value()));
  }

  private Partitioned<Long> joined(long rows) {
    return range(rows)
        .keyBy(x -> x)
        .join(range(rows).keyBy(x -> rows - 1 - x))
        .values()
        .map(match -> mix(match.key(), match.value()));
  }

  private static List<Long> sum(Partitioned<Long> numbers) {
    return List.of(numbers.reduce(Long::sum));
  }
}
