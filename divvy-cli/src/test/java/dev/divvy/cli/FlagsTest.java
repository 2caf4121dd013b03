package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import dev.divvy.table.Vacuum;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Messages name options as data, and the command line spells only those. */
class FlagsTest {
  /** A comment, a text block, a string or a character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "//[^\n]*|(?s:/\\*.*?\\*/|\"\"\".*?\"\"\")|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)+'");

  /** A remedy's code, such as {@code Target.size("1GB")}, is Java in every front end. */
  private static final Pattern SPELLED =
      Pattern.compile(
          "\\b(ReadOptions|TableWriter|InPlace|Divvy\\.Builder)\\.[a-z\"]"
              + "|\\bTable\\.(write|rebalance|sortBy|clusterBy|shuffle)|\\bTarget\\.size(?!\\()");

  private static final Pattern JOINED_AS_TEXT =
      Pattern.compile("\\+\\s*(Option\\.\\w+|Message\\.of)|\\bOption\\.\\w+\\s*\\+");

  @Test
  void noSourceFileSpellsAnOptionInAString() throws IOException {
    List<String> faults = new ArrayList<>();
    List<Path> sources = sources();
    for (Path file : sources) {
      String code = Files.readString(file);
      Stream.concat(
              TOKEN
                  .matcher(code)
                  .results()
                  .filter(token -> token.group().startsWith("\""))
                  .filter(string -> SPELLED.matcher(string.group()).find()),
              JOINED_AS_TEXT.matcher(code).results())
          .map(MatchResult::group)
          .forEach(text -> faults.add(file.getFileName() + ": " + text));
    }

    assertThat(sources).hasSizeGreaterThan(300);
    assertThat(faults).as("write Message.of(\"give \", Option.SCHEMA) instead").isEmpty();
  }

  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    try (Stream<Path> modules = Files.list(Path.of(".."))) {
      for (Path root : modules.map(module -> module.resolve("src/main/java")).toList()) {
        if (root.toString().contains("divvy-") && Files.exists(root)) {
          try (Stream<Path> files = Files.walk(root)) {
            files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
          }
        }
      }
    }
    sources.removeIf(file -> file.endsWith("error/Option.java"));
    return sources;
  }

  @Test
  void everyOptionIsAMethodInJavaAndAFlagOfTheCommandLine() throws IllegalAccessException {
    Map<String, Class<?>> owners =
        Map.of(
            "ReadOptions", ReadOptions.class,
            "TableWriter", TableWriter.class,
            "InPlace", InPlace.class,
            "Table", Table.class,
            "Vacuum", Vacuum.class,
            "Target", Target.class,
            "Divvy", Divvy.Builder.class);
    Map<String, CommandLine> commands = Main.commandLine(List.of()).getSubcommands();

    for (Field constant : Option.class.getFields()) {
      Option option = (Option) constant.get(null);
      CommandSpec command =
          commands.get(option.owner().equals("Vacuum") ? "vacuum" : "rebalance").getCommandSpec();
      assertThat(owners.get(option.owner().split("\\.", -1)[0]).getMethods())
          .extracting(Method::getName)
          .contains(option.method());
      assertThat(Stream.of(Flags.in(Message.of(option)).split("[ =]")))
          .filteredOn(word -> word.startsWith("-"))
          .isNotEmpty()
          .allMatch(flag -> command.findOption(flag) != null);
    }
  }

  @Test
  void anErrorKeepsItsOptionsWhenAnotherQuotesIt() {
    BadInputException inner = new BadInputException(Message.of("give ", Option.SKIP_LINES.with(2)));
    BadInputException outer =
        new BadInputException(
            Message.of("ReadOptions.skipLines.csv: ", inner, " or ", Option.NO_HEADER));

    assertThat(outer)
        .hasMessage(
            "ReadOptions.skipLines.csv: give ReadOptions.skipLines(2) or ReadOptions.header(false)");
    assertThat(Flags.in(outer.text()))
        .isEqualTo("ReadOptions.skipLines.csv: give --skip-lines 2 or --no-header");
  }
}
