package dev.divvy.benchmarks.engine;

import com.google.common.collect.Streams;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** The {@code partition-sums} example on Spark. Kryo would only slow its start, so it has none. */
final class SparkPartitionSums {
  private SparkPartitionSums() {}

  public static void main(String[] args) {
    try (JavaSparkContext spark = new JavaSparkContext(LocalSpark.settings())) {
      JavaRDD<Integer> numbers = spark.parallelize(List.of(1, 2, 3, 4), 2);
      System.out.println(numbers.mapPartitions(rows -> List.of(sum(rows)).iterator()).collect());
      System.out.println(
          numbers
              .mapPartitionsWithIndex(
                  (index, rows) -> List.of("partition " + index + ": " + sum(rows)).iterator(),
                  false)
              .collect());
    }
  }

  private static int sum(Iterator<Integer> rows) {
    return Streams.stream(rows).reduce(0, Integer::sum);
  }
}
