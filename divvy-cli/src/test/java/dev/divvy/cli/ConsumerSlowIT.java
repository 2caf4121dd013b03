package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * The library as docs/install.md has it: from a clone of what is committed, into another project.
 */
class ConsumerSlowIT extends ShellFixture {
  @Test
  void aProjectThatDependsOnTheLibraryRunsAnExample() throws Exception {
    Path usual = Path.of(System.getProperty("maven.repository"));
    linkAllBut("dev", usual, shell.path("repository"));
    linkAllBut("divvy", usual.resolve("dev"), shell.path("repository/dev"));

    Shell.Result result =
        shell.run(
            """
            set -e
            repository=$PWD/repository
            maven() { mvn -B -q -Dmaven.repo.local="$repository" "$@" >&2; }
            git clone -q "file://$CHECKOUT" clone
            (cd clone && maven -Dquick -Dmaven.test.skip -pl divvy-table -am install)
            cp -R clone/divvy-cli/src/test/consumer clone/samples .
            mkdir -p consumer/src/main/java
            cp clone/examples/src/main/java/dev/divvy/examples/OneFile.java consumer/src/main/java
            rm -rf clone
            maven -f consumer -Ddivvy.version=%s compiler:compile \\
              dependency:build-classpath -Dmdep.outputFile=classpath
            "$JAVA_HOME/bin/java" -cp "consumer/target/classes:$(cat consumer/classpath)" \\
              dev.divvy.examples.OneFile
            """
                .formatted(System.getProperty("divvy.version")));

    assertThat(result.succeeded().out()).startsWith("12 files became one.csv");
    assertThat(Files.readAllLines(shell.path("one.csv")))
        .filteredOn(line -> !line.startsWith("id,"))
        .isNotEmpty()
        .allMatch(line -> line.contains(",DE,"));
    assertThat(shell.path("consumer/classpath"))
        .content()
        .contains(shell.path("repository/dev/divvy/divvy-table").toString());
  }

  /** Shares what Maven has already downloaded, while Divvy's own artifacts stay apart. */
  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    if (!Files.isDirectory(from)) {
      return;
    }
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(from)) {
      for (Path entry : entries) {
        if (!entry.endsWith(name)) {
          Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
        }
      }
    }
  }
}
