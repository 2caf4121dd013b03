package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import dev.divvy.Target;
import dev.divvy.layout.Strategy;
import dev.divvy.spark.DivvySpark;
import dev.divvy.spark.Rebalanced;
import dev.divvy.table.InPlace;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.option.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The contract, and what only a cluster can show, on two executors that are processes of their own.
 */
class OnSparkTest extends EngineContract {
  private static final long ROWS = 40_000;
  private static TwoHosts cluster;
  private static SparkSession spark;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster = new TwoHosts(new SparkConf());
    spark = cluster.spark;
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Override
  DivvySpark open() {
    return DivvySpark.on(spark);
  }

  private static JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(spark.sparkContext());
  }

  /** Ends the executor that first gets here, and with it the rows that it has cached. */
  private static void dieOnce(String marker) throws IOException {
    if (Path.of(marker).toFile().createNewFile()) {
      Runtime.getRuntime().halt(1);
    }
  }

  private Partitioned<Long> skewed() {
    return divvy.range(0, 2 * ROWS, 8).filter(x -> x < ROWS / 2 || x % 3 == 0);
  }

  private List<Long> readWhileAnExecutorDies(Partitioned<Long> rows) {
    String marker = path("died");
    List<Long> read =
        rows.mapPartitionsWithIndex(
                (partition, all) -> {
                  if (partition == 2) {
                    dieOnce(marker);
                  }
                  return all;
                })
            .collect();
    assertThat(Path.of(marker)).exists();
    return read;
  }

  @Test
  void repartitionSurvivesAnExecutor() {
    assertThat(readWhileAnExecutorDies(skewed().repartition(5)))
        .isEqualTo(skewed().repartition(5).collect())
        .hasSize((int) ROWS)
        .doesNotHaveDuplicates();
  }

  @Test
  void rebalanceSurvivesAnExecutor() {
    assertThat(readWhileAnExecutorDies(skewed().rebalance(5))).isEqualTo(skewed().collect());
  }

  @Test
  void aWriteSurvivesAnExecutor() throws IOException {
    String marker = path("died");
    Table.of(divvy, Schema.parse("n long"), skewed().map(x -> dev.divvy.table.Row.of(x)))
        .filter(
            row -> {
              if (row.getLong("n") == ROWS / 2 - 1) {
                dieOnce(marker); // Its file has been begun.
              }
              return true;
            })
        .write()
        .csv(path("out"));
    assertThat(Path.of(marker)).exists();
    assertThat(
            files("out").values().stream().flatMap(text -> text.lines().skip(1)).map(Long::valueOf))
        .isEqualTo(skewed().collect());
  }

  @Test
  void rowsThatComeBackInAnotherOrderAreRightOrRefused() {
    assertRightOrRefused(skewed().mapPartitions(OnSparkTest::inAnyOrder).rebalance(5));
  }

  private static Iterator<Long> inAnyOrder(Iterator<Long> rows) {
    List<Long> all = new ArrayList<>();
    rows.forEachRemaining(all::add);
    Collections.shuffle(all);
    return all.iterator();
  }

  private void assertRightOrRefused(Partitioned<Long> rows) {
    try {
      assertThat(readWhileAnExecutorDies(rows).stream().sorted()).isEqualTo(skewed().collect());
    } catch (RuntimeException e) {
      assertThat(e).hasMessageMatching("(?s).*(deterministic|indeterminate).*");
    }
  }

  @Test
  void rowsThatComeBackInOtherPartitionsAreRightOrRefused() {
    // Dealing rows that a shuffle delivered in no fixed order is what Spark calls indeterminate.
    JavaRDD<Long> dealt =
        context()
            .parallelize(skewed().collect(), 4)
            .repartition(4)
            .mapPartitions(OnSparkTest::inAnyOrder)
            .repartition(8);
    assertThat(dealt.rdd().outputDeterministicLevel())
        .isEqualTo(DeterministicLevel.INDETERMINATE());
    assertRightOrRefused(((DivvySpark) divvy).from(dealt).rebalance(4));
  }

  @Test
  void changingARowDoesNotChangeWhatIsHeld() {
    JavaRDD<int[]> counters = context().parallelize(List.of(1, 2, 3, 4), 2).map(x -> new int[] {x});
    try (Rebalanced<JavaRDD<int[]>> even = DivvySpark.rebalance(counters, 2)) {
      JavaRDD<Integer> raised = even.get().map(counter -> ++counter[0]);
      assertThat(raised.collect()).containsExactly(2, 3, 4, 5);
      assertThat(raised.collect()).containsExactly(2, 3, 4, 5);
    }
  }

  @Test
  void aPlanTooLargeForAClosureArrives() {
    List<String> words = IntStream.range(0, 20_000).mapToObj(i -> "word " + i).toList();
    assertThat(divvy.parallelize(words, 3).rebalance(2).collect()).isEqualTo(words);
  }

  @Test
  void rddsGoInAndComeOut() {
    try (DivvySpark engine = open()) {
      Partitioned<Integer> rows =
          engine.from(context().parallelize(List.of(1, 2, 3, 4, 5, 6), 3)).filter(x -> x > 2);
      assertThat(engine.toJavaRDD(rows.rebalance(4)).glom().collect())
          .containsExactly(List.of(3), List.of(4), List.of(5), List.of(6));
    }
  }

  @Test
  void anRddIsRebalancedAndReleased() {
    JavaRDD<Integer> skewed =
        context().parallelize(List.of(1, 2, 3, 4, 5, 6, 7, 8), 4).filter(x -> x > 4);
    assertThat(DivvySpark.inspect(skewed).stages().get(0).skew()).isEqualTo(2);
    assertThat(DivvySpark.inspect(skewed).toString())
        .contains("empty-partitions: 2 of 4", "call DivvySpark.rebalance(rows, 2)");
    try (Rebalanced<JavaRDD<Integer>> even = DivvySpark.rebalance(skewed, 2)) {
      assertThat(even.get().glom().collect()).containsExactly(List.of(5, 6), List.of(7, 8));
      assertThat(even.decision().strategy()).isEqualTo(Strategy.MERGE);
      assertThat(DivvySpark.inspect(even.get()).findings()).isEmpty();
      assertThat(context().getPersistentRDDs()).hasSize(1);
    }
    assertThat(context().getPersistentRDDs()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10})
  void aDatasetIsRebalanced(int count) {
    Dataset<Row> skewed =
        spark
            .range(0, 4000, 1, 4)
            .where("id >= 3000")
            .selectExpr("id", "array(string(id), null) as tags");
    try (Rebalanced<Dataset<Row>> even = DivvySpark.rebalance(skewed, count)) {
      assertThat(even.get().schema()).isEqualTo(skewed.schema());
      assertThat(even.get().collectAsList()).isEqualTo(skewed.collectAsList());
      assertThat(DivvySpark.inspect(even.get()).stages().get(0).partitions())
          .hasSize(count)
          .allMatch(work -> work.rows() == 1000 / count);
    }
  }

  private int jobsOf(Runnable work) throws TimeoutException {
    String group = UUID.randomUUID().toString();
    context().setJobGroup(group, "");
    work.run();
    context().clearJobGroup();
    context().sc().listenerBus().waitUntilEmpty();
    return context().statusTracker().getJobIdsForGroup(group).length;
  }

  /**
   * Writes on Spark, requires the embedded engine's files, and returns the number of Spark's jobs.
   */
  private int jobsOfWrite(String input, BiConsumer<Table, String> write) throws Exception {
    int jobs = jobsOf(() -> write.accept(Table.read(divvy, path(input)), path("spark")));
    try (Divvy embedded = Divvy.local()) {
      write.accept(Table.read(embedded, path(input)), path("embedded"));
    }
    assertThat(checksums("spark")).isEqualTo(checksums("embedded"));
    return jobs;
  }

  private Map<Path, Integer> checksums(String folder) throws IOException {
    Map<Path, Integer> sums = new HashMap<>();
    try (Stream<Path> all = Files.walk(Path.of(path(folder)))) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        sums.put(Path.of(path(folder)).relativize(file), Arrays.hashCode(Files.readAllBytes(file)));
      }
    }
    return sums;
  }

  private void writeCsv(int rows, IntFunction<String> record) throws IOException {
    Files.write(
        Path.of(path("in.csv")),
        Stream.concat(Stream.of("key,text"), IntStream.range(0, rows).mapToObj(record)).toList());
  }

  @Test
  void twoThousandFoldersTakeAtMostTenJobs() throws Exception {
    writeCsv(20_000, n -> n * 7 % 2_000 + ",row " + n);
    assertThat(jobsOfWrite("in.csv", (table, out) -> table.write().partitionBy("key").parquet(out)))
        .isLessThanOrEqualTo(10);
    assertThat(checksums("spark")).hasSizeGreaterThanOrEqualTo(2_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "PARQUET"})
  void twoHundredFoldersAreShuffledAndCompactedInAtMostTenJobs(Format format) throws Exception {
    writeCsv(2_000, n -> n % 200 + ",row " + n / 200);
    int shuffling =
        jobsOfWrite(
            "in.csv",
            (table, out) ->
                table.repartition(3, "text").write().partitionBy("key").save(out, format));
    int compacting =
        jobsOf(() -> InPlace.of(divvy, path("spark")).minAge(Duration.ZERO).rebalance());

    assertThat(List.of(shuffling, compacting)).allMatch(jobs -> jobs <= 10);
    Table compacted = Table.read(divvy, path("spark"));
    assertThat(compacted.getNumPartitions()).isEqualTo(200);
    try (Divvy embedded = Divvy.local()) {
      assertThat(
              Table.read(embedded, path("spark"))
                  .compare(Table.read(embedded, path("in.csv")), false)
                  .difference())
          .isEmpty();
    }
  }

  @Test
  void manyCutsInManyFoldersTakeFewJobs() throws Exception {
    writeCsv(200_000, n -> n % 20 + "," + "x".repeat(n % 37) + n);
    assertThat(
            jobsOfWrite(
                "in.csv",
                (table, out) ->
                    table.rebalance(Target.size("32KB")).write().partitionBy("key").csv(out)))
        .isLessThanOrEqualTo(10);
    assertThat(checksums("spark")).hasSizeGreaterThan(140);
  }

  /** Most line breaks lie inside quotes, before text that looks like a record. */
  private static String deceptive(int n) {
    return n + ",\"" + "1,a line inside a field\n".repeat(40) + "\"";
  }

  @Test
  void manyTasksScanALargeTextFile() throws Exception {
    writeCsv(80_000, OnSparkTest::deceptive);
    jobsOfWrite("in.csv", (table, out) -> table.rebalance(3).write().csv(out));
    assertThat(divvy.lastReport().stages().get(0).partitions())
        .hasSize(3)
        .allMatch(task -> task.rows() < 40_000);
  }

  @Test
  void aBadRecordOfALargeTextFileHasItsLine() throws Exception {
    writeCsv(80_000, n -> n == 70_000 ? "1,2,3" : deceptive(n));
    assertThatThrownBy(() -> Table.read(divvy, path("in.csv")).count())
        .hasMessageContaining("line 2870002");
  }
}
