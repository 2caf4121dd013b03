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
  List<String> of(Tool tool, Job job) throws IOException {
    return switch (tool) {
      case DIVVY -> divvy(job);
      case DUCKDB -> duckDb(job.input, job.duckDbSql);
      case SPARK -> spark(job.input, job.sparkSql);
      case CAT -> List.of("sh", "-c", "cat " + job.input.glob() + " > out/all && sync out/all");
    };
  }

  private List<String> divvy(Job job) {
    List<String> command = new ArrayList<>(List.of(launcher.toString()));

    command.addAll(Splitter.on(' ').splitToList(job.divvyArguments));
    return command;
  }

  /** Runs {@code sql} on DuckDB, with {@code input} as the view {@code lineitem}. */
  List<String> duckDb(Dataset input, String sql) throws IOException {
    String reader = input.format.duckDbReader("'" + input.glob() + "'");
    return jvms.duckDb(
        "dev.divvy.benchmarks.DuckDbMain", "CREATE VIEW lineitem AS FROM " + reader + ";" + sql);
  }

  /** Runs {@code sql} on Spark, with {@code input} as the view {@code lineitem}. */
  List<String> spark(Dataset input, String sql) throws IOException {
    String source = input.format.sparkSource(input.folder);
    return jvms.spark(
        "dev.divvy.benchmarks.SparkMain",
        "CREATE TEMPORARY VIEW lineitem USING " + source + ";" + sql);
  }
}
