package dev.divvy.cli;

import static java.util.Objects.requireNonNull;

import dev.divvy.report.Finding;
import dev.divvy.table.Inspection;
import dev.divvy.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "inspect",
    header = "Show the sizes of files, what is wrong, and how to fix it.",
    customSynopsis = "divvy inspect IN... [--by COL,...] [--fail-on KIND,...] [OPTIONS]",
    usageHelpWidth = 90,
    footer = {
      "",
      "Examples:",
      "  divvy inspect events/",
      "  divvy inspect orders/ --by customer --report orders.html",
      "  divvy inspect 'logs/2024-*.csv' --json",
      "  divvy inspect events/ --fail-on skew,small-partitions"
    })
final class InspectCommand implements Subcommand {
  @Parameters(
      paramLabel = "IN",
      arity = "1..*",
      description = "A file, a folder, a glob, or - for standard input.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = "--by",
      split = OrderOptions.BETWEEN_KEYS,
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description =
          "Show the most common values of these columns, and how many files a query for one value must read.")
  private List<String> by = new ArrayList<>();

  @Option(
      names = "-n",
      converter = Counts.class,
      paramLabel = "N",
      description = "Show what coalesce, repartition and rebalance would give for this many files.")
  private @Nullable Long count;

  @Mixin final InputOptions input = new InputOptions();
  @Mixin final GeneralOptions general = new GeneralOptions();
  @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec typed;

  @Override
  public String commonOptions() {
    return """
        --by COL,...        Show the most common values, and what a query must read.
        -n N                Compare what the three verbs would give for N files.
        --where CONDITION   Read only the partition folders that match.
        --infer-types       Give CSV columns the types that their values have.
        --fail-on KIND,...  Exit with 1 on a finding of these kinds, or of 'any'.
        --report FILE.html  Also write a web page with charts and findings.
        --json              Print the result as one JSON object.
        """;
  }

  @Override
  public int run(Console console) {
    ToIntFunction<List<Finding>> check = general.failOn.check(!by.isEmpty());
    Integer files = count == null ? null : VerbCommand.count(count);
    Inspection found =
        general.run(
            console,
            session ->
                Table.inspect(
                    session.divvy(),
                    inputs,
                    input.options(),
                    table -> input.prepare(table, session),
                    by.toArray(String[]::new)));
    Suggestion suggestion = new Suggestion(requireNonNull(typed), inputs);
    Forecasts forecasts = Forecasts.of(found.files(), files);
    // Files of good sizes need no verb, and so no comparison of the verbs.
    boolean compares = files != null || found.findings().stream().anyMatch(Finding::isAboutInput);
    general.show(
        "inspect " + String.join(" ", inputs),
        Summary.of(found, compares ? forecasts : Forecasts.NONE, suggestion),
        () -> JsonResult.of(found, forecasts, suggestion),
        console);
    return Exit.after(found.failures(), check.applyAsInt(found.findings()), console);
  }
}
