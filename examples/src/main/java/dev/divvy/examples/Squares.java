package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import java.util.Iterator;

/**
 * Squares 10 million numbers with {@code map} and with {@code mapPartitions}. Both do the same work
 * for each row: {@code mapPartitions} pays off only when there is something to set up once.
 */
final class Squares {
  private Squares() {}

  public static void main(String[] args) {
    long count = args.length > 0 ? Long.parseLong(args[0]) : 10_000_000;
    try (Divvy divvy = Divvy.local()) {
      Partitioned<Long> numbers = divvy.range(1, count + 1, 10);

      show(divvy, "map", numbers.map(x -> x * x));
      show(divvy, "mapPartitions", numbers.mapPartitions(Squares::squares));
    }
  }

  /** Squares each row as it is pulled, so the partition is never held in memory. */
  private static Iterator<Long> squares(Iterator<Long> rows) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public Long next() {
        long x = rows.next();
        return x * x;
      }
    };
  }

  private static void show(Divvy divvy, String way, Partitioned<Long> squares) {
    long largest = 0;
    long millis = Long.MAX_VALUE;
    for (int run = 0; run < 5; run++) {
      largest = squares.fold(0L, Math::max);
      millis = Math.min(millis, divvy.lastReport().time().toMillis());
    }
    System.out.printf("%-13s  largest square %d  best of 5 runs %d ms%n", way, largest, millis);
  }
}
