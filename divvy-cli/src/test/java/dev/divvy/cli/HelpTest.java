package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine.Model.CommandSpec;

/** The short help fits a screen and names only what exists, and the full help has the rest. */
class HelpTest {
  private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");

  static Set<String> commands() {
    return Main.commandLine(List.of()).getSubcommands().keySet();
  }

  private static String printedBy(String... words) {
    Call call = Call.run(List.of(words));
    assertThat(call.exitCode()).isZero();
    assertThat(call.err()).isEmpty();
    return call.out();
  }

  private static CommandSpec specOf(String command) {
    return Main.commandLine(List.of(command)).parseArgs(command, "-h").subcommand().commandSpec();
  }

  /** One of the 24 lines is left for the prompt. */
  private static void assertFitsAScreen(String help) {
    assertThat(help.lines())
        .hasSizeLessThan(24)
        .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
  }

  @Test
  void theOverviewFitsAScreen() {
    assertFitsAScreen(printedBy("--help"));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void theShortHelpFitsAScreenWithThreeExamples(String command) {
    String help = printedBy(command, "--help");

    assertFitsAScreen(help);
    assertThat(help.lines().filter(line -> line.startsWith("  divvy " + command))).hasSize(3);
    assertThat(help.lines().filter(line -> line.startsWith("  -")))
        .isNotEmpty()
        .map(line -> line.strip().split(" ", -1)[0])
        .isSubsetOf(specOf(command).optionsMap().keySet());
    assertThat(help).contains("divvy " + command + " --help-all");
    assertThat(printedBy("help", command)).isEqualTo(help);
  }

  @ParameterizedTest
  @MethodSource("commands")
  void theFullHelpHasEveryOptionAndItsExamplesParse(String command) {
    String help = printedBy(command, "--help-all");

    assertThat(specOf(command).options())
        .filteredOn(option -> !option.hidden())
        .allSatisfy(option -> assertThat(help).contains(option.names()));
    for (String example : help.lines().filter(line -> line.startsWith("  divvy ")).toList()) {
      List<String> words =
          WORD.matcher(example).results().skip(1).map(w -> w.group().replace("'", "")).toList();
      assertThat(Main.commandLine(words).parseArgs(words.toArray(String[]::new)).hasSubcommand())
          .isTrue();
    }
  }

  @Test
  void withoutACommandTheFullHelpHasAll() {
    assertThat(printedBy("--help-all"))
        .contains(commands().stream().map(name -> "Usage: divvy " + name).toList());
  }
}
