package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.format.parquet.footer.Difference;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.format.parquet.footer.RangeIndex;
import dev.divvy.table.internal.schema.EmptyFields;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the footers of many files, and keeps only a summary. */
final class Footers implements Serializable {
  private static final int MAX_TASKS = 64;

  /** Reads the footer of a file in one format. */
  interface Opener extends Serializable {
    /** Takes the paths of the file's fields that are to have no type. */
    void add(Footers footers, InputFile input, Set<List<String>> empty);
  }

  static final Opener PARQUET = Footers::addParquet;

  /**
   * One file.
   *
   * @param schema with its conversions, and with a last column for a range index that is data
   * @param meanings the key of its group
   */
  record Footer(
      DeclaredFile file, ParquetSchema schema, @Nullable RangeIndex range, Set<Meaning> meanings)
      implements Serializable {}

  /** The files whose fields have the very same meanings. */
  record Group(String firstFile, FooterMetadata metadata) implements Serializable {
    Group merge(Group later) {
      return new Group(firstFile, metadata.merge(later.metadata));
    }

    /** Why these cannot all be one file, if they cannot. */
    static Optional<String> conflictAmong(List<Group> groups) {
      for (int i = 1; i < groups.size(); i++) {
        for (Group earlier : groups.subList(0, i)) {
          Optional<Difference> difference =
              earlier.metadata.differenceFrom(groups.get(i).metadata, any -> true);
          if (difference.isPresent()) {
            return Optional.of(
                difference.get().describe(earlier.firstFile, groups.get(i).firstFile));
          }
        }
      }
      return Optional.empty();
    }
  }

  /** What the last footer gave. Neighbours mostly have the same entries. */
  private record Parsed(
      ParquetSchema stored,
      Map<String, String> entries,
      boolean isParquetMr,
      LogicalField root,
      FooterMetadata metadata,
      ParquetSchema schema) {}

  private final @Nullable TableMapping mapping;
  private final @Nullable String spillFolder;
  final List<Footer> files = new ArrayList<>();
  final RowGroupIndexes indexes = new RowGroupIndexes();
  final ChunkTotals totals = new ChunkTotals();

  /** As {@link FooterMetadata#mayListUnusedValues}, of any file. */
  boolean mayListUnusedValues;

  private final Map<Set<Meaning>, Group> groups = new LinkedHashMap<>();

  /** A file without rows has no value that could mean anything, so it counts only if all are so. */
  private @Nullable Group ofEmptyFile;

  private final transient Map<ByteBuffer, ParquetSchema> schemasByBytes = new HashMap<>();
  private final transient Map<ParquetSchema, ParquetSchema> sharedSchemas = new HashMap<>();
  private final transient Map<Set<Meaning>, Set<Meaning>> sharedMeanings = new HashMap<>();
  private transient @Nullable Parsed last;

  /** With a mapping, each file's fields get the names that its table has for them. */
  Footers(@Nullable TableMapping mapping) {
    this(mapping, null);
  }

  private Footers(@Nullable TableMapping mapping, @Nullable String spillFolder) {
    this.mapping = mapping;
    this.spillFolder = spillFolder;
  }

  /** Where files are joined by name, a field without values gives way to other files' types. */
  static Footers read(
      List<InputFile> inputs,
      Opener opener,
      @Nullable TableMapping mapping,
      boolean byName,
      Runner runner) {
    Footers all = read(inputs, opener, mapping, Map.of(), runner);
    Map<InputFile, Set<List<String>>> empty =
        byName && mapping == null ? EmptyColumns.givingWay(all.files, runner) : Map.of();
    return empty.isEmpty() ? all : read(inputs, opener, mapping, empty, runner);
  }

  private static Footers read(
      List<InputFile> inputs,
      Opener opener,
      @Nullable TableMapping mapping,
      Map<InputFile, Set<List<String>>> empty,
      Runner runner) {
    // Each task parses the schemas anew. For 1,000 files on 2 cores, 64 tasks took 0.1 s more CPU.
    boolean isNear = runner.runsHere() && !inputs.isEmpty() && inputs.get(0).path().isLocal();
    int tasks = Math.min(inputs.size(), isNear ? 2 * runner.parallelism() : MAX_TASKS);
    Plan<RowRef> nothing = Plan.empty("footers", tasks);
    String spillFolder = runner.spillFolder().map(Path::toString).orElse(null);
    Action<RowRef, Footers> reading =
        (index, none, task) -> {
          InputFile.expect(inputs);
          Footers some = new Footers(mapping, spillFolder);
          for (long i = (long) index * inputs.size() / tasks;
              i < (index + 1L) * inputs.size() / tasks;
              i++) {
            task.checkCancelled();
            InputFile input = inputs.get((int) i);
            opener.add(some, input, empty.getOrDefault(input, Set.of()));
          }
          return some;
        };
    Footers all = new Footers(mapping);
    try (Job job = runner.startJob("read footers").withoutAdvice()) {
      job.run("read footers", nothing, reading).forEach(all::addAll);
    }
    return all;
  }

  List<Group> groups() {
    return groups.isEmpty() ? List.of(requireNonNull(ofEmptyFile)) : List.copyOf(groups.values());
  }

  void addParquet(InputFile input, Set<List<String>> empty) {
    FileMeta footer = new FileMeta(input);
    ParquetFile file =
        new ParquetFile(
            footer,
            schemasByBytes.computeIfAbsent(
                footer.schema, first -> footer.parseSchema().renamedBy(mapping, input)),
            spillFolder);
    add(file, footer.entries, footer.createdBy, empty);
    indexes.add(footer, file.schema);
    totals.add(footer, file.schema);
  }

  /** Takes the entries of a file's footer, and the name of its writer. */
  void add(
      DeclaredFile file, Map<String, String> entries, String createdBy, Set<List<String>> empty) {
    Parsed parsed = parse(file, entries, createdBy.startsWith("parquet-mr"));
    FooterMetadata metadata = parsed.metadata();
    ParquetSchema schema = parsed.schema();
    mayListUnusedValues =
        mayListUnusedValues
            || metadata.mayListUnusedValues(parsed.root(), createdBy.startsWith("parquet-cpp"));
    if (!empty.isEmpty()) {
      metadata = metadata.withoutTypesOf(parsed.root(), empty);
      schema = shared(schema.withAnnotated(EmptyFields.untyped(AnnotatedFields.of(schema), empty)));
    }
    Map<List<String>, Boolean> categoricals = metadata.categoricals();
    if (!categoricals.isEmpty()) {
      metadata = metadata.withCategories(file.categories(parsed.root(), categoricals));
    }
    RangeIndex range = metadata.rangeIndex(parsed.root(), file.rows()).orElse(null);
    if (range != null && !range.isDefault()) {
      metadata = metadata.withIndexColumn(range);
      schema = shared(withIndexColumn(schema, range));
    }
    Set<Meaning> meanings = sharedMeanings.computeIfAbsent(metadata.meanings(), first -> first);
    files.add(new Footer(file, schema, range, meanings));
    Group group = new Group(file.input.name(), metadata);
    if (file.rows() > 0) {
      groups.merge(meanings, group, Group::merge);
    } else if (ofEmptyFile == null) {
      ofEmptyFile = group;
    }
  }

  private Parsed parse(DeclaredFile file, Map<String, String> all, boolean isParquetMr) {
    Map<String, String> entries = mapping == null ? all : heededBy(mapping.table(), all);
    Parsed before = last != null && last.stored().equals(file.schema) ? last : null;
    if (before != null && before.entries().equals(entries) && before.isParquetMr() == isParquetMr) {
      return before;
    }
    LogicalField root = before != null ? before.root() : LogicalFields.of(file.schema);
    FooterMetadata metadata;
    try {
      metadata = FooterMetadata.parse(entries, isParquetMr, root);
    } catch (BadInputException e) {
      throw new BadInputException(Message.of(file.input.name(), ": ", e.text()), e);
    }
    ParquetSchema schema =
        before != null && before.metadata().meanings().equals(metadata.meanings())
            ? before.schema()
            : shared(LogicalFields.converted(file.schema, root, metadata.meanings()));
    last = new Parsed(file.schema, entries, isParquetMr, root, metadata, schema);
    return last;
  }

  /** The entries of an old file's footer that a table's readers heed. */
  private static Map<String, String> heededBy(TableSchema table, Map<String, String> entries) {
    Map<String, String> heeded = new HashMap<>(entries);
    heeded
        .keySet()
        .removeIf(key -> !table.followsSpark() || !key.matches("org\\.apache\\.spark\\.\\w+"));
    return heeded;
  }

  /** An equal schema that an earlier file has, or else this one. */
  ParquetSchema shared(ParquetSchema schema) {
    return sharedSchemas.computeIfAbsent(schema, first -> first);
  }

  static ParquetSchema withIndexColumn(ParquetSchema schema, RangeIndex range) {
    List<Node> fields = new ArrayList<>(schema.fields());
    fields.add(FieldTypes.fieldFor(new Column(range.column(), Type.LONG)));
    return schema.withFields(fields);
  }

  private void addAll(Footers later) {
    files.addAll(later.files);
    later.groups.forEach((meanings, group) -> groups.merge(meanings, group, Group::merge));
    ofEmptyFile = ofEmptyFile == null ? later.ofEmptyFile : ofEmptyFile;
    mayListUnusedValues |= later.mayListUnusedValues;
    indexes.addAll(later.indexes);
    totals.addAll(later.totals);
  }
}
