package dev.divvy.benchmarks.engine;

import static dev.divvy.benchmarks.engine.Workload.FOUR;
import static dev.divvy.benchmarks.engine.Workload.KEYS;
import static dev.divvy.benchmarks.engine.Workload.NEW_PARTITIONS;
import static dev.divvy.benchmarks.engine.Workload.PARTITIONS;
import static dev.divvy.benchmarks.engine.Workload.mix;

import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** The jobs on Spark's RDDs, step for step as in {@link DivvyEngine}. */
record SparkEngine(JavaSparkContext spark) implements Engine {
  public static void main(String[] args) {
    try (JavaSparkContext spark = LocalSpark.withKryo()) {
      Timing.print(new SparkEngine(spark), args);
    }
  }

  @Override
  public List<Long> run(Workload job, int rows) {
    return switch (job) {
      case COLLECT, PRIMITIVE -> range(rows).map(x -> x * x).collect();
      case REPARTITION -> sum(range(rows).repartition(NEW_PARTITIONS));
      case REDUCE_BY_KEY -> sum(reduced(range(rows), KEYS));
      case JOIN -> sum(joined(Workload.joinRows(rows)));
      case FOUR_ROWS -> sum(reduced(spark.parallelize(FOUR, 2), 2));
      case MAP -> sum(range(rows).map(x -> x * x));
      case MAP_PARTITIONS -> sum(range(rows).mapPartitions(Squaring::new));
    };
  }

  /** Made inside the tasks, as Divvy's is: a parallelized list would be serialized to each. */
  @SuppressWarnings("unchecked") // Java sees Scala's RDD[Long] as RDD<Object>.
  private JavaRDD<Long> range(long rows) {
    return (JavaRDD<Long>) (JavaRDD<?>) spark.sc().range(0, rows, 1, PARTITIONS).toJavaRDD();
  }

  private static JavaRDD<Long> reduced(JavaRDD<Long> numbers, int keys) {
    return numbers
        .keyBy(x -> x % keys)
        .reduceByKey(Long::sum)
        .map(pair -> mix(pair._1(), pair._2()));
  }

  private JavaRDD<Long> joined(long rows) {
    return range(rows)
        .keyBy(x -> x)
        .join(range(rows).keyBy(x -> rows - 1 - x))
        .values()
        .map(match -> mix(match._1(), match._2()));
  }

  private static List<Long> sum(JavaRDD<Long> numbers) {
    return List.of(numbers.reduce(Long::sum));
  }
}
