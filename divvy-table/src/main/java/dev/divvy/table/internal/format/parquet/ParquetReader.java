package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.format.parquet.footer.RangeIndex;
import dev.divvy.table.internal.spi.Declaration;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.RowGroupSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnOrder;
import org.jspecify.annotations.Nullable;

/** Reads Parquet files. It reads every footer at once, and no page until rows are needed. */
final class ParquetReader implements FormatReader {
  /** A file with this many small row groups would be read faster with them joined. */
  private static final int MANY_SMALL_GROUPS = 3;

  private final Footers footers;
  private final ParquetSchema schema;
  private final KeyColumns keys;

  /** For each file, how the table sees it. */
  private final List<View> views = new ArrayList<>();

  private final List<Column> columns;

  /** The leaves that have a narrower type in some file. */
  private final Set<List<String>> widened = new HashSet<>();

  /**
   * Refuses files whose schemas differ, unless they can be joined by name and that was asked for.
   *
   * @param storedKeys what {@link #declarationOf} gave for the columns that are now key folders
   */
  ParquetReader(
      List<InputFile> inputs, boolean unionByName, List<Declaration> storedKeys, Runner runner) {
    this.footers = Footers.read(inputs, runner);
    this.keys = new KeyColumns(storedKeys);
    List<ParquetSchema> schemas = withSharedIndex(footers.files);
    Set<ParquetSchema> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
    ParquetSchema union = schemas.get(0);
    for (int i = 0; i < schemas.size(); i++) {
      if (distinct.add(schemas.get(i)) && !schemas.get(i).equals(union)) {
        union =
            new SchemaUnion(inputs.get(0).name(), inputs.get(i).name(), unionByName)
                .merge(union, schemas.get(i));
      }
    }
    this.schema = union;
    IdentityHashMap<ParquetSchema, View> shared = new IdentityHashMap<>();
    Set<ParquetSchema> decoded = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < schemas.size(); i++) {
      Footers.Footer footer = footers.files.get(i);
      View view = shared.computeIfAbsent(schemas.get(i), this::viewOf);
      views.add(
          footer.range() == null
                  || schemas.get(i).leaves.size() == footer.file().schema.leaves.size()
              ? view
              : view.withSequence(footer.file().schema.leaves.size(), footer.range()));
      if (footer.file().rows() > 0) {
        decoded.add(view.schema());
      }
    }
    this.columns =
        decoded.stream()
            .map(ParquetSchema::columns)
            .reduce(ParquetReader::commonTypes)
            .orElseGet(schema::columns);
  }

  /**
   * A default index is data too, where other files of the same frame go on from it or store theirs.
   */
  private static List<ParquetSchema> withSharedIndex(List<Footers.Footer> files) {
    Set<Column> lastColumns = new HashSet<>();
    Set<ParquetSchema> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Footers.Footer file : files) {
      if (seen.add(file.schema())) {
        file.schema().columns().stream().reduce((first, last) -> last).ifPresent(lastColumns::add);
      }
    }
    IdentityHashMap<ParquetSchema, ParquetSchema> indexed = new IdentityHashMap<>();
    return files.stream()
        .map(
            file -> {
              RangeIndex range = file.range();
              return range != null
                      && range.isDefault()
                      && lastColumns.contains(new Column(range.column(), Type.LONG))
                  ? indexed.computeIfAbsent(
                      file.schema(), own -> Footers.withIndexColumn(own, range))
                  : file.schema();
            })
        .toList();
  }

  private View viewOf(ParquetSchema own) {
    if (own.equals(schema)) {
      return View.whole(schema, keys.fields());
    }
    ParquetSchema wanted = SchemaUnion.decodedLike(schema, own);
    List<LeafSource> sources = SchemaUnion.sources(wanted, own);
    for (int leaf = 0; leaf < sources.size(); leaf++) {
      if (sources.get(leaf) instanceof LeafSource.Widened) {
        widened.add(LogicalFields.leafPaths(LogicalFields.of(wanted)).get(leaf));
      }
    }
    return new View(wanted.equals(schema) ? schema : wanted, sources, keys.fields());
  }

  /** A number may be a duration in only some files. The column then holds values of any type. */
  private static List<Column> commonTypes(List<Column> a, List<Column> b) {
    return IntStream.range(0, a.size())
        .mapToObj(
            i -> a.get(i).equals(b.get(i)) ? a.get(i) : new Column(a.get(i).name(), Type.JSON))
        .toList();
  }

  @Override
  public @Nullable Declaration declarationOf(Column column) {
    Node field = View.fieldFor(column, declaredFields());
    boolean isDeclared = field.equals(declaredFields().get(column.name()));
    return KeyColumns.declare(
        field,
        isDeclared ? metadata() : FooterMetadata.parse(Map.of(), false, LogicalFields.of(schema)));
  }

  /** All that any file says, and all that is known of the keys. */
  private FooterMetadata metadata() {
    return withKeys(
        footers.groups().stream().reduce(Footers.Group::merge).orElseThrow().metadata(),
        key -> true);
  }

  private FooterMetadata withKeys(FooterMetadata files, Predicate<String> wanted) {
    List<String> own = ColumnNames.of(columns);
    FooterMetadata all = files;
    for (Map.Entry<String, FooterMetadata> key : keys.metadata().entrySet()) {
      if (wanted.test(key.getKey()) && !own.contains(key.getKey())) {
        all = all.withColumnsOf(key.getValue());
      }
    }
    return all;
  }

  /** The files' metadata, edited for an output of these columns. */
  List<Footers.Group> groupsFor(List<Column> output) {
    List<Footers.Group> groups =
        widened.isEmpty()
            ? footers.groups()
            : footers.groups().stream()
                .map(
                    group ->
                        new Footers.Group(
                            group.firstFile(),
                            group.metadata().withTypesOf(LogicalFields.of(schema), widened)))
                .toList();
    if (output.equals(columns)) {
      return groups;
    }
    Map<String, Node> declared = declaredFields();
    Set<Column> known = Set.copyOf(columns);
    Set<String> own = Set.copyOf(ColumnNames.of(columns));
    Set<String> written = Set.copyOf(ColumnNames.of(output));
    Set<String> unchanged =
        output.stream()
            .filter(
                column ->
                    known.contains(column)
                        || View.fieldFor(column, declared).equals(declared.get(column.name())))
            .map(Column::name)
            .collect(Collectors.toSet());
    // pyarrow describes the keys of its folders too, which holds for as long as they stay there.
    Predicate<String> kept =
        name -> own.contains(name) ? unchanged.contains(name) : !written.contains(name);
    return groups.stream()
        .map(
            group ->
                new Footers.Group(
                    group.firstFile(),
                    withKeys(group.metadata().retain(kept), unchanged::contains)))
        .toList();
  }

  @Override
  public Optional<Apart> filesToKeepApart() {
    return Footers.Group.conflictAmong(footers.groups())
        .map(
            reason -> {
              Map<Set<Meaning>, List<InputFile>> sets = new LinkedHashMap<>();
              Set<Meaning> first = footers.groups().get(0).metadata().meanings();
              for (Footers.Footer footer : footers.files) {
                sets.computeIfAbsent(
                        footer.file().rows() > 0 ? footer.meanings() : first,
                        key -> new ArrayList<>())
                    .add(footer.file().input);
              }
              boolean isOneTable =
                  sets.keySet().stream()
                          .map(
                              meanings ->
                                  meanings.stream()
                                      .filter(meaning -> !meaning.isShredding())
                                      .collect(Collectors.toSet()))
                          .distinct()
                          .count()
                      == 1;
              return new Apart(List.copyOf(sets.values()), reason, isOneTable);
            });
  }

  @Override
  public List<InputFile> filesThatGainAColumn() {
    boolean isStored =
        footers.files.stream()
            .anyMatch(footer -> footer.file().schema.leaves.size() == schema.leaves.size());
    return footers.files.stream()
        .filter(footer -> !isStored && footer.range() != null && !footer.range().isDefault())
        .map(footer -> footer.file().input)
        .toList();
  }

  @Override
  public Optional<String> meaningsUnlike(FormatReader other) {
    return other instanceof ParquetReader parquet
        ? metadata()
            .differenceFrom(parquet.metadata(), Meaning::isVisible)
            .map(difference -> difference.describe("A", "B"))
        : Optional.empty();
  }

  /** The fields of the files and of their key folders, by name. */
  Map<String, Node> declaredFields() {
    Map<String, Node> fields = new HashMap<>(keys.fields());
    schema.fields().forEach(field -> fields.put(field.name(), field));
    return fields;
  }

  ParquetSchema schema() {
    return schema;
  }

  @Override
  public Optional<Contents> contents() {
    return Optional.of(footers.totals.toContents());
  }

  @Override
  public boolean hasLayout(RowGroupSpec wanted) {
    RowGroupIndexes required = new RowGroupIndexes();
    required.require(wanted.bloomFilters(), List.of(), schema);
    RowGroupSize size = new RowGroupSize(wanted.size(), false);
    return footers.files.stream()
        .map(Footers.Footer::file)
        .allMatch(
            file ->
                size.describes(file.groups)
                    && new FileMeta(file.input)
                        .groups.stream()
                            .allMatch(group -> required.areIn(group, file.schema, schema)));
  }

  RowGroupIndexes indexes() {
    return footers.indexes;
  }

  boolean hasTotalOrder() {
    ParquetFile first = footers.files.get(0).file();
    return IntStream.range(0, first.schema.leaves.size())
        .anyMatch(leaf -> first.orderOf(leaf) == ColumnOrder._Fields.IEEE_754__TOTAL__ORDER);
  }

  @Override
  public List<Column> knownColumns() {
    return columns;
  }

  @Override
  public Compression compression() {
    return footers.files.stream()
        .map(footer -> footer.file().codec)
        .filter(Objects::nonNull)
        .findFirst()
        .map(Codecs::compressionOf)
        .orElse(Compression.SNAPPY);
  }

  @Override
  public Cursor<Block<RowRef>> read(int index, Task task) {
    ParquetFile file = footers.files.get(index).file();
    int small = 0;
    for (ParquetFile.Group group : file.groups) {
      small += group.isLarge(group.rows()) ? 0 : 1;
    }
    if (small >= MANY_SMALL_GROUPS && 2 * small > file.groups.size() + 1) {
      task.note(
          index,
          new Finding(
              Finding.Kind.SMALL_ROW_GROUPS,
              file.input.name()
                  + " has "
                  + Amounts.count(small, "row group")
                  + " of under 100,000 rows and 16 MB",
              Remedy.REWRITE));
    }
    return blocksOf(file, views.get(index));
  }

  static Cursor<Block<RowRef>> blocksOf(ParquetFile file, View view) {
    List<Block<RowRef>> blocks = new ArrayList<>();
    for (ParquetFile.Group group : file.groups) {
      if (group.rows() > 0) {
        blocks.add(new RowGroupRef(file, group, 0, group.rows(), view));
      }
    }
    return Cursor.over(blocks);
  }
}
