package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;

/**
 * The few of Spark's settings that advice depends on. No other is kept, since any may be a secret.
 */
record SparkSettings(long maxPartitionBytes, long openCost, int cpusPerTask) {
  static final SparkSettings DEFAULT = new SparkSettings(128 << 20, 4 << 20, 1);

  /** With those that some properties change. */
  SparkSettings with(JsonObject properties) {
    return new SparkSettings(
        amount(properties, "spark.sql.files.maxPartitionBytes", maxPartitionBytes),
        amount(properties, "spark.sql.files.openCostInBytes", openCost),
        (int) amount(properties, "spark.task.cpus", cpusPerTask));
  }

  private static long amount(JsonObject properties, String name, long otherwise) {
    return properties.text(name).matches("(?i)[1-9]\\d{0,8}([kmg]b?|b)?")
        ? Amounts.parseBytes(properties.text(name))
        : otherwise;
  }
}
