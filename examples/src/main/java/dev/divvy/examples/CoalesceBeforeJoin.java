package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.report.Report;

/**
 * A join has as many partitions as its larger side, and each costs a task however few rows it has.
 * {@code coalesce} first gives the same rows in far fewer tasks.
 */
final class CoalesceBeforeJoin {
  private CoalesceBeforeJoin() {}

  public static void main(String[] args) {
    try (Divvy divvy = Divvy.local()) {
      Keyed<Long, Long> orders = divvy.range(0, 50_000, 5_000).keyBy(order -> order % 1_000);
      Keyed<Long, String> customers =
          divvy.range(0, 1_000, 4).keyBy(id -> id).mapValues(id -> "customer " + id);
      orders.join(customers).count(); // Warms the JVM, or the first join would pay for that.

      show(divvy, "as they are", orders.join(customers));
      show(divvy, "coalesce(4)", orders.coalesce(4).join(customers));
    }
  }

  private static void show(Divvy divvy, String way, Keyed<?, ?> joined) {
    long rows = joined.count();
    Report report = divvy.lastReport();
    int tasks = report.stages().stream().mapToInt(stage -> stage.partitions().size()).sum();
    System.out.printf(
        "%s  %d rows in %4d partitions  %5d tasks  %d ms%n",
        way, rows, joined.getNumPartitions(), tasks, report.time().toMillis());
  }
}
