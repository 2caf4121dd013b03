package dev.divvy.benchmarks.engine;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;

import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/**
 * Even partitions of the longs from 0, and a filter that skews them. It keeps the first few whole,
 * and one row in {@code stride} of the others. Each kept long then gets a string.
 *
 * @param size the rows of each partition before the filter
 */
record Skew(String title, int partitions, long size, int whole, long stride) {
  private static final String PREFIX = "a line of text that belongs to the order ";

  /** Eight whole partitions, and 32 that add up to two more. */
  static Skew mergeable(int rows) {
    return new Skew("merging suffices", 40, rows / 10, 8, 16);
  }

  /** Only the first partition has rows left. */
  static Skew inOnePartition(int rows) {
    return new Skew("one cut in ten", 10, rows, 1, Long.MAX_VALUE);
  }

  @SuppressWarnings("unchecked") // Java sees Scala's RDD[Long] as RDD<Object>.
  JavaRDD<Tuple2<Long, String>> rdd(SparkSession spark) {
    long dense = whole * size;
    long step = stride;
    JavaRDD<?> ids = spark.sparkContext().range(0, partitions * size, 1, partitions).toJavaRDD();
    return ((JavaRDD<Long>) ids)
        .filter(id -> id < dense || id % step == 0)
        .map(id -> new Tuple2<>(id, PREFIX + id));
  }

  Dataset<Row> dataset(SparkSession spark) {
    return spark
        .range(0, partitions * size, 1, partitions)
        .filter(col("id").lt(whole * size).or(col("id").mod(stride).equalTo(0)))
        .select(col("id"), concat(lit(PREFIX), col("id").cast("string")).as("text"));
  }

  /** Worked out on one thread and without any engine. */
  Tally answer() {
    Tally tally = new Tally();
    LongStream.range(0, partitions * size)
        .filter(id -> id < whole * size || id % stride == 0)
        .forEach(id -> tally.add(id, PREFIX + id));
    return tally;
  }
}
