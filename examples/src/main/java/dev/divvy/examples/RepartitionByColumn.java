package dev.divvy.examples;

import dev.divvy.Divvy;
import dev.divvy.table.Row;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import java.util.ArrayList;
import java.util.List;

/** Rows that are equal in a column stay together, and whole keys are packed by their sizes. */
final class RepartitionByColumn {
  private RepartitionByColumn() {}

  public static void main(String[] args) {
    List<Row> rows = new ArrayList<>();
    List<String> countries = List.of("US", "US", "US", "DE", "DE", "FR");
    for (int id = 1000; id < 7000; id++) {
      rows.add(Row.of(id, countries.get(id % countries.size())));
    }
    try (Divvy divvy = Divvy.local()) {
      Table orders = Table.of(divvy, Schema.parse("id long, country string"), rows);

      show("repartition(\"country\")", orders.repartition("country"));
      show("repartition(2, \"country\")", orders.repartition(2, "country"));
    }
  }

  private static void show(String step, Table table) {
    List<List<String>> countries =
        table
            .rows()
            .glom()
            .map(
                rows ->
                    rows.stream().map(row -> row.getString("country")).distinct().sorted().toList())
            .collect();
    System.out.printf("%-25s  %s  %s%n", step, table.partitionSizes(), countries);
  }
}
