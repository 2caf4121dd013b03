package dev.divvy.benchmarks;

import dev.divvy.benchmarks.engine.LocalSpark;
import org.apache.spark.sql.SparkSession;

/** Spark's process: runs the SQL script that is its one argument. */
final class SparkMain {
  private SparkMain() {}

  public static void main(String[] args) {
    SparkSession spark =
        SparkSession.builder()
            .config(LocalSpark.settings())
            .config("spark.sql.warehouse.dir", Workspace.OUTPUT)
            // Listing one local folder in a job of its own only costs time.
            .config("spark.sql.sources.parallelPartitionDiscovery.threshold", Integer.MAX_VALUE)
            .getOrCreate();
    for (String statement : args[0].split(";", -1)) {
      spark.sql(statement);
    }
    spark.stop();
  }
}
