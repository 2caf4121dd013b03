package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JSON that spells half of a surrogate pair. */
class HalfPairsTest extends TableFixture {
  /** A whole pair, and a backslash that only looks like the start of a half. */
  private static final String GOOD = "{\"t\":\"\\ud83d\\ude00 \\\\ud83d\",\"p\":{\"l\":[\"a\"]}}\n";

  private ReadOptions rejecting() {
    return ReadOptions.defaults().rejects(folder.path("bad.jsonl"));
  }

  /** After many rows, the record lies beyond those from which the types are guessed. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"t":"cut \\ud83d"}            | out.parquet | 1     | in column 't'
          {"t":"cut \\ud83d"}            | out.parquet | 20000 | in column 't'
          {"t":"\\ud83d\\u0041"}         | out.csv     | 1     | in column 't'
          {"p":{"l":["a","\\uDC00"]}}    | out.parquet | 20000 | in column 'p'
          {"new":"\\ud83d"}              | out.parquet | 20000 | in column 'new'
          {"k\\ud83d":1}                 | out.parquet | 1     | the key "k\\ud83d"
          {"k\\ud83d":1}                 | out.csv     | 20000 | the key "k\\ud83d"
          {"p":{"k\\ud83d":1}}           | out.parquet | 20000 | the key "k\\ud83d"
          """)
  void theRecordIsNamedOrSetAside(String bad, String output, int before, String where)
      throws IOException {
    String lines = GOOD.repeat(before) + bad + "\n" + GOOD;

    assertRefused(
        () -> table("in.jsonl", lines).write().save(folder.path(output)),
        "in.jsonl, line " + (before == 1 ? "2" : "20"),
        where,
        "half of a surrogate pair");
    table("in.jsonl", lines, rejecting()).write().save(folder.path(output));

    assertThat(open(output).count()).isEqualTo(before + 1);
    assertThat(folder.text("bad.jsonl")).isEqualTo(bad + "\n");
  }

  @Test
  void itSortsButNamesNoFolder() throws IOException {
    String bad = "{\"t\":\"cut \\ud83d\",\"n\":1}\n";
    String good = "{\"t\":\"cut\",\"n\":2}\n";
    Table table = table("in.jsonl", bad + good);

    assertThat(saved(table.sortBy("t"), ".jsonl")).isEqualTo(good + bad);
    assertRefused(
        () -> table.write().partitionBy("t").save(folder.path("out")), "column 't'", "surrogate");
    table("in.jsonl", bad + good, rejecting()).write().partitionBy("t").save(folder.path("out"));
    assertThat(folder.text("bad.jsonl")).isEqualTo(bad);
  }

  @Test
  void aRecordStaysIfTheOutputNeedsNoTextOfIt() throws IOException {
    Table table =
        table("in.jsonl", GOOD + "{\"t\":\"a\",\"p\":{\"l\":[\"\\ud83d\"]}}\n", rejecting());

    assertThat(table.drop("p").write().parquet(folder.path("a")).output().rows()).isEqualTo(2);
    assertThat(saved(table, ".csv")).contains("[\"\"\\ud83d\"\"]");
    assertThat(saved(table, ".jsonl")).hasLineCount(2);
  }
}
