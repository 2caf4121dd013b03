package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.schema.EmptyFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.format.Statistics;

/**
 * Finds {@link EmptyFields} in Parquet files. Statistics may show that a field has values, but only
 * its pages can prove that it has none.
 */
final class EmptyColumns {
  /** The rows whose levels are decoded between two looks for a value. */
  private static final int STEP = 4096;

  private EmptyColumns() {}

  /** For each file that has any, the paths of the fields that take their type from other files. */
  static Map<InputFile, Set<List<String>>> givingWay(List<Footers.Footer> files, Runner runner) {
    Map<ParquetSchema, Map<Set<Meaning>, List<EmptyFields.Part>>> known = new HashMap<>();
    List<List<EmptyFields.Part>> parts = new ArrayList<>();
    for (Footers.Footer file : files) {
      parts.add(
          known
              .computeIfAbsent(file.schema(), first -> new HashMap<>())
              .computeIfAbsent(file.meanings(), first -> partsOf(file)));
    }
    Map<InputFile, Set<List<String>>> found = new HashMap<>();
    EmptyFields.givingWay(
            files.stream().map(Footers.Footer::file).toList(), parts, EmptyColumns::reaches, runner)
        .forEach((file, paths) -> found.put(file.input, paths));
    return found;
  }

  /** Whether a file has a leaf of these names, and a value in it. */
  static boolean hasValues(DeclaredFile file, List<String> names) {
    List<LeafColumn> leaves = file.schema.leaves;
    return IntStream.range(0, leaves.size())
        .filter(leaf -> leaves.get(leaf).names().equals(names))
        .anyMatch(leaf -> file.reaches(leaf, leaves.get(leaf).shape().maxDef()));
  }

  private static List<EmptyFields.Part> partsOf(Footers.Footer file) {
    return EmptyFields.partsOf(
        AnnotatedFields.of(file.schema()),
        path ->
            file.meanings().stream()
                .filter(meaning -> meaning.path().equals(path))
                .map(Meaning::text)
                .sorted()
                .toList()
                .toString());
  }

  private static boolean reaches(DeclaredFile file, int leaf, int def, Task task) {
    // A range index is a column of the schema, but of no file.
    return leaf >= file.schema.leaves.size() || file.reaches(leaf, def);
  }

  static boolean reaches(ParquetFile file, ParquetFile.Group group, int leaf, int def) {
    try (RowGroupInput input = new RowGroupInput(file, group, 0);
        ChunkReader reader = new ChunkReader(input.pages(leaf))) {
      ChunkMeta chunk = input.meta.chunks.get(leaf);
      Statistics statistics = chunk.statistics();
      if (chunk.entries > 0
          && statistics.isSetMin_value()
          && statistics.getNull_count() < chunk.entries) {
        return true;
      }
      boolean[] hasValue = {false};
      for (int left = group.rows(); left > 0 && !hasValue[0]; left -= STEP) {
        reader.transfer(
            Math.min(left, STEP),
            (entries, whole) -> hasValue[0] |= EmptyFields.reaches(entries, def));
      }
      return hasValue[0];
    }
  }
}
