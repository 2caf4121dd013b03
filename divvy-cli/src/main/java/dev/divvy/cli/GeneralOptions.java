package dev.divvy.cli;

import dev.divvy.Divvy;
import dev.divvy.internal.bridge.Cluster;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.HtmlPage;
import dev.divvy.report.Report;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that every command has. */
final class GeneralOptions {
  /** The properties that say where Snappy, zstd and JNA unpack their native code. */
  static final List<String> NATIVE_FOLDERS =
      List.of("org.xerial.snappy.tempdir", "ZstdTempFolder", "jna.tmpdir");

  @Mixin final FailOn failOn = new FailOn();

  @Option(names = "--json", order = 80, description = "Print the result as one JSON object.")
  boolean json;

  @Option(
      names = "--report",
      order = 79,
      paramLabel = "FILE.html",
      description = "Also write a web page with charts and findings.")
  private @Nullable String report;

  @Option(
      names = {"-q", "--quiet"},
      order = 81,
      description = "Print no progress and no summary.")
  boolean quiet;

  @Option(
      names = "--verbose",
      order = 82,
      description = "Print each stage's figures, and a failure's stack trace.")
  boolean verbose;

  @Option(
      names = "--threads",
      order = 83,
      paramLabel = "N",
      description = "How many to use (default: one a core).")
  private @Nullable Integer threads;

  @Option(
      names = "--memory",
      order = 84,
      paramLabel = "SIZE",
      description = "Rows to hold before spilling (default: 1GB).")
  private String memory = "1GB";

  @Option(
      names = "--tmp-dir",
      order = 85,
      paramLabel = "DIR",
      description = "Where to spill, and to unpack native code (default: $TMPDIR).")
  private @Nullable String tmpDir = System.getenv("TMPDIR");

  @Option(
      names = {"-h", "--help"},
      order = 86,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private @Nullable ReportFile reportFile;
  private Optional<Report> lastReport = Optional.empty();

  /** Runs a job on an engine that is set up as these options say. */
  <R> R run(Console console, Function<Session, R> job) {
    reportFile = report == null ? null : new ReportFile(report);
    Divvy.Builder builder = Divvy.builder();
    builder.memoryBudget(Math.min(Amounts.parseBytes(memory), Divvy.Builder.SAFE_MEMORY_BUDGET));
    if (threads != null) {
      builder.threads(threads);
    }
    if (tmpDir != null && !tmpDir.isEmpty()) {
      Path folder = Location.of(tmpDir).toPath();
      builder.spillFolder(folder);
      if (Files.isDirectory(folder)) {
        NATIVE_FOLDERS.forEach(property -> System.setProperty(property, folder.toString()));
      }
    }
    try (ProgressLine progress = new ProgressLine(console, !quiet && console.terminalWidth() > 0);
        Divvy divvy = cluster().orElseGet(builder.progressListener(progress::show)::build)) {
      R result = job.apply(new Session(divvy, progress));
      lastReport = divvy.findLastReport();
      if (verbose) {
        progress.clear();
        lastReport.ifPresent(stages -> console.error(stages.toString()));
      }
      return result;
    }
  }

  /** Gives the result of {@link #run} in the forms that were asked for. */
  void show(String title, Summary summary, Supplier<String> asJson, Console console) {
    if (json) {
      console.result(asJson.get());
    } else if (!quiet) {
      console.result(summary);
    }
    if (reportFile != null) {
      HtmlPage page = Rendering.page(summary, title);
      lastReport.ifPresent(page::stages);
      reportFile.write(page);
    }
  }

  /** Under spark-submit, Spark. Looking opens every jar, so a plain run does not. */
  private static Optional<Divvy> cluster() {
    return Boolean.getBoolean("divvy.embedded")
        ? Optional.empty()
        : ServiceLoader.load(Cluster.class).findFirst().flatMap(Cluster::connect);
  }

  /** A running engine, and the line that shows its progress. */
  record Session(Divvy divvy, ProgressLine progress) {}
}
