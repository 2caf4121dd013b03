package dev.divvy.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.RandomAccessFile;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partition folders, formats and streams, as typed in a shell. */
class TablesIT extends ShellFixture {
  @Test
  void keysMayBeAnyTextUnderTheCLocale() throws Exception {
    shell.write("keys.csv", "größe,v\né,1\n\"\",2\n");

    String out =
        shell
            .run(
                """
        set -e; export LC_ALL=C
        divvy rebalance keys.csv -o out --partition-by größe --empty-as-null -q
        cat out/größe=é/*
        divvy coalesce out -n 1 -o flat --flatten -q
        cat flat/*.csv
        """)
            .succeeded()
            .out();

    assertThat(out).isEqualTo("v\n1\ngröße,v\n,2\né,1\n");
  }

  /** The launcher sets a locale, which a program that embeds Divvy may not. */
  @Test
  void keysMayBeAnyTextInAJvmUnderTheCLocale() throws Exception {
    shell.write("keys.csv", "k,v\né,1\n");

    String out =
        shell
            .run(
                """
        set -e; divvy --version >/dev/null
        bare() { LC_ALL=C "$JAVA_HOME/bin/java" -cp "$CHECKOUT/divvy-cli/target/launcher/lib/*" \\
          dev.divvy.cli.Main "$@"; }
        bare rebalance keys.csv -o out --partition-by k -q
        cat out/k=é/*
        bare coalesce out -o - -q
        """)
            .succeeded()
            .out();

    assertThat(out).isEqualTo("v\n1\nk,v\né,1\n");
  }

  @Test
  void overwriteHasThreeModes() throws Exception {
    shell.write("new.csv", "k,v\na,9\n");
    shell.run("divvy rebalance in -o out --partition-by k").succeeded();
    String again =
        "divvy rebalance new.csv -o out --partition-by k -q --overwrite%s && cat out/k=*/*";

    Shell.Result refused = shell.run(again.formatted(""));

    assertThat(refused.exitCode()).isEqualTo(2);
    assertThat(refused.err()).contains("--overwrite=all", "--overwrite=partitions");
    assertThat(shell.run(again.formatted("=partitions")).out())
        .isEqualTo("v\n9\nv\n2\nv\n3\nv\n4\nv\n5\nv\n6\n");
    assertThat(shell.run(again.formatted("=all")).out()).isEqualTo("v\n9\n");
  }

  @Test
  void repartitionByKeepsKeysTogether() throws Exception {
    shell.run("divvy repartition in in -o out -n 6 --by K").succeeded();

    assertThat(shell.contents("out").values())
        .hasSize(7)
        .contains("k,v\na,1\na,1\n", "k,v\nf,6\nf,6\n");
  }

  static Stream<Arguments> aPipeIsConverted() {
    return Stream.of(
        arguments("k,v\na,1\n", "--format csv --to jsonl --infer-types", "{\"k\":\"a\",\"v\":1}\n"),
        arguments(
            "a,1\n",
            "--format csv --to jsonl --no-header --schema 'k string, v double'",
            "{\"k\":\"a\",\"v\":1.0}\n"),
        arguments(
            "{\"k\":\"=a\"}\n{\"v\":1.0}\n",
            "--format jsonl --to csv --excel --out-delimiter ';'",
            "\uFEFFk;v\n'=a;\n;1.0\n"),
        arguments("v,w\n0,x\n", "in/1.csv --format csv --union-by-name", "v,w,k\n0,x,\n1,,a\n"),
        arguments(
            "k,v\na,1,2\nb,3\n",
            "--format csv --rejects bad.txt && cat bad.txt",
            "k,v\nb,3\na,1,2\n"));
  }

  @ParameterizedTest
  @MethodSource
  void aPipeIsConverted(String input, String options, String output) throws Exception {
    shell.write("input", input);

    assertThat(shell.run("cat input | divvy coalesce -o - - " + options).succeeded().out())
        .isEqualTo(output);
  }

  @Test
  void gzipFromAPipeIsSplitBySize() throws Exception {
    String rows =
        IntStream.range(100_000, 200_000).mapToObj(i -> i + ",\"a\nb\"\n").collect(joining());
    shell.write("big.csv", "id,v\n" + rows);

    shell
        .run(
            "gzip <big.csv | divvy rebalance - --format csv -o out --size 100KB --compression none")
        .succeeded();

    List<String> parts = shell.contents("out").tailMap("part").values().stream().toList();
    assertThat(parts)
        .hasSize(13)
        .allMatch(part -> part.startsWith("id,v\n") && part.length() <= 100 << 10);
    assertThat(parts.stream().map(part -> part.substring(5)).collect(joining()).equals(rows))
        .isTrue();
  }

  @Test
  void verifyExitsWithOneAndShowsARow() throws Exception {
    shell.write("other.csv", ALL_ROWS.replace("a,1\n", "") + "a,1\n");

    shell.run("cat other.csv | divvy verify in - --format csv").succeeded();
    Shell.Result result = shell.run("cat other.csv | divvy verify in - --format csv --ordered");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.out()).contains("in another order: row 1 is", "\"a\",\"1\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"huge.csv", "- --format csv <huge.csv"})
  void anUnclosedQuoteAtTheTopOfAHugeFileIsRefused(String input) throws Exception {
    shell.write("huge.csv", "k,v\na,\"never closed\n");
    try (RandomAccessFile sparse = new RandomAccessFile(shell.path("huge.csv").toFile(), "rw")) {
      sparse.setLength(5L << 30);
    }

    Shell.Result result = shell.run("DIVVY_OPTS=-Xmx128m divvy rebalance -o out " + input);

    assertThat(result.err()).contains("line 2", "a quote is opened and not closed within 16 MB");
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(shell.path("out")).doesNotExist();
  }

  @Test
  void twentyThousandKeysNeedFewOpenFilesAndASmallHeap() throws Exception {
    int keys = 20_000;
    shell.write(
        "keys.csv",
        IntStream.range(0, 10 * keys)
            .mapToObj(i -> i % keys + ",r" + i / keys + "\n")
            .collect(joining("", "k,v\n", "")));

    shell
        .run(
            """
        divvy --version && ulimit -n 128 &&
        DIVVY_OPTS=-Xmx256m divvy rebalance keys.csv -o out --partition-by k -q
        """)
        .succeeded();

    Map<String, String> out = shell.contents("out");
    assertThat(out.size())
        .as("a folder and a file a key, the manifest and the marker")
        .isEqualTo(2 * keys + 2);
    assertThat(
            IntStream.range(0, keys)
                .mapToObj(key -> out.get("k=" + key + "/part-00000.csv"))
                .distinct())
        .containsExactly("v\nr0\nr1\nr2\nr3\nr4\nr5\nr6\nr7\nr8\nr9\n");
  }
}
