package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import java.util.List;

/** {@code coalesce} only joins neighbours, so it needs no shuffle and cannot add partitions. */
final class CoalesceNeighbours {
  private CoalesceNeighbours() {}

  public static void main(String[] args) {
    try (Divvy divvy = Divvy.local()) {
      // Partition i holds only the number i, so each row tells where it came from.
      Partitioned<Long> thousand = divvy.range(0, 1_000, 1_000);

      List<List<Long>> hundred = thousand.coalesce(100).glom().collect();
      System.out.println("coalesce(100): " + hundred.size() + " partitions");
      System.out.println("  first: " + hundred.get(0));
      System.out.println("  last: " + hundred.get(99));
      System.out.println("  sizes: " + hundred.stream().map(List::size).distinct().toList());
      System.out.println("  rows shuffled: " + divvy.lastReport().shuffledRows());

      System.out.println(
          "coalesce(2000): " + thousand.coalesce(2_000).getNumPartitions() + " partitions");
      System.out.println(
          "repartition(2000): " + thousand.repartition(2_000).getNumPartitions() + " partitions");
    }
  }
}
