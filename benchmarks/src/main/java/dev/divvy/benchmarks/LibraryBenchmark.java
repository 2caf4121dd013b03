package dev.divvy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The command line of {@code benchmarks/run library}. */
@Command(
    name = "library",
    description = "Times the library beside warm Spark and parallel streams.",
    sortOptions = false)
final class LibraryBenchmark implements Callable<Integer> {
  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed runs of each job, after warming up.",
      showDefaultValue = Visibility.ALWAYS)
  int runs = 5;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Longs in the input. Each side of the join has a fifth as many.",
      showDefaultValue = Visibility.ALWAYS)
  int rows = 10_000_000;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (runs < 1 || rows < 100) {
      System.err.println("--runs must be at least 1, and --rows at least 100");
      return CommandLine.ExitCode.USAGE;
    }
    Path target = Benchmark.TARGET.toAbsolutePath();
    Stopwatch stopwatch = new Stopwatch(Files.createDirectories(target.resolve("library")));
    System.out.println(LibraryReport.setting(rows, runs));
    System.out.println(
        LibraryReport.table(new LibraryRace(new Jvms(target), stopwatch).run(rows, runs)));
    return CommandLine.ExitCode.OK;
  }
}
