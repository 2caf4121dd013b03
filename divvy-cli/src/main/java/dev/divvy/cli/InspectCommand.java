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
    header = "Show the sizes of files, what is amiss, and the command that fixes it.",
    customSynopsis = "divvy inspect IN... [--by COL,...] [--fail-on KIND,...] [OPTIONS]",
    sortOptions = false,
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
      order = 1,
      split = OrderOptions.BETWEEN_KEYS,
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description =
          "Also show the heaviest keys of these columns, and what a look-up of each reads.")
  private List<String> by = new ArrayList<>();

  @Option(
      names = "-n",
      converter = Counts.class,
      order = 3,
      paramLabel = "N",
      description =
          "Compare the verbs for this many files (default: one for each 128MB, and at least 4).")
  private @Nullable Long count;

  @Mixin final InputOptions input = new InputOptions();
  @Mixin final GeneralOptions general = new GeneralOptions();
  @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec typed;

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
    general.show(
        "inspect " + String.join(" ", inputs),
        Summary.of(found, forecasts, suggestion),
        () -> JsonResult.of(found, forecasts, suggestion),
        console);
    return Exit.after(found.failures(), check.applyAsInt(found.findings()), console);
  }
}
