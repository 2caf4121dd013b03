package dev.divvy.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The texts of {@code --help}, which fits a screen of 80 by 24, and of {@code --help-all}. */
final class Help {
  static final String ALL = "--help-all";

  private static final int EXAMPLES = 3;

  private Help() {}

  /** The list of the commands. */
  static String overview(CommandLine divvy) {
    return divvy.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing();
  }

  /** A command's common options, and its footer up to the third example. */
  static String brief(CommandLine command) {
    UsageMessageSpec usage = command.getCommandSpec().usageMessage();
    List<String> footer = List.of(usage.footer());
    List<String> lines = new ArrayList<>();
    lines.add(usage.header()[0]);
    lines.add("Usage: " + usage.customSynopsis()[0]);
    lines.add("");
    lines.add(command.<Subcommand>getCommand().commonOptions().indent(2).stripTrailing());
    lines.addAll(footer.subList(0, footer.indexOf("Examples:") + 1 + EXAMPLES));
    lines.add("");
    lines.add("For every option, run: divvy " + command.getCommandName() + " " + ALL);
    return String.join("\n", lines);
  }

  /** All of a command's options and examples. */
  static String full(CommandLine command) {
    command
        .getHelpSectionMap()
        .put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, new OptionGroup.Listing());
    return command.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing();
  }

  /** The full help of each command in turn. */
  static String everything(CommandLine divvy) {
    return divvy.getSubcommands().values().stream()
        .map(Help::full)
        .collect(Collectors.joining("\n\n"));
  }
}
