package dev.divvy.cli;

import dev.divvy.report.Finding;
import dev.divvy.table.Comparison;
import dev.divvy.table.Table;
import java.util.List;
import java.util.function.ToIntFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    header = "Say whether two datasets hold the same rows.",
    customSynopsis = "divvy verify A B [--ordered] [OPTIONS]",
    description =
        "Duplicate rows count, columns are matched by name, and partition keys count as columns.",
    usageHelpWidth = 90,
    footer = {
      "",
      "Examples:",
      "  divvy verify events/ tidy/",
      "  divvy verify orders.csv orders.parquet --ordered"
    })
final class VerifyCommand implements Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "A",
      description = "A file, a folder, a glob, or - for standard input.")
  String a = "";

  @Parameters(
      index = "1",
      paramLabel = "B",
      description = "The dataset to compare it with, in any format.")
  String b = "";

  @Option(names = "--ordered", description = "Also require the rows to be in the same order.")
  private boolean ordered;

  @Mixin final InputOptions input = new InputOptions();
  @Mixin final GeneralOptions general = new GeneralOptions();

  @Override
  public int run(Console console) {
    ToIntFunction<List<Finding>> check = general.failOn.check(false);
    Comparison result =
        general.run(
            console,
            session -> {
              List<Table> both = input.chooseColumns(List.of(read(session, a), read(session, b)));
              return both.get(0).compare(both.get(1), ordered);
            });
    general.show("verify " + a + " " + b, Summary.of(result), () -> JsonResult.of(result), console);

    return result.isSame() ? check.applyAsInt(result.findings()) : Exit.CHECK_FAILED;
  }

  private Table read(GeneralOptions.Session session, String name) {
    return Table.read(session.divvy(), name, input.optionsFor(name));
  }
}
