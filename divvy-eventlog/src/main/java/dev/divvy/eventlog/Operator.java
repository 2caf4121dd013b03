package dev.divvy.eventlog;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One node of a SQL plan.
 *
 * @param text as Spark prints it, but without the numbers of its columns. It holds the user's
 *     literals, so it is searched and never shown.
 * @param columns the names of those that a filter tests, or the keys of an exchange, which may be
 *     shown
 * @param scan what it reads, if it reads stored data
 * @param metrics the ids of those that matter, by their names
 */
record Operator(
    String name,
    String text,
    List<String> columns,
    @Nullable Scan scan,
    Map<String, Long> metrics) {
  private static final int MAX_TEXT = 400;

  /** What is kept of the end of a long text. */
  private static final Pattern TELLING =
      Pattern.compile(
          "Bucketed: true|(Full|Left|Right)(Outer|Semi|Anti)|empty2null\\(|bucket columns|, (Parquet|CSV|JSON), |(?i:maxRecordsPerFile)");

  private static final Pattern COLUMN_NUMBER = Pattern.compile("#\\d+L?");
  private static final Pattern METRIC =
      Pattern.compile(
          "number of .*|output rows|scan time|size of files read|written output|records read|shuffle records written|metadata time|job commit time");
  private static final Pattern PARTITIONING =
      Pattern.compile("(?s)Exchange (\\w+)(?:\\((?:(.*), )?(\\d{1,9})\\))?(?:, (\\w+).*|, \\[.*)?");
  private static final Pattern COMPUTING =
      Pattern.compile(
          "(?s)(Project|Filter) .*\\b(?!cast|isnotnull|isnull|empty2null)\\w+\\(.*|(File)?Scan (csv|json|xml) .*");
  private static final Pattern HEAVY =
      Pattern.compile(
          ".*(Join|Window|Python|Pandas|Arrow|Generate|Expand|MapElements|MapPartitions|MapGroups|CartesianProduct).*");

  /**
   * How an exchange moves rows.
   *
   * @param keys empty for none
   * @param origin such as {@code REPARTITION_BY_NUM}, or {@code ENSURE_REQUIREMENTS} if the user
   *     did not ask for it
   */
  record Partitioning(String kind, String keys, int count, String origin) {
    boolean isAsked() {
      return origin.startsWith("REPARTITION")
          || (kind.equals("RoundRobinPartitioning") && !origin.startsWith("REBALANCE"));
    }

    /** Whether it is a {@code repartition} without keys. */
    boolean dealsOut() {
      return isAsked() && kind.matches("RoundRobinPartitioning|SinglePartition");
    }

    boolean isByHash() {
      return kind.equals("hashpartitioning");
    }

    /** Whether its purpose is to spread rows evenly. */
    boolean spreads() {
      return kind.equals("RoundRobinPartitioning") || origin.startsWith("REBALANCE");
    }
  }

  static Operator of(JsonObject node, PlanColumns known) {
    Map<String, Long> metrics = new HashMap<>();
    node.list("metrics", JsonObject.class).stream()
        .filter(metric -> METRIC.matcher(metric.text("name")).matches())
        .forEach(
            metric -> metrics.put(metric.text("name").intern(), metric.number("accumulatorId")));
    String text = withoutNumbers(node.text("simpleString"));
    // Adaptive execution's reader got its name in Spark 3.2.
    String name = node.text("nodeName").strip().replace("CustomShuffleReader", "AQEShuffleRead");
    // A long list of columns would hide a function at its end.
    String kept =
        text.length() <= MAX_TEXT || name.equals("Exchange")
            ? text
            : text.substring(0, MAX_TEXT)
                + TELLING
                    .matcher(text)
                    .results()
                    .map(found -> " " + found.group())
                    .collect(Collectors.joining())
                + (COMPUTING.matcher(text).matches() ? " …(" : " …");
    return new Operator(
        name.intern(),
        kept,
        columnsOf(name, node.text("simpleString"), known),
        Scan.of(name, kept, node.child("metadata")),
        Map.copyOf(metrics));
  }

  static String withoutNumbers(String text) {
    return COLUMN_NUMBER.matcher(text).replaceAll("");
  }

  private static List<String> columnsOf(String name, String text, PlanColumns known) {
    if (name.equals("Filter")) {
      return known.usedBy(text);
    }
    Matcher parts = PARTITIONING.matcher(text);
    return parts.matches() && parts.group(2) != null ? known.namesIn(parts.group(2)) : List.of();
  }

  /** Whether it does work for each row that is worth spreading over cores. */
  boolean computes() {
    return text.endsWith("…(")
        || COMPUTING.matcher(text).matches()
        || HEAVY.matcher(name).matches();
  }

  boolean countsRows() {
    return rowCounter() >= 0;
  }

  /** How many rows it has given in a task. */
  long rowsIn(TaskMetrics task) {
    return task.metric(rowCounter());
  }

  private long rowCounter() {
    return metrics.getOrDefault("number of output rows", metrics.getOrDefault("output rows", -1L));
  }

  boolean is(String kind) {
    return name.contains(kind);
  }

  /** Spark 3.0 says only whether it may change the count, and older releases say nothing. */
  private static String originOf(String printed) {
    return printed.equals("false") ? "REPARTITION_BY_NUM" : printed;
  }

  /** Of an exchange. */
  Partitioning partitioning() {
    Matcher parts = PARTITIONING.matcher(text);
    return !parts.matches()
        ? new Partitioning("", "", 1, "")
        : new Partitioning(
            parts.group(1),
            String.join(", ", columns),
            parts.group(3) == null ? 1 : Integer.parseInt(parts.group(3)),
            originOf(Objects.requireNonNullElse(parts.group(4), "")));
  }
}
