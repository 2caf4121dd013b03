package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.RangeIndex;
import dev.divvy.table.internal.schema.FileMapping;
import dev.divvy.table.internal.schema.LeafSource;
import dev.divvy.table.internal.schema.SchemaUnion;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.spi.ImplicitValue;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Some files as one table.
 *
 * @param stored the schema as files that replace these declare it
 * @param views one for each file
 * @param groups what the footers say, as far as it counts
 * @param widened the leaves that have a narrower type in some file
 */
record JoinedFiles(
    ParquetSchema schema,
    ParquetSchema stored,
    List<ParquetMapping> views,
    List<Column> columns,
    List<Footers.Group> groups,
    Set<List<String>> widened)
    implements Serializable {
  /**
   * Refuses files whose schemas differ, unless they can be joined by name and that was asked for.
   */
  static JoinedFiles ofUnion(Footers footers, boolean byName, Map<String, Node> keyFields) {
    List<Footers.Footer> files = footers.files;
    List<ParquetSchema> schemas = withSharedIndex(files);
    ParquetSchema schema = unionOf(files, schemas, byName);
    List<ParquetMapping> views = new ArrayList<>();
    Set<List<String>> widened = new HashSet<>();
    IdentityHashMap<ParquetSchema, ParquetMapping> shared = new IdentityHashMap<>();
    Set<ParquetSchema> decoded = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < schemas.size(); i++) {
      Footers.Footer footer = files.get(i);
      ParquetMapping view =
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
            .reduce(SchemaUnion::commonColumns)
            .orElseGet(schema::columns);
    return new JoinedFiles(schema, schema, views, columns, footers.groups(), widened);
  }

  private static ParquetSchema unionOf(
      List<Footers.Footer> files, List<ParquetSchema> schemas, boolean byName) {
    ParquetSchema first = schemas.get(0);
    Set<ParquetSchema> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
    SchemaUnion union = null;
    for (int i = 1; i < schemas.size(); i++) {
      if (distinct.add(schemas.get(i)) && !schemas.get(i).equals(first)) {
        if (union == null) {
          union =
              new SchemaUnion(files.get(0).file().input.name(), AnnotatedFields.of(first), byName);
        }
        union.add(files.get(i).file().input.name(), AnnotatedFields.of(schemas.get(i)));
      }
    }
    return union == null ? first : first.withAnnotated(union.fields());
  }

  /**
   * Reads files as a table declares its columns, which outranks all that their footers say but the
   * calendar.
   *
   * @param fills for each file
   */
  static JoinedFiles ofDeclared(
      Footers footers, TableMapping mapping, List<Map<String, ImplicitValue>> fills) {
    List<Field> declared =
        mapping.declare(
            footers.files.stream()
                .map(Footers.Footer::schema)
                .distinct()
                .map(ParquetSchema::batchFields)
                .toList());
    ParquetSchema bare = ParquetSchema.of(AnnotatedFields.nodesOf(declared));
    LogicalField root = LogicalFields.of(bare);
    // Unless a footer names a release from 3.0 on, Spark is in doubt about the calendar of early
    // dates.
    Map<String, String> entries =
        mapping.table().followsSpark() ? Map.of("org.apache.spark.version", "3.0.0") : Map.of();
    FooterMetadata metadata = FooterMetadata.parse(entries, false, root);
    ParquetSchema schema = LogicalFields.converted(bare, root, metadata.meanings());
    List<Field> wanted = AnnotatedFields.of(schema);
    Map<String, Node> keyFields = keyFieldsOf(mapping);
    IdentityHashMap<ParquetSchema, ParquetMapping> shared = new IdentityHashMap<>();
    List<ParquetMapping> views = new ArrayList<>();
    for (Footers.Footer footer : footers.files) {
      ParquetMapping view =
          shared.computeIfAbsent(
              footer.schema(),
              own ->
                  ParquetMapping.of(
                      schema, FileMapping.toTable(wanted, AnnotatedFields.of(own)), keyFields));
      views.add(view.filled(fills.get(views.size())));
    }
    return new JoinedFiles(
        schema,
        schema.withAnnotated(mapping.stored(declared)),
        views,
        schema.columns(),
        List.of(new Footers.Group("the table", metadata)),
        Set.of());
  }

  /** The fields for a table's partition columns, by name. */
  static Map<String, Node> keyFieldsOf(TableMapping mapping) {
    return mapping.keyFields().stream()
        .collect(Collectors.toMap(Field::name, AnnotatedFields::nodeOf));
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

  private static ParquetMapping viewOf(
      ParquetSchema schema,
      ParquetSchema own,
      Map<String, Node> keyFields,
      Set<List<String>> widened) {
    if (own.equals(schema)) {
      return ParquetMapping.whole(schema, keyFields);
    }
    FileMapping mapping = FileMapping.toUnion(AnnotatedFields.of(schema), AnnotatedFields.of(own));
    for (LeafSource source : mapping.sources()) {
      if (source instanceof LeafSource.Widened wider) {
        widened.add(wider.path());
      }
    }
    return ParquetMapping.of(schema, mapping, keyFields);
  }
}
