package dev.divvy.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code benchmarks/run shapes}. */
@Command(
    name = "shapes",
    description =
        "Times jobs on documents, chats, embeddings, blobs and a wide table, and can project the times to more cores.")
final class ShapeBenchmark implements Callable<Integer> {
  @CommandLine.ParentCommand private @Nullable Benchmark parent;

  @Parameters(paramLabel = "JOB", description = "Any jobs. Default: all on these shapes.")
  List<Job> jobs = Job.where(input -> input.shape != null);

  @Option(names = "--cores", paramLabel = "N", description = "Also project each job to N cores.")
  int cores;

  @Option(
      names = "--check-projection",
      description = "Project to this machine's own cores, and compare with the measured times.")
  boolean checksProjection;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    Benchmark options = requireNonNull(parent);
    if (!options.isValid()) {
      return CommandLine.ExitCode.USAGE;
    } else if (cores < 0 || (cores > 0 && checksProjection)) {
      System.err.println("--cores must be above 0, and cannot go with --check-projection");
      return CommandLine.ExitCode.USAGE;
    }
    int target = checksProjection ? Runtime.getRuntime().availableProcessors() : cores;
    Set<Tool> tools = EnumSet.of(Tool.DIVVY, Tool.DUCKDB, Tool.POLARS);
    tools.retainAll(options.tools());
    ShapeTable table = checksProjection ? ShapeTable.ofErrors(target) : ShapeTable.ofRatios(target);
    try (Workspace workspace = new Workspace(options.data, options.scale)) {
      System.out.println(ShapeTable.setting(options.scale, options.runs, target));
      System.out.println(table.headings());
      for (Job job : jobs) {
        Race race = new Race(job, workspace, options.commands(), false);
        Report measured = new Report(job, race.run(tools, options.runs));
        Report projected =
            new Report(job, target == 0 ? Map.of() : race.project(tools, new Projector(target)));
        System.out.println(table.add(measured, projected));
      }
    }
    System.out.println(table.means());
    return CommandLine.ExitCode.OK;
  }
}
