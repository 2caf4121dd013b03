package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a script or a container needs of the command. */
class UnattendedIT extends ShellFixture {
  @ParameterizedTest
  @CsvSource({
    "coalesce in --nonsense,      usage",
    "coalesce in -o out -n 1.5,   usage",
    "coalesce cut.parquet -o a.csv, corrupt-file",
    "coalesce cut.csv -o a.csv,   bad-record",
    "coalesce in other.csv -o a.csv, schema-mismatch",
    "coalesce nowhere -o a.csv,   bad-input"
  })
  void everyErrorHasAKind(String line, String kind) throws Exception {
    shell.write("cut.parquet", "PAR1 and no more");
    shell.write("cut.csv", "k,v\n\"a");
    shell.write("other.csv", "k,w\na,1\n");

    Shell.Result result = shell.run("divvy " + line + " --json");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.json().get("kind").asText()).isEqualTo(kind);
  }

  @Test
  void failuresAreListedBesideWhatWasDone() throws Exception {
    shell.run("mkdir t && cp -r in t/d=1 && cp -r in t/d=2 && echo x > t/d=1/3.csv.gz").succeeded();

    Shell.Result result = shell.run("divvy rebalance t --in-place --min-age 0 --json");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.json().get("failures").findValuesAsText("path"))
        .containsExactly("t/d=1/3.csv.gz");
    assertThat(shell.contents("t/d=2").values()).containsExactly(ALL_ROWS);
  }

  @Test
  void columnsCanBeChosenAndFindingsMadeFatal() throws Exception {
    shell.run("divvy rebalance in -o out --rows 1M --drop v --source-column file").succeeded();

    shell.run("divvy verify in out --select k").succeeded();
    assertThat(shell.contents("out").get("part-00000.csv"))
        .startsWith("k,file\na,1.csv\nb,10.csv\n");
    assertThat(shell.run("divvy coalesce in in/1.csv -o a.csv --fail-on repeated-input").exitCode())
        .isEqualTo(1);
  }

  @Test
  void aMountedVolumeTakesAnOutputAndItsFoldersAreCompacted() throws Exception {
    assumeTrue(shell.run("mkdir v && unshare -rm mount -t tmpfs none v").exitCode() == 0);
    shell.write(
        "script",
        """
        set -e
        mount -t tmpfs none v
        divvy coalesce in -n 3 -o v -q
        divvy verify in v -q
        divvy rebalance v --in-place --min-age 0 --dry-run 2>&1 | grep -q 'mount point'
        rm v/* && cp -r in v/d=1
        divvy rebalance v --in-place --min-age 0 -q
        ls -A v && cat v/d=1/*
        """);

    assertThat(shell.run("unshare -rm sh script").succeeded().out()).isEqualTo("d=1\n" + ALL_ROWS);
  }
}
