package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.error.ProgramFailedException;
import dev.divvy.error.StepFailedException;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Decision;
import dev.divvy.table.FileSet;
import dev.divvy.table.InPlace;
import dev.divvy.table.PipeOptions;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import dev.divvy.table.WriteResult;
import dev.divvy.table.option.Keep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every engine must do. Each test states its answer, so the embedded engine and Spark are held
 * to the same rows in the same partitions and files.
 */
abstract class EngineContract {
  enum Colour {
    RED,
    GREEN,
    BLUE,
    BLACK
  }

  record Tile(Colour colour, int size) {}

  @TempDir Path folder;
  Divvy divvy;

  abstract Divvy open();

  @BeforeEach
  void openEngine() {
    divvy = open();
  }

  @AfterEach
  void closeEngine() {
    divvy.close();
  }

  private static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  @Test
  void coalesceJoinsNeighboursAndRepartitionDealsInTurn() {
    Partitioned<Long> odd = divvy.range(0, 14, 5).filter(x -> x % 2 == 1);
    assertThat(odd.coalesce(2).glom().collect())
        .containsExactly(List.of(1L, 3L), List.of(5L, 7L, 9L, 11L, 13L));
    assertThat(divvy.lastReport().shuffledRows()).isZero();
    assertThat(odd.repartition(3).glom().collect())
        .containsExactly(List.of(1L, 7L, 13L), List.of(3L, 9L), List.of(5L, 11L));
    assertThat(divvy.lastReport().shuffledRows()).isEqualTo(7);
  }

  @Test
  void rebalanceMergesWithoutAShuffle() {
    Partitioned<Long> even =
        divvy.range(0, 800, 8).filter(x -> x < 100 || (x % 100 < 25 && x < 500)).rebalance(2);
    assertThat(even.partitionSizes()).containsExactly(100L, 100L);
    assertThat(divvy.lastReport().decisions())
        .map(Decision::strategy)
        .containsExactly(Strategy.MERGE);
    assertThat(divvy.lastReport().shuffledRows()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10})
  void rebalanceCutsInOrder(int count) {
    List<List<Long>> partitions =
        divvy.range(0, 30_000, 3).filter(x -> x >= 20_000).rebalance(count).glom().collect();
    assertThat(partitions).hasSize(count).allMatch(rows -> rows.size() == 10_000 / count);
    assertThat(partitions.stream().flatMap(List::stream)).isEqualTo(range(20_000, 30_000));
  }

  @Test
  void moreOutputsThanRowsLeavesTheLastEmpty() {
    assertThat(divvy.range(0, 2, 1).rebalance(4).partitionSizes()).containsExactly(1L, 1L, 0L, 0L);
  }

  @Test
  void enumArrayAndRecordKeysGroup() {
    Partitioned<Long> rows = divvy.range(0, 400, 4);
    List<Keyed<Object, Long>> keyed =
        List.of(
            rows.<Object>keyBy(x -> Colour.values()[(int) (x % 4)]),
            rows.<Object>keyBy(x -> new int[] {7, (int) (x % 4)}),
            rows.<Object>keyBy(x -> new Tile(Colour.values()[(int) (x % 4)], 1)));
    for (Keyed<Object, Long> pairs : keyed) {
      assertThat(pairs.reduceByKey(Long::sum, 7).values().collect())
          .containsExactlyInAnyOrder(19_800L, 19_900L, 20_000L, 20_100L);
    }
    assertThat(rows.repartition(4, x -> x % 4 * 4).partitionSizes()).containsOnly(100L);
  }

  @Test
  void joinsSortsAndFolds() {
    Keyed<Long, Long> left = divvy.range(0, 4, 2).keyBy(x -> x);
    Keyed<Long, String> right =
        divvy.parallelizePairs(List.of(Pair.of(1L, "a"), Pair.of(3L, "b"), Pair.of(1L, "c")), 3);
    assertThat(left.leftOuterJoin(right).sortByKey(false).map(Pair::toString).collect())
        .containsExactly(
            "(3,(3,Optional[b]))",
            "(2,(2,Optional.empty))",
            "(1,(1,Optional[a]))",
            "(1,(1,Optional[c]))",
            "(0,(0,Optional.empty))");
    assertThat(left.broadcastJoin(right).keys().collect()).containsExactly(1L, 1L, 3L);
    assertThat(right.groupByKey().collectAsMap())
        .isEqualTo(Map.of(1L, List.of("a", "c"), 3L, List.of("b")));
    assertThat(right.values().union(right.values()).distinct().count()).isEqualTo(3);
    assertThat(right.values().zipWithIndex().cache().take(2))
        .containsExactly(Pair.of("a", 0L), Pair.of("b", 1L));
    assertThat(right.values().fold("", String::concat)).isEqualTo("abc");
    assertThat(left.keys().toLocalIterator()).toIterable().containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void rowsAreChosenAlikeOnEveryEngine(@TempDir Path folder) throws IOException {
    Path input = folder.resolve("in.csv");
    Files.write(
        input, IntStream.range(-1, 600).mapToObj(n -> n < 0 ? "k,n" : n % 200 + "," + n).toList());
    Table newest = Table.read(divvy, input.toString()).distinct(Keep.max("n"), "k");

    newest
        .sampleRows(150, 1)
        .write()
        .split("a", 1)
        .split("b", 1)
        .splitBy("k")
        .parquet(folder.resolve("out").toString());

    assertThat(
            Table.read(divvy, folder.resolve("out").toString())
                .rows()
                .map(row -> row.getString("n"))
                .collect())
        .hasSize(150)
        .doesNotHaveDuplicates()
        .allMatch(n -> Integer.parseInt(n) >= 400);
  }

  @Test
  void aReportGivesAdvice() {
    divvy.range(0, 8000, 4).keyBy(x -> x % 10 > 0 ? "hot" : "cold " + x).groupByKey().count();
    assertThat(divvy.lastReport().toString())
        .contains("hot-key: the key hot has 90% of 8,000 rows");
    divvy.range(0, 8000, 4).repartition(2).count();
    assertThat(divvy.lastReport().findings())
        .map(found -> found.kind().toString())
        .containsExactly("needless-shuffle");
    divvy.range(0, 200_000, 4).filter(x -> x < 10).coalesce(1).count();
    assertThat(divvy.lastReport().toString()).contains("only 1 task for 200,000 rows");
  }

  @Test
  void aFailureNamesItsStepAndPartition() {
    assertThatThrownBy(() -> divvy.range(0, 4, 4).map(x -> 1 / (x - 2)).repartition(2).count())
        .isInstanceOf(StepFailedException.class)
        .hasMessageContainingAll("map at EngineContract.java:", "partition 2")
        .hasCauseInstanceOf(ArithmeticException.class);
  }

  @Test
  void textFilesRoundTrip() throws IOException {
    divvy.range(0, 4, 2).saveAsTextFile(path("lines"));
    assertThat(files("lines")).isEqualTo(Map.of("part-00000", "0\n1\n", "part-00001", "2\n3\n"));
    assertThat(divvy.textFile(path("lines")).rebalance(3).collect())
        .containsExactly("0", "1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sort", "cluster", "shuffle"})
  void anOrderGivesTheFilesThatOneThreadWithNoMemoryWrites(String order) throws IOException {
    Files.writeString(
        folder.resolve("points.csv"),
        LongStream.range(0, 300_000)
            .mapToObj(i -> i * 7919 % 1000 + "," + i + "," + i % 3 + ",note " + i % 5000 + "\n")
            .collect(Collectors.joining("", "x,y,k,note\n", "")));

    try (Divvy alone = Divvy.builder().threads(1).memoryBudget(1).build()) {
      for (Divvy engine : List.of(divvy, alone)) {
        Table points =
            Table.read(engine, path("points.csv"), ReadOptions.defaults().inferTypes(true));
        TableWriter writer =
            switch (order) {
              case "sort" -> points.sortBy("x desc").rebalance(Target.size("1MB")).write();
              case "cluster" -> points.clusterBy("x", "y").rebalance(2).write().partitionBy("k");
              default -> points.shuffle(3).rebalance(2).write().split("a", 3).split("b", 1);
            };
        writer.parquet(path(engine == alone ? "expected" : "actual"));
      }
    }

    try (Stream<Path> written = Files.walk(folder.resolve("expected"))) {
      assertThat(written.filter(Files::isRegularFile))
          .hasSizeGreaterThan(2)
          .allSatisfy(
              file ->
                  assertThat(
                          Files.mismatch(
                              file,
                              folder
                                  .resolve("actual")
                                  .resolve(folder.resolve("expected").relativize(file))))
                      .isEqualTo(-1));
    }
  }

  @Test
  void csvIsRebalancedAndPackedByteForByte() throws IOException {
    WriteResult result = orders().rebalance(Target.bytes(30)).write().csv(path("even"));
    assertThat(files("even"))
        .isEqualTo(
            Map.of(
                "part-00000.csv",
                "id,k,note\n01,a,\"x,y\"\n02,b,\n",
                "part-00001.csv",
                "id,k,note\n03,a,5\" z\n04,b,wxyz\n"));
    assertThat(result.input().files().files()).map(FileSet.Entry::rows).containsExactly(3L, 0L, 1L);

    orders().filter(row -> row.getInt("id") > 1).repartition(2, "k").write().csv(path("packed"));
    assertThat(files("packed").values())
        .containsExactly("id,k,note\n02,b,\n04,b,wxyz\n", "id,k,note\n03,a,5\" z\n");
  }

  @Test
  void aKeyHasItsRowsInOrderHoweverManyPiecesTheyAreIn() throws IOException {
    String padding = "x".repeat(1000);
    List<Long> ids = range(0, 7000);
    Files.writeString(
        folder.resolve("big.csv"),
        ids.stream()
            .map(id -> id % 2 + "," + id + "," + padding + "\n")
            .collect(Collectors.joining("", "k,id,text\n", "")));
    Table.read(divvy, path("big.csv")).write().partitionBy("k").csv(path("filed"));
    assertThat(
            files("filed")
                .get("k=1/part-00000.csv")
                .lines()
                .skip(1)
                .map(line -> Long.valueOf(line.split(",", -1)[0])))
        .isEqualTo(ids.stream().filter(id -> id % 2 == 1).toList());
  }

  @Test
  void keyFoldersAndParquetKeepEveryRow() throws IOException {
    orders().write().partitionBy("k").jsonl(path("json"));
    assertThat(files("json").keySet())
        .containsExactly("k=a/part-00000.jsonl", "k=b/part-00000.jsonl");
    Table.read(divvy, path("json")).write().parquet(path("parquet"));
    Table.read(divvy, path("parquet")).coalesce(1).write().parquet(path("all.parquet"));
    Table back = Table.read(divvy, path("all.parquet"));
    assertThat(back.rebalance(3).as(Order.class).map(Order::id).collect())
        .containsExactly(1, 3, 2, 4);
    assertThat(back.compare(orders(), false).isSame()).isTrue();
    Table fewer = orders().filter(row -> !"b".equals(row.getString("k")));
    assertThat(
            back.compareByKey(fewer, List.of("id"), rows -> rows.write().csv(path("diff.csv")))
                .onlyInA())
        .isEqualTo(Table.read(divvy, path("diff.csv")).count())
        .isEqualTo(2);
    assertThat(back.compare(orders(), true).difference()).get().asString().contains("row 2");
  }

  @Test
  void arrowIsWrittenCutAndRead() throws IOException {
    orders().write().save(path("arrow"), "arrow");
    Table.read(divvy, path("arrow")).rebalance(3).write().save(path("cut"));
    assertThat(Table.read(divvy, path("cut")).compare(orders(), true).isSame()).isTrue();
  }

  @Test
  void aSchemaIsATargetForTextForParquetAndInPlace() throws IOException {
    Files.writeString(folder.resolve("a.jsonl"), "{\"id\":1,\"p\":{\"t\":1000}}\n");
    ReadOptions first = ReadOptions.defaults().schema(Schema.parse("p.t timestamp(epoch_ms)"));
    Table.read(divvy, path("a.jsonl"), first).write().parquet(path("typed/k=1"));
    Table.read(divvy, path("typed/k=1")).drop("p").write().parquet(path("typed/k=2"));

    InPlace.of(divvy, path("typed"))
        .minAge(Duration.ZERO)
        .options(ReadOptions.defaults().unionByName(true).schema(Schema.parse("id string")))
        .rebalance();

    Table.read(divvy, path("typed")).write().jsonl(path("all.jsonl"));
    assertThat(folder.resolve("all.jsonl"))
        .hasContent(
            """
            {"id":"1","p":{"t":"1970-01-01T00:00:01Z"},"k":"1"}
            {"id":"1","p":null,"k":"2"}
            """);
  }

  record Order(int id, String k) {}

  @Test
  void anAppendLoadsEachRowOnce() throws IOException {
    Path in = Files.createDirectory(Path.of(path("landing")));
    for (int hour = 0; hour < 2; hour++) {
      Files.writeString(in.resolve(hour + ".csv"), "n\n" + hour + "\n");
      Files.writeString(in.resolve("log.csv"), hour == 0 ? "n\n7\n" : "n\n7\n8\n");
      Table.readLazily(divvy, List.of(in.toString()), ReadOptions.defaults().inferTypes(hour == 0))
          .write()
          .append()
          .parquet(path("grown"));
    }

    assertThat(Table.read(divvy, path("grown")).rows().map(row -> row.get("n")).collect())
        .containsExactly(0L, 7L, 1L, 8L);
  }

  @Test
  void aTableIsMadeAppendedToAndOverwritten() throws IOException {
    Table orders = orders();
    orders.write().partitionBy("k").delta(path("table"));
    orders.write().append().save(path("table"));
    assertThat(orders.write().append().save(path("table")).loadedBefore()).isEqualTo(3);
    assertThat(Table.read(divvy, path("table")).count()).isEqualTo(8);

    assertThat(orders.write().overwrite().save(path("table")).replacedRows()).hasValue(8);
    assertThat(Table.read(divvy, path("table")).rows().map(row -> row.get("id")).collect())
        .containsExactlyInAnyOrder("01", "02", "03", "04");
  }

  @Test
  void badInputIsRefusedByFileAndLineAndLeavesNothing() throws IOException {
    Table table = orders();
    Files.writeString(folder.resolve("in/4.csv"), "id,k,note\n5,a,b\n6,\"c\n");
    assertThatThrownBy(() -> Table.read(divvy, path("in")).coalesce(2).write().csv(path("out")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("4.csv, line 3");
    assertThat(folder.toFile().list()).containsExactly("in");
    assertThat(table.count()).isEqualTo(4);
  }

  @Test
  void aPipeRunsItsProgramOnceForEachPartition() throws IOException {
    PipeOptions options = PipeOptions.defaults().workDir(path("work"));
    String script =
        "echo $DIVVY_PARTITION >> \"$0\"; sed \"1s/^/part,/; 1!s/^/$DIVVY_PARTITION,/\"";
    Table halves = orders().rebalance(2);
    Table piped = halves.pipe(List.of("sh", "-c", script, path("runs")), options);

    assertThat(piped.count()).isEqualTo(4);
    assertThat(piped.write().save(path("out")).input().files().files()).hasSize(3);
    assertThat(files("out").values())
        .containsExactly(
            "part,id,k,note\n0,01,a,\"x,y\"\n0,02,b,\n",
            "part,id,k,note\n1,03,a,5\" z\n1,04,b,wxyz\n");
    assertThat(Files.readAllLines(folder.resolve("runs"))).containsExactlyInAnyOrder("0", "1");

    Table failing = halves.pipe(List.of("sh", "-c", "cat; echo no model >&2; exit 7"), options);
    assertThatThrownBy(() -> failing.write().save(path("failed")))
        .isInstanceOf(ProgramFailedException.class)
        .hasMessageContainingAll("exit code 7", "no model");
    assertThat(folder.resolve("failed")).doesNotExist();
  }

  private Table orders() throws IOException {
    Path in = Files.createDirectories(folder.resolve("in"));
    Files.writeString(in.resolve("1.csv"), "id,k,note\n01,a,\"x,y\"\n02,b,\n03,a,5\" z\n");
    Files.writeString(in.resolve("2.csv"), "id,k,note\n");
    Files.writeString(in.resolve("3.csv"), "k,id,note\nb,04,wxyz");
    return Table.read(divvy, in.toString());
  }

  String path(String name) {
    return folder.resolve(name).toString();
  }

  /** The data files below a folder, with their text. */
  Map<String, String> files(String name) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(folder.resolve(name))) {
      for (Path file :
          paths.filter(found -> found.getFileName().toString().startsWith("part-")).toList()) {
        files.put(folder.resolve(name).relativize(file).toString(), Files.readString(file));
      }
    }
    return files;
  }
}
