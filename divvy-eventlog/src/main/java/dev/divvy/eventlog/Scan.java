package dev.divvy.eventlog;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an operator reads of stored data. Only the format may be shown.
 *
 * @param format such as {@code csv}, or {@code load} if the plan does not say
 * @param location of the files, or else the operator's whole text
 * @param folders the filters that choose partition folders
 * @param filters those that may skip rows by their values; empty if there are none
 */
record Scan(String format, String location, String folders, String filters, Set<String> columns) {
  /** A scan's name may go on with a table's name or a path. */
  private static final Pattern FORMAT = Pattern.compile("(?:Gpu|Photon|Comet)?Scan (\\w+)(?: |$)");

  private static final Pattern FIELD = Pattern.compile("(\\w+):");
  private static final Pattern NOT_BY_VALUE =
      Pattern.compile("(?i)isnotnull\\([^()]*\\)|[\\[\\], ]");

  /** Returns null for any other operator. */
  static @Nullable Scan of(String name, String text, JsonObject metadata) {
    String location = metadata.text("Location");
    if (location.isEmpty() && !name.startsWith("BatchScan") && !name.startsWith("Scan hive")) {
      return null;
    }
    Matcher format = FORMAT.matcher(name);
    String pushed = metadata.text("PushedFilters");
    String filters = pushed.isEmpty() ? metadata.text("DataFilters") : pushed;
    return new Scan(
        format.lookingAt() && !location.isEmpty()
            ? format.group(1).toLowerCase(Locale.ROOT)
            : "load",
        (location.isEmpty() ? text : location).intern(),
        Operator.withoutNumbers(metadata.text("PartitionFilters")),
        Operator.withoutNumbers(
            filters.isEmpty() ? text : NOT_BY_VALUE.matcher(filters).replaceAll("")),
        FIELD
            .matcher(metadata.text("ReadSchema"))
            .results()
            .map(field -> field.group(1).intern())
            .collect(Collectors.toUnmodifiableSet()));
  }

  String call() {
    return "read." + format + "(…)";
  }

  boolean isColumnar() {
    return format.matches("parquet|orc");
  }

  /** Whether all bytes are read, whatever the columns and the filters. */
  boolean isText() {
    return format.matches("csv|json|text|xml");
  }
}
