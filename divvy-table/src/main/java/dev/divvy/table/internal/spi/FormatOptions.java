package dev.divvy.table.internal.spi;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options that only some formats know, such as CSV's delimiter. Each goes by the name of the
 * method that sets it, and a format reads those that it knows into a record of its own.
 */
public record FormatOptions(Map<String, Object> values) implements Serializable {
  public static final FormatOptions NONE = new FormatOptions(Map.of());

  /** A copy with a serializable value for an option, or with null, without that option. */
  public FormatOptions with(String name, @Nullable Object value) {
    Map<String, Object> all = new HashMap<>(values);
    all.compute(name, (key, old) -> value);
    return new FormatOptions(Map.copyOf(all));
  }

  /** These, and those of some others that they do not set. */
  public FormatOptions or(FormatOptions others) {
    Map<String, Object> all = new HashMap<>(others.values);
    all.putAll(values);
    return new FormatOptions(Map.copyOf(all));
  }

  public boolean has(String name) {
    return values.containsKey(name);
  }

  /** Returns null if the option was not given. */
  public <T> @Nullable T get(String name, Class<T> type) {
    return type.cast(values.get(name));
  }

  public <T> T get(String name, Class<T> type, T otherwise) {
    return type.cast(values.getOrDefault(name, otherwise));
  }

  /** The value of an option that lists columns, or none. */
  public List<String> names(String name) {
    return values.get(name) instanceof List<?> names
        ? names.stream().map(String.class::cast).toList()
        : List.of();
  }
}
