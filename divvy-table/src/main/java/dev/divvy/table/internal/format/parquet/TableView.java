package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.RangeIndex;
import dev.divvy.table.internal.spi.Fill;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Some files as one table.
 *
 * @param stored the schema as files that replace these declare it
 * @param views one for each file
 * @param groups what the footers say, as far as it counts
 * @param widened the leaves that have a narrower type in some file
 */
record TableView(
    ParquetSchema schema,
    ParquetSchema stored,
    List<View> views,
    List<Column> columns,
    List<Footers.Group> groups,
    Set<List<String>> widened)
    implements Serializable {
  /**
   * Refuses files whose schemas differ, unless they can be joined by name and that was asked for.
   */
  static TableView ofUnion(Footers footers, boolean byName, Map<String, Node> keyFields) {
    List<Footers.Footer> files = footers.files;
    List<ParquetSchema> schemas = withSharedIndex(files);
    Set<ParquetSchema> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
    ParquetSchema union = schemas.get(0);
    for (int i = 0; i < schemas.size(); i++) {
      if (distinct.add(schemas.get(i)) && !schemas.get(i).equals(union)) {
        union =
            new SchemaUnion(
                    files.get(0).file().input.name(), files.get(i).file().input.name(), byName)
                .merge(union, schemas.get(i));
      }
    }
    ParquetSchema schema = union;
    List<View> views = new ArrayList<>();
    Set<List<String>> widened = new HashSet<>();
    IdentityHashMap<ParquetSchema, View> shared = new IdentityHashMap<>();
    Set<ParquetSchema> decoded = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < schemas.size(); i++) {
      Footers.Footer footer = files.get(i);
      View view =
          shared.computeIfAbsent(schemas.get(i), own -> viewOf(schema, own, keyFields, widened));
      views.add(
          footer.range() == null
                  || schemas.get(i).leaves.size() == footer.file().schema.leaves.size()
              ? view
              : view.withSequence(footer.file().schema.leaves.size(), footer.range()));
      if (footer.file().rows() > 0) {
        decoded.add(view.schema());
      }
    }
    List<Column> columns =
        decoded.stream()
            .map(ParquetSchema::columns)
            .reduce(TableView::commonTypes)
            .orElseGet(schema::columns);
    return new TableView(schema, schema, views, columns, footers.groups(), widened);
  }

  /**
   * Reads files as a table declares its columns, which outranks all that their footers say but the
   * calendar.
   *
   * @param fills for each file
   */
  static TableView ofDeclared(
      Footers footers, SchemaMapping mapping, List<Map<String, Fill>> fills) {
    ParquetSchema bare =
        mapping.declare(footers.files.stream().map(Footers.Footer::schema).distinct().toList());
    LogicalField root = LogicalFields.of(bare);
    FooterMetadata metadata = FooterMetadata.parse(mapping.newEntries(), false, root);
    ParquetSchema schema = LogicalFields.converted(bare, root, metadata.meanings());
    Map<String, Node> keyFields = mapping.keyFields();
    IdentityHashMap<ParquetSchema, View> shared = new IdentityHashMap<>();
    List<View> views = new ArrayList<>();
    for (Footers.Footer footer : footers.files) {
      views.add(
          shared
              .computeIfAbsent(footer.schema(), own -> viewOf(schema, own, keyFields))
              .filled(fills.get(views.size())));
    }
    return new TableView(
        schema,
        mapping.stored(schema),
        views,
        schema.columns(),
        List.of(new Footers.Group("the table", metadata)),
        Set.of());
  }

  private static View viewOf(
      ParquetSchema declared, ParquetSchema own, Map<String, Node> keyFields) {
    List<LeafSource> sources = SchemaUnion.sources(declared, own);
    Iterator<LeafSource> each = sources.iterator();
    ParquetSchema wanted =
        new ParquetSchema(
            declared.root.withLeaves(
                leaf -> {
                  int source = each.next().leaf();
                  return source < 0
                      ? leaf
                      : leaf.withConversion(own.leaves.get(source).node().conversion);
                }));
    return new View(wanted.equals(declared) ? declared : wanted, sources, keyFields);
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

  private static View viewOf(
      ParquetSchema schema,
      ParquetSchema own,
      Map<String, Node> keyFields,
      Set<List<String>> widened) {
    if (own.equals(schema)) {
      return View.whole(schema, keyFields);
    }
    ParquetSchema wanted = SchemaUnion.decodedLike(schema, own);
    List<LeafSource> sources = SchemaUnion.sources(wanted, own);
    for (int leaf = 0; leaf < sources.size(); leaf++) {
      if (sources.get(leaf) instanceof LeafSource.Widened) {
        widened.add(LogicalFields.leafPaths(LogicalFields.of(wanted)).get(leaf));
      }
    }
    return new View(wanted.equals(schema) ? schema : wanted, sources, keyFields);
  }

  /** A number may be a duration in only some files. The column then holds values of any type. */
  private static List<Column> commonTypes(List<Column> a, List<Column> b) {
    return IntStream.range(0, a.size())
        .mapToObj(
            i -> a.get(i).equals(b.get(i)) ? a.get(i) : new Column(a.get(i).name(), Type.JSON))
        .toList();
  }
}
