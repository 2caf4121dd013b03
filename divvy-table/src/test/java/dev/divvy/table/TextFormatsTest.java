package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Times and numbers as other programs write them. */
class TextFormatsTest extends TableFixture {
  private static final ReadOptions INFER =
      ReadOptions.defaults().inferTypes(true).header(true).delimiter(';');

  private static ReadOptions declaring(String schema) {
    return ReadOptions.defaults().header(true).delimiter(';').schema(Schema.parse(schema));
  }

  private List<String> inParquet(Table table) throws IOException {
    saved(table, ".parquet");
    assertThat(table.compare(open("saved.parquet"), true).difference()).isEmpty();
    return open("saved.parquet").rows().map(row -> String.valueOf(row.get("v"))).collect();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      date(MM/dd/yyyy) | 1/2/2024 | 2024-01-02
      date(MM/dd/yyyy) | 2024-01-02 | 2024-01-02
      date(dd.MM.yy) | 29.02.24 | 2024-02-29
      date(yyyyMMdd) | 20240102 | 2024-01-02
      date(MMM d, yyyy) | MAR 1, 2024 | 2024-03-01
      date(MM/yyyy) | 03/2024 | 2024-03-01
      time(h:mm a) | 9:05 pm | 21:05
      timestamp(EEE MMM dd HH:mm:ss z yyyy) | Sun Nov 03 01:10:00 EST 2024 | 2024-11-03T06:10:00Z
      timestamp | 2024-03-01 10:00:00 +0100 CET | 2024-03-01T09:00:00Z
      date | 2024-03-01 00:00:00 | 2024-03-01
      long | 1.0 | 1
      timestamp(dd.MM.yyyy HH:mm) | 02.01.2024 9:05 | 2024-01-02T09:05:00Z
      timestamp(dd/MMM/yyyy:HH:mm:ss Z) | 10/Oct/2023:13:55:36 -0700 | 2023-10-10T20:55:36Z
      timestamp(yyyy-MM-dd'T'HH.mm.ss.SSS) | 2024-01-02T09.05.00.5 | 2024-01-02T09:05:00.500Z
      timestamp_ntz(M/d/yyyy h:mm:ss a) | 1/2/2024 12:05:00 AM | 2024-01-02T00:05
      timestamp(epoch_s) | -0.5 | 1969-12-31T23:59:59.500Z
      timestamp(epoch_s) | 1709287200.1234567 | 2024-03-01T10:00:00.123456700Z
      timestamp(epoch_ms) | 1709287200000 | 2024-03-01T10:00:00Z
      timestamp(epoch_us) | 1709287200000001 | 2024-03-01T10:00:00.000001Z
      timestamp(epoch_ns) | 1709287200000000001 | 2024-03-01T10:00:00.000000001Z
      timestamp | 2024-03-01T10:00:00.123456789+01 | 2024-03-01T09:00:00.123456789Z
      timestamp_ntz | 2024-03-01 10:00:00,5 | 2024-03-01T10:00:00.500
      """)
  void aDeclaredFormatIsReadAndItsTextIsKept(String type, String text, String value)
      throws IOException {
    String csv = "id;v\na;" + text + "\nb;\n";
    Table table = table("in.csv", csv, declaring("v " + type));

    assertThat(inParquet(table)).containsExactly(value, "null");
    assertThat(
            inParquet(table("in.jsonl", "{\"v\":\"" + text + "\"}\n{}\n", declaring("v " + type))))
        .containsExactly(value, "null");
    assertThat(saved(table.sortBy("v").filter(row -> true), ".csv")).isEqualTo(csv);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      date(MM/dd/yyyy) | 02/30/2024 | date(MM/dd/yyyy)
      date(MM/dd/yyyy) | 01/02/24 | line 2
      date(MM/dd/yyyy HH:mm) | 01/02/2024 10:00 | line 2
      timestamp(epoch_s) | 1709287200000 | timestamp(epoch_s)
      date | 01/02/2024 | pattern
      timestamp | 1709287200 | epoch_ms
      timestamp | 2024-03-01 10:00:00 | timestamp_ntz
      double | 10,5 | decimalComma
      float | 1e-60 | line 2
      timestamp(yyyy-MM-dd HH:mm z) | 2024-07-01 10:00 IST | line 2
      """)
  void aValueThatDoesNotFitIsNamed(String type, String text, String advice) {
    assertRefused(
        () -> table("in.csv", "id;v\na;" + text + "\n", declaring("v " + type)).count(),
        "'" + text + "'",
        advice);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "date(mm/dd/yyyy)",
        "date(YYYY-MM-dd)",
        "timestamp(yyyy-MM-dd hh:mm)",
        "date(epoch_s)",
        "timestamp(dd.MM.yyyy HH:MM)",
        "time(HH:mmXXX)",
        "timestamp(epoch)",
        "date(%m/%d/%Y)"
      })
  void aPatternThatWouldMisreadIsRefused(String type) {
    assertRefused(() -> Schema.parse("v " + type), "is no pattern");
  }

  @Test
  void timesWithoutAZoneAreInTheZoneOfTheRead() throws IOException {
    ReadOptions paris = declaring("v timestamp").timeZone(ZoneId.of("Europe/Paris"));

    assertThat(inParquet(table("in.csv", "id;v\na;2024-07-01 10:00:00\n", paris)))
        .containsExactly("2024-07-01T08:00:00Z");
    assertRefused(
        () -> table("gap.csv", "id;v\na;2024-03-31 02:30:00\n", paris).count(), "in Europe/Paris");
    ReadOptions london =
        declaring("v timestamp(yyyy-MM-dd HH:mm z)").timeZone(ZoneId.of("Europe/London"));
    assertThat(inParquet(table("in.csv", "id;v\na;2024-07-01 10:00 BST\n", london)))
        .containsExactly("2024-07-01T09:00:00Z");
  }

  @Test
  void oneLateNanosecondDecidesTheUnit() throws IOException {
    String rows = "a;2024-03-01T10:00:00Z\n".repeat(50_000) + "b;2024-03-01T10:00:00.000000001Z\n";

    for (ReadOptions options : List.of(INFER, declaring("v timestamp"))) {
      assertThat(inParquet(table("in.csv", "id;v\n" + rows, options)))
          .endsWith("2024-03-01T10:00:00.000000001Z");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0.345584192064786 | -7.585928232854437e-05 | double
      1e+21 | NaN | double
      1.5 | -0.0 | double
      1.5 | 1e3 | double
      12E4 | 1e3 | string
      1 | NaN | string
      0.12345678901234567891 | 1e-05 | decimal(38,20)
      9.50 | 3 | decimal(18,2)
      True | FALSE | boolean
      2024-03-01 10:00:00+00:00 | 2024-03-01 10:00:00+00 | timestamp
      2024-03-01T10:00:00Z | 2024-03-01T10:00:00+01:00 | string
      2024-03-01 10:00 | 2024-03-01 10:00:00.5 | timestamp_ntz
      2024-03-01T10:00:00.123456789Z | 9999-01-01T00:00:00Z | string
      """)
  void aTypeIsInferredWhereNoValueChanges(String first, String second, String type)
      throws IOException {
    saved(table("in.csv", "id;v\na;" + first + "\nb;" + second + "\n", INFER), ".parquet");

    assertThat(open("saved.parquet").schema().column("v").type()).hasToString(type);
    assertThat(open("in.csv").compare(open("saved.parquet"), true).difference()).isEmpty();
  }

  @Test
  void decimalCommasAreReadOnlyInNumbers() throws IOException {
    String csv = "name;v\n1,5 kg;1.234,5\nb;-9,25\nc;1.000\n";
    for (ReadOptions options : List.of(INFER, declaring("v decimal(8,2)"))) {
      Table table = table("in.csv", csv, options.decimalComma(true));

      assertThat(inParquet(table)).containsExactly("1234.50", "-9.25", "1000.00");
      assertThat(saved(table, ".jsonl")).startsWith("{\"name\":\"1,5 kg\",\"v\":1234.5}");
      assertThat(saved(table.rebalance(1), ".csv")).isEqualTo(csv);
    }
    Table untyped =
        Table.read(divvy, folder.path("in.csv"), ReadOptions.defaults().decimalComma(true));
    assertThat(untyped.compare(open("saved.parquet"), true).difference()).isEmpty();
    assertRefused(
        () ->
            table("point.csv", "id;v\na;10.50\n", declaring("v double").decimalComma(true)).count(),
        "'10.50'",
        "decimal comma");
  }

  @Test
  void aKeyComesBackFromItsFolderWithItsComma() throws IOException {
    String csv = "id;v\na;1,125\n";
    table("in.csv", csv, INFER.decimalComma(true))
        .write()
        .partitionBy("v")
        .save(folder.path("out"));

    assertThat(saved(Table.read(divvy, folder.path("out"), INFER.decimalComma(true)), ".csv"))
        .isEqualTo(csv);
  }

  @Test
  void rowsOfTwoFormatsMixWithoutBeingMisread() throws IOException {
    Table us = table("us.csv", "id;v\na;01/02/2024\n", declaring("v date(MM/dd/yyyy)"));
    Table uk = table("uk.csv", "id;v\nb;01/02/2024\n", declaring("v date(dd/MM/yyyy)"));

    assertThat(saved(us.union(uk), ".csv")).isEqualTo("id;v\na;2024-01-02\nb;2024-02-01\n");
    assertThat(saved(uk.mapPartitions(rows -> rows), ".csv")).isEqualTo("id;v\nb;2024-02-01\n");
  }

  @Test
  void epochsGiveDaysOnceTheirUnitIsKnown() throws IOException {
    saved(table("in.jsonl", "{\"v\":1709287200000}\n"), ".parquet");

    for (String input : List.of("in.jsonl", "saved.parquet")) {
      assertRefused(
          () -> open(input).write().partitionBy("d=day(v)").save(folder.path("out")),
          "'v timestamp(epoch_ms)'");
      Table.read(divvy, folder.path(input), declaring("v timestamp(epoch_ms)"))
          .write()
          .partitionBy("d=day(v)")
          .save(folder.path(input + "-days"));
      assertThat(open(input + "-days").rows().first().get("d")).hasToString("2024-03-01");
    }
  }

  @Test
  void jsonMayHoldWhatPythonWritesForFloats() throws IOException {
    String json = "{\"v\":NaN}\n{\"v\":1.5}\n{\"v\":-Infinity}\n{\"v\":Infinity}\n";

    assertThat(inParquet(table("in.jsonl", json)))
        .containsExactly("NaN", "1.5", "-Infinity", "Infinity");
    assertThat(saved(open("in.jsonl").sortBy("v"), ".jsonl"))
        .isEqualTo("{\"v\":-Infinity}\n{\"v\":1.5}\n{\"v\":Infinity}\n{\"v\":NaN}\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"id\":1}\n{\"ID\":2}\n", "{\"a\":[{\"id\":1,\"ID\":2}]}\n"})
  void keysThatDifferOnlyInCaseDoNotGoIntoParquet(String json) {
    assertRefused(() -> saved(table("in.jsonl", json), ".parquet"), "'id' and 'ID'");
  }
}
