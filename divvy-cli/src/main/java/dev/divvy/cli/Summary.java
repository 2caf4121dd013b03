package dev.divvy.cli;

import dev.divvy.layout.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Forecast;
import dev.divvy.report.Harmless;
import dev.divvy.report.HtmlPage;
import dev.divvy.report.Remedy;
import dev.divvy.table.Comparison;
import dev.divvy.table.FileSet;
import dev.divvy.table.Inspection;
import dev.divvy.table.WriteResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A result for people: a few lines in the terminal, or a web page. */
final class Summary {
  private static final int MOST_NAMED = 5;
  private static final int LONGEST_HEADER = 70;
  private static final int LABEL = 10;

  /**
   * A line of the summary.
   *
   * @param files those whose sizes are drawn below it
   */
  private record Line(String label, String text, @Nullable FileSet files) {}

  private final List<Line> lines = new ArrayList<>();

  private List<Inspection.Key> keys = List.of();
  private long rows;
  private Forecasts forecasts = Forecasts.NONE;
  private List<Finding> findings = List.of();
  private Function<Remedy, String> phrase = Remedy::inCode;
  private List<Finding> ofInput = List.of();
  private boolean isJudged;
  private boolean saysIfHealthy;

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
    summary.addInput(result.input(), forecasts, suggestion);
    // What was wrong with the input's files is over. What asks for another verb is not.
    Map<Boolean, List<Finding>> isOver =
        summary.findings.stream().collect(Collectors.partitioningBy(Finding::isAboutInput));
    summary.findings = isOver.getOrDefault(false, List.of());
    summary.ofInput = isOver.getOrDefault(true, List.of());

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
    return summary;
  }

  static Summary of(Inspection found, Forecasts forecasts, Suggestion suggestion) {
    Summary summary = new Summary();
    summary.addFiles("files", found.files());
    List<FileSet.Entry> files = found.files().files();
    if (files.size() > 1) {
      summary.add(
          "largest", file(Collections.max(files, Comparator.comparingLong(FileSet.Entry::rows))));
      summary.add(
          "smallest", file(Collections.min(files, Comparator.comparingLong(FileSet.Entry::rows))));
    }
    if (found.files().byKeyFolder().size() > 1) {
      summary.add(
          "folders",
          Amounts.number(found.files().byKeyFolder().size())
              + "; keys differ by nature, so each is judged by itself");
    }
    summary.addInput(found, forecasts, suggestion);
    summary.saysIfHealthy = true;
    return summary;
  }

  static Summary of(Comparison result) {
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
    return summary;
  }

  private void addInput(Inspection input, Forecasts tried, Suggestion suggestion) {
    String header = String.join(", ", input.header());
    if (!header.isEmpty()) {
      add(
          "header",
          header.length() > LONGEST_HEADER ? header.substring(0, LONGEST_HEADER) + "..." : header);
    }
    if (!input.passedOver().isEmpty()) {
      add("not data", some(input.passedOver()));
    }
    keys = input.heaviestKeys();
    rows = input.files().rows();
    forecasts = tried;
    findings = input.findings();
    phrase = suggestion::of;
    isJudged = true;
  }

  private void add(String label, String text) {
    lines.add(new Line(label, text, null));
  }

  private void addFiles(String label, FileSet files) {
    lines.add(new Line(label, sizes(files), files));
  }

  /** For a terminal. Only the chart has control codes, and it holds nothing from the data. */
  String text(Chart chart) {
    StringJoiner text = new StringJoiner("\n");
    for (Line line : lines) {
      text.add(labelled(line.label(), line.text()));
      if (line.files() != null) {
        chart.draw(rowsOf(line.files()), LABEL).forEach(bars -> text.add(" ".repeat(LABEL) + bars));
      }
    }
    for (Inspection.Key key : keys) {
      text.add(
          labelled(
              "key",
              key.text()
                  + ": "
                  + Amounts.count(key.rows(), "row")
                  + ", "
                  + Amounts.share(key.rows(), rows)));
    }
    if (!forecasts.folder().isEmpty()) {
      text.add(labelled("compare", "in the largest folder, " + forecasts.folder()));
    }
    for (Forecast forecast : forecasts.ofEachVerb()) {
      text.add(
          labelled(
              "compare",
              forecast.verb()
                  + " ".repeat(12 - forecast.verb().length())
                  + Amounts.count(forecast.partitions(), "file")
                  + ", skew "
                  + Amounts.decimal(forecast.skew(), 2)
                  + ", "
                  + Amounts.count(forecast.shuffledRows(), "row")
                  + " shuffled"));
    }
    findings.forEach(
        finding -> text.add(labelled("found", finding.kind() + ": " + finding.message())));
    List<String> remedies =
        findings.stream()
            .map(Finding::remedy)
            .filter(Objects::nonNull)
            .map(phrase)
            .distinct()
            .toList();
    for (int i = 0; i < remedies.size(); i++) {
      text.add(labelled(i == 0 ? "to mend" : "or", remedies.get(i)));
    }

    if (saysIfHealthy && findings.isEmpty()) {
      text.add(labelled("found", "nothing amiss"));
    }
    return text.toString();
  }

  private static String labelled(String label, String text) {
    return label + " ".repeat(LABEL - label.length()) + Harmless.line(text);
  }

  HtmlPage page(String title) {
    HtmlPage page = new HtmlPage(title);
    for (Line line : lines) {
      page.fact(line.label(), line.text());
      FileSet files = line.files();
      if (files != null) {
        String heading =
            line.label().substring(0, 1).toUpperCase(Locale.ROOT) + line.label().substring(1);
        page.chart(heading, rowsOf(files), index -> files.files().get(index).path());
      }
    }
    if (!forecasts.folder().isEmpty()) {
      page.fact("compared", "in the largest folder, " + forecasts.folder());
    }
    keys.forEach(key -> page.key(key.text(), key.rows(), rows));
    List<Finding> past =
        ofInput.stream()
            .map(finding -> new Finding(finding.kind(), "in the input, " + finding.message()))
            .toList();
    return isJudged
        ? page.forecasts(forecasts.ofEachVerb()).findings(findings, phrase).findings(past, phrase)
        : page;
  }

  private static List<Long> rowsOf(FileSet files) {
    return files.files().stream().map(FileSet.Entry::rows).toList();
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
