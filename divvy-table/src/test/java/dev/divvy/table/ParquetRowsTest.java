package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.parquet.example.data.simple.NanoTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet's values as Java objects, and in the other formats. */
class ParquetRowsTest extends ParquetFixture {
  private static final String ORDERS =
      "required int64 id; optional binary note (STRING); optional int32 price (DECIMAL(6,2)); optional int32 day (DATE);";

  /** A field, a value as parquet-java takes it, and that value in a row. */
  static Stream<List<Object>> types() {
    return Stream.of(
        list("required boolean v;", true, true),
        list("required int32 v (INTEGER(8,false));", 200, 200),
        list("required int32 v (INTEGER(32,false));", -1, 4_294_967_295L),
        list("required int64 v (INTEGER(64,false));", -1L, new BigDecimal("18446744073709551615")),
        list("required double v;", -0.0, -0.0),
        list("required fixed_len_byte_array(2) v (FLOAT16);", new byte[] {0, -66}, -1.5f),
        list("required int64 v (DECIMAL(12,3));", -1500L, new BigDecimal("-1.500")),
        list(
            "required fixed_len_byte_array(3) v (DECIMAL(6,2));",
            new byte[] {-1, -1, -2},
            new BigDecimal("-0.02")),
        list("required int32 v (DATE);", -1, LocalDate.of(1969, 12, 31)),
        list("required int32 v (TIME(MILLIS,true));", 61_001, LocalTime.parse("00:01:01.001")),
        list(
            "required int64 v (TIMESTAMP(MICROS,false));",
            -1L,
            LocalDateTime.parse("1969-12-31T23:59:59.999999")),
        list(
            "required int64 v (TIMESTAMP(NANOS,true));",
            Long.MIN_VALUE,
            Instant.parse("1677-09-21T00:12:43.145224192Z")),
        list(
            "required int96 v;",
            new NanoTime(2_440_589, 5).toBinary().getBytes(),
            Instant.ofEpochSecond(86_400, 5)),
        list(
            "required fixed_len_byte_array(16) v (UUID);",
            ByteBuffer.allocate(16).putLong(1).putLong(-2).array(),
            new UUID(1, -2)),
        list("required binary v (STRING);", "né", "né"),
        list("required binary v;", new byte[] {-1, 0}, new byte[] {-1, 0}),
        list("required binary v (JSON);", "[true,\"a\"]", list(true, "a")),
        list("optional group v { optional int32 a; }", list(1), Map.of("a", 1)),
        list(
            "optional group v (LIST) { repeated group list { optional int32 element; } }",
            list(list(list(1), list())),
            list(1, null)),
        list(
            "optional group v (MAP) { repeated group key_value { required int32 key; optional binary value (STRING); } }",
            list(list(list(1, "a"))),
            Map.of(1, "a")),
        // The layouts of older writers.
        list(
            "repeated group v { required int32 a; }",
            list(list(1), list(2)),
            list(Map.of("a", 1), Map.of("a", 2))),
        list(
            "required group v (LIST) { repeated group array (LIST) { repeated int32 array; } }",
            list(list(list(list(1, 2)), list(list(3)))),
            list(list(1, 2), list(3))),
        list(
            "required group v (LIST) { repeated group v_tuple { required int32 a; } }",
            list(list(list(1))),
            list(Map.of("a", 1))),
        list(
            "required group v (MAP) { repeated group key_value { required int32 key; } }",
            list(list(list(1), list(2))),
            list(1, 2)),
        list(
            "required group v (MAP) { repeated group map (MAP_KEY_VALUE) { optional binary key (STRING); required int32 value; } }",
            list(list(list("a", 1))),
            Map.of("a", 1)));
  }

  @ParameterizedTest
  @MethodSource("types")
  void aValueHasItsJavaTypeAndIsWrittenBackAsItWas(List<Object> type) throws IOException {
    ParquetJava.write(in(1), (String) type.get(0), list(type.get(1)));

    String rewritten = merged(input().mapPartitions(rows -> rows));

    assertThat(input().rows().first().get("v")).isEqualTo(type.get(2));
    assertThat(ParquetJava.schemaOf(rewritten)).isEqualTo(ParquetJava.schemaOf(in(1)));
    assertThat(ParquetJava.rows(rewritten)).isEqualTo(ParquetJava.rows(in(1)));
    assertThat(input().write().jsonl(out()).output().rows()).isEqualTo(1);
  }

  @Test
  void sparksLatestTimestampsAreReadAsSparkReadsThem() throws IOException {
    long microsPerDay = 86_400_000_000L;
    Instant late = Instant.parse("+290000-12-30T23:00:00Z");
    long overflowed = late.getEpochSecond() * 1_000_000 + 2_440_588 * microsPerDay;
    NanoTime stored =
        new NanoTime((int) (overflowed / microsPerDay), overflowed % microsPerDay * 1000);
    ParquetJava.write(in(1), "required int96 v;", list((Object) stored.toBinary().getBytes()));

    assertThat(values(input())).containsExactly(list(late));
  }

  @Test
  void jsonsNullIsNoString() throws IOException {
    ParquetJava.write(in(1), "required binary v (JSON);", list("null"), list("\"null\""));

    assertThat(Folder.read(input().write().jsonl(out())))
        .containsExactly("{\"v\":null}\n{\"v\":\"null\"}\n");
  }

  @Test
  void toCsvAndBack() throws IOException {
    writeOrders();

    WriteResult csv = input().write().csv(out());
    Table back =
        Table.read(
            divvy, ParquetJava.paths(csv).get(0), ReadOptions.defaults().schema(input().schema()));

    assertThat(Folder.read(csv))
        .containsExactly("id,note,price,day\n1,\"a,b\",-1.50,1970-01-02\n2,\"\",,\n3,,,\n");
    assertThat(csv.input().findings())
        .extracting(found -> found.kind().toString())
        .doesNotContain("re-encoded");
    assertThat(ParquetJava.rows(merged(back))).isEqualTo(ParquetJava.rows(in(1)));
  }

  @Test
  void toJsonLines() throws IOException {
    writeOrders();

    assertThat(Folder.read(input().write().jsonl(out())))
        .containsExactly(
            """
        {"id":1,"note":"a,b","price":-1.50,"day":"1970-01-02"}
        {"id":2,"note":"","price":null,"day":null}
        {"id":3,"note":null,"price":null,"day":null}
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      in.csv   | id,zip\\n1,007\\n,\"\"\\n
      in.jsonl | {"n":9007199254740993,"s":{"l":[1,null]}}\\n{"n":null,"s":{"l":[]}}\\n
      in.jsonl | {"mixed":1}\\n{"mixed":"a"}\\n{"mixed":[true]}\\n
      in.jsonl | {"n":0.1234567890123456789012}\\n
      in.jsonl | {"empty":{}}\\n
      """)
  void textComesBackFromParquet(String name, String lines) throws IOException {
    String text = lines.translateEscapes();

    Table parquet = Table.read(divvy, merged(Table.read(divvy, folder.write(name, text))));

    assertThat(Folder.read(parquet.write().save(folder.path("back-" + name))))
        .containsExactly(text);
  }

  @Test
  void whatWouldLoseAValueIsRefused() throws IOException {
    ParquetJava.write(in(1), "required binary s (STRING);", list((Object) new byte[] {-1}));
    ParquetJava.write(
        in(2),
        "required group m (MAP) { repeated group key_value { required int32 key; required int32 value; } }",
        list(list(list(list(1, 2), list(1, 3)))));
    Table fine =
        Table.of(divvy, Schema.parse("at timestamp"), List.of(Row.of(Instant.ofEpochSecond(0, 1))));
    String twice = folder.write("twice.csv", "a,a\nx,y\n");

    assertRefused(() -> Table.read(divvy, in(1)).write().csv(out()), "'s'", "not UTF-8");
    assertRefused(() -> Table.read(divvy, in(2)).write().jsonl(out()), "'m'", "one key twice");
    assertRefused(() -> merged(fine), "'at'", "finer");
    assertRefused(() -> merged(Table.read(divvy, twice)), "two columns are called 'a'");
  }

  private void writeOrders() throws IOException {
    ParquetJava.write(in(1), ORDERS, list(1L, "a,b", -150, 1), list(2L, ""), list(3L));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b,c\n,\"\",\"x\"\"y\"\n\"p,\nq\",12345678,123456789\ncaf\303\251, ,5\" pipe\n1,2\n1,2,3,,\n\"\"\"\",,z",
        "\"a\",\"b\"\r\n\"\",\"x\"\r\n\"\",y\r\n",
        "a,b,c,d,e,f\n1\n2\n",
        "a\n\nx\n\"\"\n"
      })
  void everyFieldOfCsvBecomesTheValueThatARowHas(String text) throws IOException {
    Table csv = table("fields.csv", text, ReadOptions.defaults().header(true));

    csv.write().parquet(folder.path("fields.parquet"));

    assertThat(open("fields.parquet").rows().collect())
        .isNotEmpty()
        .isEqualTo(csv.rows().collect());
  }
}
