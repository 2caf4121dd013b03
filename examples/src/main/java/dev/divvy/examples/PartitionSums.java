package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import java.util.Iterator;
import java.util.List;

/** {@code mapPartitions} calls its function once a partition, with an iterator of the rows. */
final class PartitionSums {
  private PartitionSums() {}

  public static void main(String[] args) {
    try (Divvy divvy = Divvy.local()) {
      Partitioned<Integer> numbers = divvy.parallelize(List.of(1, 2, 3, 4), 2);

      Partitioned<Integer> sums = numbers.mapPartitions(rows -> List.of(sum(rows)).iterator());
      System.out.println(sums.collect());

      Partitioned<String> labelled =
          numbers.mapPartitionsWithIndex(
              (index, rows) -> List.of("partition " + index + ": " + sum(rows)).iterator());
      System.out.println(labelled.collect());
    }
  }

  private static int sum(Iterator<Integer> rows) {
    int sum = 0;
    while (rows.hasNext()) {
      sum += rows.next();
    }
    return sum;
  }
}
