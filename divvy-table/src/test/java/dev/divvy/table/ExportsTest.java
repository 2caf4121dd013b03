package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.report.Finding;
import dev.divvy.table.option.Format;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Text as databases, queues and spreadsheets export it. */
class ExportsTest extends TableFixture {
  private static final ReadOptions PLAIN = ReadOptions.defaults();
  private static final String TWO_RECORDS = "{\"a\":1,\"b\":\"},{ ]\"}\n{\"a\":2,\"b\":[{}]}\n";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{\"a\":1,\"b\":\"},{ ]\"},{\"a\":2,\"b\":[{}]}]",
        "\u00ef\u00bb\u00bf[\r\n  {\"a\": 1,\r\n \"b\": \"},{ ]\"},\r\n  {\"a\": 2, \"b\": [ {} ]}\r\n]\r\n",
        "{\"a\":1,\"b\":\"},{ ]\"}{\"a\":2,\"b\":[{}]}",
        "{\n \"a\": 1,\n \"b\": \"},{ ]\"\n}\n{\n \"a\": 2,\n \"b\": [{}]\n}\n"
      })
  void jsonRecordsMayLieInAnyWay(String text) throws IOException {
    assertThat(saved(table("in.json", text), ".jsonl")).isEqualTo(TWO_RECORDS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{\"a\":1},{\"a\":2}",
        "[{\"a\":1},{\"a\":",
        "{\"a\":1}{\"a\":2}{\"a\"",
        "[{\"a\":1 2}]"
      })
  void brokenJsonIsNeverRepaired(String text) {
    assertRefused(() -> saved(table("in.json", text), ".jsonl"), "in.json");
  }

  @Test
  void aDocumentIsNotRewrittenInPlace() throws IOException {
    folder.write("in/1.json", "[{\"a\":1}]");
    folder.write("in/2.json", "[{\"a\":2}]");
    Map<String, String> before = folder.files();

    assertRefused(
        () -> InPlace.of(divvy, folder.path("in")).minAge(Duration.ZERO).rebalance(), "1.json");

    assertThat(folder.files()).isEqualTo(before);
  }

  @Test
  void backslashesEscapeAndMarkNulls() throws IOException {
    String dump = "1\ta\\tb\\\nc\t\\N\n2\t\"\\\\N\t\n";

    Table table = table("in.tsv", dump, PLAIN.backslashes(true).header(false));

    assertThat(values(table))
        .containsExactly(Arrays.asList("1", "a\tb\nc", null), List.of("2", "\"\\N", ""));
  }

  @Test
  void onlyAnUnquotedNullTextIsNull() throws IOException {
    Table table = table("in.csv", "a,b,c\nNULL,\"NULL\",\n", PLAIN.nullText("NULL"));

    assertThat(values(table)).containsExactly(Arrays.asList(null, "NULL", ""));
    assertThat(saved(table, ".jsonl")).isEqualTo("{\"a\":null,\"b\":\"NULL\",\"c\":\"\"}\n");
  }

  @Test
  void eachFileLosesItsFooter() throws IOException {
    String in = folder.writeParts(List.of("a,b\n1,2\n\n(1 row affected)\n\n", "a,b\n3,4\nTotal"));

    assertThat(saved(Table.read(divvy, in, PLAIN.skipFooter(1)), ".csv"))
        .isEqualTo("a,b\n1,2\n3,4\n");
  }

  @ParameterizedTest
  @CsvSource({
    "boolean,      t,                                 true",
    "boolean,      0,                                 false",
    "double,       -inf,                              \"-Infinity\"",
    "decimal(3),   12.,                               12",
    "timestamp,    2024-03-01 10:00:00 UTC,           \"2024-03-01T10:00:00Z\"",
    "timestamp,    2024-03-01 10:00:00+02,            \"2024-03-01T08:00:00Z\"",
    "timestamp,    2024-03-01 10:00:00.0000000 -01:30, \"2024-03-01T11:30:00Z\"",
    "binary,       \\x6869,                           \"aGk=\""
  })
  void declaredTypesTakeTheDatabasesSpellings(String type, String text, String json)
      throws IOException {
    Table table = table("in.csv", "k,v\na," + text + "\n", PLAIN.schema(Schema.parse("v " + type)));

    assertThat(saved(table, ".jsonl")).isEqualTo("{\"k\":\"a\",\"v\":" + json + "}\n");
  }

  @Test
  void aValueOfTheWrongTypeIsSetAsideWithItsRecord() throws IOException {
    ReadOptions typed = PLAIN.schema(Schema.parse("n int"));
    String in = folder.write("in.csv", "k,n\na,1\nb,n/a\nc,3\n");
    assertRefused(
        () -> saved(Table.read(divvy, in, typed), ".csv"), "in.csv", "n/a", "ReadOptions.rejects");

    String kept = saved(Table.read(divvy, in, typed.rejects(folder.path("bad.csv"))), ".csv");

    assertThat(kept).isEqualTo("k,n\na,1\nc,3\n");
    assertThat(folder.text("bad.csv")).endsWith("b,n/a\n");
  }

  @Test
  void sparksQuotingCanBeMadeStandard() throws IOException {
    table("in.csv", "k,v\na,\"say \\\"hi\\\"\"\n", PLAIN.escape('\\'))
        .write()
        .escape('"')
        .save(folder.path("out.csv"));

    assertThat(folder.text("out.csv")).isEqualTo("k,v\na,\"say \"\"hi\"\"\"\n");
  }

  @Test
  void theSourceColumnNamesEachRowsFile() throws IOException {
    folder.write("in/a/1.csv", "k\nx\n");
    folder.write("in/2.csv", "k\ny\n");

    assertThat(values(Table.read(divvy, folder.path("in"), PLAIN.sourceColumn("file"))))
        .containsExactlyInAnyOrder(List.of("x", "a/1.csv"), List.of("y", "2.csv"));
    assertRefused(
        () -> Table.read(divvy, folder.path("in"), PLAIN.sourceColumn("k")).count(), "'k'");
  }

  @Test
  void inferenceNamesTheValueThatKeptAColumnText() throws IOException {
    WriteResult result =
        table("in.csv", "k,n\na,1\nb,2\nc,n/a\n", PLAIN.inferTypes(true))
            .write()
            .save(folder.path("out.parquet"));

    assertThat(result.input().findings())
        .filteredOn(found -> found.kind() == Finding.Kind.KEPT_AS_TEXT)
        .singleElement()
        .satisfies(found -> assertThat(found.message()).contains("'n'", "n/a"));
  }

  private static List<List<Object>> values(Table table) {
    return table.rows().collect().stream().map(Row::values).toList();
  }

  @Test
  void aCrIsALineEndOnlyIfTheFirstRecordEndsSo() throws IOException {
    ReadOptions dump = PLAIN.backslashes(true).header(false);

    assertThat(values(table("a.tsv", "1\ta\r\\\nb\n\n2\tc\r\n\\.\n", dump)))
        .containsExactly(List.of("1", "a\r\nb"), List.of("2", "c\r"));
    assertThat(values(table("b.tsv", "1\t\\N\r\n2\tc\r\n", dump)))
        .containsExactly(Arrays.asList("1", null), List.of("2", "c"));
  }

  @Test
  void aDumpWithCommasIsNotGuessedAt() throws IOException {
    ReadOptions dump = PLAIN.backslashes(true).header(false);
    String text = "1,\"Doe, J\",\\N\n";

    assertRefused(() -> table("a.csv", text, dump).count(), "ReadOptions.delimiter");
    assertRefused(
        () -> table("a.csv", text, dump.delimiter(',')).count(), "ReadOptions.quoting(true)");
    assertThat(values(table("a.csv", text, dump.delimiter(',').quoting(true))))
        .containsExactly(Arrays.asList("1", "Doe, J", null));
  }

  @Test
  void linesOfArraysAreNeverFlattened() throws IOException {
    String lines = "[1,2]\n[3,4]\n";

    assertThat(saved(table("part-0", lines, PLAIN.format(Format.JSONL)), ".jsonl"))
        .isEqualTo(lines);
    assertRefused(() -> table("in.json", lines).count(), ".jsonl");
  }

  @Test
  void aCutRecordTakesNoLaterLineWithIt() throws IOException {
    String text = "{\"a\":1}{\"a\":2}\n{\"a\":\n{\"a\":4}\n";

    assertThat(saved(table("in.json", text, PLAIN.rejects(folder.path("bad.json"))), ".jsonl"))
        .hasLineCount(3);
    assertThat(folder.text("bad.json")).isEqualTo("{\"a\":\n");
  }
}
