package dev.divvy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The command line of {@code benchmarks/run cluster}. */
@Command(
    name = "cluster",
    description = "Times rebalance beside Spark's own ways, on two executors.",
    sortOptions = false)
final class ClusterBenchmark implements Callable<Integer> {
  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed rounds, after one to warm up.",
      showDefaultValue = Visibility.ALWAYS)
  int runs = 3;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Rows that the filter keeps, give or take a few.",
      showDefaultValue = Visibility.ALWAYS)
  int rows = 1_000_000;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (runs < 1 || rows < 1_000) {
      System.err.println("--runs must be at least 1, and --rows at least 1000");
      return CommandLine.ExitCode.USAGE;
    }
    Path target = Benchmark.TARGET.toAbsolutePath();
    Path home = target.resolve("cluster");
    List<String> command = new ArrayList<>(asSparkHome(home));
    command.addAll(
        new Jvms(target)
            .divvyOnSpark(
                "dev.divvy.benchmarks.engine.ClusterRace",
                Integer.toString(rows),
                Integer.toString(runs)));
    Stopwatch stopwatch = new Stopwatch(home);
    System.err.printf("All rounds in %.0f s%n", stopwatch.time(command).seconds());

    System.out.printf(
        Locale.ROOT,
        """
        - About %,d rows of a long and a string pass a filter, and are wanted in 10 partitions; one round to warm up, then the median of %d; every result checked
        - local-cluster[2,1,1024] with Kryo and spark.locality.wait=0; a time covers making the rows and reading them all, and Divvy's covers measuring and release
        - Skew is the largest partition over the mean; a ratio above 1 means that Divvy is faster
        %s%n""",
        rows,
        runs,
        Machine.description());
    stopwatch.printed().lines().filter(line -> line.startsWith("| ")).forEach(System.out::println);
    return CommandLine.ExitCode.OK;
  }

  /** Makes a folder pass for an installed Spark, and returns the prefix of a command to use it. */
  private static List<String> asSparkHome(Path home) throws IOException {
    Files.createDirectories(home.resolve("jars"));
    Files.writeString(home.resolve("RELEASE"), "");
    return List.of(
        "env", "SPARK_HOME=" + home, "SPARK_SCALA_VERSION=2.13", "SPARK_LOCAL_IP=127.0.0.1");
  }
}
