package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.StoredColumn;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins files into one table by what their footers say, and leaves their rows to a subclass. */
abstract class FooterReader
    implements FormatReader, FormatReader.Joined, FormatReader.Metadata, FormatReader.Model {

  final Footers footers;
  private final KeyColumns keys;
  private final JoinedFiles table;
  private final ParquetSchema schema;
  private final List<Column> columns;

  /**
   * A table has no place for what footers say, and so is compared by its values alone, as text is.
   */
  private final boolean isOfTable;

  /** Takes the schema that the files' table declares, if it has one. */
  FooterReader(
      FileFormat.ReadRequest request, Footers.Opener opener, @Nullable TableMapping mapping) {
    this.footers =
        Footers.read(
            request.inputs(), opener, mapping, request.options().unionByName(), request.runner());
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
  public Optional<UnlikeMeaning> meaningsUnlike(FormatReader other) {
    return other instanceof FooterReader files && !isOfTable && !files.isOfTable
        ? metadata()
            .differenceFrom(files.metadata(), Meaning::isVisible)
            .map(found -> new UnlikeMeaning(found.describe("A", "B"), found.isOfZone()))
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

  /** Whether a dictionary page of some file may list values that none of its rows has. */
  boolean mayListUnusedValues() {
    return footers.mayListUnusedValues;
  }

  RowGroupIndexes indexes() {
    return footers.indexes;
  }

  @Override
  public List<Column> knownColumns() {
    return columns;
  }

  /** Whether the statistics of floating-point columns follow IEEE 754's total order. */
  boolean hasTotalOrder() {
    return false;
  }

  /** How the table wants the columns of one file. */
  ParquetMapping viewOf(int file) {
    return table.views().get(file);
  }
}
