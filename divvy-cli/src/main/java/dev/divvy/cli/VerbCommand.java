package dev.divvy.cli;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.layout.Layout;
import dev.divvy.report.Finding;
import dev.divvy.table.PartialFailureException;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import dev.divvy.table.WriteResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the three verbs share: read, apply the verb, write, and say what happened. */
@Command(abbreviateSynopsis = true, usageHelpWidth = 90)
abstract class VerbCommand implements Subcommand {
  @Parameters(
      paramLabel = "IN",
      arity = "1..*",
      description = "A file, a folder, a glob, or - for standard input.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "OUT",
      description =
          "The folder to write. A name such as all.csv gives one file, and - gives standard output.")
  @Nullable String output;

  @Mixin final OutputOptions writing = new OutputOptions();
  @Mixin final RowOptions choosing = new RowOptions();
  @Mixin final InputOptions input = new InputOptions();
  @Mixin final GeneralOptions general = new GeneralOptions();

  @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec typed;

  /** Checks the verb's own options, before anything is read. */
  abstract UnaryOperator<Table> verb();

  /** A verb that keeps its rows where they are takes no order. */
  OrderOptions ordering() {
    return new OrderOptions();
  }

  /** Whether OUT is one file, or one for each key, so that the count is 1 unless told. */
  final boolean writesOneFile() {
    return (output != null && TableWriter.isOneFile(output)) || writing.namesOneFile();
  }

  static int count(long given) {
    if (given < 1) {
      throw new UsageException("-n is " + given + "; give a number of files from 1 up");
    }
    return Layout.checkCount(given);
  }

  @Override
  public int run(Console console) {
    String out = output;
    if (out == null) {
      throw new UsageException("no output is named; give -o FOLDER, or -o FILE.csv for one file");
    }
    boolean toStandardOutput = out.equals(InputFile.STANDARD) && !writing.dryRun;
    if (toStandardOutput && general.json) {
      throw new UsageException("--json and -o - both need standard output; leave one out");
    }
    ToIntFunction<List<Finding>> check = general.failOn.check(true);
    UnaryOperator<Table> verb = verb();
    OrderOptions ordering = ordering();
    UnaryOperator<Table> choice = choosing.choice(ordering.splits(), writing.appends());
    UnaryOperator<Table> order = ordering.order(choosing);
    // An export of a catalog's table goes to a path, whatever that looks like.
    String catalog =
        writing.mayWriteTable() || !input.namesTable(inputs.get(0)) ? input.catalog() : null;
    WriteResult result =
        general.run(
            console,
            session -> {
              Table table =
                  writing.followsOutput(out, catalog)
                      ? input.readLazily(session, inputs)
                      : input.read(session, inputs);
              return despiteFailures(
                  () ->
                      writing.write(
                          ordering.applyTo(
                              choice.andThen(order).andThen(verb).apply(table).write(), choosing),
                          out,
                          catalog));
            });
    return report(
        result,
        check,
        toStandardOutput
            ? "standard output"
            : writing.appends() && result.output().files().isEmpty() ? "nothing" : out,
        toStandardOutput ? console.withResultsOnError() : console);
  }

  /** The result of a run that goes on after bad files lists them. */
  static WriteResult despiteFailures(Supplier<WriteResult> run) {
    try {
      return run.get();
    } catch (PartialFailureException e) {
      return e.result();
    }
  }

  /** What the other verbs would have made, where that is of use. */
  Forecasts forecasts(WriteResult result) {
    return Forecasts.NONE;
  }

  final int report(
      WriteResult result, ToIntFunction<List<Finding>> check, String where, Console console) {
    Suggestion suggestion = new Suggestion(requireNonNull(typed), inputs);
    Forecasts forecasts = forecasts(result);
    if (writing.dryRun && general.verbose && !result.plan().isEmpty()) {
      console.error(result.plan());
    }
    general.show(
        typed.name() + " " + String.join(" ", inputs),
        Summary.of(result, where, writing.dryRun, forecasts, suggestion),
        () -> JsonResult.of(result, forecasts, suggestion),
        console);
    return Exit.after(
        result.input().failures(), check.applyAsInt(Suggestion.forCommands(result)), console);
  }
}
