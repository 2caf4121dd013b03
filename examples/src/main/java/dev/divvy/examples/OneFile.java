package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Filters a folder of CSV files into one file with the name that was asked for. */
final class OneFile {
  private OneFile() {}

  public static void main(String[] args) throws IOException {
    Path one = Path.of(args.length > 1 ? args[1] : "one.csv");
    try (Divvy divvy = Divvy.local()) {
      Table orders = Table.read(divvy, args.length > 0 ? args[0] : "samples/orders");

      orders
          .filter(row -> "DE".equals(row.getString("country")))
          .coalesce(1)
          .write()
          .csv(one.toString());

      System.out.printf(
          "%d files became %s, which starts:%n", orders.getNumPartitions(), one.getFileName());
    }
    try (Stream<String> lines = Files.lines(one)) {
      lines.limit(3).forEach(System.out::println);
    }
  }
}
