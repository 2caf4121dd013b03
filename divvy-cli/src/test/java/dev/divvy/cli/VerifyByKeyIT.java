package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The options of {@code verify --key}, with Avro on one side. */
class VerifyByKeyIT extends ShellFixture {
  @Test
  void theDiffIsWrittenOnceAndTheCountsAreInTheJson() throws Exception {
    shell.write("b.csv", "k,v\na,1\nb,7\n");
    Shell.Result first =
        shell.run(
            "divvy coalesce in -o a.avro -q; divvy verify a.avro b.csv --key k --diff d.csv --json");
    Shell.Result again = shell.run("divvy verify a.avro b.csv --key k --diff d.csv");

    assertThat(first.exitCode()).isOne();
    assertThat(first.out())
        .contains("\"onlyInA\":4,\"onlyInB\":0,\"changed\":1,\"changedByColumn\":{\"v\":1}");
    assertThat(shell.path("d.csv")).content().startsWith("k,v,_side\nb,2,A\nb,7,B\nc,3,A\n");
    assertThat(again.exitCode()).isEqualTo(2);
    assertThat(again.err()).contains("d.csv", "--overwrite");
  }

  @Test
  void aDiffNeedsAKeyAndAKeyNoOrder() throws Exception {
    assertThat(shell.run("divvy verify in in --diff d.csv").err()).contains("add --key");
    assertThat(shell.run("divvy verify in in --key k --ordered").err()).contains("give one");
  }
}
