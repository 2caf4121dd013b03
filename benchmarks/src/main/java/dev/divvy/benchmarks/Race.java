package dev.divvy.benchmarks;

import com.google.common.base.Splitter;
import dev.divvy.benchmarks.DataFiles.Fingerprint;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Has the tools do one job, and checks their outputs. They take turns, so that a slow spell of the
 * machine falls on all of them alike.
 */
final class Race {
  private final Job job;
  private final Recipe recipe;
  private final Workspace workspace;
  private final Commands commands;
  private final DataFiles input;

  /** Whether to time how long DuckDB takes to read each Parquet output. */
  private final boolean timesScans;

  /** What must be the same in the input and in every output. */
  private final String compared;

  private final Fingerprint inputRows;

  Race(Job job, Workspace workspace, Commands commands, boolean timesScans)
      throws IOException, InterruptedException, SQLException {
    this.job = job;
    this.timesScans = timesScans;
    this.recipe = job.recipe;
    this.workspace = workspace;
    this.commands = commands;
    this.input = workspace.input(recipe.input(), commands);
    if (recipe.other() != null) {
      workspace.input(recipe.other(), commands);
    }
    Format format = recipe.input().format;
    // A key comes back from its folder's name as text.
    String own = recipe.output() == format && format != Format.JSONL ? input.columns(format) : "";
    this.compared =
        !own.isEmpty() && !recipe.divvy().contains("--partition-by")
            ? own
            : Splitter.onPattern(", ?")
                .splitToStream(own.isEmpty() ? recipe.input().comparable : own)
                .map(value -> "(" + value + ")::varchar")
                .collect(Collectors.joining(", "));
    this.inputRows =
        recipe.divvy().contains("--distinct")
            ? input.distinctFingerprint(format, compared)
            : input.fingerprint(format, compared);
  }

  /**
   * Runs one round to warm the caches, then the {@code rounds} that count. Each tool's last output
   * is checked.
   */
  Map<Tool, List<Run>> run(Set<Tool> wanted, int rounds)
      throws IOException, InterruptedException, SQLException {
    Map<Tool, List<Run>> runs = new EnumMap<>(Tool.class);
    for (int round = 0; round <= rounds; round++) {
      for (Tool tool : wanted) {
        // Spark takes so long that one run says enough.
        if (recipe.isFor(tool)
            && (tool != Tool.SPARK || round == rounds)
            && (round > 0 || tool == Tool.DIVVY)) {
          Stopwatch.Reading cost = workspace.run(commands.of(tool, recipe));
          System.err.printf("%s, round %d: %s %.2f s%n", job, round, tool.label, cost.seconds());
          if (round > 0) {
            runs.computeIfAbsent(tool, unused -> new ArrayList<>())
                .add(
                    new Run(
                        cost,
                        workspace.output().bytes(),
                        round == rounds ? check(tool) : OptionalDouble.empty()));
          }
        }
      }
    }
    return runs;
  }

  /** Has each tool do the job once more, for a projected time. */
  Map<Tool, List<Run>> project(Set<Tool> wanted, Projector projector)
      throws IOException, InterruptedException, SQLException {
    Map<Tool, List<Run>> runs = new EnumMap<>(Tool.class);
    for (Tool tool : wanted) {
      if (recipe.isFor(tool)) {
        Stopwatch.Reading cost = workspace.run(commands.of(tool, recipe), projector);
        System.err.printf("%s, projected: %s %.2f s%n", job, tool.label, cost.seconds());
        runs.put(tool, List.of(new Run(cost, workspace.output().bytes(), check(tool))));
      }
    }
    return runs;
  }

  /** Returns the time to scan the output, if it is Parquet. */
  private OptionalDouble check(Tool tool) throws IOException, SQLException {
    DataFiles output = workspace.output();
    Format format = recipe.output();
    if (tool == Tool.CAT) {
      // Files joined end to end are no longer a table, so only their size can be checked.
      check(tool, "bytes", output.bytes(), input.bytes());
    } else if (format != null && recipe.divvy().contains("--sample")) {
      check(
          tool,
          "thousandths of the rows",
          Math.round(1000.0 * output.fingerprint(format, compared).rows() / inputRows.rows()),
          10L);
    } else if (format != null) {
      int files = output.paths().size();
      check(tool, "files", files, recipe.files().orElse(Math.max(files, 1)));
      check(tool, "rows", output.fingerprint(format, compared), inputRows);
      if (!recipe.sortedBy().isEmpty()) {
        check(tool, "order", output.descents(format, recipe.sortedBy()), 0L);
      }
      return timesScans && format.isParquet() && (tool == Tool.DIVVY || tool == Tool.DUCKDB)
          ? OptionalDouble.of(output.secondsToScan(format))
          : OptionalDouble.empty();
    }
    return OptionalDouble.empty();
  }

  private <T> void check(Tool tool, String what, T actual, T expected) {
    if (!actual.equals(expected)) {
      throw new IllegalStateException(
          "%s wrote the wrong %s in %s: %s instead of %s"
              .formatted(tool.label, what, job, actual, expected));
    }
  }
}
