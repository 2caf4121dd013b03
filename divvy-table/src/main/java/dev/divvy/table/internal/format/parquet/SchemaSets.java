package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.FileFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Sorts Parquet files into the sets that can each be read as one table. */
final class SchemaSets {
  private static final class Joinable {
    final List<InputFile> files = new ArrayList<>();
    ParquetSchema union;

    Joinable(ParquetSchema union) {
      this.union = union;
    }
  }

  private final boolean byName;
  private final List<Joinable> sets = new ArrayList<>();
  private final Map<ParquetSchema, Joinable> known = new HashMap<>();

  private SchemaSets(boolean byName) {
    this.byName = byName;
  }

  /** As {@link FileFormat#bySchema}. */
  static List<List<InputFile>> of(
      FileFormat.ReadRequest request,
      @Nullable SchemaMapping mapping,
      BiConsumer<InputFile, BadInputException> damaged) {
    SchemaSets all = new SchemaSets(request.options().unionByName());
    for (InputFile file : request.inputs()) {
      Footers one = new Footers(mapping);
      try {
        one.add(file);
        ParquetSchema schema =
            mapping == null ? one.files.get(0).schema() : mapping.declare(List.of());
        all.known.computeIfAbsent(schema, all::setFor).files.add(file);
      } catch (BadInputException e) {
        damaged.accept(file, e);
      }
    }
    return all.sets.stream().map(set -> set.files).toList();
  }

  private Joinable setFor(ParquetSchema schema) {
    for (Joinable set : sets) {
      try {
        set.union = new SchemaUnion("", "", byName).merge(set.union, schema);
        return set;
      } catch (BadFileException e) {
        // It may still go with another.
      }
    }
    sets.add(new Joinable(schema));
    return sets.get(sets.size() - 1);
  }
}
