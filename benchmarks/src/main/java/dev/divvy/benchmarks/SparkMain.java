package dev.divvy.benchmarks;

import org.apache.spark.sql.SparkSession;

/** Spark's process: runs the SQL script that is its one argument. */
final class SparkMain {
  private SparkMain() {}

  public static void main(String[] args) {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "WARN")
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
