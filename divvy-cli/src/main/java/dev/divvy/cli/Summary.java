package dev.divvy.cli;

import dev.divvy.layout.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.table.Comparison;
import dev.divvy.table.FileSet;
import dev.divvy.table.Inspection;
import dev.divvy.table.WriteResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Results as a few lines for people. */
final class Summary {
  private static final int MOST_NAMED = 5;
  private static final int LONGEST_HEADER = 70;
  private static final Set<String> MENDED_BY_REBALANCE =
      Set.of(
          "empty-partitions", "skew", "small-partitions", "large-partitions", "small-row-groups");

  private final StringJoiner lines = new StringJoiner("\n");

  private Summary() {}

  static String of(WriteResult result, String output, boolean dryRun) {
    Summary summary = new Summary();
    if (!result.input().files().files().isEmpty()) {
      summary.add("before", sizes(result.input().files()));
      summary.add("after", sizes(result.output()));
    }
    summary.add(
        result.strategy().toString(),
        result.reason()
            + (result.shuffledRows() > 0
                ? " (" + Amounts.count(result.shuffledRows(), "row") + " shuffled)"
                : ""));
    summary.addInput(result.input(), finding -> !MENDED_BY_REBALANCE.contains(finding.kind()));
    Map<String, List<String>> untouched = new TreeMap<>();
    result
        .untouched()
        .forEach(
            file ->
                untouched
                    .computeIfAbsent(file.reason(), first -> new ArrayList<>())
                    .add(file.path()));
    untouched.forEach((reason, files) -> summary.add("left", reason + ": " + some(files)));
    summary.add(dryRun ? "dry run" : "wrote", dryRun ? "nothing was written" : output);
    return summary.lines.toString();
  }

  static String of(Inspection found, String mend) {
    Summary summary = new Summary();
    summary.add("files", sizes(found.files()));
    List<FileSet.Entry> files = found.files().files();
    if (files.size() > 1) {
      summary.add(
          "largest", file(Collections.max(files, Comparator.comparingLong(FileSet.Entry::rows))));
      summary.add(
          "smallest", file(Collections.min(files, Comparator.comparingLong(FileSet.Entry::rows))));
    }
    summary.addInput(found, finding -> true);
    if (found.findings().stream()
        .anyMatch(finding -> MENDED_BY_REBALANCE.contains(finding.kind()))) {
      summary.add("to mend", mend);
    } else if (found.findings().isEmpty()) {
      summary.add("found", "nothing amiss");
    }
    return summary.lines.toString();
  }

  static String of(Comparison result) {
    Summary summary = new Summary();
    if (result.isSame()) {
      summary.add("same", "both hold " + Amounts.count(result.rowsOfA(), "row"));
    } else {
      summary.add("differ", result.difference().orElseThrow());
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
    return summary.lines.toString();
  }

  private void addInput(Inspection input, Predicate<Finding> worthSaying) {
    String header = String.join(", ", input.header());
    if (!header.isEmpty()) {
      add(
          "header",
          header.length() > LONGEST_HEADER ? header.substring(0, LONGEST_HEADER) + "..." : header);
    }
    if (!input.passedOver().isEmpty()) {
      add("not data", some(input.passedOver()));
    }
    input.findings().stream()
        .filter(worthSaying)
        .forEach(finding -> add("found", finding.toString()));
  }

  private void add(String label, String text) {
    lines.add(label + " ".repeat(10 - label.length()) + text.replace("\n", "\\n"));
  }

  private static String some(List<String> names) {
    return String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMED)))
        + (names.size() > MOST_NAMED
            ? " and " + Amounts.number(names.size() - MOST_NAMED) + " more (--json names all)"
            : "");
  }

  private static String sizes(FileSet set) {
    LongSummaryStatistics rows =
        set.files().stream().mapToLong(FileSet.Entry::rows).summaryStatistics();
    String each =
        rows.getMin() == rows.getMax()
            ? Amounts.number(rows.getMax())
            : Amounts.number(rows.getMin()) + " to " + Amounts.number(rows.getMax());
    return Amounts.count(set.files().size(), set.format() + " file")
        + ", "
        + Amounts.count(set.rows(), "row")
        + bytes(set.bytes())
        + (set.files().size() > 1
            ? "; " + each + " a file, skew " + Amounts.decimal(set.skew(), 2)
            : "");
  }

  private static String file(FileSet.Entry file) {
    return file.path() + ", " + Amounts.count(file.rows(), "row") + bytes(file.bytes());
  }

  private static String bytes(OptionalLong bytes) {
    return bytes.isPresent() ? ", " + Amounts.bytes(bytes.getAsLong()) : "";
  }
}
