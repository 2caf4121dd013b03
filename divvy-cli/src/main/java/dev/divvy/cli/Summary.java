package dev.divvy.cli;

import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.text.TerminalEscaper;
import dev.divvy.report.Failure;
import dev.divvy.report.Finding;
import dev.divvy.report.Lookup;
import dev.divvy.report.Remedy;
import dev.divvy.table.Comparison;
import dev.divvy.table.FileSet;
import dev.divvy.table.Inspection;
import dev.divvy.table.VacuumResult;
import dev.divvy.table.WriteResult;
import dev.divvy.table.internal.scan.FileSummary;
import dev.divvy.table.type.Structure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What people are told of a result. {@link Rendering} lays it out. */
final class Summary {
  private static final int MAX_NAMED = 5;
  private static final int MAX_HEADER = 70;

  /**
   * A line of the summary.
   *
   * @param files those whose sizes are drawn below it
   */
  record Line(String label, String text, @Nullable FileSet files) {}

  /**
   * What was found out about some files.
   *
   * @param rows of all of them, for the keys' shares
   * @param past what was wrong with an input that has now been rewritten
   * @param phrase puts a remedy into words
   */
  record Findings(
      List<Inspection.Key> keys,
      long rows,
      Forecasts forecasts,
      List<Finding> findings,
      List<Finding> past,
      Function<Remedy, String> phrase,
      boolean saysIfHealthy) {}

  final List<Line> lines = new ArrayList<>();
  @Nullable Findings advice;

  /** The pictures of the files' ranges, by their headings. */
  final Map<String, Lookup> lookups = new LinkedHashMap<>();

  List<Structure.ColumnSize> columns = List.of();

  /** The files that there are now, by their partition folder. */
  Map<String, FileSet> folders = Map.of();

  private Summary() {}

  static Summary of(
      WriteResult result,
      String output,
      boolean dryRun,
      Forecasts forecasts,
      Suggestion suggestion) {
    Summary summary = new Summary();
    if (!result.input().files().files().isEmpty()) {
      summary.addFiles("before", result.input().files());
      summary.addFiles("after", result.output());
    }
    summary.add(
        result.strategy().toString(),
        result.reason()
            + (result.shuffledRows() > 0
                ? " (" + Amounts.count(result.shuffledRows(), "row") + " shuffled)"
                : ""));
    summary.addLookups(result.input().lookups(), result.lookups());
    summary.folders = result.output().byKeyFolder();
    summary.addHeader(result.input());
    summary.addLeftOut(result.input());
    // What was wrong with the input's files is over. What asks for another verb is not.
    Map<Boolean, List<Finding>> isOver =
        Suggestion.forCommands(result).stream()
            .collect(Collectors.partitioningBy(Finding::isAboutInput));
    summary.advice =
        new Findings(
            List.of(),
            0,
            forecasts,
            isOver.getOrDefault(false, List.of()),
            isOver.getOrDefault(true, List.of()),
            suggestion::of,
            false);

    Map<String, List<String>> untouched = new TreeMap<>();
    result
        .untouched()
        .forEach(
            file ->
                untouched
                    .computeIfAbsent(Flags.in(file.text()), first -> new ArrayList<>())
                    .add(file.path()));
    untouched.forEach((reason, files) -> summary.add("left", reason + ": " + some(files)));
    result
        .dropped()
        .forEach(
            (reason, rows) ->
                summary.add(
                    dryRun ? "drops" : "dropped", Amounts.count(rows, "row") + " " + reason));
    if (result.loadedBefore() > 0) {
      summary.add("skipped", Amounts.count(result.loadedBefore(), "file") + ", loaded before");
    }
    if (result.replacedRows().isEmpty()) {
      summary.add(dryRun ? "replaces" : "replaced", "old files whose rows could not be counted");
    } else if (result.replacedRows().getAsLong() > 0) {
      summary.add(
          dryRun ? "replaces" : "replaced",
          Amounts.count(result.replacedRows().getAsLong(), "row"));
    }
    summary.add(dryRun ? "dry run" : "wrote", dryRun ? "nothing was written" : output);
    return summary;
  }

  static Summary of(Inspection found, Forecasts forecasts, Suggestion suggestion) {
    Summary summary = new Summary();
    summary.addFiles("files", found.files());
    List<FileSet.Entry> files = found.files().files();
    if (files.size() > 1 && !forecasts.equals(Forecasts.NONE)) {
      summary.add(
          "largest", file(Collections.max(files, Comparator.comparingLong(FileSet.Entry::rows))));
      summary.add(
          "smallest", file(Collections.min(files, Comparator.comparingLong(FileSet.Entry::rows))));
    }
    if (found.files().byKeyFolder().size() > 1) {
      summary.add(
          "folders",
          Amounts.number(found.files().byKeyFolder().size())
              + "; each partition folder is judged by itself");
    }
    if (found.deadBytes().orElse(0) > 0) {
      summary.add(
          "dead",
          Amounts.bytes(found.deadBytes().getAsLong())
              + " that the current version does not need; vacuum frees them after the retention");
    }
    found.structure().ifPresent(summary::addStructure);
    summary.addLookups(List.of(), found.lookups());
    summary.folders = found.files().byKeyFolder();
    summary.addLeftOut(found);
    summary.advice =
        new Findings(
            found.heaviestKeys(),
            found.files().rows(),
            forecasts,
            found.findings(),
            List.of(),
            suggestion::of,
            found.failures().isEmpty());
    return summary;
  }

  static Summary of(Comparison result) {
    Summary summary = new Summary();
    if (result.isSame()) {
      summary.add("same", "both hold " + Amounts.count(result.rowsOfA(), "row"));
    } else {
      summary.add("differ", result.difference().orElseThrow());
      if (result.changed() > 0) {
        summary.add(
            "changed",
            Amounts.count(result.changed(), "row")
                + ": "
                + result.changedByColumn().entrySet().stream()
                    .map(
                        column ->
                            Amounts.number(column.getValue()) + " in '" + column.getKey() + "'")
                    .collect(Collectors.joining(", ")));
      }
      summary.add(
          "A",
          Amounts.count(result.rowsOfA(), "row")
              + ", "
              + Amounts.number(result.onlyInA())
              + " with no match in B");
      summary.add(
          "B",
          Amounts.count(result.rowsOfB(), "row")
              + ", "
              + Amounts.number(result.onlyInB())
              + " with no match in A");
    }
    result.findings().forEach(summary::addFinding);
    return summary;
  }

  static Summary of(VacuumResult result, boolean dryRun) {
    Summary summary = new Summary();
    summary.add(
        "kept",
        result.olderThan().isZero()
            ? "the current version"
            : "the versions of the last " + Amounts.age(result.olderThan()));
    if (result.expiredSnapshots() > 0) {
      summary.add(
          dryRun ? "expires" : "expired", Amounts.count(result.expiredSnapshots(), "snapshot"));
    }
    summary.add(
        dryRun ? "deletes" : "deleted",
        Amounts.count(result.deleted().size(), "file")
            + ", "
            + Amounts.bytes(result.deletedBytes())
            + (dryRun && !result.deleted().isEmpty() ? ": " + some(result.deleted()) : ""));
    result.findings().forEach(summary::addFinding);
    if (dryRun) {
      summary.add("dry run", "nothing was changed");
    }
    return summary;
  }

  private void addFinding(Finding found) {
    add("found", found.kind() + ": " + Flags.in(found.text()));
  }

  private void addStructure(Structure structure) {
    columns = structure.columns();
    List<String> facts = new ArrayList<>();
    facts.add(
        structure.codecs().stream().allMatch("none"::equals)
            ? "not compressed"
            : "compressed with " + String.join(", ", structure.codecs()));
    structure
        .rowGroups()
        .ifPresent(
            count ->
                facts.addAll(
                    List.of(
                        Amounts.count(count, "row group"),
                        structure.sortedBy().isEmpty()
                            ? "no declared order"
                            : "sorted by " + String.join(", ", structure.sortedBy()))));
    add("layout", String.join("; ", facts));
  }

  private void addLookups(List<Lookup> before, List<Lookup> now) {
    for (Lookup lookup : now) {
      Optional<Lookup> old =
          before.stream().filter(each -> each.column().equals(lookup.column())).findFirst();
      add(
          "look-up",
          "a query for one value of "
              + lookup.column()
              + " reads "
              + lookup
              + old.map(each -> "; before, " + each).orElse(""));
      old.ifPresent(each -> lookups.put(each.column() + ", before", each));
      lookups.put(lookup.column() + (old.isPresent() ? ", after" : ""), lookup);
    }
  }

  /** Such as {@code long, 12% of the bytes}. */
  String describe(Structure.ColumnSize column) {
    long all = columns.stream().mapToLong(each -> each.bytes().orElse(0)).sum();
    return column.column().type()
        + (column.bytes().isPresent() && all > 0
            ? ", " + Amounts.share(column.bytes().getAsLong(), all) + " of the bytes"
            : "");
  }

  /** It lets the user see that a first row was taken for the header. */
  private void addHeader(Inspection input) {
    String header = String.join(", ", input.header());
    if (!header.isEmpty()) {
      add("header", TerminalEscaper.abbreviate(header, MAX_HEADER));
    }
  }

  private void addLeftOut(Inspection input) {
    if (!input.failures().isEmpty()) {
      add("failed", some(input.failures().stream().map(Failure::path).toList()));
    }
    if (!input.passedOver().isEmpty()) {
      add("not read", some(input.passedOver()));
    }
  }

  private void add(String label, String text) {
    lines.add(new Line(label, text, null));
  }

  private void addFiles(String label, FileSet files) {
    lines.add(new Line(label, sizes(files), files));
  }

  private static String some(List<String> names) {
    return String.join(", ", names.subList(0, Math.min(names.size(), MAX_NAMED)))
        + (names.size() > MAX_NAMED
            ? " and " + Amounts.number(names.size() - MAX_NAMED) + " more (--json names all)"
            : "");
  }

  private static String sizes(FileSet set) {
    LongSummaryStatistics rows =
        set.files().stream().mapToLong(FileSet.Entry::rows).summaryStatistics();
    String each =
        rows.getMin() == rows.getMax()
            ? Amounts.number(rows.getMax())
            : Amounts.number(rows.getMin()) + " to " + Amounts.number(rows.getMax());
    return Amounts.count(set.files().size(), set.formatName() + " file")
        + ", "
        + Amounts.count(set.rows(), "row")
        + bytes(set.bytes())
        + (set.files().size() > 1 ? "; " + each + " rows per file" + skew(set) : "");
  }

  /** Files that are each alone in their folder have none. */
  private static String skew(FileSet set) {
    long folders =
        set.files().stream().map(file -> FileSummary.folder(file.path())).distinct().count();
    return folders == set.files().size()
        ? ""
        : ", skew " + Amounts.decimal(set.skew(), 2) + (folders > 1 ? " within a folder" : "");
  }

  private static String file(FileSet.Entry file) {
    return file.path() + ", " + Amounts.count(file.rows(), "row") + bytes(file.bytes());
  }

  private static String bytes(OptionalLong bytes) {
    return bytes.isPresent() ? ", " + Amounts.bytes(bytes.getAsLong()) : "";
  }
}
