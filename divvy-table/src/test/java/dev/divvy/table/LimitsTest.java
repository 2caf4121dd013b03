package dev.divvy.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Input at each stated limit is read, and input past it is refused. */
class LimitsTest extends TableFixture {
  private static final int MAX_RECORD = 16 << 20;

  @ParameterizedTest
  @CsvSource({"in.csv, k", "in.jsonl, {}"})
  void recordSize(String name, String firstLine) throws IOException {
    String longest = '"' + "x".repeat(MAX_RECORD - 3) + '"';

    assertThat(table(name, firstLine + "\n" + longest + "\n").count()).isPositive();
    assertRefused(
        () -> table(name, firstLine + "\n" + "1".repeat(MAX_RECORD + 1) + "\n").count(),
        name + ", line 2",
        "16 MB");
  }

  @Test
  void columns() throws IOException {
    String header = IntStream.range(0, 100_000).mapToObj(i -> "c" + i).collect(joining(","));

    assertThat(table("in.csv", header + "\nx\n").schema().size()).isEqualTo(100_000);
    assertRefused(() -> table("in.csv", header + ",more\n"), "in.csv, line 1", "limit of 100,000");
  }

  @Test
  void jsonKeysAsColumns() throws IOException {
    Table table =
        table(
            "in.jsonl",
            IntStream.rangeClosed(0, 100_000)
                .mapToObj(i -> "{\"k" + i + "\":1}\n")
                .collect(joining()));

    assertThat(table.count()).isEqualTo(100_001);
    assertRefused(table::schema, "100,000 different keys");
  }

  @Test
  void jsonNesting() throws IOException {
    String deepest = "{\"a\":".repeat(500) + "1" + "}".repeat(500);

    assertThat(table("in.jsonl", deepest).compare(open("in.jsonl"), false).isSame()).isTrue();
    assertRefused(() -> table("in.jsonl", "[" + deepest + "]").count(), "line 1", "500 levels");
  }

  @Test
  void emptyLinesAboveTheHeader() throws IOException {
    assertThat(table("in.csv", "\n".repeat(99_999) + "k,v\na,b\n").count()).isEqualTo(1);
    assertRefused(
        () -> table("in.csv", "\n".repeat(100_000) + "k,v\na,b\n"), "ReadOptions.skipLines");
  }
}
