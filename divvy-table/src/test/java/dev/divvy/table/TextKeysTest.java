package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.report.Finding;
import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys of text compare as the numbers or the times that they spell, or else Divvy asks. */
class TextKeysTest extends TableFixture {
  private static final ReadOptions DEFAULTS = ReadOptions.defaults();

  /** A table whose column v has some values, in the opposite order. */
  private Table reversed(String format, String values, ReadOptions options) throws IOException {
    List<String> all = new ArrayList<>(List.of(values.split(" \\| ")));
    Collections.reverse(all);
    return format.equals("jsonl")
        ? table(
            "in.jsonl",
            all.stream().map(v -> "{\"v\":" + v + "}\n").collect(Collectors.joining()),
            options)
        : table(
            "in.csv",
            all.stream().map(v -> "x;" + v + "\n").collect(Collectors.joining("", "id;v\n", "")),
            options.header(true).delimiter(';'));
  }

  private List<String> sorted(Table table, String format) throws IOException {
    return saved(table.sortBy("v"), "." + format)
        .lines()
        .skip(format.equals("csv") ? 1 : 0)
        .map(line -> line.replaceAll("^x;|^\\{\"v\":|}$", ""))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
      csv ~ 2024-03-01T10:00:00Z | 2024-03-01T10:00:00.5Z | 2024-03-01T10:00:00.55Z ~ times
      csv ~ 2024-03-01T12:00:00+05:00 | 2024-03-01 08:00:00 UTC | 2024-03-01T04:00-0500 ~ times
      csv ~ 2024-03-01 09:00:00,25 | 2024-03-01T09:30 | 2024-03-01 10:00:00 | 2024-03-02 ~ times
      csv ~ 2024-03-01T10:00:00.000000001Z | 2024-03-01T10:00:00.00000001Z | 9999-12-31T00:00:00Z ~ times
      csv ~ -inf | -1e3 | .5 | 007 | 10 | 1.5e+20 | NaN ~ numbers
      jsonl ~ "2024-03-01T10:00:00Z" | "2024-03-01T10:00:00.5Z" | null ~ times
      jsonl ~ "9" | "10" | "100" ~ numbers
      jsonl ~ "9" | 10 | "11.5" | 100 ~ numbers
      """)
  void textSortsAsWhatItSpellsAndKeepsItsBytes(String format, String inOrder, String meaning)
      throws IOException {
    assertThat(sorted(reversed(format, inOrder, DEFAULTS), format))
        .containsExactly(inOrder.split(" \\| "));
    assertThat(divvy.lastReport().findings())
        .map(Finding::toString)
        .contains("read-as: 'v' was read as " + meaning);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
      csv ~ 10 | 9 | pending | 100 ~ 'pending' ~ nullText
      csv ~ N/A | N/A | N/A | N/A | 9 | 10 ~ 'N/A' ~ nullText
      csv ~ 2024-03-01 | 2024-03-02 | unknown ~ is not a time ~ nullText
      csv ~ 12/30/2023 | 1/22/2024 ~ '1/22/2024' ~ date(MM/dd/yyyy)
      csv ~ 30.12.2023 9:05 | 22.01.2024 10:00 ~ '22.01.2024 10:00' ~ timestamp(
      csv ~ Mar 1, 2024 | Apr 2, 2024 ~ looks like a time ~ pattern
      csv ~ 01-Mar-24 | 02-Apr-24 ~ looks like a time ~ pattern
      csv ~ 10/Oct/2023:13:55:36 -0700 | 01/Nov/2023:13:55:36 -0700 ~ looks like a time ~ pattern
      csv ~ 10:00 | 11:00 | 9:05 ~ '9:05' ~ pattern
      csv ~ 10,50 | 9 | 100,00 ~ '100,00' ~ decimalComma
      csv ~ USD 10 | USD 9 ~ 'USD 9' ~ plain numbers
      csv ~ 10 days | 9 days ~ '9 days' ~ plain numbers
      csv ~ 09:00:00 | 100:00:00 ~ '100:00:00' ~ plain numbers
      csv ~ 09:00:00+00 | 10:00:00+02 ~ looks like a time ~ pattern
      csv ~ 10 | 9 | - | N/A | TBD | n/a ~ 'n/a' ~ nullText
      csv ~ $10 | $9 ~ '$9' ~ plain numbers
      csv ~ 999 | 1 000 ~ '1 000' ~ decimalComma
      jsonl ~ "10" | "9" | "-" ~ '-' ~ 'v string'
      jsonl ~ "12/30/2023" | "01/22/2024" ~ '01/22/2024' ~ pattern
      """)
  void textThatNearlyHasATypeIsRefusedUntilItIsDeclared(
      String format, String values, String named, String advice) throws IOException {
    assertRefused(() -> sorted(reversed(format, values, DEFAULTS), format), named, advice, "line");

    Table asText = reversed(format, values, DEFAULTS.schema(Schema.parse("v string")));
    assertThat(sorted(asText, format)).isSorted().containsExactlyInAnyOrder(values.split(" \\| "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "10 | A | B | Z | a",
        "1.10.0 | 1.2.3 | 10.0.0.1",
        "192.168.100.5 | 192.168.200.7",
        "09:05 | 10:00",
        "2023/12/30 | 2024/01/22",
        "2023-12 | 2024-01"
      })
  void otherTextGoesByCodePoint(String inOrder) throws IOException {
    assertThat(sorted(reversed("csv", inOrder, DEFAULTS), "csv"))
        .containsExactly(inOrder.split(" \\| "));
  }

  @Test
  void aWordFarDownOrManyAtTheTopAreSeen() throws IOException {
    String numbers =
        IntStream.range(0, 200_000).mapToObj(i -> i + ",x\n").collect(Collectors.joining());

    assertRefused(
        () -> saved(table("a.csv", "v,w\n" + numbers + "oops,x\n").sortBy("v"), ".csv"),
        "line 200002",
        "'oops'");
    assertRefused(
        () ->
            saved(
                table("b.csv", "v,w\n" + "pending,x\n".repeat(100_000) + numbers).sortBy("v"),
                ".csv"),
        "'pending'");
  }

  @Test
  void aNullWordAndDecimalCommasCanBeDeclared() throws IOException {
    Table table =
        reversed(
            "csv",
            "9,25 | 10,5 | 1.000 | 1.000,5 | NA",
            DEFAULTS.nullText("NA").decimalComma(true));

    assertThat(sorted(table, "csv")).containsExactly("9,25", "10,5", "1.000", "1.000,5", "NA");
  }

  @Test
  void timesWithoutAZoneBesideOthersAreInTheZoneOfTheRead() throws IOException {
    Table table =
        reversed(
            "csv",
            "2024-03-01T10:00:00 | 2024-03-01T02:00:00Z",
            DEFAULTS.timeZone(ZoneId.of("Asia/Tokyo")));

    assertThat(sorted(table, "csv")).containsExactly("2024-03-01T10:00:00", "2024-03-01T02:00:00Z");
  }

  @Test
  void datesInParquetStringsAreNotSortedAsText() throws IOException {
    saved(table("in.csv", "v\n12/30/2023\n1/22/2024\n"), ".parquet");

    assertRefused(() -> saved(open("saved.parquet").sortBy("v"), ".csv"), "pattern");
  }

  @Test
  void stringsInParquetAreTimesButNeverNumbers() throws IOException {
    saved(table("in.csv", "n,at\n10,2024-03-01T10:00:00.5Z\n9,2024-03-01T10:00:00Z\n"), ".parquet");

    assertThat(saved(open("saved.parquet").sortBy("at").select("n"), ".csv"))
        .isEqualTo("n\n9\n10\n");
    assertThat(saved(open("saved.parquet").sortBy("n").select("n"), ".csv"))
        .isEqualTo("n\n10\n9\n");
  }

  private List<String> folders(Table table, String key) throws IOException {
    table.write().overwrite(Overwrite.ALL).partitionBy(key).save(folder.path("out"));
    return folder.data("out").keySet().stream().map(path -> path.replaceFirst("/.*", "")).toList();
  }

  @Test
  void numbersInTextAreRoundedAndBucketedAsTypedOnesAre() throws IOException {
    Table text = table("in.csv", "id,x\n5,-0.5\n34,15.5\n150,1e2\n");
    Table typed =
        Table.read(divvy, folder.path("in.csv"), DEFAULTS.schema(Schema.parse("id long")));

    assertThat(folders(text, "k=truncate(100, id)")).containsExactly("k=0", "k=100");
    assertThat(folders(text, "k=truncate(10, x)")).containsExactly("k=-10", "k=10", "k=100");
    assertThat(folders(text, "k=bucket(1000, id)"))
        .contains("k=379")
        .isEqualTo(folders(typed, "k=bucket(1000, id)"));
    assertThat(text.compare(open("out"), false).difference()).isEmpty();
  }

  @Test
  void inferenceDoesNotChangeWhatIsRoundedAndJsonStringsAreText() throws IOException {
    Table inferred = table("in.csv", "id,p\n1,10.65\n2,250.5\n", DEFAULTS.inferTypes(true));

    assertThat(folders(inferred, "k=truncate(100, p)")).containsExactly("k=0", "k=200");
    assertThat(open("in.csv").compare(open("out"), false).difference()).isEmpty();
    assertThat(folders(table("in.jsonl", "{\"zip\":\"10115\"}\n"), "k=truncate(2, zip)"))
        .containsExactly("k=10");
  }

  @ParameterizedTest
  @ValueSource(strings = {"bucket(8, d)", "truncate(10, p)"})
  void foldersOfDeclaredTypesAreVerifiedWithoutThem(String key) throws IOException {
    folders(
        table(
            "in.csv",
            "d,p\n2024-03-01,10.65\n",
            DEFAULTS.schema(Schema.parse("d date, p decimal(9,2)"))),
        "k=" + key);

    assertThat(open("in.csv").compare(open("out"), false).difference()).isEmpty();
  }

  @Test
  void whereTakesFoldersWithOffsetsForMoments() throws IOException {
    table("in.csv", "id,k\na,2024-03-01T23:30:00-02:00\nb,2024-03-02 00:30:00+02:00\n")
        .write()
        .partitionBy("k")
        .save(folder.path("out"));

    assertThat(chosen("k >= 2024-03-02", DEFAULTS)).containsExactly("a");
  }

  @Test
  void aCodeIsNotRoundedUnasked() throws IOException {
    Table zips = table("in.csv", "zip,x\n01234,a\n98765,b\n");

    assertRefused(() -> folders(zips, "k=truncate(2, zip)"), "'01234'", "'zip string'");
    assertThat(
            folders(
                Table.read(
                    divvy, folder.path("in.csv"), DEFAULTS.schema(Schema.parse("zip string"))),
                "k=truncate(2, zip)"))
        .containsExactly("k=01", "k=98");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
      csv ~ 1.5 | 1.50
      csv ~ 0.0 | -0.0
      csv ~ 1e3 | 1000
      csv ~ 2024-03-01T10:00:00Z | 2024-03-01 11:00:00+01:00
      jsonl ~ 1 | 1.0
      """)
  void twoSpellingsOfAValueAreOneKey(String format, String values) throws IOException {
    assertThat(reversed(format, values, DEFAULTS).repartition(2, "v").partitionSizes())
        .containsExactlyInAnyOrder(2L, 0L);
  }

  @Test
  void bothZerosAreOneKey() throws IOException {
    Table zeros = reversed("csv", "0.0 | -0.0", DEFAULTS.schema(Schema.parse("v double")));

    assertThat(zeros.repartition(2, "v").partitionSizes()).containsExactlyInAnyOrder(2L, 0L);
  }

  @Test
  void aSplitDoesNotCutThroughKeys() throws IOException {
    Table byKey = reversed("csv", "a | a | b", DEFAULTS).shuffle(1).repartition(2, "v");

    byKey.write().split("train", 3).split("test", 1).save(folder.path("out"));

    assertThat(folder.data("out").values()).filteredOn(text -> text.contains("a")).hasSize(1);
  }

  private List<String> chosen(String condition, ReadOptions options) {
    return Table.read(divvy, folder.path("out"), options.where(condition))
        .rows()
        .map(row -> row.getString("id"))
        .collect();
  }

  @Test
  void whereTellsSpellingsApartUnlessTheKeyHasAType() throws IOException {
    table("in.csv", "id,k\na,007\nb,7\nc,10\n").write().partitionBy("k").save(folder.path("out"));

    assertThat(chosen("k = 7", DEFAULTS)).containsExactly("b");
    assertThat(chosen("k != 7", DEFAULTS)).containsExactly("a", "c");
    assertThat(chosen("k > 8", DEFAULTS)).containsExactly("c");
    assertThat(chosen("k = 7", DEFAULTS.schema(Schema.parse("k int"))))
        .containsExactlyInAnyOrder("a", "b");
    assertThat(chosen("k > 2", DEFAULTS.schema(Schema.parse("k string")))).containsExactly("b");
  }

  @Test
  void whereGoesByTheTypeThatADatasetHasRecorded() throws IOException {
    table("in.csv", "id,k\na,1.5\nb,10\n", DEFAULTS.schema(Schema.parse("k decimal(4,2)")))
        .write()
        .partitionBy("k")
        .parquet(folder.path("out"));

    assertThat(chosen("k = 1.5", DEFAULTS)).containsExactly("a");
    assertThat(chosen("k > 1.501", DEFAULTS)).containsExactly("b");
    assertRefused(() -> chosen("k = high", DEFAULTS), "decimal(4,2)");
  }

  @Test
  void whereReadsTimesInTheZoneOfTheRead() throws IOException {
    table(
            "in.csv",
            "id,k\na,2024-03-01T20:00:00Z\nb,2024-03-01T10:00:00Z\n",
            DEFAULTS.schema(Schema.parse("k timestamp")))
        .write()
        .partitionBy("k")
        .parquet(folder.path("out"));

    assertThat(chosen("k = 2024-03-02", DEFAULTS.timeZone(ZoneId.of("Asia/Tokyo"))))
        .containsExactly("a");
    assertThat(chosen("k = 2024-03-01T11:00:00+01:00", DEFAULTS)).containsExactly("b");
  }

  @Test
  void whereAsksForThePatternOfDates() throws IOException {
    folder.write("out/day=12-30-2023/a.csv", "id\na\n");
    folder.write("out/day=01-22-2024/a.csv", "id\nb\n");

    assertRefused(() -> chosen("day > 12-31-2023", DEFAULTS), "pattern");
    assertThat(chosen("day > 2023-12-31", DEFAULTS.schema(Schema.parse("day date(MM-dd-yyyy)"))))
        .containsExactly("b");
  }
}
