package dev.divvy.table.internal.format.parquet.footer;

import dev.divvy.table.internal.value.JsonValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code pandas}: each column's dtype, and which columns are the index.
 *
 * @param index the columns that hold it
 * @param columns by their names in the file
 * @param rest the whole entry, for what else it has
 */
record PandasMetadata(List<String> index, Map<String, Object> columns, Object rest)
    implements FooterEntry {
  static final String KEY = "pandas";

  private static final String UNNAMED_INDEX = "__index_level_0__";

  static PandasMetadata parse(String text) {
    Map<String, @Nullable Object> entry = Json.object(JsonValues.parse(text));
    Map<String, Object> columns = new LinkedHashMap<>();
    for (Object listed : Json.array(entry.get("columns"))) {
      Map<String, @Nullable Object> column = Json.object(listed);
      columns.put(String.valueOf(column.getOrDefault("field_name", column.get("name"))), column);
    }
    List<String> index =
        Json.array(entry.get("index_columns")).stream()
            .filter(String.class::isInstance)
            .map(String.class::cast)
            .toList();
    return new PandasMetadata(index, columns, entry);
  }

  /**
   * The range that labels a file's rows. pandas ignores one of another length, and so does this.
   */
  Optional<RangeIndex> range(LogicalField root, long rows) {
    List<?> levels = Json.array(Json.get(rest, "index_columns"));
    Object level = levels.size() == 1 ? levels.get(0) : null;
    if (!(Json.get(level, "start") instanceof Long start
        && Json.get(level, "stop") instanceof Long stop
        && Json.get(level, "step") instanceof Long step
        && step != 0
        && Math.max(0, -Math.floorDiv(start - stop, step)) == rows)) {
      return Optional.empty();
    }
    Object name = Json.get(level, "name");
    String column =
        name == null || root.child(name.toString()).isPresent() ? UNNAMED_INDEX : name.toString();
    return Optional.of(
        new RangeIndex(column, start, step, name == null && start == 0 && step == 1));
  }

  /** The entry for a file in which its range has become this column. */
  PandasMetadata withIndex(String column) {
    Map<String, @Nullable Object> described = new LinkedHashMap<>();
    described.put("name", Json.get(Json.array(Json.get(rest, "index_columns")).get(0), "name"));
    described.put("field_name", column);
    described.put("pandas_type", "int64");
    described.put("numpy_type", "int64");
    described.put("metadata", null);
    return new PandasMetadata(
        List.of(column),
        Json.union(columns, Map.of(column, described), (old, fresh) -> fresh),
        rest);
  }

  /** A column that has a name may be the index in some files, and not in others. */
  static Optional<Meaning> index(String column) {
    return column.startsWith("__index_level_")
        ? Optional.empty()
        : Optional.of(new Meaning(List.of(column), "the pandas index", false, null));
  }

  /** fastparquet writes no Arrow schema, and has only this to tell a time zone by. */
  @Override
  public void describe(LogicalField root, Consumer<Meaning> meanings) {
    for (LogicalField field : root.children()) {
      if (index.contains(field.name())) {
        index(field.name()).ifPresent(meanings);
      }
      if (Json.get(columns.get(field.name()), "metadata", "timezone") instanceof String zone) {
        Meaning.timeZone(field, zone).ifPresent(meanings);
      }
    }
  }

  @Override
  public Map<LogicalField, Boolean> categoricals(LogicalField root) {
    Map<LogicalField, Boolean> found = new LinkedHashMap<>();
    for (LogicalField field : root.children()) {
      if (isCategorical(columns.get(field.name()))) {
        found.put(
            field,
            Objects.equals(Json.get(columns.get(field.name()), "metadata", "ordered"), true));
      }
    }
    return found;
  }

  private static boolean isCategorical(@Nullable Object column) {
    return "categorical".equals(Json.get(column, "pandas_type"));
  }

  private static String dtype(Object column) {
    return String.valueOf(Json.get(column, "numpy_type"));
  }

  @Override
  public FooterEntry merge(FooterEntry entry) {
    PandasMetadata other = (PandasMetadata) entry;
    Map<String, @Nullable Object> both = Json.object(rest);
    if (both.get("attributes") instanceof Map<?, ?> own) {
      both.put(
          "attributes",
          Json.agreed(
              Json.object(own),
              Json.get(other.rest, "attributes") instanceof Map<?, ?> theirs
                  ? Json.object(theirs)
                  : Map.of()));
    }
    return new PandasMetadata(
        Stream.concat(index.stream(), other.index.stream()).distinct().toList(),
        Json.union(columns, other.columns, (a, b) -> rank(b) > rank(a) ? b : a),
        both);
  }

  /** NumPy's integers turn into floats beside a null, so a dtype that has nulls of its own wins. */
  private static int rank(Object column) {
    return "empty".equals(Json.get(column, "pandas_type"))
        ? -1
        : isCategorical(column)
            ? 2
            : dtype(column).matches("(U?Int|Float)\\d+|boolean|.*\\[pyarrow]") ? 1 : 0;
  }

  @Override
  public FooterEntry withNulls(Set<String> missing) {
    Map<String, Object> changed = new LinkedHashMap<>(columns);
    changed.replaceAll(
        (name, column) ->
            missing.contains(name)
                    && !index.contains(name)
                    && !isCategorical(column)
                    && dtype(column).matches("u?int\\d+")
                ? Json.with(column, "numpy_type", withOwnNulls(dtype(column)))
                : column);
    return new PandasMetadata(index, changed, rest);
  }

  @Override
  public FooterEntry withTypesOf(LogicalField root, Set<List<String>> widened) {
    Map<String, Object> changed = new LinkedHashMap<>(columns);
    for (List<String> path : widened) {
      root.child(path.get(0))
          .ifPresent(
              field ->
                  changed.computeIfPresent(field.name(), (name, column) -> retyped(column, field)));
    }
    return new PandasMetadata(index, changed, rest);
  }

  @Override
  public FooterEntry withOrdinaryList(LogicalField root, List<String> path) {
    Map<String, Object> changed = new LinkedHashMap<>(columns);
    changed.computeIfPresent(
        path.get(0), (name, column) -> Json.with(column, "numpy_type", "object"));
    return new PandasMetadata(index, changed, rest);
  }

  /** With the dtype {@code object}, pandas goes by Arrow's type. */
  private static Object retyped(Object column, LogicalField field) {
    String stored =
        TypeWords.of(field.element(), field.logical())
            .replace("double", "float64")
            .replaceFirst("^float$", "float32");
    if (stored.matches("(u?int|float)\\d+")) {
      return Json.with(
          Json.with(column, "pandas_type", stored),
          "numpy_type",
          rank(column) > 0 ? withOwnNulls(stored) : stored);
    }
    String unit =
        stored.endsWith("milliseconds") ? "ms" : stored.endsWith("microseconds") ? "us" : "ns";
    return Json.with(
        column,
        "numpy_type",
        dtype(column).startsWith("datetime64")
            ? dtype(column).replaceFirst("\\[\\w+", "[" + unit)
            : "object");
  }

  private static String withOwnNulls(String dtype) {
    return dtype.replace("u", "U").replace("i", "I").replace("f", "F");
  }

  /** An index that moves into folder names stays the index. pandas skips one that is gone. */
  @Override
  public FooterEntry retain(Predicate<String> kept) {
    return new PandasMetadata(index, Json.retain(columns, kept.or(index::contains)), rest);
  }

  @Override
  public void write(
      LogicalField root, Map<List<String>, Categories> categories, Map<String, String> footer) {
    List<Object> listed = new ArrayList<>();
    columns.forEach(
        (name, column) -> {
          Categories values = categories.get(List.of(name));
          listed.add(
              values == null || !isCategorical(column)
                  ? column
                  : Json.with(
                      Json.with(column, "numpy_type", "int" + values.indexBits()),
                      "metadata",
                      Json.with(
                          Json.get(column, "metadata"), "num_categories", values.maxCount())));
        });
    footer.put(
        KEY,
        JsonValues.toJson(Json.with(Json.with(rest, "index_columns", index), "columns", listed)));
  }
}
