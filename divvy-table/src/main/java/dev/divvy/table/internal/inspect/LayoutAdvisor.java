package dev.divvy.table.internal.inspect;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.report.Remedy;
import dev.divvy.table.internal.sort.LookupEstimator;
import dev.divvy.table.internal.spi.DataFile;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Explains why queries on some files are slow, and keeps remedies from undoing what helps them. */
final class LayoutAdvisor {
  /** Ranges overlap if a look-up reads more than this share of the row groups. */
  private static final double OVERLAPPING = 0.5;

  /**
   * Where a look-up finds more than this share of the rows, no order brings it safely below that.
   */
  private static final double MOST_FOUND = 0.375;

  private static final int MAX_CLUSTERED = 8;
  private static final int MIN_PARTS = 4;
  private static final int MANY_FOLDERS = 100;
  private static final long SMALL_FOLDER = 1 << 20;

  /** Row groups of sorted rows are joined only so far that a file keeps about this many. */
  private static final int ROW_GROUPS_TO_KEEP = 64;

  private static final long FEWEST_ROWS = 10_000;

  /** Left to itself, the writer makes row groups of ordered rows of about these sizes at most. */
  private static final long USUAL_ROWS = 100_000;

  private static final long USUAL_BYTES = 32 << 20;

  private LayoutAdvisor() {}

  static Optional<Finding> ofFolders(Extent extent, List<String> keys, UsefulOrder order) {
    long folders = extent.folders();
    long bytes = extent.bytes();
    if (folders < MANY_FOLDERS || bytes >= SMALL_FOLDER * folders) {
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            Finding.Kind.TOO_MANY_FOLDERS,
            Amounts.count(folders, "partition folder")
                + " hold "
                + Amounts.count(extent.rows() / folders, "row")
                + " and "
                + Amounts.bytes(bytes / folders)
                + " each on average, so listing and opening them costs more than reading",
            flatten(keys, order, extent)));
  }

  /** The keys become columns again, and lead the order, so that look-ups of them still skip. */
  private static Remedy flatten(List<String> keys, UsefulOrder order, Extent extent) {
    return inOrder(
        new Remedy("write them again with .flatten(true)", List.of("rebalance", "--flatten"), true),
        new UsefulOrder(
            Stream.concat(keys.stream(), order.keys().stream()).toList(), order.isCurve(), true),
        extent.flattened());
  }

  static Optional<Finding> ofDeletes(List<DataFile> files) {
    return Optional.of(files.stream().filter(data -> !data.deletes().isEmpty()).count())
        .filter(count -> count > 0)
        .map(
            count ->
                new Finding(
                    Finding.Kind.DELETED_ROWS,
                    "deletes apply to "
                        + Amounts.number(count)
                        + " of "
                        + Amounts.count(files.size(), "file")
                        + ", and every query has to apply them again",
                    Remedy.REWRITE));
  }

  /**
   * A copy of a table that has a log is no such table. So a remedy is a compaction, or there is
   * none.
   */
  static Finding inPlace(Finding finding) {
    List<String> words = finding.remedy() == null ? List.of() : finding.remedy().command();
    if (!words.contains("rebalance")
        || words.contains("--flatten")
        || words.contains("--partition-by")
        || finding.kind() == Finding.Kind.NO_STATISTICS) {
      return new Finding(finding.kind(), finding.text());
    }
    Remedy remedy =
        new Remedy(
            Message.of("compact the table with ", Option.IN_PLACE).toString(),
            List.of("rebalance", "--in-place"),
            true);
    boolean reorders = finding.kind() == Finding.Kind.OVERLAPPING_RANGES;
    for (int at = 1; at + 1 < words.size(); at += 2) {
      String option = words.get(at);
      String value = words.get(at + 1);
      if (option.equals("--rows")) {
        remedy = remedy.and("Target.rows(" + value + ")", option, value);
      } else if (option.equals("--row-group-size")) {
        remedy = withRowGroups(remedy, Long.parseLong(value));
      } else if (reorders) {
        remedy =
            new UsefulOrder(List.of(value.split(",", -1)), option.equals("--cluster-by"), true)
                .addTo(remedy);
      }
    }
    // A compaction looks inside files of good sizes only if it is told what to look for.
    if (finding.kind() == Finding.Kind.SMALL_ROW_GROUPS && !words.contains("--row-group-size")) {
      remedy = remedy.and(".rowGroupSize(Target.size(\"32MB\"))", "--row-group-size", "32MB");
    }
    return new Finding(finding.kind(), finding.text(), remedy);
  }

  private static Remedy withRowGroups(Remedy remedy, long rows) {
    return remedy.and(
        ".rowGroupSize(Target.rows(" + rows + "))", "--row-group-size", Long.toString(rows));
  }

  static Optional<Finding> ofStatistics(int without, int files) {
    return Optional.of(without)
        .filter(count -> count > 0)
        .map(
            count ->
                new Finding(
                    Finding.Kind.NO_STATISTICS,
                    Amounts.number(count)
                        + " of "
                        + Amounts.count(files, "file")
                        + (count == 1 ? " has" : " have")
                        + " no min/max statistics, so no query can skip any of their rows",
                    Remedy.REWRITE));
  }

  /**
   * Takes values of the columns that the user has asked about, their look-ups, and the order to be
   * kept.
   */
  static Optional<Finding> ofLookups(
      List<LookupEstimator> probes, List<Lookup> lookups, UsefulOrder order, Extent extent) {
    List<String> columns =
        probes.stream()
            .filter(values -> values.areStored() && values.shareFound() <= MOST_FOUND)
            .map(LookupEstimator::column)
            .limit(MAX_CLUSTERED)
            .toList();
    List<String> kept =
        order.keys().stream()
            .limit(order.isCurve() ? order.keys().size() : 1)
            .map(LayoutAdvisor::withoutDirection)
            .limit(MAX_CLUSTERED - columns.size())
            .toList();
    List<String> keys = Stream.concat(kept.stream(), columns.stream()).distinct().toList();
    // Several columns can only all be served by clustering.
    UsefulOrder wanted = new UsefulOrder(keys, keys.size() > 1, true);
    return lookups.stream()
        .filter(
            lookup ->
                columns.contains(lookup.column())
                    && lookup.hasStatistics()
                    && lookup.rowGroups() >= MIN_PARTS
                    && lookup.shareOfRowGroups() > OVERLAPPING)
        .findFirst()
        .map(
            lookup ->
                new Finding(
                    Finding.Kind.OVERLAPPING_RANGES,
                    "a look-up of "
                        + lookup.column()
                        + " reads "
                        + lookup
                        + ", since their ranges overlap",
                    inOrder(Remedy.REWRITE, wanted, extent)));
  }

  private static String withoutDirection(String term) {
    return term.replaceFirst("( desc)?( nulls first)?$", "");
  }

  /** An order helps only if the rows lie in enough row groups, so the remedy may size those too. */
  private static Remedy inOrder(Remedy remedy, UsefulOrder order, Extent extent) {
    long size =
        Math.max(
            Math.max(FEWEST_ROWS, extent.rowsOfARowGroup()), extent.rows() / ROW_GROUPS_TO_KEEP);
    if (order.isMeant()) {
      size = Math.min(size, extent.rowsToMake(order.rowGroupsNeeded()));
    }
    Remedy ordered = order.addTo(remedy);
    return extent.rowGroups() == 0
            || size >= USUAL_ROWS
            || size * (double) extent.bytes() >= USUAL_BYTES * (double) extent.rows()
        ? ordered
        : withRowGroups(ordered, size);
  }

  /**
   * The same finding, whose remedy leaves files that are in an order as easy to skip as they are.
   */
  static Finding keepingOrder(Finding finding, UsefulOrder order, Extent extent) {
    Remedy remedy = finding.remedy();
    if (remedy == null
        || remedy.command().isEmpty()
        || order.keys().isEmpty()
        || remedy.command().stream().anyMatch(word -> word.matches("--(sort|cluster)-by"))) {
      return finding;
    }
    return new Finding(finding.kind(), finding.text(), inOrder(remedy, order, extent));
  }

  /**
   * Whether small row groups are what lets queries skip. They are if they are large enough to be
   * worth that, or if there are no more of them than a remedy would make.
   */
  static boolean areSmallOnPurpose(UsefulOrder order, Extent extent) {
    long rows = extent.rowsOfARowGroup();
    return !order.keys().isEmpty()
        && (rows >= FEWEST_ROWS / 2
            || (order.isMeant() && 2 * rows >= extent.rowsToMake(order.rowGroupsNeeded())));
  }
}
