package dev.divvy.benchmarks;

import dev.divvy.benchmarks.LibraryRace.Result;
import dev.divvy.benchmarks.engine.Workload;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The library's results as Markdown. */
final class LibraryReport {
  private static final String HEADINGS =
      """
      | Job | Divvy ms | Spark ms | Ratio to Divvy | Streams ms | Ratio to Divvy |
      | --- | ---: | ---: | ---: | ---: | ---: |
      """;

  private LibraryReport() {}

  /** The method, the hardware and the versions. */
  static String setting(int rows, int runs) throws IOException {
    return String.format(
        Locale.ROOT,
        """
        - %,d longs in %d partitions; two runs to warm up, then the median of %d; every result checked
        - One JVM an engine, with default settings; Spark is local[2] with Kryo; streams are parallel
        %s""",
        rows,
        Workload.PARTITIONS,
        runs,
        Machine.description());
  }

  /** One line for each job. A ratio above 1 means that Divvy is faster. */
  static String table(List<Result> results) {
    StringBuilder table = new StringBuilder(HEADINGS);
    for (Result result : results) {
      String streams =
          result.streams().isPresent() ? peer(result.streams().getAsDouble(), result) : "- | -";
      table.append(
          "| %s | %s | %s | %s |\n"
              .formatted(
                  result.job(), millis(result.divvy()), peer(result.spark(), result), streams));
    }
    return table.toString();
  }

  private static String peer(double seconds, Result result) {
    return String.format(Locale.ROOT, "%s | %.2f", millis(seconds), seconds / result.divvy());
  }

  private static String millis(double seconds) {
    return String.format(Locale.ROOT, seconds < 0.01 ? "%.2f" : "%,.0f", seconds * 1000);
  }
}
