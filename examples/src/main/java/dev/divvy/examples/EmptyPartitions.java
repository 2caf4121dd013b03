package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import java.util.List;

/** A filter drops rows and keeps every partition. {@code coalesce} joins what is left. */
final class EmptyPartitions {
  private EmptyPartitions() {}

  public static void main(String[] args) {
    try (Divvy divvy = Divvy.local()) {
      Partitioned<Integer> numbers = divvy.parallelize(List.of(1, 2, 3, 4), 8);
      Partitioned<Integer> even = numbers.filter(x -> x % 2 == 0);

      show("parallelize", numbers);
      show("filter", even);
      show("coalesce(2)", even.coalesce(2));
    }
  }

  private static void show(String step, Partitioned<Integer> rows) {
    System.out.printf(
        "%-11s  %d partitions  %s%n", step, rows.getNumPartitions(), rows.glom().collect());
  }
}
