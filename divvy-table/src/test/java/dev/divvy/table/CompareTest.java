package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.divvy.Divvy;
import java.io.IOException;
import java.util.List;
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

  @Test
  void otherColumnsAreNamed() throws IOException {
    assertThat(
            table("a.csv", "k,v\na,b\n").compare(table("b.csv", "k,w\na,b\n"), false).difference())
        .hasValue("B has other columns than A: it adds 'w' and lacks 'v'");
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
    return new Comparison(a, b, onlyInA, onlyInB, difference, List.of(columns), List.of());
  }
}
