package dev.divvy.table;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Names the usual input folder, and a new output for each write. */
abstract class ParquetFixture extends TableFixture {
  private int outputs;

  String in(int file) {
    return folder.path("in/" + file + ".parquet");
  }

  String out() {
    return folder.path("out" + outputs++);
  }

  Table input() {
    return Table.read(divvy, folder.path("in"));
  }

  /** Writes a table as one file, and returns its path. */
  String merged(Table table) {
    return ParquetJava.paths(table.coalesce(1).write().parquet(out())).get(0);
  }

  static List<List<Object>> values(Table table) {
    return table.rows().collect().stream().map(Row::values).toList();
  }

  static List<List<Object>> numbered(int count, IntFunction<List<Object>> row) {
    return IntStream.range(0, count).mapToObj(row).toList();
  }
}
