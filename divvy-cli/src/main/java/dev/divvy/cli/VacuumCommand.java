package dev.divvy.cli;

import dev.divvy.report.Finding;
import dev.divvy.table.Vacuum;
import dev.divvy.table.VacuumResult;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "vacuum",
    header = "Expire a table's old versions, and delete their files.",
    customSynopsis = "divvy vacuum TABLE [--older-than TIME] [--dry-run] [OPTIONS]",
    usageHelpWidth = 90,
    footer = {
      "",
      "Examples:",
      "  divvy vacuum orders/ --dry-run",
      "  divvy vacuum orders/ --older-than 30d",
      "  divvy vacuum shop.orders --catalog https://catalog.example.com"
    })
final class VacuumCommand implements Subcommand {
  @Parameters(
      paramLabel = "TABLE",
      description = "The folder of a Delta Lake or Iceberg table, or its name in a catalog.")
  private String table = "";

  @Option(
      names = "--older-than",
      paramLabel = "TIME",
      description =
          "Keep the versions that were current within this time, such as 30d (default: the table's retention).")
  private @Nullable String olderThan;

  @Option(names = "--force", description = "Allow --older-than below the table's retention.")
  private boolean force;

  @Option(names = "--dry-run", description = "Say what would be deleted, but change nothing.")
  private boolean dryRun;

  @Option(
      names = "--catalog",
      paramLabel = "URI",
      description = "An Iceberg catalog, REST or JDBC. A table is then named NAMESPACE.TABLE.")
  private @Nullable String catalog;

  @Option(
      names = "--conditional-commits",
      description =
          "For a table on S3, confirm that none of its writers overwrites another's commit.")
  private boolean conditionalCommits;

  @Mixin private final ResultOptions result = new ResultOptions();

  @Override
  public String commonOptions() {
    return """
        --older-than TIME  Keep the versions of this period (default: the table's).
        --force            Allow a shorter period than the table's own.
        --dry-run          Say what would be deleted, but change nothing.
        --catalog URI      Find TABLE in this Iceberg catalog.
        --json             Print the result as one JSON object.
        """;
  }

  @Override
  public int run(Console console) {
    ToIntFunction<List<Finding>> check = result.failOn.check(false);
    Optional<ReportFile> report = result.reportFile();
    Vacuum vacuum =
        Vacuum.of(table).force(force).dryRun(dryRun).conditionalCommits(conditionalCommits);
    if (olderThan != null) {
      vacuum.olderThan(Ages.parse("--older-than", olderThan));
    }
    VacuumResult done = (catalog == null ? vacuum : vacuum.catalog(catalog)).run();
    Summary summary = Summary.of(done, dryRun);
    if (result.json) {
      console.json(JsonResult.of(done, dryRun));
    } else if (!result.quiet) {
      console.result(summary);
    }
    report.ifPresent(file -> file.write(Rendering.page(summary, "vacuum " + table)));
    return check.applyAsInt(done.findings());
  }
}
