package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import dev.divvy.report.Report;
import java.util.List;

/**
 * A filter leaves 90 of 100 partitions empty. After {@code coalesce}, one task does all the heavy
 * work. {@code repartition} shares it out by shuffling every row, and {@code rebalance} without.
 */
final class ThreeVerbs {
  private ThreeVerbs() {}

  public static void main(String[] args) {
    try (Divvy divvy = Divvy.local()) {
      Partitioned<Long> recent = divvy.range(0, 100_000, 100).filter(x -> x >= 90_000);
      recent.foreach(ThreeVerbs::heavyStep); // Warms the JVM, or the first verb would pay for that.

      show(divvy, "coalesce(4)", recent.coalesce(4));
      show(divvy, "repartition(4)", recent.repartition(4));
      show(divvy, "rebalance(4)", recent.rebalance(4));
      System.out.println("rebalance chose to " + divvy.lastReport().decisions().get(0));
    }
  }

  private static void show(Divvy divvy, String verb, Partitioned<Long> rows) {
    List<Long> sizes = rows.map(ThreeVerbs::heavyStep).partitionSizes();
    Report report = divvy.lastReport();
    System.out.printf(
        "%-14s  %-24s  %5d shuffled  %d ms%n",
        verb, sizes, report.shuffledRows(), report.time().toMillis());
  }

  /** Stands for parsing or scoring a row. */
  private static double heavyStep(long row) {
    double score = (double) row;
    for (int i = 0; i < 5_000; i++) {
      score = Math.sqrt(score + i);
    }
    return score;
  }
}
