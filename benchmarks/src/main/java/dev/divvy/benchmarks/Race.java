package dev.divvy.benchmarks;

import dev.divvy.benchmarks.DataFiles.Fingerprint;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Has the tools do one job, and checks every output. They take turns, so that a slow spell of the
 * machine falls on all of them alike.
 */
final class Race {
  private final Job job;
  private final Workspace workspace;
  private final Commands commands;
  private final DataFiles input;
  private final String columns;
  private final Fingerprint inputRows;

  Race(Job job, Workspace workspace, Commands commands)
      throws IOException, InterruptedException, SQLException {
    this.job = job;
    this.workspace = workspace;
    this.commands = commands;
    this.input = workspace.input(job.input, commands);
    this.columns = input.columns(job.input.format);
    this.inputRows = input.fingerprint(job.input.format, columns);
  }

  /** Runs one round to warm the caches, then the {@code rounds} that count. */
  Map<Tool, List<Run>> run(Set<Tool> wanted, int rounds)
      throws IOException, InterruptedException, SQLException {
    List<Tool> tools =
        wanted.stream().filter(tool -> tool != Tool.SPARK || !job.sparkSql.isEmpty()).toList();
    for (Tool tool : tools) {
      run(tool, "warm-up");
    }
    Map<Tool, List<Run>> runs = new EnumMap<>(Tool.class);
    for (int round = 1; round <= rounds; round++) {
      for (Tool tool : tools) {
        runs.computeIfAbsent(tool, unused -> new ArrayList<>()).add(run(tool, "run " + round));
      }
    }
    return runs;
  }

  private Run run(Tool tool, String round) throws IOException, InterruptedException, SQLException {
    Stopwatch.Reading cost = workspace.run(commands.of(tool, job));
    System.err.printf("%s, %s: %s %.2f s%n", job, round, tool.label, cost.seconds());

    DataFiles output = workspace.output();
    int files = output.paths().size();
    Optional<Run.Scan> scan = Optional.empty();
    if (tool == Tool.CAT) {
      // Files joined end to end are no longer a table, so only their size can be checked.
      check(tool, "bytes", output.bytes(), input.bytes());
    } else {
      check(tool, "files", files, job.files.orElse(Math.max(files, 1)));
      check(tool, "rows", output.fingerprint(job.output, columns), inputRows);
      if (job.output == Format.PARQUET) {
        scan =
            Optional.of(
                new Run.Scan(
                    output.smallestRowGroup(), output.secondsToScan(Format.PARQUET, columns)));
      }
    }
    return new Run(cost, files, output.bytes(), scan);
  }

  private <T> void check(Tool tool, String what, T actual, T expected) {
    if (!actual.equals(expected)) {
      throw new IllegalStateException(
          "%s wrote the wrong %s in %s: %s instead of %s"
              .formatted(tool.label, what, job, actual, expected));
    }
  }
}
