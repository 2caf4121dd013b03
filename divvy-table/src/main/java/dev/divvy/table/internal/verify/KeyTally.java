package dev.divvy.table.internal.verify;

import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.verify.Unmatched.Counts;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds up what has become of the keys of two tables, and keeps an example of each fault. */
final class KeyTally {
  private static final int MAX_KEY = 200;

  private record Example(String key, KeyRows rows) {}

  Counts rows = new Counts(0, 0);
  Counts only = new Counts(0, 0);
  long changed;
  long repeated;

  private final long[] changedByColumn;
  private @Nullable Example firstDifferent;
  private @Nullable Example firstRepeated;

  KeyTally(int columns) {
    this.changedByColumn = new long[columns];
  }

  KeyTally add(String key, KeyRows found) {
    rows = rows.plus(found.all());
    if (found.isChange()) {
      changed++;
      found.changedColumns().forEach(column -> changedByColumn[column]++);
    } else {
      only = only.plus(found.unmatched());
    }
    if (found.differ()) {
      firstDifferent = first(firstDifferent, new Example(key, found));
    }
    if (found.repeats()) {
      repeated++;
      firstRepeated = first(firstRepeated, new Example(key, found));
    }
    return this;
  }

  KeyTally addAll(KeyTally more) {
    rows = rows.plus(more.rows);
    only = only.plus(more.only);
    changed += more.changed;
    repeated += more.repeated;
    Arrays.setAll(
        changedByColumn, column -> changedByColumn[column] + more.changedByColumn[column]);
    firstDifferent = first(firstDifferent, more.firstDifferent);
    firstRepeated = first(firstRepeated, more.firstRepeated);
    return this;
  }

  /** Adds keys that each side has once, with the same values. */
  KeyTally addPairs(long count) {
    rows = rows.plus(new Counts(count, count));
    return this;
  }

  /** The one with the lesser key, so that threads do not decide it. */
  private static @Nullable Example first(@Nullable Example x, @Nullable Example y) {
    return x == null || (y != null && y.key().compareTo(x.key()) < 0) ? y : x;
  }

  /** Takes the names of all columns, and leaves out those without a change. */
  Map<String, Long> changedByColumn(List<String> names) {
    Map<String, Long> counts = new LinkedHashMap<>();
    IntStream.range(0, names.size())
        .filter(column -> changedByColumn[column] > 0)
        .forEach(column -> counts.merge(names.get(column), changedByColumn[column], Long::sum));
    return Collections.unmodifiableMap(counts);
  }

  /** The rows of the first key that differs, if they are a change. */
  Optional<KeyRows> firstChange() {
    return Optional.ofNullable(firstDifferent).map(Example::rows).filter(KeyRows::isChange);
  }

  /**
   * Takes the names of the key's columns and of all, and the values of the {@link #firstChange}.
   */
  Optional<String> difference(List<String> key, List<String> names, @Nullable ChangedCell cell) {
    if (firstDifferent == null) {
      return Optional.empty();
    }
    KeyRows found = firstDifferent.rows();
    String fault =
        cell != null
            ? changeOf(found.changedColumns().mapToObj(names::get).toList(), cell)
            : found.all().b() == 0
                ? "is in A but not in B"
                : found.all().a() == 0
                    ? "is in B but not in A"
                    : found.all().a() == found.all().b()
                        ? "has other rows in B than in A"
                        : timesOf(found);
    return Optional.of(shown(key, firstDifferent) + " " + fault);
  }

  private static String changeOf(List<String> columns, ChangedCell first) {
    return "differs in "
        + ColumnNames.list(columns)
        + (columns.size() == 1 ? ": " : ": '" + columns.get(0) + "' is ")
        + first.describe();
  }

  /** Takes the names of the key's columns. */
  Optional<Finding> repetition(List<String> key) {
    return Optional.ofNullable(firstRepeated)
        .map(
            example ->
                new Finding(
                    Finding.Kind.REPEATED_KEY,
                    "more than one row of a side has the same key, for %s; %s %s"
                        .formatted(
                            Amounts.count(repeated, "key"),
                            shown(key, example),
                            timesOf(example.rows()))));
  }

  private static String shown(List<String> key, Example example) {
    return String.join(",", key) + "=" + TerminalEscaper.abbreviate(example.key(), MAX_KEY);
  }

  private static String timesOf(KeyRows found) {
    return "is in A "
        + Amounts.count(found.all().a(), "time")
        + " and in B "
        + Amounts.count(found.all().b(), "time");
  }
}
