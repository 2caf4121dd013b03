package dev.divvy.table.internal.spi;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@link Conventions} as members of a JSON object. What is not set is left out. */
public final class ConventionsJson {

  private ConventionsJson() {}

  public static void write(Conventions conventions, Map<String, Object> top) {
    WriteDefaults defaults = conventions.defaults();
    Map<String, Object> members = new LinkedHashMap<>();
    if (defaults.compression() != null) {
      members.put("compression", defaults.compression().toString());
    }
    if (defaults.size() != null) {
      members.put(
          defaults.size().unit() == Goal.Unit.ROWS ? "fileRows" : "fileBytes",
          defaults.size().amount());
    }
    members.put("sortBy", defaults.sortBy());
    members.put("clusterBy", defaults.clusterBy());
    members.put("schema", conventions.declared().stream().map(ConventionsJson::entryOf).toList());
    members.put("inferTypes", conventions.infersTypes());
    Map<String, Object> dialect = new TreeMap<>(conventions.dialect().values());
    dialect.replaceAll((option, value) -> value instanceof Character ? value.toString() : value);
    members.put("dialect", dialect);
    members.values().removeAll(List.of(List.of(), Map.of(), false));
    top.putAll(members);
  }

  private static Map<String, Object> entryOf(Column column) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("name", column.name());
    entry.put("type", column.toString().substring(column.name().length() + 1));
    if (column.format() != null && column.format().zone() != null) {
      entry.put("zone", column.format().zone().getId());
    }
    return entry;
  }

  public static Conventions read(Map<?, ?> top) {
    Goal size =
        top.get("fileBytes") instanceof Long bytes
            ? new Goal(Goal.Unit.BYTES, bytes, Goal.DEFAULT_TOLERANCE)
            : top.get("fileRows") instanceof Long rows
                ? new Goal(Goal.Unit.ROWS, rows, Goal.DEFAULT_TOLERANCE)
                : null;
    Compression codec =
        Stream.of(Compression.values())
            .filter(known -> known.toString().equals(top.get("compression")))
            .findFirst()
            .orElse(null);
    List<Column> declared = new ArrayList<>();
    for (Object entry : top.get("schema") instanceof List<?> listed ? listed : List.of()) {
      if (entry instanceof Map<?, ?> column
          && column.get("name") instanceof String name
          && column.get("type") instanceof String type) {
        columnOf(name, type, column.get("zone")).ifPresent(declared::add);
      }
    }
    FormatOptions dialect = FormatOptions.NONE;
    if (top.get("dialect") instanceof Map<?, ?> options) {
      for (Map.Entry<?, ?> option : options.entrySet()) {
        Object value = option.getValue();
        dialect =
            dialect.with(
                option.getKey().toString(),
                option.getKey().equals("escape") && value instanceof String text && !text.isEmpty()
                    ? (Object) text.charAt(0)
                    : value);
      }
    }
    return new Conventions(
        new WriteDefaults(
            size, codec, texts(top.get("sortBy")), texts(top.get("clusterBy")), false),
        declared,
        Objects.equals(top.get("inferTypes"), true),
        dialect);
  }

  /**
   * A type that this release cannot read only has to be declared again, and must not lock the rows
   * away.
   */
  private static Optional<Column> columnOf(String name, String type, @Nullable Object zone) {
    try {
      return Optional.of(
          Conventions.inZone(
              TypeNames.parseColumn(name, type), zone instanceof String id ? ZoneId.of(id) : null));
    } catch (BadInputException | DateTimeException e) {
      return Optional.empty();
    }
  }

  private static List<String> texts(@Nullable Object json) {
    return json instanceof List<?> listed
        ? listed.stream().map(String::valueOf).toList()
        : List.of();
  }
}
