package dev.divvy.table;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Target;
import dev.divvy.error.BadFileException;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A dataset that has rows decides how new ones are written. */
class DatasetDecidesTest extends TableFixture {
  private TableWriter load(ReadOptions options) {
    return Table.readLazily(divvy, List.of(folder.path("in")), options).write().append();
  }

  private void load() {
    load(ReadOptions.defaults()).save(folder.path("out"));
  }

  private static ReadOptions typed(String schema) {
    return ReadOptions.defaults().schema(Schema.parse(schema));
  }

  /** What the files hold, by their folders and in the order of their names. */
  private List<String> parts() throws IOException {
    return folder.data("out").entrySet().stream()
        .filter(file -> !file.getKey().startsWith("_"))
        .map(file -> file.getKey().replaceFirst("[^/]*$", "") + file.getValue())
        .toList();
  }

  private List<String> rows() throws IOException {
    return saved(open("out"), ".csv").lines().toList();
  }

  @Test
  void whatHasHadOnlyNullsBecomesNestedByTheCommandThatTheRefusalNames() throws IOException {
    folder.write(
        "in/1.jsonl",
        "{\"id\":1,\"err\":null,\"items\":[],\"p\":{\"tags\":null}}\n{\"id\":2,\"items\":[null]}\n");
    load(ReadOptions.defaults()).parquet(folder.path("out"));
    String grown =
        "{\"id\":3,\"err\":{\"code\":7,\"msg\":\"x\"},\"items\":[{\"n\":1}],\"p\":{\"tags\":[\"a\"]}}";
    folder.write("in/2.jsonl", grown + "\n");
    String schema =
        "err struct<code long, msg string>, items list<struct<n long>>, p.tags list<string>";

    assertRefused(this::load, schema);
    assertRefused(
        () ->
            Table.read(divvy, folder.path("out"), typed("id list<long>"))
                .write()
                .parquet(folder.path("no")),
        "'id' is long, and cannot become list<long>");
    InPlace.of(divvy, folder.path("out")).options(typed(schema)).minAge(Duration.ZERO).rebalance();
    load();

    assertThat(saved(open("out").sortBy("id"), ".jsonl").lines())
        .containsExactly(
            "{\"id\":1,\"err\":null,\"items\":[],\"p\":{\"tags\":null}}",
            "{\"id\":2,\"err\":null,\"items\":[null],\"p\":null}",
            grown);
  }

  @Test
  void aDerivedKeyKeepsItsPatternAndItsZone() throws IOException {
    folder.write("in/1.jsonl", "{\"id\":1,\"ts\":1709334000000,\"p\":{\"at\":0}}\n");
    load(typed("ts timestamp(epoch_ms), p.at timestamp(epoch_s)"))
        .partitionBy("day=day(ts)")
        .timeZone(ZoneId.of("Asia/Tokyo"))
        .parquet(folder.path("out"));
    folder.write("in/2.jsonl", "{\"ts\":1709420400000,\"p\":{\"at\":60},\"id\":2}\n");
    assertRefused(
        () -> load(ReadOptions.defaults()).partitionBy("day=month(ts)").save(folder.path("out")),
        "day=day(ts) in Asia/Tokyo");
    assertRefused(() -> load(ReadOptions.defaults()).csv(folder.path("out")), "holds parquet");
    load();

    assertThat(saved(open("out"), ".jsonl"))
        .endsWith(
            "{\"id\":2,\"ts\":\"2024-03-02T23:00:00Z\",\"p\":{\"at\":\"1970-01-01T00:01:00Z\"},\"day\":\"2024-03-03\"}\n");
  }

  @Test
  void theOrderAndTheSizeHoldUnlessARunNamesItsOwn() throws IOException {
    table("1.csv", "n\n2\n1\n")
        .sortBy("n")
        .rebalance(Target.rows(2))
        .write()
        .append()
        .csv(folder.path("out"));
    table("2.csv", "n\n3\n5\n4\n")
        .sortBy("n desc")
        .rebalance(1)
        .write()
        .append()
        .csv(folder.path("out"));
    table("3.csv", "n\n9\n6\n8\n7\n")
        .rebalance(Target.usual())
        .write()
        .append()
        .csv(folder.path("out"));
    assertThat(parts()).containsExactly("n\n1\n2\n", "n\n5\n4\n3\n", "n\n6\n7\n", "n\n8\n9\n");

    InPlace.of(divvy, folder.path("out")).minAge(Duration.ZERO).rebalance();
    assertThat(parts()).hasSize(5).allMatch(part -> part.lines().count() <= 3);
    assertThat(rows()).containsExactly("n", "1", "2", "3", "4", "5", "6", "7", "8", "9");
  }

  @Test
  void aCompactionSortsTextByTheTypesOfItsFirstLoad() throws IOException {
    table("1.csv", "k,d\na,01/02/2025\n", typed("d date(MM/dd/yyyy)"))
        .sortBy("d")
        .write()
        .partitionBy("k")
        .csv(folder.path("out"));
    folder.write("in/2.csv", "k,d\na,12/31/2024\n");
    load();
    InPlace.of(divvy, folder.path("out/k=a")).minAge(Duration.ZERO).rebalance();

    assertThat(parts()).containsExactly("k=a/d\n12/31/2024\n01/02/2025\n");
  }

  @Test
  void aCompactionKeepsTheOrderThatParquetFilesState() throws IOException {
    table("1.csv", "n\nb\nd\n").sortBy("n").write().parquet(folder.path("out/1.parquet"));
    table("2.csv", "n\na\nc\n").sortBy("n").write().parquet(folder.path("out/2.parquet"));
    InPlace.of(divvy, folder.path("out")).minAge(Duration.ZERO).rebalance();

    assertThat(rows()).containsExactly("n", "a", "b", "c", "d");
  }

  @Test
  void csvGetsTheHeaderAndTheDialectOfTheOldFiles() throws IOException {
    folder.write("out/k=1/0.csv", "zip;name;note\r\n10115;a;x\r\n");
    folder.write("in/1.csv", "name,k,zip\nb;c,2,01067\n");
    folder.write("in/2.csv", "k,note\n2,y\n");
    assertRefused(
        () -> load(ReadOptions.defaults()).delimiter(',').save(folder.path("out")), "';'");
    load();

    assertThat(parts()).last().isEqualTo("k=2/zip;name;note\r\n01067;\"b;c\";\r\n;;y\r\n");
  }

  @Test
  void theRunSettlesWhatOldCsvLeavesOpen() throws IOException {
    folder.write("out/part-0.csv", "Ann:Oslo\nBo:Rome\n");
    folder.write("in/1.csv", "name,city\n\"C \"\"D\"\"\",Bern\n");
    load(ReadOptions.defaults()).delimiter(':').escape('\\').header(false).save(folder.path("out"));
    assertThat(parts()).containsExactly("Ann:Oslo\nBo:Rome\n", "\"C \\\"D\\\"\":Bern\n");

    folder.write("sure/part-0.csv", "name,city\n1,2\n3,4\n");
    assertRefused(
        () -> load(ReadOptions.defaults()).header(false).save(folder.path("sure")), "has a header");
  }

  @Test
  void csvWithoutAHeaderGetsNone() throws IOException {
    folder.write("out/part-0.csv", "1,2.5\n2,3.5\n");
    folder.write("in/1.csv", "id,price\n3,4.5\n");
    load();
    assertThat(parts()).containsExactly("1,2.5\n2,3.5\n", "3,4.5\n");

    folder.write("in/2.csv", "id\n4\n");
    assertRefused(this::load, "2.csv", "2 columns");
  }

  @Test
  void jsonLinesHaveNoFixedColumnsAndKeepTheirCompression() throws IOException {
    table("1.csv", "id\n1\n", ReadOptions.defaults().inferTypes(true))
        .write()
        .append()
        .compression(Compression.GZIP)
        .jsonl(folder.path("out"));
    folder.write("in/2.csv", "id,os\n2.5,ios\n");
    load();

    assertThat(folder.data("out").keySet())
        .filteredOn(name -> name.startsWith("part"))
        .hasSize(2)
        .allMatch(name -> name.endsWith(".jsonl.gz"));
    assertThat(saved(open("out"), ".jsonl")).isEqualTo("{\"id\":1}\n{\"id\":2.5,\"os\":\"ios\"}\n");
  }

  @Test
  void rowsOfAProgramOrAFunctionTakeTheTypesWhereNoValueChanges() throws IOException {
    String out = folder.path("out");
    table("1.csv", "id,price,note\n1,9.50,x\n", typed("id int, price decimal(9,2)"))
        .write()
        .parquet(out);
    Schema wide = Schema.parse("price double, ID long");
    Table.of(divvy, wide, List.of(Row.of(19.5, 2L))).write().append().save(out);
    table("2.csv", "id,price\n3,$4\n")
        .filter(row -> row.get("id").equals("3"))
        .withColumn("price", row -> requireNonNull(row.getString("price")).substring(1))
        .write()
        .append()
        .save(out);
    assertRefused(
        () -> Table.of(divvy, wide, List.of(Row.of(0.125, 4L))).write().append().save(out),
        "0.125",
        "price");

    assertThat(open("out").schema()).hasToString("id int, price decimal(9,2), note string");
    assertThat(rows()).containsExactly("id,price,note", "1,9.50,x", "2,19.50,", "3,4.00,");
  }

  @Test
  void aRecordThatDoesNotFitIsSetAsideAndAFileWithANewColumnIsLeftOut() throws IOException {
    table("0.csv", "id,day\n1,2024-03-01\n", typed("id int, day date"))
        .write()
        .partitionBy("day")
        .parquet(folder.path("out"));
    folder.write("in/1.csv", "day,id\n2024-03-01,2\n2024-03-01,9999999999\nsoon,4\n");
    folder.write("in/2.csv", "id,day,os\n5,2024-03-01,ios\n");
    folder.write("in/3.csv", "id\n6\n");

    assertThatThrownBy(
            () ->
                load(ReadOptions.defaults().rejects(folder.path("bad.csv")))
                    .save(folder.path("out")))
        .isInstanceOf(PartialFailureException.class)
        .hasMessageContainingAll("2.csv", "'os'");
    assertThat(rows()).containsExactlyInAnyOrder("id,day", "1,2024-03-01", "2,2024-03-01", "6,");
    assertThat(folder.text("bad.csv")).isEqualTo("2024-03-01,9999999999\nsoon,4\n");
  }

  @Test
  void theFileThatDoesNotFitIsBlamedWithItsColumn() throws IOException {
    table("0.csv", "id\n1\n", typed("id int")).write().parquet(folder.path("out"));
    folder.writeParts(List.of("id\n2\n", "id\n2.5\n", "id\n3\n"));

    assertThatThrownBy(this::load)
        .isInstanceOfSatisfying(
            BadFileException.class, e -> assertThat(e.path()).endsWith("in/2.csv"))
        .hasMessageContainingAll("'id'", "id decimal(38,1)");
  }

  @Test
  void aKeyThatOnlyTheFoldersShowIsNeitherGuessedNorRespelled() throws IOException {
    folder.write("out/day=2024-03-01/0.csv", "ts\n2024-03-01T10:00:00Z\n");
    folder.write("in/1.csv", "ts\n2024-03-02T10:00:00Z\n");
    assertRefused(this::load, "no column 'day'");
    assertRefused(
        () -> load(ReadOptions.defaults()).partitionBy("day=year(ts)").save(folder.path("out")),
        "day=2024-03-01");
    load(ReadOptions.defaults()).partitionBy("day=day(ts)").save(folder.path("out"));
    folder.write("in/2.csv", "ts\n2024-03-03T10:00:00Z\n");
    load();
    assertThat(parts())
        .map(part -> part.substring(0, 14))
        .containsExactly("day=2024-03-01", "day=2024-03-02", "day=2024-03-03");

    folder.write("months/m=03/0.csv", "v\na\n");
    assertRefused(
        () ->
            table("m.csv", "m,v\n3,b\n", typed("m int"))
                .write()
                .append()
                .save(folder.path("months")),
        "m=03");
  }

  /** Datasets outlive releases: never change this text. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"version\":1,\"keys\":[{\"name\":\"day\",\"position\":1,\"type\":\"date\",\"from\":\"day(ts)\"}]}\n",
        "{\"version\":2,\"keys\":[{\"name\":\"day\",\"position\":1,\"type\":\"date\",\"from\":\"day(ts)\"}]}\n"
      })
  void aDatasetOfAnEarlierReleaseTakesRows(String description) throws IOException {
    folder.write("out/_divvy.json", description);
    folder.write("out/day=2024-03-01/part-00000.csv", "ts\n2024-03-01T10:00:00Z\n");
    folder.write("in/1.csv", "ts\n2024-03-02T10:00:00Z\n");
    load();

    assertThat(open("out").schema()).hasToString("ts string, day date");
    assertThat(parts()).last().isEqualTo("day=2024-03-02/ts\n2024-03-02T10:00:00Z\n");
    assertThat(folder.text("out/_divvy.json")).startsWith("{\"version\":3,").contains("day(ts)");
  }

  @Test
  void aKeyWhoseColumnHasLeftTheFilesIsNoLongerComputed() throws IOException {
    table("1.csv", "ts\n2024-03-01T10:00:00Z\n")
        .write()
        .partitionBy("day=day(ts)")
        .csv(folder.path("out"));
    folder.write("out/day=2024-03-01/part-00000.csv", "id\n1\n");
    folder.write("in/1.csv", "day,id\n2024-03-02,2\n");
    load();

    assertThat(parts()).last().isEqualTo("day=2024-03-02/id\n2\n");
    assertThat(folder.text("out/_divvy.json")).doesNotContain("day(ts)");
  }

  @Test
  void newFilesGetThePermissionsOfAnOldOne() throws IOException {
    Set<PosixFilePermission> mode = PosixFilePermissions.fromString("rw-r-----");
    Files.setPosixFilePermissions(Path.of(folder.write("out/0.csv", "v\na\n")), mode);
    WriteResult result = table("1.csv", "v\nb\n").write().append().save(folder.path("out"));

    assertThat(Files.getPosixFilePermissions(Path.of(result.output().files().get(0).path())))
        .isEqualTo(mode);
  }
}
