package dev.divvy.benchmarks;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.DoubleSummaryStatistics;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    description = "Times Divvy and its peers on TPC-H lineitem, and prints Markdown tables.",
    footer = {
      "  kernels   Times the hot loops with JMH, and takes its options.",
      "",
      "The environment, DIVVY_OPTS included, is passed on to every tool."
    },
    subcommands = {
      ShapeBenchmark.class,
      LibraryBenchmark.class,
      TableBenchmark.class,
      PruningBenchmark.class,
      ClusterBenchmark.class,
      PlanningBenchmark.class
    },
    sortOptions = false)
final class Benchmark implements Callable<Integer> {
  private static final Path ROOT = Path.of(System.getProperty("divvy.root", ""));
  static final Path TARGET = ROOT.resolve("benchmarks/target");

  @Parameters(
      paramLabel = "JOB",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all on lineitem.")
  List<Job> jobs = Job.where(input -> input.shape == null);

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Timed rounds, after one to warm up.",
      showDefaultValue = Visibility.ALWAYS)
  int runs = 3;

  @Option(
      names = "--scale",
      paramLabel = "S",
      description = "TPC-H scale factor; 1 is 6 million rows.",
      showDefaultValue = Visibility.ALWAYS)
  BigDecimal scale = BigDecimal.ONE;

  @Option(
      names = "--peers",
      paramLabel = "PEER",
      split = ",",
      description = "Any of duckdb, polars, spark, cat. Default: all.")
  List<Tool> peers = List.of(Tool.DUCKDB, Tool.POLARS, Tool.SPARK, Tool.CAT);

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where inputs are kept and outputs written. Default: benchmarks/target/data.")
  Path data = TARGET.resolve("data");

  @Option(names = "--launcher", paramLabel = "PATH", description = "Another Divvy than ./divvy.")
  Path launcher = ROOT.resolve("divvy");

  @Option(names = "--no-divvy", description = "Run the peers alone.")
  boolean noDivvy;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    if (!isValid()) {
      return CommandLine.ExitCode.USAGE;
    }
    try (Workspace workspace = new Workspace(data, scale)) {
      System.out.println(Report.setting(scale, runs));
      System.out.println(Report.HEADINGS);
      DoubleSummaryStatistics logs = new DoubleSummaryStatistics();
      for (Job job : jobs) {
        Report report =
            new Report(job, new Race(job, workspace, commands(), true).run(tools(), runs));
        System.out.println(report.line());
        report.ratio().ifPresent(ratio -> logs.accept(Math.log(ratio)));
      }
      if (logs.getCount() > 1) {
        System.out.printf(
            Locale.ROOT,
            "%nThe geometric mean of the ratios is %.2f.%n",
            Math.exp(logs.getAverage()));
      }
    }
    return CommandLine.ExitCode.OK;
  }

  /** Says why if the options are not. */
  boolean isValid() {
    if (runs < 1 || scale.signum() <= 0) {
      System.err.println("--runs and --scale must be above 0");
      return false;
    }
    return true;
  }

  Set<Tool> tools() {
    Set<Tool> tools = EnumSet.copyOf(peers);
    if (!noDivvy) {
      tools.add(Tool.DIVVY);
    }
    return tools;
  }

  Commands commands() {
    return new Commands(launcher.toAbsolutePath(), new Jvms(TARGET.toAbsolutePath()));
  }
}
