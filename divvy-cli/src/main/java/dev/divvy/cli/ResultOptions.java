package dev.divvy.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that every command has. */
class ResultOptions {
  @Mixin final FailOn failOn = new FailOn();

  @Option(names = "--json", description = "Print the result as one JSON object.")
  boolean json;

  @Option(
      names = "--report",
      paramLabel = "FILE.html",
      description = "Also write a web page with charts and findings.")
  private @Nullable String report;

  @Option(
      names = {"-q", "--quiet"},
      description = "Print no progress and no summary.")
  boolean quiet;

  @Option(
      names = "--verbose",
      description = "Print each stage's figures, and a failure's stack trace.")
  boolean verbose;

  @Option(
      names = {"-h", "--help", Help.ALL},
      usageHelp = true,
      description = "Show the common options, or with --help-all every one.")
  boolean help;

  /** It refuses a bad name now. */
  final Optional<ReportFile> reportFile() {
    return Optional.ofNullable(report).map(ReportFile::new);
  }
}
