package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every verb handles data that is larger than the heap. */
class SmallHeapIT extends ShellFixture {
  private static final String HEADER = "id,note\n";
  private static final String ROW = "1234567,\"" + "some words, ".repeat(7) + "\nmore\"\n";
  private static final int ROWS = 1_600_000;

  @TempDir static Path data;

  /** 160 MB each. The rows of the first are copied by position; the second's must be held. */
  @BeforeAll
  static void writeData() throws IOException {
    writeRows("plain.csv", ROW.repeat(1000));
    writeRows("blank-lines.csv", ROW.repeat(1000) + "\n");
  }

  private static void writeRows(String name, String thousand) throws IOException {
    try (Writer out = Files.newBufferedWriter(data.resolve(name))) {
      out.write(HEADER);
      for (int row = 0; row < ROWS; row += 1000) {
        out.write(thousand);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"coalesce, 128m", "rebalance, 128m", "repartition, 128m", "repartition, 72m"})
  void recordsMayBeMegabytesLong(String verb, String heap) throws Exception {
    String record = "1," + "long".repeat(2_500_000) + "\n";
    try (Writer out = Files.newBufferedWriter(shell.path("long.csv"))) {
      out.write(HEADER);
      for (int row = 0; row < 16; row++) {
        out.write(record);
      }
    }

    shell.run("DIVVY_OPTS=-Xmx" + heap + " divvy " + verb + " long.csv -o all.csv").succeeded();

    assertThat(Files.mismatch(shell.path("all.csv"), shell.path("long.csv"))).isEqualTo(-1);
  }

  @Test
  void rowsMayBeTiny() throws Exception {
    Files.writeString(shell.path("tiny.csv"), "n\n" + "1\n".repeat(20_000_000));

    shell.run("DIVVY_OPTS=-Xmx96m divvy rebalance tiny.csv -o all.csv").succeeded();

    assertThat(Files.mismatch(shell.path("all.csv"), shell.path("tiny.csv"))).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({
    "coalesce -n 1,         plain.csv,       1",
    "coalesce -n 1,         blank-lines.csv, 1",
    "repartition -n 16,     plain.csv,       16",
    "rebalance --size 40MB, plain.csv,       4",
    "rebalance -n 5,        blank-lines.csv, 5",
  })
  void everyRowIsWritten(String verb, String input, int files) throws Exception {
    Files.createDirectory(shell.path("spill"));

    String line = "DIVVY_OPTS=-Xmx128m divvy %s '%s' -o out --tmp-dir spill --json";
    JsonNode output =
        shell.run(line.formatted(verb, data.resolve(input))).succeeded().json().get("output");

    assertThat(output.get("rows").asLong()).isEqualTo(ROWS);
    assertThat(output.get("partitions")).hasSize(files);
    long bytes = 0;
    for (String file : output.findValuesAsText("path")) {
      bytes += Files.size(shell.path(file)) - HEADER.length();
    }
    assertThat(bytes).isEqualTo((long) ROWS * ROW.length()).isGreaterThan(128 << 20);
    assertThat(shell.path("spill")).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"csv, k", "jsonl, {}"})
  void theLimitOfARecordIsTheSameInReadingAndWriting(String format, String firstLine)
      throws Exception {
    String small = "DIVVY_OPTS=-Xmx256m divvy coalesce ";
    String start = format.equals("csv") ? "\"" : "{\"k\":\"";
    String end = format.equals("csv") ? "\"" : "\"}";
    int longest = (16 << 20) - 1 - start.length() - end.length();
    shell.write("longest." + format, firstLine + "\n" + start + "x".repeat(longest) + end + "\n");
    shell.write("longer." + format, firstLine + "\n" + start + "x".repeat(17 << 20) + end + "\n");

    shell.run(small + "longest." + format + " -o a." + format).succeeded();
    assertThat(shell.run(small + "longer." + format + " -o b." + format).err())
        .contains("line 2", "16 MB");
    shell.run("DIVVY_OPTS=-Xmx1g divvy coalesce longer." + format + " -o c.parquet").succeeded();
    assertThat(shell.run(small + "c.parquet -o d." + format).err())
        .contains("16 MB", "could not be read again");
    assertThat(shell.path("d." + format)).doesNotExist();
  }
}
