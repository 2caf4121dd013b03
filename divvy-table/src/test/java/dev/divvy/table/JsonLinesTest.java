package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records are checked, moved and picked from, but never serialized again. */
class JsonLinesTest extends TableFixture {
  private static final String FIRST = "{ \"b\": 1.10, \"a\":null, \"s\":\"\\u00e9\\n\" }\n";
  private static final String SECOND = "{\"a\":[1E3, {\"x\":true}],\"b\":-0.0}\n";

  @Test
  void recordsKeepTheirBytes() throws IOException {
    Table table = table("in.ndjson", "\357\273\277" + FIRST + "\n  \n" + SECOND + "[1]\n\"text\"");

    assertThat(Folder.read(table.repartition(2).write().save(folder.path("out"))))
        .containsExactly(FIRST + "[1]\n", SECOND + "\"text\"\n");
    assertThat(folder.data("out")).containsOnlyKeys("part-00000.ndjson", "part-00001.ndjson");
  }

  @Test
  void filterAndSelectKeepSpellings() throws IOException {
    Table table = table("in.jsonl", FIRST + SECOND);

    assertThat(saved(table.filter(row -> "é\n".equals(row.get("s"))), ".jsonl")).isEqualTo(FIRST);
    assertThat(saved(table.select("s", "b"), ".jsonl"))
        .isEqualTo("{\"s\":\"\\u00e9\\n\",\"b\": 1.10}\n{\"b\":-0.0}\n");
    assertThat(saved(table, ".csv"))
        .isEqualTo("b,a,s\n1.10,,\"\303\251\n\"\n-0.0,\"[1E3, {\"\"x\"\":true}]\",\n");
  }

  @Test
  void typesLoseNothing() throws IOException {
    Table table =
        table(
            "in.jsonl",
            """
        {"n":1,"x":1,"big":1,"any":1,"list":[1],"in":{"a":"x"}}
        {"n":9007199254740993,"x":-0.0,"big":0.12345678901234567891,"any":"1","in":{"b":true}}
        """);

    assertThat(table.schema())
        .hasToString(
            "n long, x double, big decimal(38,20), any json, list list<long>, in struct<a string, b boolean>");
    assertThat(table.rows().collect().get(1).values())
        .startsWith(9007199254740993L, -0.0, new BigDecimal("0.12345678901234567891"), "1", null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{a:1} | not JSON",
        "{\"a\":None} | not JSON",
        "{\"a\": | incomplete JSON",
        "{} { | incomplete JSON",
        "{\"a\":\"caf\351\"} | ReadOptions.encoding"
      })
  void aBadLineIsRefusedWithItsNumber(String line, String cause) {
    assertRefused(
        () -> table("in.jsonl", "{}\n\n" + line + "\n{}\n").count(), "in.jsonl, line 3", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[1] | not a JSON object",
        "{\"a\":1,\"a\":2} | twice",
        "{\"a\":1e99999999999} | fix the line"
      })
  void aRecordThatColumnsCannotHoldIsRefusedOnlyForColumns(String line, String cause)
      throws IOException {
    Table table = table("in.jsonl", "{}\n" + line + "\n");

    assertThat(table.count()).isEqualTo(2);
    assertRefused(() -> saved(table, ".csv"), "in.jsonl, line 2", cause);
  }

  @Test
  void longWholeNumbersNeverBecomeDoubles() throws IOException {
    Table table = table("in.jsonl", "{\"a\":9223372036854775808}\n{\"a\":12345678901234567000}\n");
    table.write().parquet(folder.path("out.parquet"));

    assertThat(saved(open("out.parquet"), ".jsonl")).isEqualTo(folder.text("in.jsonl"));
    assertThat(
            table
                .compare(
                    table("other.jsonl", folder.text("in.jsonl").replace("5808", "6000")), false)
                .isSame())
        .isFalse();
  }
}
