package dev.divvy.table.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.error.BadInputException;
import dev.divvy.layout.Amounts;
import dev.divvy.plan.Runner;
import dev.divvy.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import dev.divvy.storage.InputFile;
import dev.divvy.table.format.Decoder;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnOrder;
import org.jspecify.annotations.Nullable;

/** Reads Parquet files. It reads every footer at once, and no page until rows are needed. */
public final class ParquetDecoder implements Decoder {
  /** A file with this many small row groups would be read faster with them joined. */
  private static final int MANY_SMALL_GROUPS = 3;

  private final List<ParquetFile> files;
  private final ParquetSchema schema;
  private final Map<String, Node> keyFields = new HashMap<>();
  private final IdentityHashMap<ParquetSchema, View> views = new IdentityHashMap<>();
  private final FooterEntries entries;
  private final List<Column> columns;

  /**
   * Refuses files whose schemas differ, unless they can be joined by name and that was asked for.
   *
   * @param storedKeys what {@link #stored} gave for the columns that are now key folders
   */
  public ParquetDecoder(
      List<InputFile> inputs, boolean unionByName, List<String> storedKeys, Runner runner) {
    Footers footers = Footers.read(inputs, runner);
    this.files = footers.files();
    this.entries = footers.entries();
    storedKeys.stream()
        .map(ParquetDecoder::restore)
        .forEach(field -> keyFields.put(field.name(), field));
    Set<ParquetSchema> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
    ParquetSchema union = files.get(0).schema;
    for (ParquetFile file : files) {
      if (distinct.add(file.schema) && !file.schema.equals(union)) {
        union =
            new SchemaUnion(inputs.get(0).name(), file.input.name(), unionByName)
                .merge(union, file.schema);
      }
    }
    this.schema = union;
    distinct.forEach(
        own ->
            views.put(
                own,
                own.equals(schema)
                    ? View.whole(schema, keyFields)
                    : new View(schema, SchemaUnion.sources(schema, own), keyFields)));
    this.columns = schema.columns();
  }

  /** A column's exact declaration as text, for a column that is about to leave the files. */
  public @Nullable String stored(Column column) {
    List<byte[]> elements = new ArrayList<>();
    View.fieldFor(column, declaredFields()).addBytesTo(elements);
    return elements.size() == 1 ? Base64.getEncoder().encodeToString(elements.get(0)) : null;
  }

  private static Node restore(String stored) {
    try {
      return Node.parse(List.of(Base64.getDecoder().decode(stored)).iterator(), 0);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          "a key's declaration in _divvy.json is damaged; remove that file to read the keys as text",
          e);
    }
  }

  /** The fields of the files and of their key folders, by name. */
  Map<String, Node> declaredFields() {
    Map<String, Node> fields = new HashMap<>(keyFields);
    schema.fields().forEach(field -> fields.put(field.name(), field));
    return fields;
  }

  ParquetSchema schema() {
    return schema;
  }

  FooterEntries entries() {
    return entries;
  }

  boolean hasTotalOrder() {
    List<ColumnOrder> orders = files.get(0).footer().getColumn_orders();
    return orders != null && orders.stream().anyMatch(ColumnOrder::isSetIEEE_754_TOTAL_ORDER);
  }

  @Override
  public List<Column> knownColumns() {
    return columns;
  }

  @Override
  public Compression compression() {
    return files.stream()
        .filter(file -> file.groups() > 0 && !schema.leaves.isEmpty())
        .findFirst()
        .map(
            file ->
                Codecs.compressionOf(
                    file.footer()
                        .getRow_groups()
                        .get(0)
                        .getColumns()
                        .get(0)
                        .getMeta_data()
                        .getCodec()))
        .orElse(Compression.SNAPPY);
  }

  @Override
  public Cursor<Block<Tuple>> read(int index, Task task) {
    ParquetFile file = files.get(index);
    long small = IntStream.range(0, file.groups()).filter(group -> !file.isLarge(group)).count();
    if (small >= MANY_SMALL_GROUPS && 2 * small > file.groups() + 1) {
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
    return blocksOf(file, requireNonNull(views.get(file.schema)));
  }

  static Cursor<Block<Tuple>> blocksOf(ParquetFile file, View view) {
    List<Block<Tuple>> blocks = new ArrayList<>();
    for (int group = 0; group < file.groups(); group++) {
      if (file.rows(group) > 0) {
        blocks.add(new RowGroupRef(file, group, 0, file.rows(group), view));
      }
    }
    return Cursor.over(blocks);
  }
}
