package dev.divvy.cli;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import dev.divvy.table.Inspection;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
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
  private static final Set<Finding.Kind> NEED_A_KEY =
      Set.of(Finding.Kind.HOT_KEY, Finding.Kind.OVERLAPPING_RANGES);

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
      names = "--fail-on",
      order = 2,
      split = ",",
      paramLabel = "KIND,...",
      completionCandidates = Kinds.class,
      hideParamSyntax = true,
      description = "Exit with 1 on a finding of these kinds, such as skew, or of 'any'.")
  private List<String> failOn = new ArrayList<>();

  @Option(
      names = "-n",
      order = 3,
      paramLabel = "N",
      description =
          "Compare the verbs for this many files (default: one for each 128MB, and at least 4).")
  private @Nullable Integer count;

  @Mixin final InputOptions input = new InputOptions();
  @Mixin final GeneralOptions general = new GeneralOptions();
  @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec typed;

  @Override
  public int run(Console console) {
    Set<Finding.Kind> fatal = fatalKinds();
    Integer files = count == null ? null : VerbCommand.count(count);
    Inspection found =
        general.run(
            console, session -> input.read(session, inputs).inspect(by.toArray(String[]::new)));
    Suggestion suggestion = new Suggestion(requireNonNull(typed), inputs);
    Forecasts forecasts = Forecasts.of(found.files(), files);
    general.show(
        "inspect " + String.join(" ", inputs),
        Summary.of(found, forecasts, suggestion),
        () -> JsonResult.of(found, forecasts, suggestion),
        console);
    return found.findings().stream().anyMatch(finding -> fatal.contains(finding.kind()))
        ? Failure.CHECK_FAILED
        : 0;
  }

  /** A misspelt kind, or one that was not looked for, would be a check that never fails. */
  private Set<Finding.Kind> fatalKinds() {
    Set<Finding.Kind> kinds = EnumSet.noneOf(Finding.Kind.class);
    for (String given : failOn) {
      String name = given.strip().toLowerCase(Locale.ROOT);
      List<Finding.Kind> named =
          Stream.of(Finding.Kind.values())
              .filter(kind -> name.equals("any") || name.equals(kind.toString()))
              .toList();
      if (named.isEmpty()) {
        throw new BadInputException(
            "--fail-on does not know '"
                + given
                + "'; give any, or some of "
                + String.join(", ", new Kinds()));
      } else if (named.size() == 1 && NEED_A_KEY.containsAll(named) && by.isEmpty()) {
        throw new BadInputException(
            "--fail-on " + name + " needs the columns of the key; add --by COL");
      }
      kinds.addAll(named);
    }
    return kinds;
  }

  static final class Kinds implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Stream.of(Finding.Kind.values()).map(Finding.Kind::toString).iterator();
    }
  }
}
