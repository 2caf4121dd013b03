package dev.divvy.benchmarks;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The results as Markdown, with one line a job. As in Divvy's own options, MB is a power of 1,024.
 */
final class Report {
  static final String HEADINGS =
      """
      | Job | What | Divvy s | DuckDB s | Polars s | Ratio | Peak MB, Divvy / DuckDB | Bytes | Scan | Spark s | `cat` s |
      | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |""";

  private static final double MB = 1 << 20;
  static final List<Tool> RIVALS = List.of(Tool.DUCKDB, Tool.POLARS);

  private final Job job;
  private final Map<Tool, List<Run>> results;

  Report(Job job, Map<Tool, List<Run>> results) {
    this.job = job;
    this.results = results;
  }

  /** The method, the hardware and the versions. */
  static String setting(BigDecimal scale, int runs) throws IOException {
    return """
        - TPC-H lineitem at scale %s; whole processes in turn; one warm-up round, then the median of %s
        - Ratio is the time of the faster of DuckDB and Polars %s over Divvy's
        - For Parquet, Bytes is Divvy's output over DuckDB's, and Scan the time that DuckDB takes to read the one over the other
        """
            .formatted(scale.toPlainString(), runs, Polars.VERSION)
        + Machine.description();
  }

  /** Empty unless Divvy and one of its rivals have run. */
  OptionalDouble ratio() {
    OptionalDouble faster = RIVALS.stream().flatMapToDouble(tool -> seconds(tool).stream()).min();
    return over(faster, seconds(Tool.DIVVY));
  }

  Job job() {
    return job;
  }

  OptionalDouble ratioTo(Tool peer) {
    return over(seconds(peer), seconds(Tool.DIVVY));
  }

  OptionalDouble bytesBesideDuckDb() {
    return besideDuckDb(run -> DoubleStream.of((double) run.bytes()));
  }

  String line() {
    return Stream.of(
            "`" + job + "`",
            job.title,
            shown("%.2f", seconds(Tool.DIVVY)),
            shown("%.2f", seconds(Tool.DUCKDB)),
            shown("%.2f", seconds(Tool.POLARS)),
            shown("%.2f", ratio()),
            shown("%,.0f", peak(Tool.DIVVY)) + " / " + shown("%,.0f", peak(Tool.DUCKDB)),
            shown(
                "%.2f", besideDuckDb(run -> run.secondsToScan().stream().map(any -> run.bytes()))),
            shown("%.2f", besideDuckDb(run -> run.secondsToScan().stream())),
            shown("%.0f", seconds(Tool.SPARK)),
            shown("%.2f", seconds(Tool.CAT)))
        .collect(Collectors.joining(" | ", "| ", " |"));
  }

  OptionalDouble seconds(Tool tool) {
    return median(tool, run -> DoubleStream.of(run.cost().seconds()));
  }

  OptionalDouble peak(Tool tool) {
    return median(tool, run -> run.cost().peakBytes().stream().mapToDouble(bytes -> bytes / MB));
  }

  private OptionalDouble besideDuckDb(Function<Run, DoubleStream> figure) {
    return over(median(Tool.DIVVY, figure), median(Tool.DUCKDB, figure));
  }

  private OptionalDouble median(Tool tool, Function<Run, DoubleStream> figure) {
    double[] all = results.getOrDefault(tool, List.of()).stream().flatMapToDouble(figure).toArray();
    return all.length == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Quantiles.median().compute(all));
  }

  static OptionalDouble over(OptionalDouble a, OptionalDouble b) {
    return a.isPresent() && b.isPresent()
        ? OptionalDouble.of(a.getAsDouble() / b.getAsDouble())
        : OptionalDouble.empty();
  }

  static String shown(String format, OptionalDouble value) {
    return value.isPresent() ? String.format(Locale.ROOT, format, value.getAsDouble()) : "";
  }
}
