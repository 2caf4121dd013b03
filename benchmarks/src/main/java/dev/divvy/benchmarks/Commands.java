package dev.divvy.benchmarks;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The command line that makes a tool do a job.
 *
 * @param launcher Divvy's launcher
 * @param jvms what starts the peers
 */
record Commands(Path launcher, Jvms jvms) {
  List<String> of(Tool tool, Recipe job) throws IOException, InterruptedException {
    return switch (tool) {
      case DIVVY -> divvy(job.divvy());
      case DUCKDB -> duckDb(job.input(), job.readAs(), job.duckDb());
      case POLARS ->
          Polars.command(
              jvms.target().resolve("polars"),
              job.readAs().polarsReader(job.input().glob()),
              job.polars());
      case SPARK -> spark(job.input(), job.spark());
      case CAT -> List.of("sh", "-c", "cat " + job.input().glob() + " > out/all && sync out/all");
    };
  }

  List<String> divvy(String words) {
    List<String> command = new ArrayList<>(List.of(launcher.toString()));
    command.addAll(Splitter.on(' ').splitToList(words));
    return command;
  }

  /** Runs {@code sql} on DuckDB, with {@code input} as the view {@code lineitem}. */
  List<String> duckDb(Dataset input, Format readAs, String sql) throws IOException {
    return duckDb(
        "CREATE VIEW lineitem AS FROM "
            + readAs.duckDbReader("'" + input.glob() + "'")
            + ";"
            + sql);
  }

  List<String> duckDb(String sql) throws IOException {
    return jvms.duckDb("dev.divvy.benchmarks.DuckDbMain", sql);
  }

  /** Runs {@code sql} on Spark, with {@code input} as the view {@code lineitem}. */
  List<String> spark(Dataset input, String sql) throws IOException {
    String source = input.format.sparkSource(input.folder);
    return jvms.spark(
        "dev.divvy.benchmarks.SparkMain",
        "CREATE TEMPORARY VIEW lineitem USING " + source + ";" + sql);
  }
}
