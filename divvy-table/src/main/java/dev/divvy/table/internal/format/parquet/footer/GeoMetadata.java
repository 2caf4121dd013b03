package dev.divvy.table.internal.format.parquet.footer;

import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.ValueText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code geo}, which makes a file GeoParquet.
 *
 * @param columns the geometries, by name
 * @param rest the whole entry, for what else it has
 */
record GeoMetadata(Map<String, Object> columns, Object rest) implements FooterEntry {
  static final String KEY = "geo";

  static final String DEFAULT_CRS = "OGC:CRS84";

  private static final String TYPES = "geometry_types";
  private static final String BOX = "bbox";

  /** What a reader may rely on for every row, and so only holds if it does for all. */
  private static final List<String> CLAIMS = List.of(BOX, "orientation", "covering");

  static GeoMetadata parse(String text) {
    Object entry = Json.object(JsonValues.parse(text));
    return new GeoMetadata(Json.objects(Json.get(entry, "columns")), entry);
  }

  /** Two releases of PROJ spell one system differently, so it goes by its id if it has one. */
  static Meaning crs(LogicalField field, @Nullable Object crs) {
    Object code = Json.get(crs, "id", "code");
    String name =
        code != null
            ? Json.get(crs, "id", "authority") + ":" + code
            : crs == null ? "that is unknown" : Meaning.brief(ValueText.format(crs));
    return Meaning.visible(field, "in the coordinate system " + name);
  }

  @Override
  public void describe(LogicalField root, Consumer<Meaning> meanings) {
    for (LogicalField field : root.children()) {
      if (columns.get(field.name()) instanceof Map<?, ?> column) {
        meanings.accept(crs(field, column.containsKey("crs") ? column.get("crs") : DEFAULT_CRS));
        meanings.accept(Meaning.stored(field, "encoded as " + column.get("encoding")));
        if (column.get("edges") instanceof String edges && !edges.equals("planar")) {
          meanings.accept(Meaning.visible(field, "drawn with " + edges + " edges"));
        }
        if (column.get("epoch") != null) {
          meanings.accept(Meaning.visible(field, "of the epoch " + column.get("epoch")));
        }
      }
    }
  }

  @Override
  public FooterEntry merge(FooterEntry other) {
    return new GeoMetadata(
        Json.union(columns, ((GeoMetadata) other).columns, GeoMetadata::mergeColumns), rest);
  }

  private static Object mergeColumns(Object a, Object b) {
    Map<String, @Nullable Object> merged = Json.object(a);
    CLAIMS.stream()
        .filter(claim -> !Objects.equals(merged.get(claim), Json.get(b, claim)))
        .forEach(merged::remove);
    around(Json.get(a, BOX), Json.get(b, BOX)).ifPresent(box -> merged.put(BOX, box));
    // No types stands for any.
    merged.put(
        TYPES,
        Json.get(a, TYPES) instanceof List<?> x
                && Json.get(b, TYPES) instanceof List<?> y
                && !x.isEmpty()
                && !y.isEmpty()
            ? Stream.concat(x.stream(), y.stream()).distinct().toList()
            : List.of());
    return merged;
  }

  /** The box around two, unless one of them wraps around the antimeridian. */
  private static Optional<List<Double>> around(@Nullable Object a, @Nullable Object b) {
    double[] x = corners(a);
    double[] y = corners(b);
    int half = x.length / 2;
    if (half == 0 || x.length != y.length || x[0] > x[half] || y[0] > y[half]) {
      return Optional.empty();
    }
    return Optional.of(
        IntStream.range(0, x.length)
            .mapToObj(i -> i < half ? Math.min(x[i], y[i]) : Math.max(x[i], y[i]))
            .toList());
  }

  private static double[] corners(@Nullable Object box) {
    return box instanceof List<?> numbers && numbers.stream().allMatch(Number.class::isInstance)
        ? numbers.stream().mapToDouble(number -> ((Number) number).doubleValue()).toArray()
        : new double[0];
  }

  @Override
  public FooterEntry retain(Predicate<String> kept) {
    return new GeoMetadata(Json.retain(columns, kept), rest)
        .edit(
            column -> {
              if (Json.get(column, "covering", BOX, "xmin") instanceof List<?> path
                  && !path.isEmpty()
                  && !kept.test(path.get(0).toString())) {
                column.remove("covering");
              }
            });
  }

  @Override
  public FooterEntry withUnknownRows() {
    return edit(
        column -> {
          column.keySet().removeAll(CLAIMS);
          column.put(TYPES, List.of());
        });
  }

  @Override
  public FooterEntry forSomeRows() {
    return edit(column -> column.remove(BOX));
  }

  private GeoMetadata edit(Consumer<Map<String, @Nullable Object>> change) {
    Map<String, Object> edited = new LinkedHashMap<>();
    columns.forEach(
        (name, column) -> {
          Map<String, @Nullable Object> copy = Json.object(column);
          change.accept(copy);
          edited.put(name, copy);
        });
    return new GeoMetadata(edited, rest);
  }

  @Override
  public void write(
      LogicalField root, Map<List<String>, Categories> categories, Map<String, String> footer) {
    if (!columns.isEmpty()) {
      Map<String, @Nullable Object> entry = Json.with(rest, "columns", columns);
      if (!columns.containsKey(String.valueOf(entry.get("primary_column")))) {
        entry.put("primary_column", columns.keySet().iterator().next());
      }
      footer.put(KEY, JsonValues.toJson(entry));
    }
  }
}
