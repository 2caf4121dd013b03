package dev.divvy.cli;

import dev.divvy.table.Inspection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "inspect",
    header = "Show the sizes of files, what is amiss, and the command that mends it.",
    customSynopsis = "divvy inspect IN... [OPTIONS]",
    sortOptions = false,
    usageHelpWidth = 90,
    footer = {
      "",
      "Examples:",
      "  divvy inspect events/",
      "  divvy inspect 'logs/2024-*.csv' --json"
    })
final class InspectCommand implements Subcommand {
  @Parameters(
      paramLabel = "IN",
      arity = "1..*",
      description = "A file, a folder, a glob, or - for standard input.")
  List<String> inputs = new ArrayList<>();

  @Mixin final InputOptions input = new InputOptions();
  @Mixin final GeneralOptions general = new GeneralOptions();

  @Override
  public int run(Console console) {
    Inspection found = general.run(console, session -> input.read(session, inputs).inspect());
    if (general.json) {
      console.result(JsonResult.of(found));
    } else if (!general.quiet) {
      console.result(Summary.of(found, mend()));
    }
    return 0;
  }

  private String mend() {
    return Stream.of(
            List.of("divvy", "rebalance"), inputs, input.words(), List.of("-o", "balanced"))
        .flatMap(List::stream)
        .map(InspectCommand::quoted)
        .collect(Collectors.joining(" "));
  }

  /** A word as a shell must be given it. */
  private static String quoted(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
