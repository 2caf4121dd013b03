package dev.divvy.eventlog;

import dev.divvy.internal.text.Amounts;

/**
 * The few of Spark's settings that advice depends on. No other is kept, since any may be a secret.
 */
record Settings(long maxPartitionBytes, long openCost, int cpusPerTask) {
  static final Settings DEFAULT = new Settings(128 << 20, 4 << 20, 1);

  /** With those that some properties change. */
  Settings with(Tree properties) {
    return new Settings(
        amount(properties, "spark.sql.files.maxPartitionBytes", maxPartitionBytes),
        amount(properties, "spark.sql.files.openCostInBytes", openCost),
        (int) amount(properties, "spark.task.cpus", cpusPerTask));
  }

  private static long amount(Tree properties, String name, long otherwise) {
    return properties.text(name).matches("(?i)[1-9]\\d{0,8}([kmg]b?|b)?")
        ? Amounts.parseBytes(properties.text(name))
        : otherwise;
  }
}
