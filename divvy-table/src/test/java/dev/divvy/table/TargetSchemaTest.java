package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadFileException;
import dev.divvy.report.Finding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The user's schema as a target, and the columns that are left out. */
class TargetSchemaTest extends ParquetFixture {
  private static ReadOptions declaring(String schema) {
    return ReadOptions.defaults().schema(Schema.parse(schema));
  }

  private Table input(String schema) {
    return Table.read(divvy, folder.path("in"), declaring(schema));
  }

  private WriteResult inPlace(ReadOptions options) {
    return InPlace.of(divvy, folder.path("in")).minAge(Duration.ZERO).options(options).rebalance();
  }

  private static Object stored(String field, String value) {
    return field.startsWith("int64")
        ? Long.valueOf(value)
        : field.startsWith("int32")
            ? (Object) Integer.valueOf(value)
            : field.startsWith("double") ? (Object) Double.valueOf(value) : value;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      int64 x                         | -7         | int                 | int32 x                          | -7
      int64 x                         | 10115      | string              | binary x (STRING)                | 10115
      int64 x                         | 3          | decimal(5,2)        | int32 x (DECIMAL(5,2))           | 300
      int32 x (DECIMAL(9,3))          | 1500       | decimal(12,1)       | int64 x (DECIMAL(12,1))          | 15
      int32 x (DECIMAL(9,1))          | 1          | double              | double x                         | 0.1
      double x                        | 4.0        | long                | int64 x                          | 4
      double x                        | 0.5        | float               | float x                          | 0.5
      binary x (STRING)               | 12         | long                | int64 x                          | 12
      binary x (STRING)               | 1970-01-03 | date                | int32 x (DATE)                   | 2
      binary x                        | abc        | string              | binary x (STRING)                | abc
      int64 x (TIMESTAMP(NANOS,true)) | -5000      | timestamp           | int64 x (TIMESTAMP(MICROS,true)) | -5
      int64 x (TIMESTAMP(MILLIS,true))| 5          | timestamp(9)        | int64 x (TIMESTAMP(NANOS,true))  | 5000000
      int64 x                         | 5          | timestamp(epoch_ms) | int64 x (TIMESTAMP(MICROS,true)) | 5000
      """)
  void parquetTakesATypeThatChangesNoValue(
      String from, String value, String type, String to, String result) throws IOException {
    ParquetJava.write(in(1), "optional " + from + ";", list(stored(from, value)));

    String file = merged(input("x " + type));

    String field = ParquetJava.schemaOf(file).getType(0).toString();
    assertThat(field.replaceFirst(" columnorder.*", "")).isEqualTo("optional " + to);
    assertThat(ParquetJava.rows(file)).containsExactly("{x=" + result + "}");
    assertThat(
            input("x " + type)
                .compare(Table.read(divvy, file, declaring("x " + type)), true)
                .isSame())
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      int64 x                         | 3000000000           | int          | 3000000000
      int64 x                         | 9007199254740993     | double       | 9007199254740993
      int64 x                         | 1000                 | decimal(5,2) | 1000
      int32 x (DECIMAL(9,2))          | 155                  | decimal(9,1) | 1.55
      double x                        | 0.1                  | float        | 0.1
      double x                        | 1.5                  | long         | 1.5
      binary x (STRING)               | 01067                | long         | 01067
      binary x (STRING)               | ''                   | long         | ''
      binary x (STRING)               | 0.123456789012345678901 | double    | 0.123456789012345678901
      int64 x (TIMESTAMP(NANOS,true)) | 1                    | timestamp    | 1970-01-01T00:00:00.000000001Z
      """)
  void aValueThatWouldChangeIsRefused(String from, String value, String type, String shown)
      throws IOException {
    ParquetJava.write(in(1), "optional " + from + ";", list(stored(from, value)));

    assertThatThrownBy(() -> merged(input("x " + type)))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("1.parquet has '" + shown + "' in 'x'");
  }

  @Test
  void eachFileIsCastByItselfAndGetsWhatItLacks() throws IOException {
    ParquetJava.write(
        in(1),
        "required int32 zip; optional group p { required int32 ms; required int32 n; }",
        list(10115, list(5, 1)));
    ParquetJava.write(
        in(2),
        "required binary zip (STRING); optional group p { required int32 n; }",
        list("01067", list(2)));

    Table table = input("zip string, p.ms double, p.os string, coupon string");

    assertThat(table.schema())
        .hasToString("zip string, p struct<ms double, n int, os string>, coupon string");
    assertThat(ParquetJava.rows(merged(table)))
        .containsExactly("{zip=10115 p={ms=5.0 n=1}}", "{zip=01067 p={n=2}}");
    assertRefused(() -> input("zip string, p struct<ms long>").count(), "1.parquet", "lose 'n'");
  }

  @Test
  void theOtherColumnsKeepTheirPages() throws IOException {
    List<?>[] rows = numbered(1000, i -> list(i * 7919L, (long) i)).toArray(List<?>[]::new);
    ParquetJava.write(in(1), "required int64 kept; required int64 x;", rows);

    String file = merged(input("x string"));

    ColumnMetaData before = ParquetJava.firstChunk(ParquetJava.footer(in(1)));
    int end = 4 + (int) before.getTotal_compressed_size();
    assertThat(Arrays.copyOf(Files.readAllBytes(Path.of(file)), end))
        .isEqualTo(Arrays.copyOf(Files.readAllBytes(Path.of(in(1))), end));
    assertThat(ParquetJava.rows(file)).isEqualTo(ParquetJava.rows(in(1)));
  }

  @Test
  void jsonHasPathsAndAColumnWithADotWins() throws IOException {
    Table table =
        table(
            "a.jsonl",
            "{\"a.b\":1,\"a\":{\"b\":2},\"l\":[{\"t\":1000,\"k\":1}],\"m\":{\"7\":1}}\n",
            declaring("a.b string, l.t timestamp(epoch_ms), m map<int, double>, q.r date"));

    Table written = Table.read(divvy, merged(table));

    assertThat(written.schema())
        .hasToString(
            "a.b string, a struct<b long>, l list<struct<t timestamp, k long>>, m map<int, double>, q struct<r date>");
    assertThat(saved(written, ".jsonl"))
        .isEqualTo(
            "{\"a.b\":\"1\",\"a\":{\"b\":2},\"l\":[{\"t\":\"1970-01-01T00:00:01Z\",\"k\":1}],\"m\":{\"7\":1.0},\"q\":null}\n");
    assertThat(Schema.parse(written.schema().toString())).isEqualTo(written.schema());
  }

  @ParameterizedTest
  @CsvSource({"p struct<t long>", "p struct<t timestamp(epoch_s)>"})
  void aKeyThatTheStructLacksIsNotDropped(String schema) throws IOException {
    Table table = table("a.jsonl", "{\"p\":{\"t\":1}}\n{\"p\":{\"os\":1}}\n", declaring(schema));

    assertRefused(() -> merged(table), "a.jsonl, line 2", "'os'");
  }

  @Test
  void textGetsAbsentColumnsAndASlipIsPointedOut() throws IOException {
    folder.write("in/1.csv", "id,coupon\n1,\"a\"\n");
    folder.write("in/2.csv", "n,id,coupon\n7,2,b\n");

    WriteResult result = input("n int, cupon string").write().save(folder.path("out.csv"));

    assertThat(folder.text("out.csv")).isEqualTo("id,coupon,n,cupon\n1,\"a\",,\n2,b,7,\n");
    assertThat(result.input().findings())
        .filteredOn(found -> found.kind() == Finding.Kind.ABSENT_COLUMNS)
        .singleElement()
        .extracting(Finding::message)
        .isEqualTo("not in the input, and added as null: 'cupon' (did you mean 'coupon'?)");
    assertThat(saved(table("a.jsonl", "{ \"a\": 1.50 }\n", declaring("b int")), ".jsonl"))
        .isEqualTo("{ \"a\": 1.50 }\n");
  }

  @Test
  void aColumnThatIsLeftOutCannotConflict() throws IOException {
    ParquetJava.write(in(1), "required int32 id; required int32 zip;", list(1, 10115));
    ParquetJava.write(in(2), "required int32 id; required binary zip (STRING);", list(2, "01067"));
    ParquetJava.write(in(3), "required int32 id;", list(3));
    folder.write("text/1.csv", "id\n1\n");
    folder.write("text/2.csv", "zip,id\n5,2\n");

    assertThat(ParquetJava.rows(merged(input().drop("zip"))))
        .containsExactly("{id=1}", "{id=2}", "{id=3}");
    assertThat(values(input().select("id"))).containsExactly(list(1), list(2), list(3));
    assertRefused(() -> input().drop("id").count(), "2.parquet", "'zip'");
    assertThat(saved(open("text").drop("zip"), ".csv")).isEqualTo("id\n1\n2\n");
    assertRefused(() -> open("text").drop("zpi"), "no column 'zpi'");
  }

  @Test
  void anAppendNeedNotMeetTheColumnThatItDrops() throws IOException {
    for (String text : List.of("id,x\n1,a\n", "id\n2\n")) {
      folder.write("in/" + text.length() + ".csv", text);
      Table.readLazily(divvy, List.of(folder.path("in")), ReadOptions.defaults())
          .drop("x")
          .write()
          .append()
          .save(folder.path("out"));
    }

    assertThat(values(open("out"))).containsExactlyInAnyOrder(list("1"), list("2"));
  }

  @Test
  void aTypeChangesInPlaceOnce() throws IOException {
    ParquetJava.write(folder.path("in/k=1/a.parquet"), "required int32 zip;", list(10115));
    String right = folder.path("in/k=2/a.parquet");
    ParquetJava.write(right, "required binary zip (STRING);", list("01067"));

    assertThat(ParquetJava.rows(inPlace(declaring("zip string, k int"))))
        .containsExactly("{zip=10115}");

    assertThat(Path.of(right)).as("a folder's key is no absent column").exists();
    assertThat(values(input())).containsExactly(list("10115", "1"), list("01067", "2"));
    assertThat(inPlace(declaring("zip string")).output().files()).isEmpty();
  }

  @Test
  void aUnionInPlaceReachesEveryFolder() throws IOException {
    ParquetJava.write(
        folder.path("in/k=1/a.parquet"), "optional int32 id; optional double os;", list(1, null));
    ParquetJava.write(folder.path("in/k=2/a.parquet"), "optional int64 id;", list(2L));
    String whole = "optional int64 id; optional binary os (STRING);";
    ParquetJava.write(folder.path("in/k=3/a.parquet"), whole, list(3L, "ios"));
    ReadOptions byName = ReadOptions.defaults().unionByName(true);

    List<String> written = ParquetJava.paths(inPlace(byName));

    assertThat(written).hasSize(2);
    for (String file : written) {
      assertThat(ParquetJava.schemaOf(file).getFields())
          .isEqualTo(ParquetJava.schema(whole).getFields());
    }
    assertThat(values(input()))
        .containsExactly(list(1L, null, "1"), list(2L, null, "2"), list(3L, "ios", "3"));
    assertThat(inPlace(byName).output().files()).isEmpty();
  }

  @Test
  void aUnionInPlaceGivesCsvOneHeader() throws IOException {
    folder.write("in/k=1/a.csv", "id\n1\n");
    folder.write("in/k=2/a.csv", "os,id\nios,2\n");
    ReadOptions byName = ReadOptions.defaults().unionByName(true);

    List<String> written = ParquetJava.paths(inPlace(byName));

    assertThat(Path.of(written.get(0))).hasContent("id,os\n1,\n");
    assertThat(Path.of(written.get(1))).hasContent("id,os\n2,ios\n");
    assertThat(inPlace(byName).output().files()).isEmpty();
  }

  @Test
  void aUnionInPlaceAddsNoNullsForAKey() throws IOException {
    folder.write("in/k=1/a.csv", "id,k\n1,1\n");
    folder.write("in/k=2/a.csv", "id\n2\n");

    WriteResult result = inPlace(ReadOptions.defaults().unionByName(true));

    assertThat(result.output().files()).isEmpty();
    assertThat(result.input().findings())
        .anyMatch(found -> found.message().contains("folder's key"));
  }

  @Test
  void nanosecondsThatTextHasNeededAreVerified() throws IOException {
    ReadOptions options = declaring("t timestamp");
    Table text = table("a.csv", "t,n\n2024-03-01T10:00:00.123456789Z,1\n", options);

    assertThat(text.compare(Table.read(divvy, merged(text), options), true).isSame()).isTrue();
  }
}
