package dev.divvy.benchmarks.engine;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.table.Row;
import dev.divvy.table.Table;
import java.util.Locale;
import java.util.function.LongSupplier;

/** The jobs on a {@link Table}. Its arguments are the input, its format and the number of runs. */
record DivvyTable(Divvy divvy, String input) {
  private record Item(String shipmode, String comment) {}

  public static void main(String[] args) {
    try (Divvy divvy = Divvy.local()) {
      TableWorkload.print(Integer.parseInt(args[2]), new DivvyTable(divvy, args[0])::run);
    }
  }

  private LongSupplier run(TableWorkload job) {
    Table items = Table.read(divvy, input);
    if (job == TableWorkload.WITH_COLUMN) {
      items
          .withColumn("mode", row -> text(row, "shipmode").toLowerCase(Locale.ROOT))
          .write()
          .overwrite()
          .save("out/wider");
      return () ->
          Table.read(divvy, "out/wider").filter(row -> text(row, "mode").equals("air")).count();
    }
    long answer =
        switch (job) {
          case FILTER -> items.filter(row -> text(row, "comment").contains("fox")).count();
          case ROWS ->
              items.rows().map(row -> (long) text(row, "comment").length()).reduce(Long::sum);
          default ->
              items
                  .as(Item.class)
                  .map(item -> (long) item.shipmode().length() + item.comment().length())
                  .reduce(Long::sum);
        };
    return () -> answer;
  }

  private static String text(Row row, String column) {
    return requireNonNull(row.getString(column));
  }
}
