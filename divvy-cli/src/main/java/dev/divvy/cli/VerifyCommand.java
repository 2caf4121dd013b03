package dev.divvy.cli;

import dev.divvy.report.Finding;
import dev.divvy.table.Comparison;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    header = "Say whether two datasets hold the same rows.",
    customSynopsis = "divvy verify A B [--ordered | --key COL,... [--diff OUT]] [OPTIONS]",
    description =
        "Duplicate rows count, columns are matched by name, and partition keys count as columns.",
    usageHelpWidth = 90,
    footer = {
      "",
      "Examples:",
      "  divvy verify events/ tidy/",
      "  divvy verify orders.csv orders.parquet --ordered",
      "  divvy verify old/ new/ --key id --diff diff.parquet"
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

  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Match rows by these columns, and count the changes in each other one.")
  private List<String> key = new ArrayList<>();

  @Option(
      names = "--diff",
      paramLabel = "OUT",
      description = "With --key, write the rows that differ to this file, with a column _side.")
  private @Nullable String diff;

  @Option(names = "--overwrite", description = "Replace the file of --diff if it exists.")
  private boolean overwrite;

  @Mixin final InputOptions input = new InputOptions();
  @Mixin final GeneralOptions general = new GeneralOptions();

  @Override
  public String commonOptions() {
    return """
        --key COL,...   Match rows by these columns, and count what has changed.
        --diff OUT      With --key, write the rows that differ to this file.
        --ordered       Also require the rows to be in the same order.
        --drop COL,...  Leave these columns out on both sides.
        --schema TYPES  Read columns as these types, as in 'id long, day date'.
        --json          Print the result as one JSON object.
        """;
  }

  @Override
  public int run(Console console) {
    requireConsistent();
    ToIntFunction<List<Finding>> check = general.failOn.check(false);
    Comparison result =
        general.run(
            console,
            session -> {
              if (diff != null) {
                // An output that is taken should not show only after the comparison.
                writerOf(Table.of(session.divvy(), Schema.parse("_side string"), List.of()))
                    .dryRun(true)
                    .save(diff);
              }
              List<Table> both = input.chooseColumns(List.of(read(session, a), read(session, b)));
              return compare(both.get(0), both.get(1));
            });
    general.show("verify " + a + " " + b, Summary.of(result), () -> JsonResult.of(result), console);

    return result.isSame() ? check.applyAsInt(result.findings()) : Exit.CHECK_FAILED;
  }

  private void requireConsistent() {
    if (ordered && !key.isEmpty()) {
      throw new UsageException("--ordered matches rows by position, and --key by value; give one");
    } else if (diff != null && key.isEmpty()) {
      throw new UsageException("--diff needs the columns that identify a row; add --key COL");
    } else if (diff != null && (diff.equals("-") || !TableWriter.isOneFile(diff))) {
      throw new UsageException("--diff takes a file; end its name like .parquet, .csv or .jsonl");
    } else if (overwrite && diff == null) {
      throw new UsageException("--overwrite is for the file of --diff; leave it out");
    }
  }

  private Comparison compare(Table first, Table second) {
    String output = diff;
    if (output != null) {
      return first.compareByKey(second, key, rows -> writerOf(rows).save(output));
    }
    return key.isEmpty()
        ? first.compare(second, ordered)
        : first.compareByKey(second, key.toArray(String[]::new));
  }

  private TableWriter writerOf(Table rows) {
    return overwrite ? rows.write().overwrite() : rows.write();
  }

  private Table read(GeneralOptions.Session session, String name) {
    return Table.read(session.divvy(), name, input.optionsFor(name));
  }
}
