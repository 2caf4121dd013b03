package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.spi.FileFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    List<Footers.Footer> footers = new ArrayList<>();
    for (InputFile file : request.inputs()) {
      Footers one = new Footers(mapping);
      try {
        one.add(file);
        footers.add(one.files.get(0));
      } catch (BadInputException e) {
        damaged.accept(file, e);
      }
    }
    Map<InputFile, Set<List<String>>> empty =
        all.byName && mapping == null
            ? EmptyColumns.givingWay(footers, request.runner())
            : Map.of();
    for (Footers.Footer footer : footers) {
      InputFile file = footer.file().input;
      ParquetSchema schema =
          mapping != null
              ? mapping.declare(List.of())
              : empty.containsKey(file)
                  ? EmptyColumns.untyped(footer.schema(), empty.get(file))
                  : footer.schema();
      all.known.computeIfAbsent(schema, all::setFor).files.add(file);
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
