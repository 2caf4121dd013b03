package dev.divvy.table.internal.format.parquet;

import static org.apache.parquet.format.Type.INT96;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.IEEE754TotalOrder;
import org.apache.parquet.format.TypeDefinedOrder;
import org.jspecify.annotations.Nullable;

/**
 * What all files of one output have in common.
 *
 * @param stored the same schema, as the footer declares it
 * @param codec for the pages that are made anew
 * @param hasTotalOrder whether the statistics of floating-point columns follow IEEE 754's total
 *     order
 * @param entries the footer's key-value entries
 * @param isFromParquetMr whether it holds INT96 values that {@code parquet-mr} wrote
 * @param categories for each leaf, what its dictionaries must start with, if anything
 * @param listsOnlyUsed the leaves whose dictionaries leave out the categories that no row has
 * @param limited the categories of the leaves that take only so many
 * @param copiesDictionaries whether the inputs' dictionary pages may go into the files as they are
 */
record OutputFormat(
    ParquetSchema schema,
    ParquetSchema stored,
    CompressionCodec codec,
    ParquetWriter.Options options,
    boolean hasTotalOrder,
    Map<String, String> entries,
    boolean isFromParquetMr,
    List<@Nullable ValueList> categories,
    Set<Integer> listsOnlyUsed,
    Map<Integer, Categories> limited,
    boolean copiesDictionaries,
    RowGroupIndexes indexes)
    implements Serializable {
  /**
   * The format for rows of some columns.
   *
   * @param inputs what the rows were read by
   * @param precedent the files that the new ones have to be like, if any
   * @param dropped is told the key of each footer entry that does not carry over
   */
  static OutputFormat of(
      List<Column> columns,
      List<FormatReader> inputs,
      @Nullable Precedent precedent,
      ParquetWriter.Options options,
      Consumer<String> dropped) {
    List<FooterReader> sources =
        inputs.stream()
            .filter(FooterReader.class::isInstance)
            .map(FooterReader.class::cast)
            .toList();
    return precedent == null
        ? declaredBy(columns, sources, options, dropped)
        : like(precedent, sources, options);
  }

  /** Tells of the footer entries that did not carry over. */
  static List<Finding> findingsOf(List<String> droppedKeys) {
    return droppedKeys.isEmpty()
        ? List.of()
        : List.of(
            new Finding(
                Finding.Kind.METADATA_DROPPED,
                "the footer's "
                    + ColumnNames.list(droppedKeys)
                    + " differed among the inputs, or described other columns"));
  }

  /**
   * Takes from the inputs all that they declared about these columns. It refuses inputs in which a
   * column means different things.
   */
  private static OutputFormat declaredBy(
      List<Column> columns,
      List<FooterReader> inputs,
      ParquetWriter.Options options,
      Consumer<String> dropped) {
    ParquetSchema schema = schemaOf(columns, inputs.isEmpty() ? null : inputs.get(0));
    FooterMetadata metadata =
        merge(
            inputs.stream().flatMap(input -> input.groupsFor(columns).stream()).toList(),
            LogicalFields.of(schema));
    metadata.droppedKeys().forEach(dropped);
    return of(
        schema,
        options.deletesInputs() ? inputs.get(0).storedSchema() : schema,
        options.hasComputedRows() ? metadata.withUnknownRows() : metadata,
        inputs,
        inputs,
        options);
  }

  /** Takes from a dataset's old files all that stays true of new rows. */
  private static OutputFormat like(
      Precedent precedent, List<FooterReader> inputs, ParquetWriter.Options options) {
    FooterReader old = (FooterReader) precedent.files();
    List<Field> fields = precedent.fields();
    ParquetSchema schema = old.schema().withAnnotated(fields);
    ParquetSchema stored = schema.equals(old.schema()) ? old.storedSchema() : schema;
    if (precedent.table() != null && !options.hasComputedRows() && !inputs.isEmpty()) {
      List<Field> given = inputs.get(0).schema().batchFields();
      schema = schema.withAnnotated(requiredAsIn(given, fields, fields));
      stored = stored.withAnnotated(requiredAsIn(given, fields, AnnotatedFields.of(stored)));
    }
    FooterMetadata metadata =
        old.groupsFor(old.knownColumns())
            .get(0)
            .metadata()
            .forAddedRows(LogicalFields.of(old.schema()));
    // Keeping all columns still drops the entries that only repeat the old schema.
    return of(
        schema,
        stored,
        schema.equals(old.schema()) ? metadata : metadata.retain(name -> true),
        List.of(old),
        inputs,
        options);
  }

  /**
   * A table's file may have a field as required that the table has as optional. Keeping the input's
   * lets its pages be copied, which takes a half to a third of the time.
   *
   * @param named the fields under the names that the input has for them
   */
  private static List<Field> requiredAsIn(
      List<Field> input, List<Field> named, List<Field> fields) {
    List<Field> result = new ArrayList<>(fields);
    List<String> names = Field.names(input);
    for (int i = 0; i < fields.size(); i++) {
      int index = names.indexOf(named.get(i).name());
      if (index >= 0) {
        Field field = fields.get(i);
        result.set(
            i,
            field
                .withChildren(
                    requiredAsIn(
                        input.get(index).children(), named.get(i).children(), field.children()))
                .nullable(field.isNullable() && input.get(index).isNullable()));
      }
    }
    return result;
  }

  /** Takes the files whose indexes carry over, and those that the rows come from. */
  private static OutputFormat of(
      ParquetSchema schema,
      ParquetSchema stored,
      FooterMetadata all,
      List<FooterReader> models,
      List<FooterReader> inputs,
      ParquetWriter.Options options) {
    schema.leaves.forEach(OutputFormat::requireReadable);
    LogicalField root = LogicalFields.of(schema);
    FooterMetadata metadata = options.separatesKeys() ? all.forSomeRows() : all;
    Map<String, String> entries = metadata.toEntries(root);
    boolean isFromParquetMr =
        metadata.isParquetMr()
            && schema.leaves.stream().anyMatch(leaf -> leaf.node().physical() == INT96);
    List<@Nullable ValueList> categories = new ArrayList<>();
    Set<Integer> listsOnlyUsed = new HashSet<>();
    Map<Integer, Categories> limited = new HashMap<>();
    for (List<String> path : LogicalFields.leafPaths(root)) {
      Categories listed = metadata.categories().get(path);
      if (listed != null && listed.isLimited()) {
        limited.put(categories.size(), listed);
      }
      if (listed != null
          && !listed.isOrdered()
          && (options.separatesKeys() || listed.isLimited())) {
        listsOnlyUsed.add(categories.size());
      }
      categories.add(CategoryReader.toDictionary(listed, schema.leaves.get(categories.size())));
    }
    RowGroupIndexes indexes = new RowGroupIndexes();
    models.forEach(input -> indexes.addAll(input.indexes()));
    indexes.require(
        options.rowGroups().bloomFilters(),
        Objects.requireNonNullElse(options.order(), List.of()),
        schema);
    // Values are stored as a reader of these very entries will take them.
    return new OutputFormat(
        LogicalFields.converted(
            schema, root, FooterMetadata.parse(entries, isFromParquetMr, root).meanings()),
        stored,
        Codecs.codecOf(options.compression()),
        options,
        !models.isEmpty() && models.get(0).hasTotalOrder(),
        entries,
        isFromParquetMr,
        categories,
        listsOnlyUsed,
        limited,
        (models.equals(inputs) || metadata.categories().isEmpty())
            && (!options.separatesKeys()
                || inputs.stream().noneMatch(FooterReader::mayListUnusedValues)),
        indexes);
  }

  private static void requireReadable(LeafColumn leaf) {
    if (leaf.path().size() > Node.MAX_DEPTH) {
      throw new BadInputException(
          Message.of(
              "'",
              leaf.names().get(0),
              "' would nest more than ",
              Node.MAX_DEPTH,
              " deep in Parquet, where a list counts twice, and could not be read again; give it the type json with ",
              Option.SCHEMA,
              ", or write JSON Lines"));
    }
  }

  private static ParquetSchema schemaOf(List<Column> columns, @Nullable FooterReader first) {
    if (first != null && first.knownColumns().equals(columns)) {
      return first.schema();
    } else if (columns.isEmpty()) {
      throw new BadInputException(
          Message.of(
              "the input has no columns, and a Parquet file needs one; name them with ",
              Option.COLUMNS));
    }
    ColumnNames.requireDistinct(columns, "Parquet");
    Map<String, Node> declared = first == null ? Map.of() : first.declaredFields();
    List<Node> fields =
        columns.stream().map(column -> ParquetMapping.fieldFor(column, declared)).toList();
    return first == null ? ParquetSchema.of(fields) : first.schema().withFields(fields);
  }

  private static FooterMetadata merge(List<Footers.Group> groups, LogicalField root) {
    Optional<String> conflict = Footers.Group.conflictAmong(groups);
    if (conflict.isPresent()) {
      FixedLists unlike =
          FixedLists.unlikeAmong(groups.stream().map(Footers.Group::metadata), root);
      boolean isOfSizes = !Footers.Group.conflictAmong(unlike.widen(groups)).equals(conflict);
      throw new BadFileException(
          BadFileException.Kind.SCHEMA_MISMATCH,
          groups.get(groups.size() - 1).firstFile(),
          isOfSizes
              ? Message.of(
                  conflict.get(),
                  "; make it an ordinary list with ",
                  Option.UNION_BY_NAME,
                  ", or declare it with ",
                  Option.SCHEMA)
              : Message.of(
                  conflict.get(),
                  "; one file cannot say both, so write them apart, or use ",
                  Option.REBALANCE_IN_PLACE,
                  ", which keeps them apart"));
    }
    return groups.stream()
        .reduce(Footers.Group::merge)
        .map(Footers.Group::metadata)
        .orElseGet(() -> FooterMetadata.parse(Map.of(), false, root));
  }

  boolean takesAsItIs(CompressionCodec other) {
    return other == codec || options.keepsCodecs();
  }

  /** Whether a page may be copied unread. Damage that has no checksum would spoil a larger file. */
  boolean trusts(Page page) {
    return page.header.isSetCrc() || !options.deletesInputs();
  }

  ColumnOrder orderOf(int leaf) {
    return hasTotalOrder && new MinMaxStats(schema.leaves.get(leaf)).isFloating()
        ? ColumnOrder.IEEE_754_TOTAL_ORDER(new IEEE754TotalOrder())
        : ColumnOrder.TYPE_ORDER(new TypeDefinedOrder());
  }
}
