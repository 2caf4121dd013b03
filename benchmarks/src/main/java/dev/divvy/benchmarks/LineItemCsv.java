package dev.divvy.benchmarks;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemColumn;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/** Writes TPC-H {@code lineitem} as CSV. */
final class LineItemCsv {
  /** The column names without their {@code l_}, joined by commas. */
  static final String HEADER =
      Arrays.stream(LineItemColumn.values())
          .map(LineItemColumn::getSimplifiedColumnName)
          .collect(joining(","));

  private static final Splitter FIELDS = Splitter.on('|').omitEmptyStrings();

  private LineItemCsv() {}

  /** Writes the table as {@code lineitem.csv} in {@code folder}. */
  static void writeWhole(double scale, Path folder) throws IOException {
    write(new LineItemGenerator(scale, 1, 1), folder.resolve("lineitem.csv"));
  }

  /** Writes the table as {@link Dataset#PARTS} files in {@code folder}, in order of their names. */
  static void writeParts(double scale, Path folder) throws IOException {
    for (int part = 0; part < Dataset.PARTS; part++) {
      Path file = folder.resolve(String.format(Locale.ROOT, "part-%05d.csv", part));
      write(new LineItemGenerator(scale, part + 1, Dataset.PARTS), file);
    }
  }

  private static void write(Iterable<LineItem> items, Path file) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write(HEADER + "\n");
      for (LineItem item : items) {
        out.write(
            FIELDS
                .splitToStream(item.toLine())
                .map(LineItemCsv::quote)
                .collect(joining(",", "", "\n")));
      }
    }
  }

  /** TPC-H's text has commas, but neither quotes nor line breaks. */
  private static String quote(String field) {
    return field.contains(",") ? '"' + field + '"' : field;
  }
}
