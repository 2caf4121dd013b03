package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.divvy.Divvy;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whether two tables hold the same rows. */
class CompareTest extends TableFixture {
  @Test
  void layoutSpellingAndOrderAreNothing() throws IOException {
    Table a = table("a.csv", "k,v\na,1\nb,\na,1\n");
    Table b = table("b.csv", "V;K\r\n;b\r\n\"1\";a\r\n1;a");

    assertThat(a.compare(b, false)).isEqualTo(comparison(3, 3, 0, 0, Optional.empty()));
    assertThat(a.compare(b, true))
        .isEqualTo(
            comparison(
                3,
                3,
                0,
                0,
                Optional.of(
                    "the rows are the same, but in another order: row 1 is \"a\",\"1\" in A and \"b\",null in B")));
  }

  @Test
  void inOrderTheFirstPlaceThatDiffersIsShownFromBothSides() throws IOException {
    Table a = table("a.csv", "k\na\nb\nc\n");

    assertThat(a.compare(table("b.csv", "k\na\nc\n"), true))
        .isEqualTo(
            comparison(
                3,
                2,
                1,
                0,
                Optional.of("row 2 is \"b\" in A and \"c\" in B; they differ in 'k'"),
                "k"));
    assertThat(table("c.csv", "k\na\n").compare(a, true).difference())
        .hasValue("row 2 is missing in A and \"b\" in B");
  }

  @Test
  void aByteIsNotTheLetterThatItWouldBeInAnotherEncoding() throws IOException {
    Table utf8 = table("b.csv", "k\ncaf\303\251\n");
    Table declared = table("c.csv", "k\ncaf\351\n", ReadOptions.defaults().encoding(ISO_8859_1));

    assertThat(table("a.csv", "k\ncaf\351\n").compare(utf8, false).difference())
        .hasValueSatisfying(text -> assertThat(text).contains("not in B: bytes \"caf\\xE9\""));
    assertThat(declared.compare(utf8, false).isSame()).isTrue();
  }

  @Test
  void inferredTimestampsAreTheSameAsJsonLines() throws IOException {
    String csv = "local,utc\n2024-03-01 10:00:00.500,2024-03-01 10:00:00.5Z\n";
    saved(table("a.csv", csv, ReadOptions.defaults().inferTypes(true)), ".jsonl");

    assertThat(open("a.csv").compare(open("saved.jsonl"), true).difference()).isEmpty();
  }

  @Test
  void duplicatesAreCounted() throws IOException {
    Comparison result =
        table("a.csv", "k\na\na\nb\n").compare(table("b.csv", "k\na\nb\nb\n"), false);

    assertThat(result)
        .isEqualTo(
            comparison(
                3,
                3,
                1,
                1,
                Optional.of(
                    "this row is in A 2 times but in B 1 time: \"a\"; the nearest in B is \"b\", which differs in 'k'"),
                "k"));
  }

  static Stream<Arguments> pairs() {
    return Stream.of(
        arguments("a.csv", "k,v\na,\n", "b.csv", "k,v\na,\"\"\n", false),
        arguments("a.csv", "k,v\na,\n", "b.csv", "k,v\na,null\n", false),
        arguments("a.csv", "k,v\n\"a,\",b\n", "b.csv", "k,v\na,\",b\"\n", false),
        arguments("a.csv", "k\n\351\n", "b.csv", "k\n\350\n", false),
        arguments("a.csv", "k\n\351\n", "b.csv", "k\n\"\351\"\n", true),
        arguments("a.csv", "k\n\351\n", "b.csv", "k\n\\xE9\n", false),
        arguments("a.csv", "k\n2024-03-01 10:00:00\n", "b.csv", "k\n2024-03-01T10:00:00\n", false),
        arguments(
            "a.csv",
            "k\n2024-03-01 10:00:00\n",
            "b.jsonl",
            "{\"k\":\"2024-03-01T10:00:00Z\"}",
            false),
        arguments("a.csv", "k,v\nx,7\n", "b.jsonl", "{\"v\":7,\"k\":\"x\"}", true),
        arguments("a.csv", "k,v\nx,007\n", "b.jsonl", "{\"v\":7,\"k\":\"x\"}", false),
        arguments("a.csv", "k,v\nx,2.5\n", "b.jsonl", "{\"v\":2.50,\"k\":\"x\"}", true),
        arguments(
            "a.jsonl", "{\"v\":{\"a\":1,\"b\":2}}", "b.jsonl", "{\"v\":{\"b\":2.0,\"a\":1}}", true),
        arguments("a.jsonl", "{\"v\":1}", "b.jsonl", "{\"v\":\"1\"}", false),
        arguments("a.jsonl", "{\"v\":[1,2]}", "b.jsonl", "{\"v\":[2,1]}", false),
        arguments(
            "a.jsonl", "{\"v\":9007199254740993}", "b.jsonl", "{\"v\":9007199254740992}", false));
  }

  @ParameterizedTest
  @MethodSource
  void pairs(String nameOfA, String a, String nameOfB, String b, boolean same) throws IOException {
    assertThat(table(nameOfA, a).compare(table(nameOfB, b), false).isSame()).isEqualTo(same);
    assertThat(open(nameOfB).compare(open(nameOfA), true).isSame()).isEqualTo(same);
  }

  private Table stored(String name, Type type, Object value) {
    Table.of(divvy, Schema.of(new Column("v", type)), List.of(Row.of(value)))
        .write()
        .parquet(folder.path(name));
    return open(name);
  }

  static Stream<Arguments> typedValues() {
    Type map = new Type.MapOf(Type.STRING, Type.INT);
    return Stream.of(
        arguments(Type.DOUBLE, 19.99, Type.FLOAT, 19.99f, false),
        arguments(Type.DOUBLE, (double) 19.99f, Type.FLOAT, 19.99f, true),
        arguments(
            new Type.ListOf(Type.DOUBLE),
            List.of(0.1),
            new Type.ListOf(Type.FLOAT),
            List.of(0.1f),
            false),
        arguments(Type.DOUBLE, 0.1, new Type.Decimal(4, 2), new BigDecimal("0.1"), false),
        arguments(Type.DOUBLE, 0.5, new Type.Decimal(4, 2), new BigDecimal("0.5"), true),
        arguments(Type.DOUBLE, 0x1p60, Type.LONG, 1L << 60, true),
        arguments(Type.INT, -7, Type.LONG, -7L, true),
        arguments(Type.INT, -1, Type.LONG, 0xFFFFFFFFL, false),
        arguments(Type.DOUBLE, Double.NaN, Type.STRING, "NaN", false),
        arguments(Type.DATE, LocalDate.of(2024, 3, 1), Type.STRING, "2024-03-01", false),
        arguments(Type.TIMESTAMP, Instant.EPOCH, Type.STRING, "1970-01-01T00:00:00Z", false),
        arguments(Type.BINARY, new byte[] {'h', 'i'}, Type.STRING, "aGk=", false),
        arguments(map, Collections.singletonMap("a", null), map, Map.of(), false),
        arguments(map, Map.of("1", 1), new Type.MapOf(Type.INT, Type.INT), Map.of(1, 1), false));
  }

  @ParameterizedTest
  @MethodSource
  void typedValues(Type typeOfA, Object a, Type typeOfB, Object b, boolean same)
      throws IOException {
    Table first = stored("a.parquet", typeOfA, a);

    assertThat(first.compare(stored("b.parquet", typeOfB, b), false).isSame()).isEqualTo(same);
    for (String suffix : List.of(".csv", ".jsonl")) {
      saved(first, suffix);
      assertThat(open("saved" + suffix).compare(first, false).difference()).isEmpty();
    }
  }

  @Test
  void everyColumnThatDiffersIsListed() throws IOException {
    Table a = table("a.csv", "id,x,y,z\n1,a,a,a\n2,b,b,b\n3,c,c,c\n");
    Table b = table("b.csv", "id,x,y,z\n1,A,a,a\n2,b,b,b\n3,c,c,C\n");

    assertThat(a.compare(b, false).columns()).containsExactly("x", "z");
    assertThat(a.compare(b, true).difference().orElseThrow()).endsWith("other rows differ in 'z'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"day(ts)", "truncate(10, id)", "bucket(4, id)"})
  void rowsInTheWrongDerivedFolderAreFound(String key) throws IOException {
    Table input = table("in.csv", "id,ts\n17,2024-03-01T23:00:00Z\n");
    WriteResult written =
        input
            .write()
            .timeZone(ZoneId.of("Asia/Tokyo"))
            .partitionBy("k=" + key)
            .parquet(folder.path("out"));
    assertThat(input.compare(open("out"), false).difference()).isEmpty();

    Path home = Path.of(written.output().files().get(0).path()).getParent();
    Files.move(home, home.resolveSibling(key.startsWith("day") ? "k=2024-03-01" : "k=99"));

    assertThat(input.compare(open("out"), false).difference().orElseThrow())
        .contains("B has rows under k=", key);
  }

  @Test
  void otherColumnsAreNamed() throws IOException {
    assertThat(
            table("a.csv", "k,v\na,b\n").compare(table("b.csv", "k,w\na,b\n"), false).difference())
        .hasValue(
            "only A has the column 'v', and only B has the column 'w', so no rows were compared");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyRowMayDifferInTablesLargerThanTheBudget(boolean ordered) throws IOException {
    String rows = IntStream.range(0, 30_000).mapToObj(i -> "a," + i + "\n").collect(joining());
    String a = folder.write("a.csv", "k,v\n" + rows);
    String b = folder.write("b.csv", "k,v\n" + rows.replace('a', 'b'));

    try (Divvy small = Divvy.builder().threads(2).memoryBudget(64 << 10).build()) {
      Comparison result = Table.read(small, a).compare(Table.read(small, b), ordered);

      assertThat(List.of(result.onlyInA(), result.onlyInB())).containsOnly(30_000L);
      assertThat(result.difference().orElseThrow()).contains("\"a\",\"0\"");
    }
  }

  private static Comparison comparison(
      long a, long b, long onlyInA, long onlyInB, Optional<String> difference, String... columns) {
    return new Comparison(
        a, b, onlyInA, onlyInB, difference, List.of(columns), List.of(), List.of(), 0, Map.of(), 0);
  }
}
