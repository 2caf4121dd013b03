package dev.divvy.cli;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The options by their purpose, with the common ones first, as the help and the manual list them.
 */
enum OptionGroup {
  MAIN(
      "Main options",
      "--output --in-place --size -n --rows --by --ordered --key --diff --older-than --force --dry-run --overwrite --append --batch-id"),
  PIPE("The program of a pipe", "--as --out-schema --work-dir"),
  FOLDERS(
      "Partition folders and file names",
      "--partition-by --flatten --name --time-zone --empty-as-null"),
  ROWS("Which rows stay", "--distinct --keep --sample"),
  ORDER("The order of the rows", "--sort-by --cluster-by --shuffle --seed --split --split-by"),
  OUTPUT(
      "The output's format",
      "--to --compression --row-group-size --bloom-filter --out-delimiter --out-escape --out-no-header --excel"),
  INPUT(
      "What to read", "--where --select --drop --source-column --union-by-name --format --catalog"),
  TYPES("Types and bad records", "--infer-types --decimal-comma --schema --rejects --max-rejects"),
  CSV(
      "Reading CSV",
      "--header --no-header --columns --delimiter --quote --escape --backslashes --null --encoding --skip-lines --skip-footer"),
  TUNING("When files are rewritten", "--min-age --tolerance --conditional-commits --non-atomic"),
  RESULTS("Results", "--json --report --fail-on --quiet --verbose --help"),
  MACHINE("The machine", "--threads --memory --tmp-dir");

  final String heading;
  private final String names;

  OptionGroup(String heading, String names) {
    this.heading = heading;
    this.names = names;
  }

  /** Those of this group that a command has. */
  List<OptionSpec> of(CommandSpec command) {
    return names().stream().map(flag -> command.findOption(flag)).filter(Objects::nonNull).toList();
  }

  List<String> names() {
    return List.of(names.split(" ", -1));
  }

  /**
   * Lists a command's options under their headings. A lambda of one of picocli's interfaces, or a
   * reference to one of its methods, would keep that class out of the launcher's archive.
   */
  static final class Listing implements CommandLine.IHelpSectionRenderer {
    @Override
    public String render(CommandLine.Help help) {
      return list(help);
    }
  }

  private static String list(CommandLine.Help help) {
    return Stream.of(values())
        .filter(group -> !group.of(help.commandSpec()).isEmpty())
        .map(
            group ->
                help.createHeading("%n%s:%n", group.heading)
                    + help.optionListExcludingGroups(
                        group.of(help.commandSpec()),
                        help.createDefaultLayout(),
                        null,
                        help.parameterLabelRenderer()))
        .collect(Collectors.joining());
  }
}
