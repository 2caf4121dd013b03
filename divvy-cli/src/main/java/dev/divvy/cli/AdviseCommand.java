package dev.divvy.cli;

import static java.util.Objects.requireNonNull;

import dev.divvy.eventlog.Advice;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.HtmlPage;
import dev.divvy.report.Remedy;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "advise",
    header = "Say why a Spark job was slow, from its event log.",
    customSynopsis = "divvy advise LOG [--fail-on KIND,...] [OPTIONS]",
    usageHelpWidth = 90,
    footer = {
      "",
      "Spark writes the log to spark.eventLog.dir if spark.eventLog.enabled is true.",
      "",
      "Examples:",
      "  divvy advise /tmp/spark-events/eventlog_v2_local-1700000000000",
      "  divvy advise application_1.zstd --report job.html",
      "  divvy advise eventLogs-app-1.zip --fail-on any --json"
    })
final class AdviseCommand implements Subcommand {
  private static final String UNSURE =
      "nothing in what could be judged, which rules no problem out";

  @Parameters(
      paramLabel = "LOG",
      description = "A log's file, the folder of a rolling log, or - for standard input.")
  private String log = "";

  @Mixin private final ResultOptions result = new ResultOptions();

  @Override
  public String commonOptions() {
    return """
        --fail-on KIND,...  Exit with 1 on a finding of these kinds, or of 'any'.
        --report FILE.html  Also write a web page with charts and findings.
        --json              Print the result as one JSON object.
        """;
  }

  @Override
  public int run(Console console) {
    ToIntFunction<List<Finding>> check = result.failOn.checkOfLog();
    Optional<ReportFile> report = result.reportFile();
    Advice advice = Advice.of(log);
    if (result.json) {
      console.json(JsonResult.of(advice));
    } else if (!result.quiet) {
      console.result(toText(advice, console.chart().width()));
    }
    report.ifPresent(file -> file.write(toPage(advice)));
    return check.applyAsInt(advice.findings());
  }

  private static String overview(Advice advice) {
    return Amounts.count(advice.stages(), "stage")
        + " with "
        + Amounts.count(advice.tasks(), "task")
        + " ran for "
        + Amounts.time(advice.time().toMillis())
        + " on "
        + Amounts.count(advice.cores(), "core");
  }

  private static String whereAndWhy(Advice.Problem problem) {
    return problem.line().map(line -> "at " + line + "; ").orElse("") + problem.evidence();
  }

  private static String fixOf(Advice.Problem problem) {
    return requireNonNull(problem.finding().remedy()).inCode();
  }

  private static String toText(Advice advice, int width) {
    Lines lines = new Lines(width);
    lines.add("job", overview(advice));
    advice.caveats().forEach(caveat -> lines.add("warning", caveat));
    for (Advice.Problem problem : advice.problems()) {
      lines.add("found", problem.finding().kind() + ": " + problem.finding().message());
      lines.add("evidence", whereAndWhy(problem));
      lines.add("to fix", fixOf(problem));
    }
    if (advice.problems().isEmpty()) {
      lines.add("found", advice.caveats().isEmpty() ? "no partitioning problem" : UNSURE);
    }
    return lines.toString();
  }

  private HtmlPage toPage(Advice advice) {
    List<Finding> findings =
        advice.problems().stream()
            .map(
                problem ->
                    new Finding(
                        problem.finding().kind(),
                        problem.finding().message() + " (" + whereAndWhy(problem) + ")",
                        problem.finding().remedy()))
            .toList();
    HtmlPage page = new HtmlPage("advise " + log).fact("Job", overview(advice));
    advice.caveats().forEach(caveat -> page.fact("Warning", caveat));
    return (findings.isEmpty() && !advice.caveats().isEmpty()
            ? page.fact("Found", UNSURE)
            : page.findings(findings, Remedy::inCode))
        .timeline(advice.timeline());
  }
}
