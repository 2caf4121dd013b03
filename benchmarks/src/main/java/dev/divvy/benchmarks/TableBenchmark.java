package dev.divvy.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ObjectArrays;
import dev.divvy.benchmarks.engine.TableWorkload;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line of {@code benchmarks/run table}. */
@Command(
    name = "table",
    description = "Times functions on a Table beside Spark's Dataset, both warm.",
    sortOptions = false)
final class TableBenchmark implements Callable<Integer> {
  private static final String ENGINES = "dev.divvy.benchmarks.engine.";

  @CommandLine.ParentCommand private @Nullable Benchmark settings;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Benchmark given = requireNonNull(settings);
    Commands commands = given.commands();
    try (Workspace workspace = new Workspace(given.data, given.scale)) {
      System.out.println(Machine.description());
      System.out.println(
          "| Input | Call | Divvy s | Spark s | Ratio |\n| --- | --- | ---: | ---: | ---: |");
      for (Dataset input : List.of(Dataset.CSV_WHOLE, Dataset.PARQUET_WHOLE)) {
        workspace.input(input, commands);
        String[] arguments = {input.folder, input.format.suffix, Integer.toString(given.runs)};
        workspace.run(
            commands.jvms().table(ObjectArrays.concat(ENGINES + "DivvyTable", arguments)));
        String divvy = workspace.printed();
        workspace.run(
            commands.jvms().spark(ObjectArrays.concat(ENGINES + "SparkTable", arguments)));
        for (TableWorkload job : TableWorkload.values()) {
          print(input, job, job.read(divvy), job.read(workspace.printed()));
        }
      }
    }
    return CommandLine.ExitCode.OK;
  }

  private static void print(
      Dataset input, TableWorkload job, TableWorkload.Outcome divvy, TableWorkload.Outcome spark) {
    if (divvy.answer() != spark.answer()) {
      throw new IllegalStateException(
          "Divvy and Spark disagree on " + job + ": " + divvy + " and " + spark);
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %.2f | %.2f | %.2f |%n",
        input.format,
        job.title,
        divvy.seconds(),
        spark.seconds(),
        spark.seconds() / divvy.seconds());
  }
}
