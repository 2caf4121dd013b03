package dev.divvy.table;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input at each stated limit is read, and input past it is refused. */
class LimitsTest extends TableFixture {
  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.jsonl", "out.jsonl.gz"})
  void aLongRecordIsWrittenAndRead(String name) {
    Table table =
        Table.of(
            divvy,
            Schema.parse("text string, n string"),
            List.of(Row.of("x".repeat(21_000_000), "a"), Row.of("y", "b")));
    table.write().save(folder.path(name));

    assertThat(
            open(name).rows().map(row -> String.valueOf(row.getString("text")).length()).collect())
        .containsExactly(21_000_000, 1);
  }

  @Test
  void moreColumnsThanCanBeReadAreNotWritten() throws IOException {
    String header = IntStream.range(0, 100_000).mapToObj(i -> "c" + i).collect(joining(","));
    Table wider = table("in.csv", header + "\nx\n", ReadOptions.defaults().sourceColumn("file"));

    assertRefused(() -> saved(wider, ".csv"), "100,001 columns", "could not be read again");
  }

  @Test
  void nestingThatCannotBeReadFromParquetIsNotWritten() throws IOException {
    Table deepest = table("in.jsonl", "{\"a\":".repeat(100) + "1" + "}".repeat(100));
    deepest.write().save(folder.path("out.parquet"));
    assertThat(deepest.compare(open("out.parquet"), true).isSame()).isTrue();

    String lists = "{\"a\":" + "[".repeat(50) + "1" + "]".repeat(50) + "}";
    assertRefused(() -> saved(table("in.jsonl", lists), ".parquet"), "'a'", "100 deep", "json");
    Table asJson = table("in.jsonl", lists, ReadOptions.defaults().schema(Schema.parse("a json")));
    asJson.write().save(folder.path("json.parquet"));
    assertThat(saved(open("json.parquet"), ".jsonl")).isEqualTo(lists + "\n");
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
