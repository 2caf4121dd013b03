package dev.divvy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the commands and the Java snippets of each page, in a folder that has only the samples. */
class ManualIT extends ShellFixture {
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)(^<!-- Run by [^\\n]*\\n)?^```(\\w*)\\n(.*?)^```$");
  private static final Pattern PRINTS = Pattern.compile("println\\(.*;\\s+// (.*)");
  private static final Pattern LINK = Pattern.compile("\\]\\((?!http)([^)#]*)#?([^)]*)\\)");

  private static final String PROGRAM =
      """
      import dev.divvy.*;
      import dev.divvy.report.*;
      import dev.divvy.table.*;
      import dev.divvy.table.option.*;
      import dev.divvy.table.type.*;
      import java.nio.file.*;
      import java.util.*;
      class Snippet {
        static Divvy divvy = Divvy.local();
        public static void main(String[] args) throws Exception { SNIPPET }
      }
      """;

  @SuppressWarnings("StreamResourceLeak") // JUnit closes it.
  static Stream<String> pages() throws IOException {
    return Stream.concat(
        Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md"),
        Files.walk(Shell.CHECKOUT.resolve("docs"))
            .map(page -> Shell.CHECKOUT.relativize(page).toString())
            .filter(page -> page.endsWith(".md"))
            .sorted());
  }

  @ParameterizedTest
  @MethodSource("pages")
  void aPageDoesWhatItSays(String page) throws Exception {
    String text = Files.readString(Shell.CHECKOUT.resolve(page));
    shell.run("cp -R \"$CHECKOUT/samples\" . && ln -s \"$CHECKOUT/divvy\" .").succeeded();
    for (Matcher block = BLOCK.matcher(text); block.find(); ) {
      // The snippets that need Spark are SparkManualTest's.
      if (block.group(1) == null && !page.endsWith("/spark.md")) {
        run(block.group(2), block.group(3));
      }
    }
    LINK.matcher(text)
        .results()
        .forEach(
            link -> {
              Path here = Shell.CHECKOUT.resolve(page);
              Path target = link.group(1).isEmpty() ? here : here.resolveSibling(link.group(1));
              assertThat(target).exists();
              if (!link.group(2).isEmpty()) {
                assertThat(target)
                    .content(UTF_8)
                    .containsPattern("(?im)^#+ " + link.group(2).replace("-", "\\W+") + "$");
              }
            });
  }

  private void run(String language, String code) throws Exception {
    switch (language) {
      case "sh" -> shell.run("set -e\n" + code).succeeded();
      case "console" -> {
        for (String session : code.substring(2).split("(?m)^\\$ ", -1)) {
          int end = session.indexOf('\n');
          String command = session.substring(0, end);
          String asInTerminal =
              command.contains(" | ")
                  ? ""
                  : "export NO_COLOR=1 DIVVY_OPTS=-Ddivvy.output.width=80\n";
          assertThat(shell.run(asInTerminal + command).succeeded().out())
              .isEqualTo(session.substring(end + 1));
        }
      }
      case "java" -> {
        shell.write("Snippet.java", PROGRAM.replace("SNIPPET", code));
        String printed =
            shell
                .run(
                    "\"$JAVA_HOME/bin/java\" -XX:TieredStopAtLevel=1 -cp \"$(cat \"$CHECKOUT/divvy-cli/target/classpath\")\" Snippet.java")
                .succeeded()
                .out();
        PRINTS.matcher(code).results().forEach(line -> assertThat(printed).contains(line.group(1)));
      }
      default -> assertThat(language).isIn("", "text", "json", "xml", "python");
    }
  }
}
