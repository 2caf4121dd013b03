package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Vacuums a Delta table that Spark has written, with deletion vectors, and Divvy has compacted. */
class VacuumIT extends ShellFixture {
  private static final String FORCED = "divvy vacuum sales --older-than 0 --force";
  private static final String SAME_ROWS = "divvy verify sales \"$CHECKOUT/samples/sales\"";

  @BeforeEach
  void compact() throws Exception {
    shell
        .run("cp -R \"$CHECKOUT/samples/sales\" . && divvy rebalance sales --in-place")
        .succeeded();
  }

  @Test
  void freesTheBytesThatInspectCallsDead() throws Exception {
    long dead = shell.run("divvy inspect sales --json").json().at("/input/deadBytes").asLong();
    Shell.Result refused = shell.run("divvy vacuum sales --older-than 1h");
    assertThat(refused.exitCode()).isEqualTo(2);
    assertThat(refused.err()).contains("7 days", "give --force");

    JsonNode done = shell.run(FORCED + " --json").succeeded().json();

    assertThat(done.get("deletedFiles").asInt()).isEqualTo(7);
    assertThat(done.get("deletedBytes").asLong()).isEqualTo(dead);
    shell.run(SAME_ROWS).succeeded();
  }

  @Test
  void aRunThatIsKilledIsFinishedByTheNext() throws Exception {
    for (int i = 0; i < 10_000; i++) {
      Files.setLastModifiedTime(
          Files.createFile(shell.path("sales/" + i + ".parquet")), FileTime.fromMillis(0));
    }
    shell.write("sales/large.parquet", "x".repeat(100_000));
    Files.setLastModifiedTime(shell.path("sales/large.parquet"), FileTime.fromMillis(0));
    assertThat(shell.run("divvy inspect sales").out()).contains("to fix    divvy vacuum sales\n");

    shell.run(
        FORCED
            + " & while kill -0 $! && [ -e sales/1.parquet -a -e sales/2.parquet"
            + " -a -e sales/3.parquet ]; do :; done; kill -9 $!; wait");

    shell.run(SAME_ROWS + " && " + FORCED).succeeded();
    assertThat(shell.run("find sales -name '*.parquet' -o -name '*.bin'").out()).hasLineCount(1);
  }
}
