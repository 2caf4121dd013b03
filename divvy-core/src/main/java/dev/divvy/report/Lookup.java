package dev.divvy.report;

import dev.divvy.internal.text.Amounts;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What an engine must read to find one value of a column, if it skips all that the files'
 * statistics rule out. The figures are means over a sample of the column's values.
 *
 * @param files the range of each
 * @param rowGroups how many the files have; one without statistics counts as one
 * @param rowGroupsRead how many of them a look-up reads
 * @param hasStatistics whether any file states bounds for this column
 */
public record Lookup(
    String column, List<Range> files, long rowGroups, double rowGroupsRead, boolean hasStatistics)
    implements Serializable {
  /**
   * From a file's least value to its greatest. Each end is the share of all values that lie before
   * it, from 0 to 1.
   */
  public record Range(String path, double from, double to) implements Serializable {}

  /** The share of the files that a look-up reads, from 0 to 1. */
  public double shareOfFiles() {
    return files.stream().mapToDouble(file -> file.to() - file.from()).average().orElse(0);
  }

  /** The share of the row groups that a look-up reads, from 0 to 1. */
  public double shareOfRowGroups() {
    return rowGroupsRead / Math.max(1, rowGroups);
  }

  /** Joins the look-ups of several sets of files, column by column. */
  public static List<Lookup> join(List<Lookup> all) {
    return all.stream()
        .collect(Collectors.groupingBy(Lookup::column, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            parts ->
                new Lookup(
                    parts.get(0).column,
                    parts.stream().flatMap(part -> part.files.stream()).toList(),
                    parts.stream().mapToLong(Lookup::rowGroups).sum(),
                    parts.stream().mapToDouble(Lookup::rowGroupsRead).sum(),
                    parts.stream().anyMatch(Lookup::hasStatistics)))
        .toList();
  }

  /** The same, with the files under other names. */
  public Lookup named(List<String> paths) {
    return new Lookup(
        column,
        IntStream.range(0, files.size())
            .mapToObj(i -> new Range(paths.get(i), files.get(i).from(), files.get(i).to()))
            .toList(),
        rowGroups,
        rowGroupsRead,
        hasStatistics);
  }

  /** Such as {@code 25% of 4 files and 5% of 20 row groups}. */
  @Override
  public String toString() {
    String ofFiles = percent(shareOfFiles()) + " of " + Amounts.count(files.size(), "file");
    return !hasStatistics
        ? ofFiles + " (no statistics for it)"
        : rowGroups <= files.size()
            ? ofFiles
            : ofFiles
                + " and "
                + percent(shareOfRowGroups())
                + " of "
                + Amounts.count(rowGroups, "row group");
  }

  private static String percent(double share) {
    return Amounts.decimal(100 * share, share < 0.1 ? 1 : 0) + "%";
  }
}
