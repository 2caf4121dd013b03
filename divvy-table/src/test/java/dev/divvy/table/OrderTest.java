package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.layout.Strategy;
import dev.divvy.table.option.Format;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sorting, clustering, shuffling and splitting, in a copy and in place. */
class OrderTest extends TableFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          k                  | 4 1 3 6 2 5
          k DESC             | 6 1 3 4 2 5
          k nulls first      | 2 5 4 1 3 6
          k desc nulls first | 2 5 6 1 3 4
          k, n desc          | 4 3 1 6 5 2
          """)
  void tiesKeepTheirOrderAndNullsComeLast(String keys, String expected) throws IOException {
    Table table = table("in.csv", "k,n\nb,1\n,2\nb,3\nZ,4\n,5\nbb,6\n");

    assertThat(String.join(" ", column(table.sortBy(keys.split(",")), "n"))).isEqualTo(expected);
  }

  @Test
  void untypedNumbersGoByTheirValueAndKeepTheirBytes() throws IOException {
    List<String> sorted =
        List.of(
            "-inf",
            "-1e400",
            "-10",
            "-9.5",
            "-9.05",
            "-9",
            "-.001",
            "0",
            "-0.0",
            "1E-400",
            "0.10",
            ".1",
            "+5",
            "007",
            " 8 ",
            "9007199254740992",
            "9007199254740993",
            "1e30",
            "Infinity",
            "NaN",
            "");
    List<String> mixed = new ArrayList<>(sorted);
    Collections.rotate(mixed, 6);

    Table table = table("in.csv", csv("v,t", mixed.size(), i -> mixed.get(i) + ",\"x\""));

    assertThat(saved(table.sortBy("v"), ".csv"))
        .isEqualTo(csv("v,t", sorted.size(), i -> sorted.get(i) + ",\"x\""));
  }

  @Test
  void aDeclaredTypeMakesAColumnText() throws IOException {
    assertThat(
            column(
                table(
                        "b.csv",
                        "v\n9\n10\n",
                        ReadOptions.defaults().schema(Schema.parse("v:string")))
                    .sortBy("v"),
                "v"))
        .containsExactly("10", "9");
  }

  @Test
  void mixedJsonGoesByKindAndThenByValue() throws IOException {
    List<String> sorted =
        List.of(
            "false",
            "true",
            "-2",
            "1.5",
            "1e1",
            "\"\"",
            "\"\\u0000\"",
            "\"\\u0041\"",
            "\"B\"",
            "[1]",
            "null");
    List<String> lines = sorted.stream().map(value -> "{\"v\": " + value + "}\n").toList();
    List<String> reversed = new ArrayList<>(lines);
    Collections.reverse(reversed);

    assertThat(saved(table("in.jsonl", String.join("", reversed)).sortBy("v"), ".jsonl"))
        .isEqualTo(String.join("", lines));
  }

  @Test
  void filesOfSeveralDialectsAreSortedTogether() throws IOException {
    Table both =
        table("a.csv", "k,n\nc,1\na,2\ne,3\n").union(table("b.csv", "n;k\r\n4;b\r\n5;c\r\n"));

    assertThat(both.sortBy("k").rebalance(2).rows().map(row -> row.getString("n")).glom().collect())
        .containsExactly(List.of("2", "4", "1"), List.of("5", "3"));
  }

  /** The first rows are narrow, so the ranges come out too large and are divided again. */
  @ParameterizedTest
  @ValueSource(strings = {"csv", "parquet"})
  void aHotKeyAndWideRowsGiveTheSameEvenFilesWhateverTheThreadsAndTheMemory(String format)
      throws IOException {
    SplittableRandom dice = new SplittableRandom(1);
    String input =
        folder.write(
            "in.csv",
            csv(
                "k,n,pad",
                60_000,
                i ->
                    (i % 3 > 0 ? 77 : dice.nextInt(1000))
                        + ","
                        + i
                        + ","
                        + (i < 300 ? "x" : (i + " ").repeat(100))));
    for (int threads : new int[] {1, 3}) {
      try (Divvy engine =
          Divvy.builder().threads(threads).memoryBudget(threads == 1 ? 1 : 1 << 28).build()) {
        WriteResult result =
            Table.read(engine, input)
                .sortBy("k")
                .rebalance(7)
                .write()
                .save(
                    folder.path("out" + threads), Format.valueOf(format.toUpperCase(Locale.ROOT)));
        assertThat(result.output().files())
            .hasSize(7)
            .allMatch(file -> Math.abs(file.rows() - 8571) <= 1);
      }
    }

    assertThat(folder.data("out1").equals(folder.data("out3"))).isTrue();
    assertThat(
            open("out1")
                .rows()
                .map(row -> 100_000L * row.getLong("k") + row.getLong("n"))
                .collect())
        .hasSize(60_000)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void sortedFilesMeetASize() throws IOException {
    Table table =
        table("in.csv", csv("k,t", 300_000, i -> i * 7919L % 300_000 + "," + "t".repeat(i % 50)));

    WriteResult result =
        table.sortBy("k desc").rebalance(Target.size("1MB")).write().csv(folder.path("out"));

    assertThat(result.output().files())
        .allMatch(file -> file.bytes().getAsLong() <= 1 << 20)
        .hasSize(10);
    assertThat(open("out").rows().map(row -> 299_999 - row.getLong("k")).collect())
        .isEqualTo(LongStream.range(0, 300_000).boxed().toList());
  }

  @Test
  void anOrderHoldsInsideEachFolder() throws IOException {
    table("in.csv", "k,n\nb,3\na,2\nb,10\n,5\na,1\nb,1\n")
        .sortBy("n")
        .write()
        .partitionBy("k")
        .csv(folder.path("one"));
    open("one").sortBy("k", "n desc").write().csv(folder.path("two"));

    assertThat(folder.data("one").values()).containsExactly("n\n5\n", "n\n1\n2\n", "n\n1\n3\n10\n");
    assertThat(folder.data("two").keySet()).isEqualTo(folder.data("one").keySet());
    assertThat(folder.data("two").values()).containsExactly("n\n5\n", "n\n2\n1\n", "n\n10\n3\n1\n");
  }

  @Test
  void packedKeysAreSortedInsideTheirFiles() throws IOException {
    Table table = table("in.csv", "k,n\nb,3\na,2\nb,1\na,0\n");

    assertThat(Folder.read(table.repartition(2, "k").sortBy("n").write().csv(folder.path("out"))))
        .containsExactlyInAnyOrder("k,n\na,0\na,2\n", "k,n\nb,1\nb,3\n");
  }

  @Test
  void aLateValueOfAnotherTypeStillSorts() throws IOException {
    String input = csv("k", 400_001, i -> i == 400_000 ? "-0.5" : Integer.toString(400_000 - i));

    table("in.csv", input, ReadOptions.defaults().inferTypes(true))
        .sortBy("k")
        .write()
        .parquet(folder.path("out.parquet"));

    assertThat(open("out.parquet").rows().map(row -> row.getDouble("k")).take(3))
        .containsExactly(-0.5, 1.0, 2.0);
  }

  private Table points(String name, int seed) throws IOException {
    SplittableRandom dice = new SplittableRandom(seed);
    return table(
        name,
        csv(
            "day,x,y",
            64_000,
            i ->
                i % 2
                    + ","
                    + (1_000_000 * (i % 2) + dice.nextInt(1_000_000))
                    + ","
                    + Math.exp(8 * dice.nextDouble())),
        ReadOptions.defaults().schema(Schema.parse("day:int,x:long,y:double")));
  }

  /** The two folders share no x, and each is a grid of 4 by 4 by itself. */
  @Test
  void clusteringNarrowsEveryColumnInEveryFolder() throws IOException {
    points("in.csv", 1)
        .clusterBy("x", "y")
        .rebalance(16)
        .write()
        .partitionBy("day")
        .parquet(folder.path("out"));

    for (String day : List.of("out/day=0", "out/day=1")) {
      assertThat(open(day).inspect("x", "y").lookups())
          .hasSize(2)
          .allMatch(lookup -> lookup.shareOfFiles() < 0.33);
    }
  }

  @Test
  void aWriteSaysWhatALookUpReadsBeforeAndAfter() throws IOException {
    points("in.csv", 1).rebalance(5).write().parquet(folder.path("in"));

    WriteResult result =
        open("in").sortBy("y desc").rebalance(10).write().parquet(folder.path("out"));

    assertThat(result.input().lookups().get(0).shareOfFiles()).isCloseTo(1, within(0.01));
    assertThat(result.lookups().get(0).shareOfFiles()).isCloseTo(0.1, within(0.01));
    assertThat(result.lookups().get(0).files().get(0).path())
        .isEqualTo(folder.path("out/part-00000.parquet"));
    assertThat(open("out").inspect().structure().orElseThrow().sortedBy())
        .containsExactly("y desc");
  }

  @ParameterizedTest
  @CsvSource({"CSV,sort", "PARQUET,sort", "CSV,cluster", "PARQUET,cluster"})
  void inPlaceAnOrderedFolderStaysUntilItGetsOtherRows(Format format, String order)
      throws IOException {
    points("a.csv", 1).rebalance(4).write().save(folder.path("in"), format);
    InPlace folderOf = InPlace.of(divvy, folder.path("in")).minAge(Duration.ZERO);
    InPlace job = order.equals("sort") ? folderOf.sortBy("x") : folderOf.clusterBy("x", "y");

    assertThat(job.rebalance(Target.size("300KB")).strategy()).isEqualTo(Strategy.SHUFFLE);
    Map<String, String> ordered = folder.data("in");
    assertThat(job.rebalance(Target.size("300KB")).strategy()).isEqualTo(Strategy.KEEP);
    assertThat(folder.data("in").equals(ordered)).isTrue();

    points("b.csv", 2).sortBy("x").write().save(folder.path("in/more." + format));
    assertThat(job.rebalance(Target.size("300KB")).strategy()).isEqualTo(Strategy.SHUFFLE);
    List<Long> all = open("in").rows().map(row -> row.getLong("x")).collect();
    assertThat(all).hasSize(128_000);
    assertThat(all.equals(all.stream().sorted().toList())).isEqualTo(order.equals("sort"));
  }

  /** With 3 rows and 600 seeds, each of the 6 orders is expected 100 times, give or take 9. */
  @Test
  void everyOrderIsAsLikelyAsAnother() throws IOException {
    Table table = table("in.csv", "k\na\nb\nc\n");

    Map<List<String>, Long> seen =
        LongStream.range(0, 600)
            .mapToObj(seed -> column(table.shuffle(seed), "k"))
            .collect(Collectors.groupingBy(order -> order, Collectors.counting()));

    assertThat(seen.values()).hasSize(6).allMatch(count -> count > 65 && count < 135);
  }

  @Test
  void sharesAreExactAndTheSameInTablesAndInFolders() throws IOException {
    Table table = table("in.csv", csv("n,label", 1000, i -> i + "," + i % 2));

    List<Table> parts = table.randomSplit(new double[] {3, 1}, 5);
    for (int run = 0; run < 2; run++) {
      table
          .shuffle(5)
          .write()
          .split("train", 75)
          .split("test", 25)
          .overwrite()
          .csv(folder.path("out"));
    }

    assertThat(column(parts.get(0), "n")).hasSize(750).isEqualTo(column(open("out/train"), "n"));
    assertThat(column(parts.get(1), "n")).hasSize(250).isEqualTo(column(open("out/test"), "n"));
    assertThat(open("out").compare(table, false).isSame()).isTrue();
  }

  @Test
  void eachPartitionIsSplitByItself() throws IOException {
    Table table = table("in.csv", csv("label,n", 1000, i -> (i < 100 ? "rare," : "usual,") + i));

    table
        .shuffle(1)
        .write()
        .partitionBy("label")
        .split("a", 0.8)
        .split("b", 0.2)
        .csv(folder.path("out"));

    assertThat(open("out/b/label=rare").count()).isEqualTo(20);
    assertThat(open("out/b").schema()).isEqualTo(table.schema());
  }

  @Test
  void aTableWithoutRowsKeepsItsHeader() throws IOException {
    assertThat(saved(table("in.csv", "a,b\n").clusterBy("a", "b"), ".csv")).isEqualTo("a,b\n");
  }

  @Test
  void badOrdersAreRefused() throws IOException {
    Table table = table("in.jsonl", "{\"k\":1,\"at\":{\"x\":1}}\n");
    table.write().parquet(folder.path("in.parquet"));

    assertRefused(() -> table.sortBy("kk desc").count(), "no column 'kk'");
    assertRefused(() -> table.sortBy("at.y").count(), "no field 'y'");
    assertRefused(() -> table.sortBy("k", "k desc").count(), "named twice");
    assertRefused(() -> open("in.parquet").sortBy("at").count(), "has no order");
    assertRefused(table::sortBy, "needs a column");
    assertRefused(() -> table.write().split("../up", 1), "cannot name a share");
    assertRefused(() -> table.write().split("a", 0), "above 0");
    assertRefused(() -> table.write().split("a", 1).save(folder.path("out")), "Table.shuffle");
  }

  @Test
  void smallKeysAddUpToTheShares() throws IOException {
    table("in.csv", csv("label,n", 50, i -> i + "," + i))
        .shuffle(1)
        .write()
        .partitionBy("label")
        .split("a", 80)
        .split("b", 20)
        .csv(folder.path("out"));

    assertThat(open("out/b").count()).isEqualTo(10);
  }

  @Test
  void inPlaceAnOrderMayNameAFolderKey() throws IOException {
    folder.write("in/day=1/a.csv", "n\n2\n1\n");

    InPlace.of(divvy, folder.path("in"))
        .options(ReadOptions.defaults().header(true))
        .minAge(Duration.ZERO)
        .sortBy("day desc", "n")
        .rebalance();

    assertThat(folder.data("in").values()).containsExactly("n\n1\n2\n");
  }

  @Test
  void keysMayDifferOnlyAfterManyBytes() throws IOException {
    Table table =
        table("in.csv", csv("k", 40_000, i -> "k".repeat(500) + (100_000 + i * 7919L % 40_000)));

    assertThat(table.sortBy("k").rows().map(row -> row.getString("k").substring(500)).collect())
        .hasSize(40_000)
        .isSorted();
  }
}
