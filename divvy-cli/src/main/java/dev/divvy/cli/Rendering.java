package dev.divvy.cli;

import dev.divvy.internal.layout.Forecast;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.HtmlPage;
import dev.divvy.table.FileSet;
import dev.divvy.table.Inspection;
import dev.divvy.table.type.Structure;
import dev.divvy.table.type.Type;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;

/** Lays a summary out, as a few lines in the terminal or as a web page. */
final class Rendering {
  private static final int MAX_COLUMNS = 20;

  private Rendering() {}

  /** For a terminal. Only the chart has control codes, and it holds nothing from the data. */
  static String text(Summary summary, Chart chart) {
    Lines lines = new Lines(chart.width());
    for (Summary.Line line : summary.lines) {
      lines.add(line.label(), line.text());
      if (line.files() != null) {
        chart.draw(rowsOf(line.files()), Lines.MARGIN).forEach(bars -> lines.addVerbatim("", bars));
      }
    }
    addColumns(summary, lines);
    if (summary.advice != null) {
      addAdvice(summary.advice, lines);
    }
    return lines.toString();
  }

  /** A column gets a line of its own only if its share of the bytes is known. */
  private static void addColumns(Summary summary, Lines lines) {
    List<Structure.ColumnSize> shown = summary.columns.stream().limit(MAX_COLUMNS).toList();
    if (shown.stream().anyMatch(column -> column.bytes().isPresent())) {
      shown.forEach(
          column -> lines.add("column", column.column().name() + ": " + summary.describe(column)));
    } else if (!shown.isEmpty()) {
      boolean isAllText = shown.stream().allMatch(column -> column.column().type() == Type.STRING);
      lines.add(
          "columns",
          shown.stream()
              .map(column -> isAllText ? column.column().name() : column.column().toString())
              .collect(Collectors.joining(", ")));
    }
    if (summary.columns.size() > MAX_COLUMNS) {
      lines.add(
          "",
          "and "
              + Amounts.number(summary.columns.size() - MAX_COLUMNS)
              + " more (--json names all)");
    }
  }

  private static void addAdvice(Summary.Findings advice, Lines lines) {
    for (Inspection.Key key : advice.keys()) {
      lines.add(
          "key",
          key.text()
              + ": "
              + Amounts.count(key.rows(), "row")
              + ", "
              + Amounts.share(key.rows(), advice.rows()));
    }
    if (!advice.forecasts().folder().isEmpty()) {
      lines.add("compare", "in the largest folder, " + advice.forecasts().folder());
    }
    for (Forecast forecast : advice.forecasts().ofEachVerb()) {
      lines.add(
          "compare",
          forecast.verb()
              + " ".repeat(12 - forecast.verb().length())
              + Amounts.count(forecast.partitions(), "file")
              + ", skew "
              + Amounts.decimal(forecast.skew(), 2)
              + ", "
              + Amounts.count(forecast.shuffledRows(), "row")
              + " shuffled");
    }
    advice
        .findings()
        .forEach(finding -> lines.add("found", finding.kind() + ": " + Flags.in(finding.text())));
    List<String> remedies =
        advice.findings().stream()
            .map(Finding::remedy)
            .filter(Objects::nonNull)
            .map(advice.phrase())
            .distinct()
            .toList();
    for (int i = 0; i < remedies.size(); i++) {
      lines.addCommand(i == 0 ? "to fix" : "or", remedies.get(i));
    }
    if (advice.saysIfHealthy() && advice.findings().isEmpty()) {
      lines.add("found", "no problems");
    }
  }

  static HtmlPage page(Summary summary, String title) {
    HtmlPage page = new HtmlPage(title);
    for (Summary.Line line : summary.lines) {
      page.fact(line.label(), line.text());
      FileSet files = line.files();
      if (files != null) {
        String heading =
            line.label().substring(0, 1).toUpperCase(Locale.ROOT) + line.label().substring(1);
        page.chart(heading, rowsOf(files), index -> files.files().get(index).path());
      }
    }
    summary.lookups.forEach(page::ranges);
    summary.columns.forEach(
        column -> page.column(column.column().name(), summary.describe(column)));
    if (summary.folders.size() > 1) {
      summary.folders.entrySet().stream()
          .sorted(Comparator.comparingLong(folder -> -folder.getValue().rows()))
          .forEach(
              folder ->
                  page.folder(
                      folder.getKey(),
                      folder.getValue().files().size(),
                      folder.getValue().rows(),
                      folder.getValue().bytes(),
                      folder.getValue().skew()));
    }
    return summary.advice == null ? page : addAdvice(summary.advice, page);
  }

  private static HtmlPage addAdvice(Summary.Findings advice, HtmlPage page) {
    if (!advice.forecasts().folder().isEmpty()) {
      page.fact("compared", "in the largest folder, " + advice.forecasts().folder());
    }
    advice.keys().forEach(key -> page.key(key.text(), key.rows(), advice.rows()));
    List<Finding> past =
        advice.past().stream()
            .map(
                finding -> new Finding(finding.kind(), "in the input, " + Flags.in(finding.text())))
            .toList();
    advice
        .forecasts()
        .ofEachVerb()
        .forEach(
            each ->
                page.forecast(each.verb(), each.partitions(), each.skew(), each.shuffledRows()));
    List<Finding> present =
        advice.findings().stream()
            .map(finding -> new Finding(finding.kind(), Flags.in(finding.text()), finding.remedy()))
            .toList();
    return page.findings(present, advice.phrase()).findings(past, advice.phrase());
  }

  private static List<Long> rowsOf(FileSet files) {
    return files.files().stream().map(FileSet.Entry::rows).toList();
  }
}
