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
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that runs an engine. */
final class GeneralOptions extends ResultOptions {
  /** The properties that say where Snappy, zstd and JNA unpack their native code. */
  static final List<String> NATIVE_FOLDERS =
      List.of("org.xerial.snappy.tempdir", "ZstdTempFolder", "jna.tmpdir");

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "The most threads to use (default: one for each core).")
  private @Nullable Integer threads;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "How much data to hold in memory before spilling to disk (default: 1.4GB).")
  private String memory = "1.4GB";

  @Option(
      names = "--tmp-dir",
      paramLabel = "DIR",
      description = "The folder for spill files and native libraries (default: $TMPDIR).")
  private @Nullable String tmpDir = System.getenv("TMPDIR");

  /** For a caller inside Spark's driver, whose data is too small for the cluster. */
  @Option(names = "--embedded", hidden = true)
  private boolean embedded;

  private boolean isOnCluster;
  private @Nullable ReportFile reportFile;
  private Optional<Report> lastReport = Optional.empty();

  /** Runs a job on an engine that is set up as these options say. */
  <R> R run(Console console, Function<Session, R> job) {
    reportFile = reportFile().orElse(null);
    Divvy.Builder builder = Divvy.builder();
    builder.memoryBudget(Math.min(Amounts.parseBytes(memory), Divvy.Builder.SAFE_MEMORY_BUDGET));
    if (threads != null) {
      builder.threads(Math.min(threads, Divvy.Builder.SAFE_THREADS));
    }
    if (tmpDir != null && !tmpDir.isEmpty()) {
      Path folder = Location.of(tmpDir).toPath();
      builder.spillFolder(folder);
      if (Files.isDirectory(folder)) {
        NATIVE_FOLDERS.forEach(property -> System.setProperty(property, folder.toString()));
      }
    }
    Optional<Divvy> cluster = cluster();
    isOnCluster = cluster.isPresent();
    try (ProgressLine progress = new ProgressLine(console, !quiet && console.terminalWidth() > 0);
        Divvy divvy = cluster.orElseGet(builder.progressListener(progress::show)::build)) {
      R result = job.apply(new Session(divvy, progress));
      lastReport = divvy.findLastReport();
      if (verbose) {
        progress.clear();
        lastReport.ifPresent(stages -> console.error(withoutFindings(stages).toString()));
      }
      return result;
    }
  }

  /**
   * A report words its findings for a program. The summary has them in the command line's words.
   */
  private static Report withoutFindings(Report report) {
    return new Report(
        report.action(),
        report.time(),
        report.stages(),
        report.decisions(),
        List.of(),
        report.failure());
  }

  /** Gives the result of {@link #run} in the forms that were asked for. */
  void show(
      String title,
      Summary summary,
      Supplier<Map<String, @Nullable Object>> asJson,
      Console console) {
    if (json) {
      console.json(asJson.get());
    } else if (!quiet) {
      console.result(summary);
    }
    if (reportFile != null) {
      HtmlPage page = Rendering.page(summary, title);
      lastReport.ifPresent(page::stages);
      reportFile.write(page);
    }
  }

  /** Whether the job that {@link #run} has begun is on Spark. */
  boolean isOnCluster() {
    return isOnCluster;
  }

  /** Under spark-submit, Spark. */
  private Optional<Divvy> cluster() {
    return embedded ? Optional.empty() : Cluster.find().flatMap(Cluster::connect);
  }

  /** A running engine, and the line that shows its progress. */
  record Session(Divvy divvy, ProgressLine progress) {}
}
