package dev.divvy.benchmarks;

import static java.util.stream.Collectors.joining;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The results as Markdown. As in Divvy's own options, MB is a power of 1,024. */
final class Report {
  private static final double MB = 1 << 20;
  private static final String UNKNOWN = "-";

  /** A heading, and how one tool's runs fill the cell under it. */
  private record Column(String heading, Function<List<Run>, String> cell) {}

  private Report() {}

  /** The method, the hardware and the versions. */
  static String setting(BigDecimal scale, int runs) throws IOException {
    return "- TPC-H lineitem at scale %s; whole processes in turn; one warm-up round, then %s timed\n"
            .formatted(scale.toPlainString(), runs)
        + Machine.description();
  }

  /** One job's table, with a line for each tool. */
  static String table(Job job, Map<Tool, List<Run>> results) {
    List<Column> columns = columns(job, results);
    StringBuilder table = new StringBuilder("### " + job + ": " + job.title + "\n\n");
    table.append(line("Tool", columns, Column::heading));
    table.append(line("---", columns, column -> "---:"));
    results.forEach(
        (tool, runs) -> table.append(line(tool.label, columns, column -> column.cell.apply(runs))));
    return table.toString();
  }

  private static List<Column> columns(Job job, Map<Tool, List<Run>> results) {
    List<Column> columns = new ArrayList<>();
    columns.add(new Column("Median s", runs -> decimal(seconds(runs))));
    columns.add(new Column("Range s", Report::range));
    List<Run> divvy = results.get(Tool.DIVVY);
    if (divvy != null) {
      columns.add(new Column("Ratio to Divvy", runs -> decimal(seconds(runs) / seconds(divvy))));
    }
    columns.add(new Column("Peak RSS MB", Report::peakMemory));
    columns.add(new Column("Files", runs -> whole(median(runs, Run::files))));
    columns.add(new Column("Output bytes", runs -> whole(median(runs, Run::bytes))));
    if (job.output == Format.PARQUET) {
      columns.add(new Column("Smallest row group", Report::smallestRowGroup));
      columns.add(new Column("DuckDB scan s", Report::scanSeconds));
    }
    return columns;
  }

  private static String line(String first, List<Column> columns, Function<Column, String> cell) {
    return columns.stream().map(cell).collect(joining(" | ", "| " + first + " | ", " |\n"));
  }

  private static double seconds(List<Run> runs) {
    return median(runs, run -> run.cost().seconds());
  }

  private static String range(List<Run> runs) {
    DoubleSummaryStatistics seconds =
        runs.stream().mapToDouble(run -> run.cost().seconds()).summaryStatistics();
    return decimal(seconds.getMin()) + " to " + decimal(seconds.getMax());
  }

  private static String peakMemory(List<Run> runs) {
    OptionalLong peak = runs.stream().flatMapToLong(run -> run.cost().peakBytes().stream()).max();
    return peak.isPresent() ? whole(peak.getAsLong() / MB) : UNKNOWN;
  }

  private static String smallestRowGroup(List<Run> runs) {
    OptionalLong rows = scans(runs).stream().mapToLong(Run.Scan::smallestRowGroup).min();
    return rows.isPresent() ? whole((double) rows.getAsLong()) : UNKNOWN;
  }

  private static String scanSeconds(List<Run> runs) {
    List<Run.Scan> scans = scans(runs);
    return scans.isEmpty() ? UNKNOWN : decimal(median(scans, Run.Scan::seconds));
  }

  private static List<Run.Scan> scans(List<Run> runs) {
    return runs.stream().flatMap(run -> run.scan().stream()).toList();
  }

  private static <T> double median(List<T> samples, ToDoubleFunction<T> figure) {
    return Quantiles.median().compute(samples.stream().mapToDouble(figure).toArray());
  }

  private static String decimal(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  private static String whole(double value) {
    return String.format(Locale.ROOT, "%,.0f", value);
  }
}
