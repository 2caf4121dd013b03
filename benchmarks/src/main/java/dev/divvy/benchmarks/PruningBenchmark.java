package dev.divvy.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line of {@code benchmarks/run pruning}. */
@Command(
    name = "pruning",
    description = "Times selective DuckDB queries before and after Divvy has ordered the rows.")
final class PruningBenchmark implements Callable<Integer> {
  private static final int RUNS = 9;

  /** Each keeps about one row in a thousand. */
  private static final String BY_PART = "partkey BETWEEN 100000 AND 100199";

  private static final String BY_DAY = "shipdate BETWEEN '1995-03-01' AND '1995-03-02'";

  private record Trial(String options, List<String> filters) {}

  private record Answer(String rows, double seconds) {}

  @CommandLine.ParentCommand private @Nullable Benchmark parent;

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    Benchmark options = requireNonNull(parent);
    try (Workspace workspace = new Workspace(options.data, options.scale)) {
      Commands commands = options.commands();
      DataFiles input = workspace.input(Dataset.PARQUET_WHOLE, commands);
      System.out.println(Machine.description());
      System.out.println(
          "| Order | Filter | Before ms | After ms | Ratio |\n| --- | --- | ---: | ---: | ---: |");
      for (Trial trial :
          List.of(
              new Trial("--sort-by partkey", List.of(BY_PART)),
              new Trial("--cluster-by partkey,shipdate", List.of(BY_PART, BY_DAY)))) {
        workspace.run(commands.divvy("rebalance parquet-whole -o out/ordered " + trial.options()));
        for (String filter : trial.filters()) {
          print(trial, filter, ask(input, filter), ask(workspace.output(), filter));
        }
      }
    }
    return CommandLine.ExitCode.OK;
  }

  private static void print(Trial trial, String filter, Answer before, Answer after) {
    if (!before.rows().equals(after.rows())) {
      throw new IllegalStateException(filter + " finds other rows after " + trial.options());
    }
    System.out.printf(
        Locale.ROOT,
        "| `%s` | `%s` | %.0f | %.0f | %.1f |%n",
        trial.options(),
        filter,
        1000 * before.seconds(),
        1000 * after.seconds(),
        before.seconds() / after.seconds());
  }

  /** Reads every column of the rows that pass, and takes the median time. */
  private static Answer ask(DataFiles files, String filter) throws SQLException {
    String sql =
        "SELECT count(*) || ' ' || sum(hash(t)) FROM read_parquet(%s) t WHERE %s"
            .formatted(files.sqlList(), filter);
    List<Double> seconds = new ArrayList<>();
    String rows = "";
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      while (seconds.size() < RUNS) {
        long start = System.nanoTime();
        try (ResultSet row = statement.executeQuery(sql)) {
          row.next();
          rows = row.getString(1);
        }
        seconds.add((System.nanoTime() - start) / 1e9);
      }
    }
    return new Answer(rows, Quantiles.median().compute(seconds));
  }
}
