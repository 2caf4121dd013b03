package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The launcher works from anywhere, and under any locale. */
class LauncherIT extends ShellFixture {
  @Test
  void namesMayBeAnyTextUnderTheCLocale() throws Exception {
    // The shell handles the names, since this JVM's own locale may not allow them.
    Shell.Result result =
        shell.run(
            """
            set -e
            export LC_ALL=C
            mkdir données
            printf 'città,v\\n東京,1\\n' > 'données/été 1.csv'
            divvy rebalance données -o résultat
            cat résultat/part-00000.csv
            rm -r données résultat
            """);

    assertThat(result.succeeded().out())
        .contains("città, v", "résultat")
        .endsWith("città,v\n東京,1\n");
  }

  @Test
  void pathsAreRelativeToTheWorkingDirectoryEvenThroughALink() throws Exception {
    shell
        .run(
            """
        set -e
        ln -s "$CHECKOUT/divvy" 'my link'
        cd in
        '../my link' coalesce '*.csv' -o '../all rows.csv'
        rm '../my link'
        """)
        .succeeded();

    assertThat(shell.path("all rows.csv")).content().isEqualTo(ALL_ROWS);
  }

  @Test
  void theSampleCanBeRebalancedTwice() throws Exception {
    String command = "divvy rebalance \"$CHECKOUT/samples/orders\" -o out -n 4 --overwrite";

    String first = shell.run(command).succeeded().out();

    assertThat(first).contains("4 csv files", "skew 1.00");
    assertThat(shell.run(command).succeeded().out())
        .isEqualTo(first.replace("wrote", "replaced  1,000 rows\nwrote"));
  }

  @Test
  void theYoungGenerationGrowsWithTheCoresUnlessTheUserSizesTheHeap() throws Exception {
    assumeTrue(
        Files.exists(Path.of("/proc/meminfo")) && Runtime.getRuntime().maxMemory() > 2L << 30);
    String line =
        "DIVVY_OPTS='-XX:+PrintCommandLineFlags -XX:ActiveProcessorCount=%s' divvy --version 2>&1";

    assertThat(shell.run(line.formatted("2")).succeeded().out())
        .contains("MaxNewSize=" + (128 << 20));
    assertThat(shell.run(line.formatted("8")).succeeded().out())
        .contains("MaxNewSize=" + (256 << 20));
    assertThat(shell.run(line.formatted("8 -Xmx256m")).succeeded().out())
        .contains("MaxNewSize=" + (128 << 20));
  }
}
