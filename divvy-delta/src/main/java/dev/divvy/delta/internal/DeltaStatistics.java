package dev.divvy.delta.internal;

import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.type.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spells a new file's statistics as the log holds them. */
final class DeltaStatistics {
  private static final int DEFAULT_COLUMNS = 32;
  private static final DateTimeFormatter MILLISECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  /** A field that no list or map holds, and that is no struct. */
  record Leaf(List<String> path, List<String> storedPath, Type type) {
    static List<Leaf> allOf(List<TableField> fields) {
      return fields.stream()
          .flatMap(
              field ->
                  field.type() instanceof Type.Struct
                      ? allOf(field.children()).stream().map(leaf -> leaf.inside(field))
                      : Stream.of(
                          new Leaf(
                              List.of(field.name()), List.of(field.storedName()), field.type())))
          .toList();
    }

    private Leaf inside(TableField struct) {
      return new Leaf(
          Stream.concat(Stream.of(struct.name()), path.stream()).toList(),
          Stream.concat(Stream.of(struct.storedName()), storedPath.stream()).toList(),
          type);
    }

    String name() {
      return String.join(".", path);
    }
  }

  private final List<Leaf> indexed = new ArrayList<>();

  /** Takes the leaves that the files store, and those of them that the table is clustered by. */
  DeltaStatistics(List<Leaf> leaves, List<Leaf> clustering, Struct properties) {
    String named = properties.textOrNull("delta.dataSkippingStatsColumns");
    String count = properties.textOrNull("delta.dataSkippingNumIndexedCols");
    int first =
        count == null
            ? DEFAULT_COLUMNS
            : count.strip().matches("\\d{1,9}") ? Integer.parseInt(count.strip()) : leaves.size();
    for (int i = 0; i < leaves.size(); i++) {
      if (clustering.contains(leaves.get(i))
          || (named == null ? i < first : isAmong(leaves.get(i), named))) {
        indexed.add(leaves.get(i));
      }
    }
  }

  /** A struct's name stands for all that is in it. */
  private static boolean isAmong(Leaf leaf, String names) {
    return Stream.of(names.replace("`", "").toLowerCase(Locale.ROOT).split(",", -1))
        .anyMatch(
            name -> (leaf.name().toLowerCase(Locale.ROOT) + ".").startsWith(name.strip() + "."));
  }

  String toJson(long rows, FileStats stats) {
    Map<String, Object> json = Struct.of("numRecords", rows);
    for (Leaf leaf : indexed) {
      FileStats.Column column = stats.columns().get(leaf.path());
      if (column != null) {
        put(json, "minValues", leaf.storedPath(), bound(column.min(), false));
        // Spark takes NaN for the greatest number, and JSON cannot spell it.
        put(
            json,
            "maxValues",
            leaf.storedPath(),
            column.nans() > 0 ? null : bound(column.max(), true));
        put(json, "nullCount", leaf.storedPath(), column.nulls());
      }
    }
    json.put("tightBounds", true);
    return JsonValues.toJson(json);
  }

  @SuppressWarnings("unchecked") // Every struct's value is a map that this has made.
  private static void put(
      Map<String, Object> json, String name, List<String> below, @Nullable Object value) {
    if (value != null && below.isEmpty()) {
      json.put(name, value);
    } else if (value != null) {
      put(
          (Map<String, Object>) json.computeIfAbsent(name, first -> Struct.of()),
          below.get(0),
          below.subList(1, below.size()),
          value);
    }
  }

  /**
   * Null for a value that not all readers would parse. Times have milliseconds, and are rounded
   * outwards. A float has all the digits of its double, so that it is still a bound once its column
   * has been widened.
   */
  static @Nullable Object bound(@Nullable Object value, boolean isUpper) {
    if (value instanceof Instant moment) {
      Object local = bound(LocalDateTime.ofInstant(moment, ZoneOffset.UTC), isUpper);
      return local == null ? null : local + "Z";
    } else if (value instanceof LocalDateTime time) {
      LocalDateTime rounded = isUpper ? time.plusNanos(999_999) : time;
      return hasFourDigits(rounded.getYear()) ? MILLISECONDS.format(rounded) : null;
    } else if (value instanceof LocalDate day) {
      return hasFourDigits(day.getYear()) ? day.toString() : null;
    } else if (value instanceof Float number) {
      return bound(number.doubleValue(), isUpper);
    }
    return value instanceof String
            || (value instanceof Number number && Double.isFinite(number.doubleValue()))
        ? value
        : null;
  }

  private static boolean hasFourDigits(int year) {
    return year >= 1 && year <= 9999;
  }
}
