package dev.divvy.table.internal.inspect;

import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.report.Remedy;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.internal.spi.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Explains why queries on some files are slow, and keeps remedies from undoing what helps them. */
final class LayoutAdvisor {
  /** Ranges overlap if a look-up reads more than this share of the row groups. */
  private static final double OVERLAPPING = 0.5;

  private static final int MIN_PARTS = 4;
  private static final int MANY_FOLDERS = 100;
  private static final long SMALL_FOLDER = 1 << 20;

  /** Row groups of sorted rows are joined only so far that a file keeps about this many. */
  private static final int ROW_GROUPS_TO_KEEP = 64;

  private static final long FEWEST_ROWS = 10_000;

  private LayoutAdvisor() {}

  static Optional<Finding> ofFolders(
      List<FileSummary> files, List<String> keys, UsefulOrder order) {
    long folders =
        files.stream().map(file -> FileSummary.partitionFolder(file.path())).distinct().count();
    long bytes = files.stream().mapToLong(file -> file.bytes().orElse(0)).sum();
    if (folders < MANY_FOLDERS || bytes >= SMALL_FOLDER * folders) {
      return Optional.empty();
    }
    long rows = files.stream().mapToLong(FileSummary::rows).sum();
    return Optional.of(
        new Finding(
            Finding.Kind.TOO_MANY_FOLDERS,
            Amounts.count(folders, "partition folder")
                + " hold "
                + Amounts.count(rows / folders, "row")
                + " and "
                + Amounts.bytes(bytes / folders)
                + " each on average, so listing and opening them costs more than reading",
            flatten(keys, order)));
  }

  /** The keys become columns again, and lead the order, so that look-ups of them still skip. */
  private static Remedy flatten(List<String> keys, UsefulOrder order) {
    return new UsefulOrder(
            Stream.concat(keys.stream(), order.keys().stream()).toList(), order.isCurve())
        .addTo(
            new Remedy(
                "write them again with .flatten(true)", List.of("rebalance", "--flatten"), true));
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
      return new Finding(finding.kind(), finding.message());
    }
    List<String> command = new ArrayList<>(List.of("rebalance", "--in-place"));
    for (String option :
        finding.kind() == Finding.Kind.OVERLAPPING_RANGES
            ? List.of("--sort-by", "--cluster-by")
            : List.<String>of()) {
      int at = words.indexOf(option);
      command.addAll(at < 0 ? List.of() : words.subList(at, at + 2));
    }
    return new Finding(
        finding.kind(),
        finding.message(),
        new Remedy(
            "compact the table with InPlace.rebalance"
                + (command.size() > 2 ? ", in that order" : ""),
            command,
            true));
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

  /** Takes the look-ups of the columns that the user has asked about, and the order to be kept. */
  static Optional<Finding> ofLookups(List<Lookup> lookups, UsefulOrder order) {
    List<String> columns = lookups.stream().map(Lookup::column).toList();
    return lookups.stream()
        .filter(
            lookup ->
                lookup.hasStatistics()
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
                    reorder(
                        Stream.concat(
                                order.keys().stream()
                                    .limit(order.isCurve() ? order.keys().size() : 1)
                                    .map(LayoutAdvisor::withoutDirection),
                                columns.stream())
                            .distinct()
                            .toList())));
  }

  private static String withoutDirection(String term) {
    return term.replaceFirst("( desc)?( nulls first)?$", "");
  }

  /** Several columns can only all be served by clustering. */
  private static Remedy reorder(List<String> columns) {
    return new UsefulOrder(columns, columns.size() > 1).addTo(Remedy.REWRITE);
  }

  /**
   * The same finding, whose remedy leaves files that are in an order as easy to skip as they are.
   */
  static Finding keepingOrder(Finding finding, UsefulOrder order, long rows, long rowGroups) {
    Remedy remedy = finding.remedy();
    if (remedy == null
        || remedy.command().isEmpty()
        || order.keys().isEmpty()
        || remedy.command().stream().anyMatch(word -> word.matches("--(sort|cluster)-by"))) {
      return finding;
    }
    Remedy kept = order.addTo(remedy);
    long size =
        Math.max(Math.max(FEWEST_ROWS, rows / Math.max(1, rowGroups)), rows / ROW_GROUPS_TO_KEEP);
    return new Finding(
        finding.kind(),
        finding.message(),
        size >= 100_000
            ? kept
            : kept.and(
                ".rowGroupSize(Target.rows(" + size + "))",
                "--row-group-size",
                Long.toString(size)));
  }

  /** Whether small row groups are what lets queries skip, and are large enough to be worth that. */
  static boolean areSmallOnPurpose(UsefulOrder order, long rows, long rowGroups) {
    return !order.keys().isEmpty() && rows / Math.max(1, rowGroups) >= FEWEST_ROWS / 2;
  }
}
