package dev.divvy.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.row_number;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.eventlog.Advice;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Advice on the logs of real Java jobs. Each fault ranks first, and its fix gets no advice. */
class AdviseTest {
  @TempDir static Path folder;

  interface Job {
    void run(SparkSession spark, boolean isFixed, String out) throws IOException;
  }

  private static Dataset<Row> rows(SparkSession spark, int count, int partitions) {
    return spark.range(0, count, 1, partitions).selectExpr("id", "md5(string(id)) text");
  }

  private static Dataset<Row> hashed(Dataset<Row> rows) {
    return rows.withColumn("hash", expr("substring(sha2(repeat(text, 100), 512), 1, 8)"));
  }

  private static void discard(Dataset<Row> rows) {
    rows.write().format("noop").mode("overwrite").save();
  }

  private static String slow(long n) {
    return Stream.iterate(
            BigInteger.valueOf(n), each -> each.pow(3).mod(BigInteger.ONE.shiftLeft(200)))
        .skip(60)
        .findFirst()
        .orElseThrow()
        .toString();
  }

  private static Arguments job(String kind, String call, Job job) {
    return Arguments.of(kind, call, job);
  }

  static Stream<Arguments> jobs() {
    return Stream.of(
        job(
            "lost-parallelism",
            "coalesce(1)",
            (spark, isFixed, out) -> {
              Dataset<Row> all = hashed(rows(spark, 100_000, 8));
              (isFixed ? all.repartition(1) : all.coalesce(1)).write().csv(out);
            }),
        job(
            "lost-parallelism",
            "coalesce(1)",
            (spark, isFixed, out) ->
                spark
                    .range(0, 40_000, 1, 4)
                    .javaRDD()
                    .map(AdviseTest::slow)
                    .coalesce(1, isFixed)
                    .saveAsTextFile(out)),
        job(
            "empty-partitions",
            "filter(… id …)",
            (spark, isFixed, out) -> {
              Dataset<Row> few = spark.range(0, 2_000_000, 1, 20).filter("id < 100000").toDF();
              discard(
                  hashed((isFixed ? few.repartition(4) : few).selectExpr("md5(string(id)) text")));
            }),
        job(
            "needless-shuffle",
            "repartition(8)",
            (spark, isFixed, out) -> {
              Dataset<Row> all = rows(spark, 1_000_000, 8);
              (isFixed ? all : all.repartition(8))
                  .groupBy(expr("id % 100"))
                  .agg(max(length(col("text"))))
                  .collectAsList();
            }),
        job(
            "hot-key",
            "Window.partitionBy(\"k\")",
            (spark, isFixed, out) ->
                discard(
                    rows(spark, 500_000, 8)
                        .withColumn("k", expr(isFixed ? "id % 5000" : "if(id % 10 < 9, 0, id)"))
                        .withColumn(
                            "n", row_number().over(Window.partitionBy("k").orderBy("text"))))),
        job(
            "few-keys",
            "repartition(40, col(\"k\"))",
            (spark, isFixed, out) -> {
              Dataset<Row> all = oneKey(spark);
              discard(hashed(isFixed ? all.repartition(40) : all.repartition(40, col("k"))));
            }),
        job(
            "small-files-written",
            "write.partitionBy(\"day\")",
            (spark, isFixed, out) -> {
              Dataset<Row> all = rows(spark, 20_000, 8).withColumn("day", expr("id % 40"));
              (isFixed ? all.repartition(col("day")) : all).write().partitionBy("day").csv(out);
            }),
        job(
            "small-files-read",
            "read.csv(…)",
            (spark, isFixed, out) -> {
              for (int file = 0; file < (isFixed ? 2 : 1_000); file++) {
                Files.writeString(
                    Files.createDirectories(Path.of(out)).resolve(file + ".csv"),
                    "a\n".repeat(isFixed ? 10_000 : 20));
              }
              discard(spark.read().schema("text string").csv(out));
            }),
        job(
            "unsplittable-input",
            "read.csv(…)",
            (spark, isFixed, out) -> {
              for (int file = 0; file < (isFixed ? 4 : 1); file++) {
                try (OutputStream text =
                    new GZIPOutputStream(
                        Files.newOutputStream(
                            Files.createDirectories(Path.of(out)).resolve(file + ".csv.gz")))) {
                  text.write(
                      new Random(file)
                          .longs(isFixed ? 25_000 : 100_000)
                          .mapToObj(n -> n + "\n")
                          .collect(Collectors.joining())
                          .getBytes(UTF_8));
                }
              }
              spark.conf().set("spark.sql.files.openCostInBytes", "64k");
              discard(hashed(spark.read().schema("text string").csv(out)));
            }),
        job(
            "empty-partitions",
            "groupBy(\"k\")",
            (spark, isFixed, out) -> {
              spark.conf().set("spark.sql.adaptive.enabled", false);
              spark.conf().set("spark.sql.shuffle.partitions", isFixed ? 16 : 5_000);
              rows(spark, 10_000, 2).selectExpr("id % 50 k").groupBy("k").count().collectAsList();
            }),
        job(
            "spill",
            "repartition(2, col(\"id\"))",
            (spark, isFixed, out) ->
                discard(
                    rows(spark, 1_000_000, 8)
                        .repartition(isFixed ? 32 : 2, col("id"))
                        .sortWithinPartitions("text"))));
  }

  private static Advice adviceOn(Job job, boolean isFixed, boolean hasLittleMemory)
      throws IOException {
    Path logs = Files.createTempDirectory(folder, "logs");
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.dir", logs.toUri().toString())
            .config("spark.sql.shuffle.partitions", 16)
            .config("spark.testing.memory", hasLittleMemory ? 520L << 20 : 2L << 30)
            .config("spark.memory.fraction", hasLittleMemory ? 0.15 : 0.6)
            .config("spark.buffer.pageSize", "512k")
            .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toUri().toString())
            .getOrCreate();
    try {
      job.run(spark, isFixed, logs + ".out");
    } finally {
      spark.stop();
    }
    return Advice.of(logs.toString());
  }

  @ParameterizedTest
  @CsvSource({"inner, wrap the left side", "left, add a salt"})
  void advisesOnlyABroadcastThatSparkCanDo(String how, String fix) throws IOException {
    Job join =
        (spark, isFixed, out) -> {
          spark.conf().set("spark.sql.adaptive.enabled", false);
          Dataset<Row> facts =
              rows(spark, 150_000, 8).withColumn("k", expr("if(id % 10 < 9, 0, id % 999)"));
          discard(hashed(spark.range(999).toDF("k").hint("merge").join(facts, "k", how)));
        };
    assertThat(adviceOn(join, false, false).findings().get(0).remedy().inCode()).contains(fix);
  }

  static Stream<Arguments> jobsWithLiterals() {
    Column secret = lit("ann@secret.example, secret#12 (secret\n987654");
    Column key = concat(col("k").cast("string"), secret);
    return Stream.of(
        job(
            "empty-partitions",
            "filter(… id …)",
            (spark, isFixed, out) ->
                discard(
                    hashed(
                        rows(spark, 2_000_000, 20)
                            .filter(
                                col("id")
                                    .lt(98_765)
                                    .and(col("id").cast("string").notEqual(secret)))))),
        job(
            "few-keys",
            "repartition(40, col(\"k\"), …, …)",
            (spark, isFixed, out) ->
                discard(hashed(oneKey(spark).repartition(40, col("k"), lit("secret#7"), key)))),
        job(
            "few-keys",
            "repartition(40, …)",
            (spark, isFixed, out) ->
                discard(
                    hashed(
                        oneKey(spark)
                            .select(col("text"), lit("secret"))
                            .localCheckpoint()
                            .repartition(40, expr("concat(secret, 'secret')"))))),
        job(
            "few-keys",
            "join(…, …)",
            (spark, isFixed, out) -> {
              spark.conf().set("spark.sql.adaptive.enabled", false);
              Dataset<Row> other = spark.range(1).select(concat(col("id"), secret).as("name"));
              discard(hashed(oneKey(spark).join(other.hint("merge"), key.equalTo(col("name")))));
            }));
  }

  private static Dataset<Row> oneKey(SparkSession spark) {
    return rows(spark, 100_000, 1).withColumn("k", expr("int(id / 1e9)"));
  }

  /** The text, the JSON and the web page are all made from the advice alone. */
  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("jobsWithLiterals")
  void repeatsNoLiteral(String kind, String call, Job job) throws IOException {
    Advice advice = adviceOn(job, false, false);
    assertThat(advice.problems())
        .extracting(problem -> problem.finding().kind() + " " + problem.call())
        .contains(kind + " " + call);
    assertThat(advice.problems().toString()).doesNotContain("secret", "98765");
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("jobs")
  void findsTheFaultAndNothingOnceItIsFixed(String kind, String call, Job job) throws IOException {
    assertThat(adviceOn(job, true, kind.equals("spill")).problems()).isEmpty();
    Advice advice = adviceOn(job, false, kind.equals("spill"));
    assertThat(advice.caveats()).isEmpty();
    assertThat(advice.problems())
        .as(advice.toString())
        .isNotEmpty()
        .first()
        .satisfies(
            problem -> {
              assertThat(problem.finding().kind()).hasToString(kind);
              assertThat(problem.call()).isEqualTo(call);
              assertThat(problem.line().orElse("")).startsWith("AdviseTest.java:");
              if (call.equals("write.partitionBy(\"day\")")) {
                assertThat(problem.finding().remedy().inCode()).contains("DivvyExtensions");
              }
            });
  }
}
