package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.format.parquet.footer.FooterMetadata;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.format.parquet.footer.Meaning;
import dev.divvy.table.internal.format.parquet.footer.RangeIndex;
import dev.divvy.table.internal.schema.EmptyFields;
import dev.divvy.table.internal.schema.FileMapping;
import dev.divvy.table.internal.schema.LeafSource;
import dev.divvy.table.internal.schema.SchemaUnion;
import dev.divvy.table.internal.schema.TableMapping;
import dev.divvy.table.internal.schema.TargetFields;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.ImplicitValue;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some files as one table.
 *
 * @param stored the schema as files that replace these declare it
 * @param views one for each file
 * @param groups what the footers say, as far as it counts
 * @param widened the leaves that have a narrower type in some file
 * @param changes how the files differ from the table
 */
record JoinedFiles(
    ParquetSchema schema,
    ParquetSchema stored,
    List<ParquetMapping> views,
    List<Column> columns,
    List<Footers.Group> groups,
    Set<List<String>> widened,
    Changes changes)
    implements Serializable {
  /** As {@link FormatReader.Joined} describes them. */
  record Changes(List<String> absent, List<InputFile> unlikeDeclared, List<InputFile> unlikeTable)
      implements Serializable {}

  /**
   * The schema of a whole dataset, with all that its footers say.
   *
   * @param untyped by the names of files, the paths of their fields that have no values and no type
   */
  record Common(
      ParquetSchema schema, FooterMetadata metadata, Map<String, Set<List<String>>> untyped)
      implements Serializable {
    static Common of(ParquetSchema schema, FooterMetadata metadata, List<Footers.Footer> files) {
      Map<ParquetSchema, Set<List<String>>> known = new HashMap<>();
      Map<String, Set<List<String>>> untyped = new HashMap<>();
      for (Footers.Footer file : files) {
        untyped.put(
            file.file().input.name(), known.computeIfAbsent(file.schema(), Common::untypedIn));
      }
      return new Common(schema, metadata, untyped);
    }

    private static Set<List<String>> untypedIn(ParquetSchema schema) {
      return LogicalFields.of(schema)
          .descendants()
          .filter(field -> field.logical().isSetUNKNOWN())
          .map(LogicalField::path)
          .collect(Collectors.toSet());
    }

    /**
     * A file's schema as it went into this one. Only the other folders may have shown that one of
     * its types was a guess.
     *
     * @param guessed is given the paths of such fields
     */
    ParquetSchema asJoined(String file, ParquetSchema own, Set<List<String>> guessed) {
      Set<List<String>> paths = new HashSet<>(untyped.getOrDefault(file, Set.of()));
      if (paths.isEmpty()) {
        return own;
      }
      paths.removeAll(untypedIn(own));
      guessed.addAll(paths);
      return own.withAnnotated(EmptyFields.untyped(AnnotatedFields.of(own), paths));
    }
  }

  /** One file's schema as the table wants it. */
  private record View(ParquetMapping mapping, boolean isAsDeclared, boolean isAsTable) {}

  /**
   * Refuses files whose schemas differ, unless they can be joined by name and that was asked for.
   */
  static JoinedFiles ofUnion(
      Footers footers, FileFormat.ReadRequest request, Map<String, Node> keyFields) {
    List<Footers.Footer> files = footers.files;
    Common common = request.options().commonSchema() instanceof Common given ? given : null;
    List<ParquetSchema> schemas = new ArrayList<>(withSharedIndex(files, common));
    Set<List<String>> recast = new HashSet<>();
    for (int i = 0; common != null && i < files.size(); i++) {
      schemas.set(i, common.asJoined(files.get(i).file().input.name(), schemas.get(i), recast));
    }
    Map<ParquetSchema, String> distinct = firstFileOfEach(files, schemas);
    boolean isPlain = distinct.size() == 1 && common == null && request.options().schema() == null;
    TargetFields target =
        TargetFields.of(
            request,
            isPlain ? List.of() : distinct.keySet().stream().map(AnnotatedFields::of).toList());
    ParquetSchema schema = isPlain ? schemas.get(0) : unionOf(distinct, common, target);
    LogicalField root = LogicalFields.of(schema);
    FixedLists declared = FixedLists.declaredBy(target.target(), root);
    FixedLists unlike =
        FixedLists.unlikeAmong(
            request.options().unionByName() ? allMetadata(footers, common) : Stream.empty(), root);
    Set<Meaning> undeclaredSizes = declared.meaningsLostBy(footers.groups());
    Set<Meaning> unlikeSizes = unlike.meaningsLostBy(footers.groups());
    List<ParquetMapping> views = new ArrayList<>();
    Set<List<String>> widened = new HashSet<>();
    Changes changes = new Changes(target.target().absent(), new ArrayList<>(), new ArrayList<>());
    IdentityHashMap<ParquetSchema, View> shared = new IdentityHashMap<>();
    Set<ParquetSchema> decoded = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < schemas.size(); i++) {
      Footers.Footer footer = files.get(i);
      View found =
          shared.computeIfAbsent(schemas.get(i), own -> viewOf(schema, own, target, keyFields));
      if (!found.isAsDeclared() || !Collections.disjoint(footer.meanings(), undeclaredSizes)) {
        changes.unlikeDeclared().add(footer.file().input);
      }
      if (!found.isAsTable() || !Collections.disjoint(footer.meanings(), unlikeSizes)) {
        changes.unlikeTable().add(footer.file().input);
      }
      ParquetMapping view = found.mapping();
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
    for (View view : shared.values()) {
      for (LeafSource source : view.mapping().sources()) {
        if (source instanceof LeafSource.Widened wider) {
          widened.add(wider.path());
        } else if (source instanceof LeafSource.Recast cast) {
          (cast.keepsType() ? widened : recast).add(cast.path());
        } else if (source instanceof LeafSource.OnlyNulls nulls) {
          recast.add(nulls.path());
        }
      }
    }
    List<Footers.Group> groups =
        unlike.widen(declared.widen(footers.groups())).stream()
            .map(group -> edited(group, root, recast, common))
            .toList();
    widened.addAll(recast);
    return new JoinedFiles(schema, schema, views, columns, groups, widened, changes);
  }

  private static Stream<FooterMetadata> allMetadata(Footers footers, @Nullable Common common) {
    return Stream.concat(
        footers.groups().stream().map(Footers.Group::metadata),
        Stream.ofNullable(common).map(Common::metadata));
  }

  private static Map<ParquetSchema, String> firstFileOfEach(
      List<Footers.Footer> files, List<ParquetSchema> schemas) {
    Map<ParquetSchema, String> distinct = new LinkedHashMap<>();
    Set<ParquetSchema> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < schemas.size(); i++) {
      if (seen.add(schemas.get(i))) {
        distinct.putIfAbsent(schemas.get(i), files.get(i).file().input.name());
      }
    }
    return distinct;
  }

  private static ParquetSchema unionOf(
      Map<ParquetSchema, String> distinct, @Nullable Common common, TargetFields target) {
    SchemaUnion union =
        common == null ? null : target.unionOf("the dataset", AnnotatedFields.of(common.schema()));
    for (Map.Entry<ParquetSchema, String> each : distinct.entrySet()) {
      List<Field> own = AnnotatedFields.of(each.getKey());
      if (union == null) {
        union = target.unionOf(each.getValue(), own);
      } else {
        union.add(each.getValue(), target.retyped(own, each.getValue()));
      }
    }
    return distinct
        .keySet()
        .iterator()
        .next()
        .withAnnotated(target.completed(requireNonNull(union).fields()));
  }

  /**
   * What footers say of a leaf no longer holds once it has another type. A column that comes from
   * the rest of the dataset brings what is said of it there.
   */
  private static Footers.Group edited(
      Footers.Group group, LogicalField root, Set<List<String>> recast, @Nullable Common common) {
    FooterMetadata metadata = group.metadata();
    if (!recast.isEmpty()) {
      metadata = metadata.withoutTypesOf(root, recast);
    }
    return new Footers.Group(
        group.firstFile(), common == null ? metadata : metadata.withNullsFrom(common.metadata()));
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
    IdentityHashMap<ParquetSchema, List<Field>> annotated = new IdentityHashMap<>();
    List<ParquetMapping> views = new ArrayList<>();
    for (Footers.Footer footer : footers.files) {
      List<Field> own = annotated.computeIfAbsent(footer.schema(), AnnotatedFields::of);
      ParquetMapping view =
          shared.computeIfAbsent(
              footer.schema(),
              first -> ParquetMapping.of(schema, FileMapping.toTable(wanted, own), keyFields));
      views.add(view.filled(own, fills.get(views.size())));
    }
    return new JoinedFiles(
        schema,
        schema.withAnnotated(mapping.stored(declared)),
        views,
        schema.columns(),
        List.of(new Footers.Group("the table", metadata)),
        Set.of(),
        new Changes(List.of(), List.of(), List.of()));
  }

  /** The fields for a table's partition columns, by name. */
  static Map<String, Node> keyFieldsOf(TableMapping mapping) {
    return mapping.keyFields().stream()
        .collect(Collectors.toMap(Field::name, AnnotatedFields::nodeOf));
  }

  /**
   * A default index is data too, where other files of the same frame go on from it or store theirs.
   */
  private static List<ParquetSchema> withSharedIndex(
      List<Footers.Footer> files, @Nullable Common common) {
    Set<Column> lastColumns = new HashSet<>(common == null ? List.of() : common.schema().columns());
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
      ParquetSchema schema, ParquetSchema own, TargetFields target, Map<String, Node> keyFields) {
    if (own.equals(schema)) {
      return new View(ParquetMapping.whole(schema, keyFields), true, true);
    }
    List<Field> fields = AnnotatedFields.of(own);
    FileMapping mapping = target.map(AnnotatedFields.of(schema), fields);
    return new View(
        ParquetMapping.of(schema, mapping, keyFields),
        target.areMetBy(fields),
        mapping.keepsTypes() && !isStricter(fields, AnnotatedFields.of(schema)));
  }

  /** Whether some field is required, although the table's takes nulls. */
  private static boolean isStricter(List<Field> own, List<Field> table) {
    List<String> names = Field.names(table);
    for (Field field : own) {
      int index = names.indexOf(field.name());
      if (index >= 0
          && ((!field.isNullable() && table.get(index).isNullable())
              || isStricter(field.children(), table.get(index).children()))) {
        return true;
      }
    }
    return false;
  }
}
