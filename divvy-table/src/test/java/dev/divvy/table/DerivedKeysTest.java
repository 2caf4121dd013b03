package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.table.option.Format;
import dev.divvy.table.option.Overwrite;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys that are computed from a column, and keys in the names of files. */
class DerivedKeysTest extends TableFixture {
  private Set<String> folders(TableWriter writer) throws IOException {
    writer.save(folder.path("out"));
    return folder.data("out").keySet().stream()
        .map(path -> path.substring(0, path.lastIndexOf('/')))
        .collect(Collectors.toSet());
  }

  @ParameterizedTest
  @CsvSource({
    "2024-03-01T23:30:00-05:00,      d=day(ts), UTC,              d=2024-03-02",
    "2024-03-01T23:30:00.123456789Z, hour(ts),  Asia/Kolkata,     ts_hour=2024-03-02-05",
    "2024-11-03 06:30:00+00,         hour(ts),  America/New_York, ts_hour=2024-11-03-01",
    "2024-03-01 23:30:00 UTC,        DAY( ts ), +01:00,           ts_day=2024-03-02",
    "2024-12-31T23:59,               year(ts),  Asia/Tokyo,       ts_year=2024",
    "1969-12-31,                     month(ts), UTC,              ts_month=1969-12",
    "'',                             day(ts),   UTC,              ts_day=__HIVE_DEFAULT_PARTITION__"
  })
  void timesAreFiledInAZone(String time, String key, String zone, String expected)
      throws IOException {
    String rows = "ts,n\n" + time + ",1\n";

    assertThat(folders(table("in.csv", rows).write().partitionBy(key).timeZone(ZoneId.of(zone))))
        .containsExactly(expected);
    assertThat(folder.data("out").values()).containsExactly(rows);
  }

  @Test
  void theZoneOfTheReadingIsTheDefault() throws IOException {
    table("in.csv", "ts,n\n2024-03-01T23:30:00Z,1\n");
    Table table =
        Table.read(
            divvy, folder.path("in.csv"), ReadOptions.defaults().timeZone(ZoneId.of("Asia/Tokyo")));

    assertThat(table.inspect("day(ts)").toString()).contains("2024-03-02");
    assertThat(folders(table.write().partitionBy("d=day(ts)"))).containsExactly("d=2024-03-02");
  }

  @ParameterizedTest
  @EnumSource(names = {"JSONL", "PARQUET"})
  void fieldsMayBeMissingAtAnyDepth(Format format) throws IOException {
    table("in.jsonl", "{\"c\":{\"at\":{\"os\":\"a\"}}}\n{\"c\":{\"at\":{}},\"n\":1}\n{\"n\":2}\n")
        .write()
        .save(folder.path("in"), format);

    assertThat(folders(open("in").write().partitionBy("os=c.at.os")))
        .containsExactlyInAnyOrder("os=a", "os=__HIVE_DEFAULT_PARTITION__");
  }

  @Test
  void aDerivedKeyIsReadAsALastColumnThatAComparisonPassesOver() throws IOException {
    Table table = table("in.csv", "ts,n\n2024-03-01T10:00:00Z,1\n");
    table.write().partitionBy("day=day(ts)").parquet(folder.path("out"));
    open("out").write().parquet(folder.path("copy"));

    assertThat(open("copy").schema().columns()).last().isEqualTo(new Column("day", Type.DATE));
    assertThat(open("copy").compare(table, false).isSame()).isTrue();
    assertThat(
            open("copy")
                .compare(table("other.csv", "ts,n,day\n2024-03-01T10:00:00Z,1,2024-03-02\n"), false)
                .isSame())
        .isFalse();
  }

  @Test
  void aColumnWhoseNameLooksLikeAnExpressionIsThatColumn() throws IOException {
    assertThat(
            folders(
                table("in.csv", "day(x),a.b,a=b,n\nq,r,s,t\n")
                    .write()
                    .partitionBy("day(x)", "a.b", "a=b")))
        .containsExactly("day(x)=q/a.b=r/a%3Db=s");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          week(ts)     | nor a known function
          day(when)    | no column 'when'
          bucket(ts)   | needs a number
          bucket(0,ts) | needs a number
          day(n)       | does not take a long
          ts=day(ts)   | has the name of a column
          =day(ts)     | cannot be a key
          day(ts)      | line 3: 'soon' in column 'ts' is not a date
          """)
  void badKeysLeaveNothing(String key, String message) throws IOException {
    Table table =
        table(
            "in.csv",
            "ts,n\n2024-03-01,1\nsoon,2\n",
            ReadOptions.defaults().schema(Schema.parse("n:long")));

    assertRefused(() -> table.write().partitionBy(key).save(folder.path("out")), message);
    assertThat(folder.files()).containsOnlyKeys("in.csv");
  }

  @Test
  void aKeyInANameMakesNoFolderStaysInTheRowsAndLeadsNowhereElse() throws IOException {
    table("in.csv", "who,day\n../up,1\n_x,1\n{n},2\n,2\n")
        .write()
        .partitionBy("day")
        .name("{who}-{n}")
        .csv(folder.path("out"));

    assertThat(folder.data("out"))
        .isEqualTo(
            Map.of(
                "day=1/%2E.%2Fup-00000.csv", "who\n../up\n",
                "day=1/%5Fx-00000.csv", "who\n_x\n",
                "day=2/%7Bn%7D-00000.csv", "who\n{n}\n",
                "day=2/%5F_HIVE_DEFAULT_PARTITION__-00000.csv", "\"who\"\n\"\"\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "{k}.csv;       O'Brien & Son #2^;  O'Brien & Son #2^.csv",
        "{k}.csv;       a:b*c?<d>|e\\f;     a%3Ab%2Ac%3F%3Cd%3E%7Ce%5Cf.csv",
        "{k}.csv;       [a=1];              %5Ba%3D1%5D.csv",
        "{k};           Acme Inc.;          Acme Inc..csv",
        "x{k}.csv;      _a;                 x_a.csv",
        "{k}.csv;       CON;                %43ON.csv",
        "{k}.csv;       %43ON;              %2543ON.csv",
        "{k}.csv;       nul .x;             %6Eul .x.csv",
        "{k}.{n}.csv;   Com1;               %43om1.00000.csv",
        "LPT{k}.csv;    1;                  %4CPT1.csv",
        "{k}-{n}.csv;   CON;                CON-00000.csv",
        "{k}.csv;       Conrad;             Conrad.csv",
        "9:30-{k}?.csv; a;                  9%3A30-a%3F.csv",
        "aux.csv;       a;                  %61ux.csv"
      })
  void aNameKeepsWhatIsSafeAndIsValidOnWindows(String pattern, String key, String name)
      throws IOException {
    String rows = "k,v\n" + key + ",1\n";

    table("in.csv", rows).write().name(pattern).csv(folder.path("out"));

    assertThat(folder.data("out")).isEqualTo(Map.of(name, rows));
    assertThat(open("out/" + name).count()).isEqualTo(1);
  }

  @Test
  void filesThatAreSpelledAsInEarlierReleasesAreKeptOrReplacedAsAnyOthers() throws IOException {
    table("out/O%27Brien-00000.csv", "k,v\nO'Brien,1\n");
    Table more = table("in.csv", "k,v\nO'Brien,2\n");

    more.write().name("{k}-{n}.csv").append().csv(folder.path("out"));
    assertThat(folder.data("out")).containsKey("O%27Brien-00000.csv");
    assertThat(open("out").count()).isEqualTo(2);

    more.write().name("{k}-{n}.csv").overwrite().csv(folder.path("out"));
    assertThat(folder.data("out")).isEqualTo(Map.of("O'Brien-00000.csv", "k,v\nO'Brien,2\n"));
  }

  @Test
  void theSuffixOfANameChoosesTheFormat() throws IOException {
    table("in.csv", "k\na\nb\n")
        .rebalance(2)
        .write()
        .name("shard{n}.jsonl")
        .save(folder.path("out"));

    assertThat(folder.data("out"))
        .isEqualTo(
            Map.of("shard00000.jsonl", "{\"k\":\"a\"}\n", "shard00001.jsonl", "{\"k\":\"b\"}\n"));
  }

  @ParameterizedTest
  @CsvSource({
    "{a}{b}.csv, would both be called 'xyz.csv'",
    "all.csv,    would both be called 'all.csv'",
    "../{a}.csv, start with . or _",
    "x/{a}.csv,  no slash",
    "{a.csv,     braces",
    "{c}.csv,    no column 'c'",
    "{a}.xlsx,   does not write"
  })
  void badNamesLeaveNothing(String pattern, String message) throws IOException {
    Table table = table("in.csv", "a,b\nx,yz\nxy,z\n").rebalance(2);

    assertRefused(() -> table.write().name(pattern).save(folder.path("out")), message);
    assertThat(folder.files()).containsOnlyKeys("in.csv");
  }

  @Test
  void foldersOfAnotherExpressionNeverStay() throws IOException {
    table("in.csv", "id\na\nb\nc\nd\ne\n")
        .write()
        .partitionBy("b=bucket(16, id)")
        .csv(folder.path("out"));

    assertRefused(
        () ->
            open("in.csv")
                .write()
                .partitionBy("b=bucket(2, id)")
                .overwrite(Overwrite.PARTITIONS)
                .csv(folder.path("out")),
        "partitioned by 'b=bucket(16, id)'");
  }
}
