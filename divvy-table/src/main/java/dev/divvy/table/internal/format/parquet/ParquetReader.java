package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.StoredColumn;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnOrder;
import org.jspecify.annotations.Nullable;

/** Reads Parquet files. It reads every footer at once, and no page until rows are needed. */
final class ParquetReader
    implements FormatReader,
        FormatReader.Joined,
        FormatReader.Metadata,
        FormatReader.Statistics,
        FormatReader.Model {
  /** A file with this many small row groups would be read faster with them joined. */
  private static final int MANY_SMALL_GROUPS = 3;

  private final Footers footers;
  private final KeyColumns keys;
  private final JoinedFiles table;
  private final ParquetSchema schema;
  private final List<Column> columns;

  /**
   * A table has no place for what footers say, and so is compared by its values alone, as text is.
   */
  private final boolean isOfTable;

  /** Takes the schema that the files' table declares, if it has one. */
  ParquetReader(FileFormat.ReadRequest request, @Nullable TableMapping mapping) {
    this.footers =
        Footers.read(request.inputs(), mapping, request.options().unionByName(), request.runner());
    this.keys =
        new KeyColumns(
            request.storedKeys(), mapping == null ? Map.of() : JoinedFiles.keyFieldsOf(mapping));
    this.table =
        mapping == null
            ? JoinedFiles.ofUnion(footers, request, keys.fields())
            : JoinedFiles.ofDeclared(
                footers, mapping, request.files().stream().map(DataFile::fills).toList());
    this.schema = table.schema();
    this.columns = table.columns();
    this.isOfTable = mapping != null;
  }

  @Override
  public List<String> absent() {
    return table.changes().absent();
  }

  @Override
  public Serializable commonSchema() {
    return JoinedFiles.Common.of(
        schema,
        groupsFor(columns).stream().reduce(Footers.Group::merge).orElseThrow().metadata(),
        footers.files);
  }

  @Override
  public List<InputFile> filesUnlikeDeclared() {
    return table.changes().unlikeDeclared();
  }

  @Override
  public List<InputFile> filesUnlikeTable() {
    return table.changes().unlikeTable();
  }

  @Override
  public @Nullable StoredColumn declarationOf(Column column) {
    Node field = ParquetMapping.fieldFor(column, declaredFields());
    boolean isDeclared = field.equals(declaredFields().get(column.name()));
    return KeyColumns.declare(
        field,
        isDeclared ? metadata() : FooterMetadata.parse(Map.of(), false, LogicalFields.of(schema)));
  }

  /** All that any file says, and all that is known of the keys. */
  private FooterMetadata metadata() {
    return withKeys(
        table.groups().stream().reduce(Footers.Group::merge).orElseThrow().metadata(), key -> true);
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
        table.widened().isEmpty()
            ? table.groups()
            : table.groups().stream()
                .map(
                    group ->
                        new Footers.Group(
                            group.firstFile(),
                            group
                                .metadata()
                                .withTypesOf(LogicalFields.of(schema), table.widened())))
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
                        || ParquetMapping.fieldFor(column, declared)
                            .equals(declared.get(column.name())))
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
  public @Nullable Apart filesToKeepApart() {
    return Footers.Group.conflictAmong(table.groups())
        .map(
            reason -> {
              Map<Set<Meaning>, List<InputFile>> sets = new LinkedHashMap<>();
              Set<Meaning> first = table.groups().get(0).metadata().meanings();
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
            })
        .orElse(null);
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
  public List<String> categoriesInOrder(List<String> path) {
    table
        .groups()
        .forEach(
            group -> CategoryReader.requireOrder(group.metadata().categories().get(path), path));
    List<List<String>> orders =
        Stream.concat(
                table.groups().stream().map(Footers.Group::metadata),
                keys.metadata().values().stream())
            .map(metadata -> metadata.categories().get(path))
            .filter(categories -> categories != null && categories.isOrdered())
            .map(Categories::values)
            .filter(values -> values != null && !values.isEmpty())
            .distinct()
            .toList();
    if (orders.size() > 1) {
      throw new BadInputException(
          "the files order the categories of '"
              + String.join(".", path)
              + "' in different ways; sort them apart");
    }
    return orders.isEmpty() ? List.of() : orders.get(0);
  }

  @Override
  public Optional<String> meaningsUnlike(FormatReader other) {
    return other instanceof ParquetReader parquet && !isOfTable && !parquet.isOfTable
        ? metadata()
            .differenceFrom(parquet.metadata(), Meaning::isVisible)
            .map(difference -> difference.describe("A", "B"))
        : Optional.empty();
  }

  /** The fields of the files and of their partition folders, by name. */
  Map<String, Node> declaredFields() {
    Map<String, Node> fields = new HashMap<>(keys.fields());
    schema.fields().forEach(field -> fields.put(field.name(), field));
    return fields;
  }

  ParquetSchema schema() {
    return schema;
  }

  @Override
  public List<Field> fields() {
    List<Field> all = AnnotatedFields.of(schema);
    return filesThatGainAColumn().isEmpty() ? all : all.subList(0, all.size() - 1);
  }

  @Override
  public boolean hasValues(int leaf) {
    return footers.files.isEmpty()
        || footers.files.stream()
            .anyMatch(
                footer -> EmptyColumns.hasValues(footer.file(), schema.leaves.get(leaf).names()));
  }

  /** As files that replace these declare it. */
  ParquetSchema storedSchema() {
    return table.stored();
  }

  @Override
  public Contents contents() {
    return footers.totals.toContents();
  }

  @Override
  public boolean hasLayout(FormatOptions asked) {
    RowGroupSpec wanted = RowGroupSpec.of(asked);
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

  /** Whether a dictionary page of some file may list values that none of its rows has. */
  boolean mayListUnusedValues() {
    return footers.mayListUnusedValues;
  }

  RowGroupIndexes indexes() {
    return footers.indexes;
  }

  boolean hasTotalOrder() {
    if (footers.files.isEmpty()) {
      return false;
    }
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
  public Cursor<Block<RowRef>> read(Split split, Task task) {
    int index = split.file();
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
    return blocksOf(file, table.views().get(index));
  }

  static Cursor<Block<RowRef>> blocksOf(ParquetFile file, ParquetMapping view) {
    List<Block<RowRef>> blocks = new ArrayList<>();
    for (ParquetFile.Group group : file.groups) {
      if (group.rows() > 0) {
        blocks.add(new RowGroupRef(file, group, 0, group.rows(), view));
      }
    }
    return Cursor.over(blocks);
  }
}
