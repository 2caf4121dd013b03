package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.schema.EmptyFields;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.schema.TargetFields;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.vector.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Sorts files, by their footers, into the sets that can each be read as one table. */
final class SchemaSets {
  private SchemaSets() {}

  /** As {@link FileFormat#bySchema}. */
  static List<List<InputFile>> of(
      FileFormat.ReadRequest request,
      Footers.Opener opener,
      @Nullable TableMapping mapping,
      BiConsumer<InputFile, BadInputException> damaged) {
    List<Footers.Footer> footers = new ArrayList<>();
    for (InputFile file : request.inputs()) {
      Footers one = new Footers(mapping);
      try {
        opener.add(one, file, Set.of());
        footers.add(one.files.get(0));
      } catch (BadInputException e) {
        damaged.accept(file, e);
      }
    }
    List<InputFile> files = footers.stream().map(footer -> footer.file().input).toList();
    if (mapping != null) {
      return files.isEmpty() ? List.of() : List.of(files);
    }
    boolean byName = request.options().unionByName();
    Map<InputFile, Set<List<String>>> empty =
        byName ? EmptyColumns.givingWay(footers, request.runner()) : Map.of();
    Map<ParquetSchema, List<Field>> known = new HashMap<>();
    List<List<Field>> schemas = new ArrayList<>();
    for (Footers.Footer footer : footers) {
      schemas.add(
          EmptyFields.untyped(
              known.computeIfAbsent(footer.schema(), AnnotatedFields::of),
              empty.getOrDefault(footer.file().input, Set.of())));
    }
    return TargetFields.of(request, schemas.stream().distinct().toList()).setsOf(files, schemas);
  }
}
