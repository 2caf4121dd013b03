package dev.divvy.table.internal.format.parquet.footer;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.JsonValues;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code huggingface}, which says that a number is a class label, or that bytes are an image. Its
 * reader infers any column that it does not list. The fingerprint that may stand beside the
 * features is a cache key for the very rows of one table, and is not kept.
 */
record HuggingFaceFeatures(Map<String, Object> features) implements FooterEntry {
  static final String KEY = "huggingface";

  private static final Set<String> PLAIN = Set.of("Value", "List", "LargeList", "Sequence");

  static HuggingFaceFeatures parse(String text) {
    Map<String, Object> features = new LinkedHashMap<>();
    Object listed = Json.get(Json.object(JsonValues.parse(text)), "info", "features");
    Json.object(Objects.requireNonNullElse(listed, Map.of()))
        .forEach((name, feature) -> features.put(name, requireNonNull(feature)));
    return new HuggingFaceFeatures(features);
  }

  @Override
  public void describe(LogicalField root, Consumer<Meaning> meanings) {
    for (LogicalField field : root.children()) {
      String special = special(features.get(field.name())).collect(Collectors.joining(", "));
      if (!special.isEmpty()) {
        meanings.accept(Meaning.visible(field, "Hugging Face's " + Meaning.brief(special)));
      }
    }
  }

  /** The features in or below one that say more than Arrow's types do. */
  private static Stream<String> special(@Nullable Object feature) {
    if (Json.get(feature, "_type") instanceof String type && !PLAIN.contains(type)) {
      Map<String, @Nullable Object> parameters = new TreeMap<>(Json.object(feature));
      parameters.keySet().removeAll(List.of("_type", "id", "decode"));
      parameters.values().removeIf(Objects::isNull);
      return Stream.of(type + " " + JsonValues.toJson(parameters));
    }
    Collection<?> inner =
        feature instanceof Map<?, ?> members
            ? members.values()
            : feature instanceof List<?> list ? list : List.of();
    return inner.stream().flatMap(HuggingFaceFeatures::special);
  }

  @Override
  public FooterEntry merge(FooterEntry other) {
    return new HuggingFaceFeatures(
        Json.union(features, ((HuggingFaceFeatures) other).features, (a, b) -> a));
  }

  @Override
  public FooterEntry withOrdinaryList(LogicalField root, List<String> path) {
    Map<String, Object> changed = new LinkedHashMap<>(features);
    changed.computeIfPresent(path.get(0), (name, feature) -> ofAnyLength(feature, path, 1));
    return new HuggingFaceFeatures(changed);
  }

  /** Takes the feature that the first {@code depth} names of the list's path lead to. */
  private static Object ofAnyLength(Object feature, List<String> path, int depth) {
    if (depth == path.size()) {
      return Json.get(feature, "length") instanceof Long
          ? Json.with(feature, "length", -1L)
          : feature;
    }
    String name = Json.get(feature, "_type") instanceof String ? "feature" : path.get(depth);
    Object inner = Json.get(feature, name);
    return inner == null ? feature : Json.with(feature, name, ofAnyLength(inner, path, depth + 1));
  }

  @Override
  public FooterEntry retain(Predicate<String> columns) {
    return new HuggingFaceFeatures(Json.retain(features, columns));
  }

  @Override
  public void write(
      LogicalField root, Map<List<String>, Categories> categories, Map<String, String> footer) {
    footer.put(KEY, JsonValues.toJson(Map.of("info", Map.of("features", features))));
  }
}
