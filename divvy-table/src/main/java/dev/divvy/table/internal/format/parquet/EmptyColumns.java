package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.value.ColumnNames;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.format.Statistics;

/**
 * Finds the fields that have another type than in other files, and no value in their own. A writer
 * has to guess the type of such a field, as pandas takes an empty column of CSV for doubles.
 *
 * <p>Only the fields on whose type files disagree are looked at. Statistics may show that one has
 * values, but only its pages can prove that it has none.
 */
final class EmptyColumns {

  /** The rows whose levels are decoded between two looks for a value. */
  private static final int STEP = 4096;

  /**
   * A field of one file.
   *
   * @param type tells it from the field of any other type or meaning
   * @param leaf the first that lies below it
   * @param def the definition level from which it is not null
   */
  private record Declared(List<String> path, String type, boolean isOptional, int leaf, int def)
      implements Serializable {
    /** What it is matched by among files. */
    List<String> key() {
      return path.stream().map(ColumnNames::fold).toList();
    }
  }

  private record Candidate(ParquetFile file, Declared field) implements Serializable {}

  private EmptyColumns() {}

  /** For each file that has any, the paths of the fields that take their type from other files. */
  static Map<InputFile, Set<List<String>>> givingWay(List<Footers.Footer> files, Runner runner) {
    List<List<Candidate>> disputes = disputes(files);
    if (disputes.isEmpty()) {
      return Map.of();
    }
    Set<Candidate> empty = emptyAmong(disputes.stream().flatMap(List::stream).toList(), runner);
    Map<InputFile, Set<List<String>>> found = new HashMap<>();
    for (List<Candidate> dispute : disputes) {
      List<Candidate> open = dispute.stream().filter(each -> !liesInAny(each, found)).toList();
      List<Candidate> filled = open.stream().filter(each -> !empty.contains(each)).toList();
      Set<String> types =
          (filled.isEmpty() ? open.stream().limit(1) : filled.stream())
              .map(each -> each.field().type())
              .collect(Collectors.toSet());
      open.stream()
          .filter(each -> !types.contains(each.field().type()))
          .forEach(
              each ->
                  found
                      .computeIfAbsent(each.file().input, first -> new HashSet<>())
                      .add(each.field().path()));
    }
    return found;
  }

  private static boolean liesInAny(Candidate inner, Map<InputFile, Set<List<String>>> found) {
    List<String> path = inner.field().path();
    return found.getOrDefault(inner.file().input, Set.of()).stream()
        .anyMatch(
            outer -> outer.size() < path.size() && outer.equals(path.subList(0, outer.size())));
  }

  /**
   * For each field that has several types, its declaration in each file. Outer fields come first.
   */
  private static List<List<Candidate>> disputes(List<Footers.Footer> files) {
    Map<ParquetSchema, Map<Set<Meaning>, List<Declared>>> known = new HashMap<>();
    Map<List<String>, Set<String>> types = new HashMap<>();
    List<List<Declared>> ofFiles = new ArrayList<>();
    for (Footers.Footer file : files) {
      ofFiles.add(
          known
              .computeIfAbsent(file.schema(), first -> new HashMap<>())
              .computeIfAbsent(
                  file.meanings(),
                  meanings -> {
                    List<Declared> fields = fieldsOf(file.schema(), meanings);
                    fields.forEach(
                        field ->
                            types
                                .computeIfAbsent(field.key(), first -> new HashSet<>())
                                .add(field.type()));
                    return fields;
                  }));
    }
    IdentityHashMap<List<Declared>, List<Declared>> disputed = new IdentityHashMap<>();
    Map<List<String>, List<Candidate>> disputes = new LinkedHashMap<>();
    for (int i = 0; i < files.size(); i++) {
      for (Declared field :
          disputed.computeIfAbsent(
              ofFiles.get(i),
              all ->
                  all.stream()
                      .filter(each -> requireNonNull(types.get(each.key())).size() > 1)
                      .toList())) {
        disputes
            .computeIfAbsent(field.key(), first -> new ArrayList<>())
            .add(new Candidate(files.get(i).file(), field));
      }
    }
    return disputes.values().stream()
        .sorted(Comparator.comparingInt(dispute -> dispute.get(0).field().path().size()))
        .toList();
  }

  /** All fields that have a type, but for the insides of variants. */
  private static List<Declared> fieldsOf(ParquetSchema schema, Set<Meaning> meanings) {
    Map<List<String>, LogicalField> logical = new HashMap<>();
    LogicalField root = LogicalFields.of(schema);
    root.descendants().forEach(field -> logical.putIfAbsent(field.storedPath(), field));
    List<Declared> fields = new ArrayList<>();
    for (int leaf = 0; leaf < schema.leaves.size(); leaf++) {
      LeafColumn column = schema.leaves.get(leaf);
      for (int depth = 0, def = 0; depth < column.path().size(); depth++) {
        Node node = column.path().get(depth);
        def += node.isRequired() ? 0 : 1;
        // A field is taken out of the map at its first leaf.
        LogicalField field = logical.remove(column.names().subList(0, depth + 1));
        if (field != null && !node.isNullType()) {
          List<String> texts =
              meanings.stream()
                  .filter(meaning -> meaning.path().equals(field.path()))
                  .map(Meaning::text)
                  .sorted()
                  .toList();
          fields.add(
              new Declared(
                  field.path(),
                  node.describe() + texts,
                  !node.isRequired() && !node.isRepeated(),
                  leaf,
                  def));
        }
        if (node.isConvertedGroup()) {
          break;
        }
      }
    }
    // Names that differ only in case are no versions of one field if a file has both.
    Map<List<String>, Long> counts =
        fields.stream().collect(Collectors.groupingBy(Declared::key, Collectors.counting()));
    fields.removeIf(field -> requireNonNull(counts.get(field.key())) > 1);
    return fields;
  }

  private static Set<Candidate> emptyAmong(List<Candidate> all, Runner runner) {
    try (Job job = runner.startJob("look for empty columns").withoutAdvice()) {
      List<Boolean> areEmpty =
          job.probeEach("columns", all, (each, task) -> isEmpty(each.file(), each.field()));
      return IntStream.range(0, all.size())
          .filter(areEmpty::get)
          .mapToObj(all::get)
          .collect(Collectors.toSet());
    }
  }

  private static boolean isEmpty(ParquetFile file, Declared field) {
    // A range index is a column of the schema, but of no file.
    if (!field.isOptional() || field.leaf() >= file.schema.leaves.size()) {
      return false;
    }
    try {
      return file.groups.stream().allMatch(group -> isEmpty(file, group, field));
    } catch (BadInputException e) {
      return false; // The job that reads the rows reports the damage.
    }
  }

  private static boolean isEmpty(ParquetFile file, ParquetFile.Group group, Declared field) {
    try (RowGroupInput input = new RowGroupInput(file, group, 0)) {
      ChunkMeta chunk = input.meta.chunks.get(field.leaf());
      Statistics statistics = chunk.statistics();
      if (chunk.entries > 0
          && statistics.isSetMin_value()
          && statistics.getNull_count() < chunk.entries) {
        return false;
      }
      ChunkReader reader = new ChunkReader(input.pages(field.leaf()));
      boolean[] hasValue = {false};
      for (int left = group.rows(); left > 0 && !hasValue[0]; left -= STEP) {
        reader.transfer(
            Math.min(left, STEP),
            (entries, whole) -> {
              for (int i = 0; i < entries.entries; i++) {
                hasValue[0] |= entries.def(i) >= field.def();
              }
            });
      }
      return !hasValue[0];
    }
  }

  /** A file's schema, in which the fields at these paths have the null type. */
  static ParquetSchema untyped(ParquetSchema schema, Set<List<String>> paths) {
    Set<List<String>> stored =
        LogicalFields.of(schema)
            .descendants()
            .filter(field -> paths.contains(field.path()))
            .map(LogicalField::storedPath)
            .collect(Collectors.toSet());
    return new ParquetSchema(
        LogicalFields.edited(
            schema.root, List.of(), (path, node) -> stored.contains(path) ? node.untyped() : node));
  }
}
