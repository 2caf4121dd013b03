package dev.divvy.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Measured and projected results as Markdown, with one line a job and one of geometric means. */
final class ShapeTable {
  /** A figure that is taken from a job's measured and its projected results. */
  private interface Figure extends BiFunction<Report, Report, OptionalDouble> {}

  /**
   * One figure of every job.
   *
   * @param logs of its values so far, if it is a ratio
   */
  private record Column(String title, String format, Figure figure, DoubleSummaryStatistics logs) {}

  private static final List<Tool> TOOLS = List.of(Tool.DIVVY, Tool.DUCKDB, Tool.POLARS);

  private final List<Column> columns = new ArrayList<>();

  private ShapeTable() {}

  /** Takes the cores that are projected to, or 0. */
  static ShapeTable ofRatios(int cores) {
    ShapeTable table = new ShapeTable();
    for (Tool tool : TOOLS) {
      table.with(tool.label + " s", "%.2f", (real, projected) -> real.seconds(tool));
    }
    for (Tool peer : Report.RIVALS) {
      table.withRatio("Ratio to " + peer.label, (real, projected) -> real.ratioTo(peer));
    }
    table.withRatio("To the faster", (real, projected) -> real.ratio());
    table.with("Divvy's peak MB", "%,.0f", (real, projected) -> real.peak(Tool.DIVVY));
    table.withRatio("Bytes", (real, projected) -> real.bytesBesideDuckDb());
    if (cores > 0) {
      table.with(
          "Divvy s, projected to " + cores + " cores",
          "%.2f",
          (real, projected) -> projected.seconds(Tool.DIVVY));
      for (Tool peer : Report.RIVALS) {
        table.withRatio(
            "Projected ratio to " + peer.label, (real, projected) -> projected.ratioTo(peer));
      }
      table.withRatio("Projected, to the faster", (real, projected) -> projected.ratio());
    }
    return table;
  }

  /** Takes the cores of this machine. */
  static ShapeTable ofErrors(int cores) {
    ShapeTable table = new ShapeTable();
    for (Tool tool : TOOLS) {
      table.with(tool.label + " s", "%.2f", (real, projected) -> real.seconds(tool));
      table.with(
          "Projected to " + cores + " cores", "%.2f", (real, projected) -> projected.seconds(tool));
      table.withRatio(
          "Projected / measured",
          (real, projected) -> Report.over(projected.seconds(tool), real.seconds(tool)));
    }
    return table;
  }

  static String setting(BigDecimal scale, int runs, int cores) throws IOException {
    return """
        - Generated tables at scale %s; whole processes in turn; one warm-up round, then the median of %s
        - A ratio is a peer's time over Divvy's, and Bytes is Divvy's output over DuckDB's; Polars is %s
        """
            .formatted(scale.toPlainString(), runs, Polars.VERSION)
        + (cores == 0 ? "" : "- Projected figures are estimates, each from one run on one core\n")
        + Machine.description();
  }

  private void with(String title, String format, Figure figure) {
    columns.add(new Column(title, format, figure, new DoubleSummaryStatistics()));
  }

  private void withRatio(String title, Figure figure) {
    DoubleSummaryStatistics logs = new DoubleSummaryStatistics();
    Figure counted =
        (real, projected) -> {
          OptionalDouble ratio = figure.apply(real, projected);
          ratio.ifPresent(value -> logs.accept(Math.log(value)));
          return ratio;
        };
    columns.add(new Column(title, "%.2f", counted, logs));
  }

  String headings() {
    return line("Job", "What", Column::title) + "\n" + line("---", "---", column -> "---:");
  }

  /** Returns the line of a job, whose ratios then count towards the means. */
  String add(Report real, Report projected) {
    return line(
        "`" + real.job() + "`",
        real.job().title,
        column -> Report.shown(column.format(), column.figure().apply(real, projected)));
  }

  String means() {
    return line(
        "",
        "geometric mean",
        column ->
            column.logs().getCount() == 0
                ? ""
                : Report.shown("%.2f", OptionalDouble.of(Math.exp(column.logs().getAverage()))));
  }

  private String line(String job, String what, Function<Column, String> cell) {
    return Stream.concat(Stream.of(job, what), columns.stream().map(cell))
        .collect(joining(" | ", "| ", " |"));
  }
}
