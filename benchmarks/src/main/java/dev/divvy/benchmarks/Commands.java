package dev.divvy.benchmarks;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The command line that makes a tool do a job.
 *
 * @param launcher Divvy's launcher
 * @param target the folder where Maven left this module's classes and each peer's class path
 */
record Commands(Path launcher, Path target) {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  List<String> of(Tool tool, Job job) throws IOException {
    return switch (tool) {
      case DIVVY -> divvy(job);
      case DUCKDB -> duckDb(job.input, job.duckDbSql);
      case SPARK -> spark(job.input, job.sparkSql);
      case CAT -> List.of("sh", "-c", "cat " + job.input.glob() + " > out/all && sync out/all");
    };
  }

  private List<String> divvy(Job job) {
    String options = System.getenv().getOrDefault("DIVVY_OPTS", "") + " " + job.divvyJvmOptions;
    List<String> command =
        new ArrayList<>(List.of("env", "DIVVY_OPTS=" + options.strip(), launcher.toString()));
    command.addAll(Splitter.on(' ').splitToList(job.divvyArguments));
    return command;
  }

  private List<String> duckDb(Dataset input, String sql) throws IOException {
    String reader = input.format.duckDbReader("'" + input.glob() + "'");
    return List.of(
        JAVA,
        "-cp",
        classPath("duckdb"),
        "dev.divvy.benchmarks.DuckDbMain",
        "CREATE VIEW lineitem AS FROM " + reader + ";" + sql);
  }

  /** Runs {@code sql} on Spark, with {@code input} as the view {@code lineitem}. */
  List<String> spark(Dataset input, String sql) throws IOException {
    String source = input.format.sparkSource(input.folder);
    return List.of(
        JAVA,
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
        "-cp",
        classPath("spark"),
        "dev.divvy.benchmarks.SparkMain",
        "CREATE TEMPORARY VIEW lineitem USING " + source + ";" + sql);
  }

  private String classPath(String peer) throws IOException {
    String jars = Files.readString(target.resolve(peer + ".classpath"));
    return target.resolve("classes") + File.pathSeparator + jars;
  }
}
