package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options that change how rows are read or spelled. */
class ConversionsTest extends TableFixture {
  private static final ReadOptions DEFAULTS = ReadOptions.defaults();

  @Test
  void aUnionByNameFillsWithNulls() throws IOException {
    String in = folder.writeParts(List.of("a,b\nx,\"1\"\n", "c;A\np,q;y\n", "b\nz\n"));

    assertThat(saved(Table.read(divvy, in, DEFAULTS.unionByName(true)), ".csv"))
        .isEqualTo("a,b,c\nx,\"1\",\ny,,\"p,q\"\n,z,\n");
  }

  @Test
  void aQuotedNullStaysNullAmongUnquotedFiles() throws IOException {
    folder.writeParts(List.of("a,b\nx,\"\"\n", "\"a\",\"b\"\n\"y\",\"\"\n\"z\",\"1\"\n"));

    assertThat(saved(open("in"), ".csv")).isEqualTo("a,b\nx,\"\"\n\"y\",\n\"z\",\"1\"\n");
    assertThat(open("saved.csv").compare(open("in"), true).difference()).isEmpty();
  }

  @Test
  void aHeaderWithAnUnnamedIndexIsNoTitle() throws IOException {
    String csv = ",first name\n0,Ann\n1,Bo\n";

    assertThat(saved(table("in.csv", csv), ".csv")).isEqualTo(csv);
  }

  @Test
  void badRecordsAreSetAsideByteForByte() throws IOException {
    String in =
        folder.writeParts(List.of("k,v\na,1\nb,2,3\n\"c\"d,4\ne,5\n", "k,v\n\"f,6\ng,7\nh,8,\351"));

    WriteResult result =
        Table.read(divvy, in, DEFAULTS.rejects(folder.path("bad.txt")))
            .rebalance(1)
            .write()
            .csv(folder.path("out.csv"));

    assertThat(folder.text("out.csv")).isEqualTo("k,v\na,1\ne,5\ng,7\n");
    assertThat(folder.text("bad.txt")).isEqualTo("b,2,3\n\"c\"d,4\n\"f,6\nh,8,\351\n");
    assertThat(result.input().findings())
        .anySatisfy(
            finding -> assertThat(finding.message()).contains("4 bad records", "1.csv, line 3"));
  }

  @Test
  void aRecordThatIsReadTwiceIsSetAsideOnce() throws IOException {
    Table table =
        table("in.jsonl", "{\"a\":1}\noops\n{\"a\":2}\n", DEFAULTS.rejects(folder.path("bad.txt")));

    assertThat(saved(table, ".csv")).isEqualTo("a\n1\n2\n");
    assertThat(folder.text("bad.txt")).isEqualTo("oops\n");
  }

  @Test
  void csvIsTextUnlessASchemaSaysOtherwise() throws IOException {
    String csv = "n,price,note\n007,1.5,\"\"\n,,\n";
    Table typed = table("in.csv", csv, DEFAULTS.schema(Schema.parse("N long, price decimal(4,2)")));

    assertThat(saved(open("in.csv"), ".jsonl"))
        .startsWith("{\"n\":\"007\",\"price\":\"1.5\",\"note\":\"\"}\n");
    assertThat(saved(typed, ".jsonl"))
        .isEqualTo(
            "{\"n\":7,\"price\":1.5,\"note\":\"\"}\n{\"n\":null,\"price\":null,\"note\":null}\n");
    assertThat(saved(typed, ".csv")).isEqualTo(csv);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "int | 2147483648",
        "long | 1.5",
        "decimal(3,1) | 1.25",
        "double | 1e999",
        "date | 2023-02-29",
        "boolean | 2",
        "timestamp | 2024-03-01T10:00:00"
      })
  void aValueThatDoesNotFitTheSchemaIsRefused(String type, String value) throws IOException {
    Table table =
        table("in.csv", "k,v\na,\nb," + value + "\n", DEFAULTS.schema(Schema.parse("v " + type)));

    assertRefused(() -> saved(table, ".csv"), "in.csv, line 3", value, "column 'v'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | -20 | long",
        "1 | 2.50 | decimal(18,2)",
        "1 | 9223372036854775808 | decimal(38,0)",
        "true | false | boolean",
        "2024-03-01 | 2024-02-29 | date",
        "2024-03-01T10:00:00Z | 2024-03-01T10:00:00.5Z | timestamp",
        "1 | 007 | string",
        "1 | +5 | string",
        "1 | 1e3 | string",
        "1 | -0 | string",
        "1 | true | string",
        "2024-03-01 | 03/04/2024 | string",
        "2024-03-01 | 2023-02-29 | string"
      })
  void aTypeIsInferredOnlyIfTheLastRowFitsToo(String usual, String last, String type)
      throws IOException {
    String in =
        folder.writeParts(
            List.of("k,v\n" + ("a," + usual + "\n").repeat(200), "k,v\nb,\nc," + last));

    assertThat(Table.read(divvy, in, DEFAULTS.inferTypes(true)).schema())
        .hasToString("k string, v " + type);
  }

  @Test
  void anotherDelimiterKeepsTheValues() throws IOException {
    Table table = table("in.csv", "k,v\na\tb,\"c,d\"\n5\" pipe,\n");

    assertThat(saved(table, ".tsv")).isEqualTo("k\tv\n\"a\tb\"\t\"c,d\"\n\"5\"\" pipe\"\t\n");
  }

  @Test
  void jsonNeedsDistinctNamesAndText() {
    assertRefused(
        () -> saved(table("twice.csv", "a,a\nx,y\n"), ".jsonl"), "two columns are called 'a'");
    assertRefused(
        () -> saved(table("latin.csv", "a,b\nx,\351\n"), ".jsonl"),
        "latin.csv, line 2",
        "ReadOptions.encoding");
  }

  @Test
  void excelGetsUtf8StandardQuotesAndNoFormulas() throws IOException {
    ReadOptions options = DEFAULTS.encoding(Charset.forName("windows-1252")).escape('\\');
    Table table = table("in.csv", "=k,v\n\200,\"a\\\"b\"\n=1+1,-1.5\n@x,-x\n", options);

    table.write().excel(true).csv(folder.path("out.csv"));

    assertThat(folder.text("out.csv"))
        .isEqualTo("\357\273\277'=k,v\n\342\202\254,\"a\"\"b\"\n'=1+1,-1.5\n'@x,'-x\n");
  }

  @ParameterizedTest
  @CsvSource({"float,16777217", "double,9007199254740993"})
  void aWholeNumberIsNeverRounded(String type, String number) throws IOException {
    Table typed =
        table(
            "in.csv",
            "n,k\n" + number + ",a\n",
            ReadOptions.defaults().schema(Schema.parse("n " + type)));

    assertRefused(() -> saved(typed, ".jsonl"), number, "is not a", type);
  }

  @Test
  void textBecomesParquetWithoutBeingHeldAndADryRunStillMeetsItsFaults() throws IOException {
    String rows =
        "id,name,note\n1,Zo\303\253,\"a, \"\"b\"\"\"\n2,,\"\"\n3,abcdefg,abcdefgh\n4,abcdefg,abcdefgi\n";
    try (Divvy cramped = Divvy.builder().memoryBudget(1).build()) {
      Table.read(cramped, folder.write("in.csv", rows))
          .rebalance(1)
          .write()
          .parquet(folder.path("all.parquet"));
      assertThat(cramped.lastReport().spilledRows()).isZero();
    }
    assertThat(saved(open("all.parquet"), ".csv")).isEqualTo(rows);

    folder.write("latin.csv", "id,name\n1,Zo\353\n");
    assertRefused(
        () -> open("latin.csv").write().dryRun(true).parquet(folder.path("out")),
        "line 2",
        "ReadOptions.encoding");
  }
}
