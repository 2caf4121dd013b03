package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real launcher replaces data, and meets signals, other runs and a failing machine. */
class SafetyIT extends ShellFixture {
  private static final String IN_PLACE = "divvy rebalance in --in-place --min-age 0";

  /**
   * Leaves the run {@code $run} holding the lock of {@code in}, and waiting on a pipe that has gone
   * silent. A shell's background jobs ignore SIGINT unless told otherwise.
   */
  private static final String START_A_RUN =
      """
      mkfifo ../pipe
      env --default-signal=INT divvy rebalance - --format csv -o in --overwrite <../pipe &
      run=$!
      exec 3>../pipe
      { echo k,v; yes new,1 | head -n 1000000; } >&3
      until [ -d .in.divvy/replaced ]; do kill -0 $run || exit 99; sleep 0.05; done
      """;

  private void assumeWorks(String line) throws Exception {
    assumeTrue(shell.run(line).exitCode() == 0, "this machine cannot run: " + line);
  }

  private void assertFailsAndChangesNothing(String script, int exitCode, String message)
      throws Exception {
    Map<String, String> before = shell.contents("");

    Shell.Result result = shell.run(script);

    assertThat(result.err()).startsWith("divvy: ").contains(message).hasLineCount(1);
    assertThat(result.exitCode()).isEqualTo(exitCode);
    assertThat(shell.contents("")).isEqualTo(before);
  }

  private void addManyRows() throws IOException {
    shell.write("in/many.csv", "k,v\n" + "many,1\n".repeat(100_000));
  }

  @Test
  void theSummarySaysWhyFilesStay() throws Exception {
    shell.write("in/young.csv", "k,v\ng,7\n");

    Shell.Result result =
        shell.run("touch -t 202001010000 in/[12]*.csv && divvy rebalance in --in-place");

    assertThat(result.succeeded().out()).contains("younger than --min-age");
    assertThat(shell.contents("in").values()).containsExactly(ALL_ROWS, "k,v\ng,7\n");
    assertThat(shell.path(".in.divvy")).doesNotExist();
  }

  @Test
  void theWorkingDirectoryCanBeCompacted() throws Exception {
    shell.run("cd in && divvy rebalance . --in-place --min-age 0 --rows 3").succeeded();

    assertThat(shell.contents("in").values())
        .containsExactly("k,v\na,1\nb,2\nc,3\n", "k,v\nd,4\ne,5\nf,6\n");
  }

  @Test
  void aReaderIsToldOfAnUnfinishedSwapAndAWriterFinishesIt() throws Exception {
    shell.write(".in.divvy/journal", "divvy-swap 1\nfolder in\n");
    Files.move(shell.path("in"), shell.path(".in.divvy/withdrawn"));

    assertFailsAndChangesNothing("divvy inspect in", 2, "unfinished swap");
    assertFailsAndChangesNothing(IN_PLACE + " --dry-run", 2, "unfinished swap");
    shell.run(IN_PLACE).succeeded();

    assertThat(shell.contents("").values()).containsExactly("", ALL_ROWS);
  }

  @Test
  void ofTwoRunsAtOnceTheSecondIsTurnedAway() throws Exception {
    assumeWorks("env --default-signal=INT true");

    Shell.Result result =
        shell.run(START_A_RUN + IN_PLACE + "; echo \"second: $?\"; exec 3>&-; wait $run");

    assertThat(result.succeeded().out()).contains("second: 3");
    assertThat(result.err()).contains("another run holds its lock");
    assertThat(shell.contents("")).containsOnlyKeys("in/", "in/_SUCCESS", "in/part-00000.csv");
    assertThat(shell.path("in/part-00000.csv")).hasSize(6_000_004);
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143"})
  void aSignalDiscardsWhatWasStaged(String signal, int exitCode) throws Exception {
    assumeWorks("env --default-signal=INT true");

    assertFailsAndChangesNothing(
        START_A_RUN + "kill -" + signal + " $run; wait $run", exitCode, "interrupted");
  }

  @Test
  void aSignalEndsARunWhosePipeNeverSpoke() throws Exception {
    assertFailsAndChangesNothing(
        """
        mkfifo ../pipe.csv
        divvy coalesce ../pipe.csv -o all.csv &
        exec 3>../pipe.csv
        kill -TERM $!
        wait $!
        """,
        143,
        "interrupted");
  }

  @Test
  void aWriteThatTheDiskRefusesLeavesTheOldData() throws Exception {
    addManyRows();
    shell.run("divvy --version").succeeded(); // The launcher may have files of its own to write.

    assertFailsAndChangesNothing("ulimit -f 100; " + IN_PLACE, 3, "too large");
  }

  @Test
  void aCodecThatCannotBeUnpackedIsNamed() throws Exception {
    shell.run("divvy --version").succeeded();

    Shell.Result result =
        shell.run(
            "ulimit -f 100; DIVVY_OPTS=-Dorg.xerial.snappy.lib.path=none divvy coalesce in -o all.parquet");

    // Snappy's loader prints a stack trace of its own before that.
    assertThat(result.err()).containsPattern("(?m)^divvy: .* cannot be unpacked");
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(shell.path("all.parquet")).doesNotExist();
  }

  @Test
  void aFullDiskIsNamed() throws Exception {
    assumeWorks("test -w /dev/full");

    assertFailsAndChangesNothing("divvy coalesce in -o - >/dev/full", 3, "the disk is full");
  }

  @ParameterizedTest
  @CsvSource({
    "a-w, ., 2, read-only folder",
    "a-w, in, 3, no permission",
    "a-r, in/10.csv, 3, no permission"
  })
  void aMissingPermissionIsNamed(String mode, String path, int exitCode, String cause)
      throws Exception {
    boolean isRoot = shell.run("id -u").out().equals("0\n");
    String asUser =
        isRoot ? "setpriv --inh-caps=-all --bounding-set=-dac_override,-dac_read_search " : "";
    assumeWorks(asUser + "true");

    assertFailsAndChangesNothing(
        "chmod %s %s; %s; code=$?; chmod u+rw %s; exit $code"
            .formatted(mode, path, asUser + IN_PLACE, path),
        exitCode,
        cause);
  }

  @Test
  void aClosedPipeEndsQuietly() throws Exception {
    addManyRows();

    Shell.Result result = shell.run("{ divvy coalesce in -o -; echo $? >code; } | head -n 1");

    assertThat(result).isEqualTo(new Shell.Result(0, "k,v\n", ""));
    assertThat(shell.path("code")).hasContent("0");
  }

  @Test
  void anOverwriteSaysHowManyRowsItReplaced() throws Exception {
    shell.run("divvy rebalance in -o out").succeeded();

    Shell.Result result = shell.run("divvy rebalance in/1.csv -o out --overwrite").succeeded();
    assertThat(result.out() + result.err()).containsPattern("replaced +6 rows");
    assertThat(shell.run("divvy rebalance in -o out --overwrite --json").succeeded().out())
        .contains("\"replacedRows\":1,");
  }
}
