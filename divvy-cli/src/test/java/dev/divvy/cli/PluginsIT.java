package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A format whose jar is put beside Divvy's own needs nothing else. */
class PluginsIT {
  /** Copies the checkout's install, and adds the toy format of the table module's tests. */
  private static final String INSTALL =
      """
      set -e
      divvy --version >/dev/null
      mkdir -p install toy/META-INF/services toy/org/example/toys
      for part in bin conf lib; do cp -R "$CHECKOUT/divvy-cli/target/launcher/$part" install; done
      cp "$CHECKOUT"/divvy-table/target/test-classes/org/example/toys/PipesFormat*.class toy/org/example/toys
      echo org.example.toys.PipesFormat >toy/META-INF/services/dev.divvy.table.internal.spi.FileFormat
      "$JAVA_HOME/bin/jar" cf install/lib/toy.jar -C toy .
      export DIVVY_CACHE="$PWD/cache"
      """;

  @Test
  void anInstalledFormatIsChosenByNameAndJoinedByName(@TempDir Path scratch) throws Exception {
    Shell shell = new Shell(scratch);
    shell.write("first.jsonl", "{\"id\":1,\"p\":{\"tags\":[\"a\"]}}\n");
    shell.write("second.txt", "p struct<n int>|id decimal(3,1)\n{\"n\":2}|2.5\n");

    Shell.Result result =
        shell.run(
            INSTALL
                + """
            install/bin/divvy coalesce first.jsonl -o in -n 1 --to pipes -q
            install/bin/divvy coalesce second.txt --format pipes -o in/second.pipes -q
            install/bin/divvy coalesce in -o all.pipes --union-by-name -q
            install/bin/divvy coalesce in -o other -n 1 --to tubes
            """);

    assertThat(shell.path("all.pipes"))
        .as(result.err())
        .hasContent(
            """
            id decimal(20,1)|p struct<tags list<string>, n int>
            1.0|{"tags":["a"],"n":null}
            2.5|{"tags":null,"n":2}
            """);
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("no format is called 'tubes'", "parquet", "pipes");
  }
}
