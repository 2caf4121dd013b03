package dev.divvy.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A time counts only if the output is right. Shell scripts stand in for Divvy. */
class RaceTest {
  @TempDir static Path data;

  @Test
  void acceptsTheSameRowsInAnotherOrder() throws Exception {
    assertThat(merge("{ echo $HEADER; rows | sort -r; } > out/all.csv").get(Tool.DIVVY)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          { echo $HEADER; rows | sed 1d; } > out/all.csv => wrong rows
          { echo $HEADER; rows | sed 1s/^1,/9,/; } > out/all.csv => wrong rows
          cp csv-parts/* out => wrong files
          true => wrong files
          echo disk full; exit 3 => disk full
          """)
  void refuses(String script, String message) {
    assertThatThrownBy(() -> merge(script)).hasMessageContaining(message);
  }

  private static Map<Tool, List<Run>> merge(String script) throws Exception {
    Path launcher = data.resolve("divvy");
    Files.writeString(
        launcher,
        """
        #!/bin/sh
        HEADER=%s
        rows() { grep -hv $HEADER csv-parts/*; }
        %s
        """
            .formatted(LineItemCsv.HEADER, script));
    Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
    try (Workspace workspace = new Workspace(data, new BigDecimal("0.001"))) {
      return new Race(Job.MERGE, workspace, new Commands(launcher, new Jvms(data)), true)
          .run(Set.of(Tool.DIVVY), 1);
    }
  }
}
