package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** {@code divvy pipe}, as it is typed. */
class PipeIT extends ShellFixture {
  @Test
  void theWordsAfterTheDashesAndTheLocaleAreTheProgramsOwn() throws Exception {
    Shell.Result done =
        shell.run(
            """
            cat in/10.csv | LC_ALL=C divvy pipe - --format csv -o - --rows 3 -- \\
              sh -c 'echo rows,locale,words; echo "$(wc -l),$LC_ALL,$*"' sh --help -- -o
            """);
    assertThat(done.succeeded().out())
        .isEqualToIgnoringNewLines("rows,locale,words\n4,C,--help -- -o\n3,C,--help -- -o");
    assertThat(done.err()).contains("sh ran on 2 partitions as csv");
  }

  @Test
  void aFailureHasItsOwnKindAndTheProgramsLastWords() throws Exception {
    Shell.Result done =
        shell.run("divvy pipe in -o out --json -- sh -c 'echo no model >&2; exit 1'");
    assertThat(done.exitCode()).isEqualTo(2);
    assertThat(done.json().get("kind").asText()).isEqualTo("program-failed");
    assertThat(done.json().get("error").asText()).endsWith("exit code 1:\n  no model");
    assertThat(shell.path("out")).doesNotExist();

    assertThat(shell.run("divvy pipe in -o out cat").err()).contains("-- PROGRAM");
  }

  @Test
  void aSignalEndsEvenAProgramThatIgnoresIt() throws Exception {
    Shell.Result done =
        shell.run(
            """
            divvy pipe in -o out --tmp-dir tmp -- \\
              sh -c 'trap "" TERM; sleep 600 & echo $! > new; mv new child; wait' &
            until [ -f child ]; do sleep 0.05; done
            kill $!; wait $!
            """);
    assertThat(done.exitCode()).isEqualTo(143);
    assertThat(done.err()).contains("interrupted");
    long child = Long.parseLong(Files.readString(shell.path("child")).strip());
    assertThat(ProcessHandle.of(child).flatMap(found -> found.info().command())).isEmpty();
    assertThat(shell.contents("").keySet()).noneMatch(name -> name.matches("\\.?out.*|tmp/.+"));
  }
}
