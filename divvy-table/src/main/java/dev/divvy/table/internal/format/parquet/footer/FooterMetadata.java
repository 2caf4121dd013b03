package dev.divvy.table.internal.format.parquet.footer;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.JsonValues;
import java.io.Serializable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * The key-value entries of one footer, or of several that were merged, and what they mean. It is
 * immutable.
 */
public final class FooterMetadata implements Serializable {
  private static final Map<String, Function<String, FooterEntry>> PARSERS =
      Map.of(
          ArrowSchema.KEY,
          ArrowSchema::parse,
          PandasMetadata.KEY,
          PandasMetadata::parse,
          PandasAttributes.KEY,
          PandasAttributes::parse,
          SparkSchema.KEY,
          SparkSchema::parse,
          GeoMetadata.KEY,
          GeoMetadata::parse,
          HuggingFaceFeatures.KEY,
          HuggingFaceFeatures::parse,
          OpaqueEntry.R,
          text -> new OpaqueEntry(OpaqueEntry.R, text));

  /** These repeat the schema. Without them, their readers take Parquet's own. */
  private static final Pattern SCHEMA_COPY =
      Pattern.compile(
          "(parquet\\.)?avro\\.schema|iceberg\\.schema|parquet\\.proto\\.(class|descriptor)");

  /** Stands in {@link #entries} for the clock, which has several keys. */
  private static final String CLOCK = "clock";

  private final Map<String, FooterEntry> entries;

  /** The entries of no known kind, as far as all footers agree on them. */
  private final Map<String, String> others;

  private final Set<String> droppedKeys;

  /** The path of every field that any of the files has, unless it has only nulls and no type. */
  private final Set<List<String>> fields;

  private final Set<Meaning> meanings;
  private final Map<List<String>, Categories> categories;

  private FooterMetadata(
      Map<String, FooterEntry> entries,
      Map<String, String> others,
      Set<String> droppedKeys,
      Set<List<String>> fields,
      Set<Meaning> meanings,
      Map<List<String>, Categories> categories) {
    this.entries = entries;
    this.others = others;
    this.droppedKeys = droppedKeys;
    this.fields = fields;
    this.meanings = meanings;
    this.categories = categories;
  }

  /**
   * Reads a footer's entries.
   *
   * @param isParquetMr whether the name of the file's writer starts with {@code parquet-mr}
   */
  public static FooterMetadata parse(
      Map<String, String> footer, boolean isParquetMr, LogicalField root) {
    Map<String, FooterEntry> entries = new TreeMap<>();
    Map<String, String> texts = new LinkedHashMap<>(footer);
    Set<Meaning> meanings = new LinkedHashSet<>();
    if (parse(ArrowSchema.KEY, texts, root, entries, meanings) instanceof ArrowSchema arrow) {
      arrow.entries().forEach(texts::putIfAbsent);
    }
    new TreeSet<>(PARSERS.keySet()).forEach(key -> parse(key, texts, root, entries, meanings));
    WriterClock clock = WriterClock.of(texts, isParquetMr, root);
    clock.describe(root, meanings::add);
    entries.put(CLOCK, clock);
    texts.keySet().removeAll(WriterClock.KEYS);
    root.descendants().forEach(field -> describeLogicalType(field, texts).ifPresent(meanings::add));
    Set<List<String>> fields =
        root.descendants()
            .filter(field -> !field.logical().isSetUNKNOWN())
            .map(LogicalField::path)
            .collect(Collectors.toSet());
    Map<List<String>, Categories> unread = new LinkedHashMap<>();
    for (FooterEntry entry : entries.values()) {
      entry
          .categoricals(root)
          .forEach(
              (field, isOrdered) -> unread.put(field.path(), Categories.unread(field, isOrdered)));
    }
    return new FooterMetadata(entries, texts, Set.of(), fields, meanings, unread);
  }

  /** Moves one entry, if it is there, from the texts to the entries. */
  private static @Nullable FooterEntry parse(
      String key,
      Map<String, String> texts,
      LogicalField root,
      Map<String, FooterEntry> entries,
      Set<Meaning> meanings) {
    String text = texts.remove(key);
    if (text == null || entries.containsKey(key)) {
      return null;
    }
    FooterEntry entry;
    try {
      entry = requireNonNull(PARSERS.get(key)).apply(text);
      entry.describe(root, meanings::add);
    } catch (RuntimeException e) { // FlatBuffers checks nothing, and fails in any way.
      entry = new OpaqueEntry(key, text);
      entry.describe(root, meanings::add);
    }
    entries.put(key, entry);
    return entry;
  }

  /** Parquet's own types that are more than the bytes that they are stored as. */
  private static Optional<Meaning> describeLogicalType(
      LogicalField field, Map<String, String> texts) {
    LogicalType logical = field.logical();
    if (logical.isSetVARIANT() && field.child("metadata").isPresent()) {
      return Optional.of(Meaning.converted(field, new VariantValues(field)));
    } else if (field.element().getConverted_type() == ConvertedType.INTERVAL
        && field.element().getType_length() == 12) {
      return Optional.of(Meaning.converted(field, new Intervals.MonthsDaysMillis()));
    } else if (logical.isSetGEOMETRY() || logical.isSetGEOGRAPHY()) {
      String named =
          logical.isSetGEOMETRY()
              ? logical.getGEOMETRY().getCrs()
              : logical.getGEOGRAPHY().getCrs();
      String crs = Objects.requireNonNullElse(named, GeoMetadata.DEFAULT_CRS);
      String text = texts.getOrDefault(crs.replaceFirst("^projjson:", ""), crs);
      return Optional.of(
          GeoMetadata.crs(field, Objects.requireNonNullElse(JsonValues.parse(text), text)));
    }
    return Optional.empty();
  }

  public Set<Meaning> meanings() {
    return meanings;
  }

  public Map<List<String>, Categories> categories() {
    return categories;
  }

  /** The keys of entries that not all footers agreed on, or that described other columns. */
  public Set<String> droppedKeys() {
    return droppedKeys;
  }

  public boolean isParquetMr() {
    return entries.get(CLOCK) instanceof WriterClock clock && clock.isParquetMr();
  }

  /** The fields whose dictionaries {@link #withCategories} needs, and whether each is ordered. */
  public Map<List<String>, Boolean> categoricals() {
    Map<List<String>, Boolean> found = new LinkedHashMap<>();
    categories.forEach((path, values) -> found.put(path, values.isOrdered()));
    return found;
  }

  public FooterMetadata withCategories(Map<List<String>, Categories> read) {
    Set<Meaning> all = new LinkedHashSet<>(meanings);
    read.forEach((path, values) -> values.order(path).ifPresent(all::add));
    return new FooterMetadata(entries, others, droppedKeys, fields, all, read);
  }

  /** The pandas index of one file, if it is a range. */
  public Optional<RangeIndex> rangeIndex(LogicalField root, long rows) {
    return entries.get(PandasMetadata.KEY) instanceof PandasMetadata pandas
        ? pandas.range(root, rows)
        : Optional.empty();
  }

  /** For one file, whose {@link #rangeIndex} has become a column. */
  public FooterMetadata withIndexColumn(RangeIndex range) {
    FooterMetadata edited =
        edit(
            entry ->
                entry instanceof PandasMetadata pandas ? pandas.withIndex(range.column()) : entry);
    Set<Meaning> index = PandasMetadata.index(range.column()).map(Set::of).orElse(Set.of());
    return new FooterMetadata(
        edited.entries,
        others,
        droppedKeys,
        union(fields, Set.of(List.of(range.column()))),
        union(meanings, index),
        categories);
  }

  private FooterMetadata edit(UnaryOperator<FooterEntry> change) {
    Map<String, FooterEntry> edited = new TreeMap<>(entries);
    edited.replaceAll((key, entry) -> change.apply(entry));
    return new FooterMetadata(edited, others, droppedKeys, fields, meanings, categories);
  }

  /**
   * How a column that both have means something else in the other, if one does.
   *
   * @param counts chooses the meanings to compare
   */
  public Optional<Difference> differenceFrom(FooterMetadata other, Predicate<Meaning> counts) {
    return Difference.between(
        meaningsOfFieldsIn(other).filter(counts).toList(),
        other.meaningsOfFieldsIn(this).filter(counts).toList());
  }

  private Stream<Meaning> meaningsOfFieldsIn(FooterMetadata other) {
    Set<String> paths = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    other.fields.forEach(path -> paths.add(path.toString()));
    return meanings.stream().filter(meaning -> paths.contains(meaning.path().toString()));
  }

  /** The metadata for the rows of both. It is fit to be written only if they have no difference. */
  public FooterMetadata merge(FooterMetadata other) {
    if (other == this) {
      return this;
    }
    Map<String, String> agreed = Json.agreed(others, other.others);
    Set<String> dropped =
        union(union(droppedKeys, other.droppedKeys), union(others.keySet(), other.others.keySet()));
    dropped.removeAll(agreed.keySet());
    Set<String> partial =
        union(fields, other.fields).stream()
            .filter(
                path -> path.size() == 1 && !(fields.contains(path) && other.fields.contains(path)))
            .map(path -> path.get(0))
            .collect(Collectors.toSet());
    FooterMetadata both = withColumnsOf(other).edit(entry -> entry.withNulls(partial));
    Map<List<String>, Categories> known = new LinkedHashMap<>(both.categories);
    known.replaceAll(
        (path, values) ->
            knowsValuesOf(path) && other.knowsValuesOf(path) ? values : values.incomplete());
    return new FooterMetadata(both.entries, agreed, dropped, both.fields, both.meanings, known);
  }

  private boolean knowsValuesOf(List<String> path) {
    return categories.containsKey(path) || !fields.contains(path);
  }

  /** The metadata for these rows, with the columns of another added to them. */
  public FooterMetadata withColumnsOf(FooterMetadata other) {
    return new FooterMetadata(
        new TreeMap<>(
            Json.union(
                entries, other.entries, (a, b) -> a.getClass() == b.getClass() ? a.merge(b) : a)),
        others,
        droppedKeys,
        union(fields, other.fields),
        union(meanings, other.meanings),
        Json.union(categories, other.categories, Categories::merge));
  }

  /** The metadata for these rows, once they have nulls in the columns that only another has. */
  public FooterMetadata withNullsFrom(FooterMetadata other) {
    FooterMetadata all = this;
    Set<String> own =
        fields.stream()
            .flatMap(path -> path.stream().limit(1))
            .map(ColumnNames::fold)
            .collect(Collectors.toSet());
    for (List<String> path : other.fields) {
      if (path.size() == 1 && !own.contains(ColumnNames.fold(path.get(0)))) {
        FooterMetadata column = other.ofColumn(path.get(0)).forSomeRows().withUnknownRows();
        all = all.withColumnsOf(column.edit(entry -> entry.withNulls(Set.copyOf(path))));
      }
    }
    return all;
  }

  private static <T> Set<T> union(Set<T> a, Set<T> b) {
    Set<T> all = new LinkedHashSet<>(a);
    all.addAll(b);
    return all;
  }

  /** The metadata for a file that has only some of the columns, and perhaps new ones. */
  public FooterMetadata retain(Predicate<String> kept) {
    return keeping(path -> path.isEmpty() || kept.test(path.get(0)), entry -> entry.retain(kept));
  }

  private FooterMetadata keeping(
      Predicate<List<String>> isKept, UnaryOperator<FooterEntry> change) {
    Map<String, String> valid = Json.retain(others, SCHEMA_COPY.asMatchPredicate().negate());
    Set<String> dropped = union(droppedKeys, others.keySet());
    dropped.removeAll(valid.keySet());

    return new FooterMetadata(
        edit(change).entries,
        valid,
        dropped,
        fields.stream().filter(isKept).collect(Collectors.toSet()),
        meanings.stream()
            .filter(meaning -> isKept.test(meaning.path()))
            .collect(Collectors.toCollection(LinkedHashSet::new)),
        Json.retain(categories, isKept));
  }

  /** The metadata for a file in which some leaves have got the wider types of this schema. */
  public FooterMetadata withTypesOf(LogicalField root, Set<List<String>> widened) {
    for (List<String> path : widened) {
      if (categories.containsKey(path)) {
        throw new BadInputException(
            "'"
                + String.join(".", path)
                + "' has categories, and another type in some files; write them apart");
      }
    }
    return edit(entry -> entry.withTypesOf(root, widened));
  }

  /** The sizes of the fixed-size lists that can become ordinary ones, by their paths. */
  public Map<List<String>, Integer> listSizes(LogicalField root) {
    return entries.get(ArrowSchema.KEY) instanceof ArrowSchema arrow
        ? arrow.listSizes(root)
        : Map.of();
  }

  /** The metadata for a file in which the lists at these paths may have any size. */
  public FooterMetadata withOrdinaryLists(LogicalField root, Set<List<String>> paths) {
    Map<List<String>, Integer> sizes = Json.retain(listSizes(root), paths::contains);
    Map<String, FooterEntry> edited = new TreeMap<>(entries);
    Set<Meaning> kept = new LinkedHashSet<>(meanings);
    sizes.forEach(
        (path, size) -> {
          edited.replaceAll((key, entry) -> entry.withOrdinaryList(root, path));
          kept.removeIf(Meaning.listSize(path, size)::isLike);
        });
    return new FooterMetadata(edited, others, droppedKeys, fields, kept, categories);
  }

  /** The metadata for rows that a function may have changed. */
  public FooterMetadata withUnknownRows() {
    Map<List<String>, Categories> open = new LinkedHashMap<>(categories);
    open.replaceAll((path, values) -> values.incomplete());
    return new FooterMetadata(
        edit(FooterEntry::withUnknownRows).entries, others, droppedKeys, fields, meanings, open);
  }

  /** The metadata for new files beside these. pyarrow reads all with the first one's indices. */
  public FooterMetadata forAddedRows(LogicalField root) {
    Map<List<String>, Integer> bits =
        entries.get(ArrowSchema.KEY) instanceof ArrowSchema arrow
            ? arrow.indexBits(root)
            : Map.of();
    Map<List<String>, Categories> limited = new LinkedHashMap<>(categories);
    limited.replaceAll((path, values) -> values.beside(bits.getOrDefault(path, 32)));
    return withUnknownRows().withCategories(limited);
  }

  /** The metadata for a file that has only some of the rows, and must not tell of the others. */
  public FooterMetadata forSomeRows() {
    return edit(FooterEntry::forSomeRows);
  }

  /**
   * Whether a dictionary page of its file may list values that no row has, and that are no ordered
   * categories. Arrow writes a dictionary as it finds it in memory.
   */
  public boolean mayListUnusedValues(LogicalField root, boolean isFromArrow) {
    return categories.values().stream().anyMatch(values -> !values.isOrdered())
        || (entries.get(ArrowSchema.KEY) instanceof ArrowSchema arrow
            ? arrow.hasUnorderedDictionary(root)
            : isFromArrow);
  }

  /** The metadata for one file, in which some fields have no values and take other files' types. */
  public FooterMetadata withoutTypesOf(LogicalField root, Set<List<String>> paths) {
    return keeping(
        path ->
            paths.stream()
                .noneMatch(
                    empty ->
                        path.size() >= empty.size() && path.subList(0, empty.size()).equals(empty)),
        entry -> entry.withoutTypesOf(root, paths));
  }

  /** Only what defines the type of one column. */
  public FooterMetadata ofColumn(String name) {
    Map<String, FooterEntry> typed = new TreeMap<>(entries);
    typed.values().removeIf(OpaqueEntry.class::isInstance);
    return new FooterMetadata(typed, Map.of(), Set.of(), fields, meanings, categories)
        .retain(name::equals);
  }

  /** The entries for a file of this schema. */
  public Map<String, String> toEntries(LogicalField root) {
    Map<String, String> footer = new LinkedHashMap<>(others);
    // Arrow's comes last, since it holds a copy of the others.
    entries.entrySet().stream()
        .sorted(Comparator.comparing(entry -> entry.getKey().equals(ArrowSchema.KEY)))
        .forEach(entry -> entry.getValue().write(root, categories, footer));
    return footer;
  }
}
