package dev.divvy.peers;

import static java.util.stream.Collectors.groupingBy;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.spark.DivvyExtensions;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs with the extension, judged by Spark against the same jobs without it. */
class ExtensionTest {
  private static final String ENABLED = "spark.divvy.enabled";
  private static final String SIZE = "spark.divvy.fileSize";
  private static final int SEEDS = Integer.getInteger("seeds", 12);

  /** Any six pieces of what makes text hard to cut. */
  private static final String NASTY =
      "array_join(transform(sequence(1, 6), n -> element_at(array('a', ',', chr(10), chr(34),"
          + " chr(92), ' ', 'é', chr(13), '', '#', ';', chr(39)),"
          + " int(pmod(hash(id, n), 12)) + 1)), '')";

  @TempDir static Path warehouse;
  private static TwoHosts cluster;
  private static SparkSession spark;
  private static final List<String> jobs = new CopyOnWriteArrayList<>();
  private static final AtomicLong shuffled = new AtomicLong();
  private static final AtomicLong speculative = new AtomicLong();

  @TempDir Path folder;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster =
        new TwoHosts(
            new SparkConf()
                .set("spark.sql.extensions", DivvyExtensions.class.getName())
                .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .set("spark.sql.shuffle.partitions", "4")
                .set("spark.sql.warehouse.dir", warehouse.toUri().toString())
                .set("spark.speculation", "true")
                .set("spark.speculation.quantile", "0.5")
                .set("spark.speculation.minTaskRuntime", "3s")
                .set("spark.speculation.efficiency.enabled", "false")
                .set("spark.hadoop.fs.test.impl", TestFileSystem.class.getName()));
    spark = cluster.spark;
    spark
        .sparkContext()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onJobStart(SparkListenerJobStart job) {
                jobs.add(job.properties().getProperty("spark.job.description", ""));
              }

              @Override
              public void onTaskStart(SparkListenerTaskStart task) {
                speculative.addAndGet(task.taskInfo().speculative() ? 1 : 0);
              }

              @Override
              public void onTaskEnd(SparkListenerTaskEnd task) {
                if (task.taskMetrics() != null) {
                  shuffled.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
                }
              }
            });
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @AfterEach
  void forgetSettings() {
    spark.sql("RESET");
    spark.sparkContext().setLocalProperty(TestFileSystem.FAULT, null);
  }

  private record Work(long joins, long shuffledBytes) {}

  private static Work workOf(Runnable job) throws TimeoutException {
    spark.sparkContext().listenerBus().waitUntilEmpty();
    jobs.clear();
    shuffled.set(0);
    job.run();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    return new Work(
        jobs.stream().filter(name -> name.startsWith("Divvy: join")).count(), shuffled.get());
  }

  private static Dataset<Row> rows(long from, long to, int tasks) {
    return spark
        .range(from, to, 1, tasks)
        .selectExpr("id", "md5(string(id)) AS text", "int(id % 3) AS k");
  }

  private String remote(String name) {
    return "test://" + folder.resolve(name);
  }

  private static List<Path> filesIn(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      List<Path> found = all.filter(path -> !path.equals(root)).sorted().toList();
      assertThat(found)
          .as("what is left of the work")
          .noneMatch(path -> root.relativize(path).toString().matches("(_temp|\\.spark).*"));
      return found.stream().filter(path -> path.toFile().getName().startsWith("part-")).toList();
    }
  }

  private List<Path> files(String name) throws IOException {
    return filesIn(folder.resolve(name));
  }

  private static List<Long> idsOf(Dataset<Row> rows) {
    return rows.select("id").collectAsList().stream().map(row -> row.getLong(0)).sorted().toList();
  }

  private static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  /** The rows of each file, as text. Each file is read by itself, and so must be whole. */
  private Map<Path, List<String>> read(
      String name, String format, Map<String, String> options, Dataset<Row> like)
      throws IOException {
    Map<Path, List<String>> rows = new TreeMap<>();
    files(name).forEach(file -> rows.put(file, new ArrayList<>()));
    spark
        .read()
        .format(format)
        .options(options)
        .option("multiLine", format.equals("csv"))
        .option("lineSep", "\n")
        .option("mode", "FAILFAST")
        .schema(like.schema())
        .load(remote(name))
        .selectExpr("input_file_name()", "to_json(struct(*))")
        .collectAsList()
        .forEach(
            row -> rows.get(Path.of(URI.create(row.getString(0)).getPath())).add(row.getString(1)));
    return rows;
  }

  @SafeVarargs
  private static <T> T oneOf(RandomGenerator random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomJobsGiveTheSameRows(int seed) throws Exception {
    RandomGenerator random = new SplittableRandom(seed);
    String format = List.of("parquet", "csv", "json").get(seed % 3);
    Map<String, String> options = new HashMap<>();
    options.put("compression", oneOf(random, "none", "none", "gzip"));
    List<String> columns =
        new ArrayList<>(
            List.of(
                "id",
                "md5(string(id)) AS hash",
                "if(id % 7 = 0, null, " + NASTY + ") AS `a, \"b\"`",
                "timestamp_micros(id * 123456789012) AS at",
                "cast(id / 7 AS decimal(20, 4)) AS price",
                "make_dt_interval(int(id % 9), 2, 3, 4) AS took",
                "element_at(array('x y', 'a/b', null), int(id % 3) + 1) AS k"));
    if (format.equals("csv")) {
      options.put("header", oneOf(random, "true", "false"));
      options.put("sep", oneOf(random, ",", ";", "||"));
      options.put("escape", oneOf(random, "\\", "\""));
      options.put("nullValue", oneOf(random, "", "\\N"));
      options.put("quoteAll", oneOf(random, "false", "false", "true"));
    } else {
      columns.add("array(named_struct('m', map(string(id), id / 3), 'b', unhex('00ff'))) AS deep");
    }
    Dataset<Row> rows =
        spark
            .range(0, 6000, 1, oneOf(random, 1, 5, 16))
            .selectExpr(columns.toArray(String[]::new))
            .filter(oneOf(random, "true", "id < 2000 OR id % 50 = 0", "id > 4000"));
    boolean isSorted = random.nextBoolean();
    Dataset<Row> sorted = isSorted ? rows.orderBy("hash") : rows;
    int count = 1 + random.nextInt(4);
    String last = List.of("size", "coalesce", "repartition", "size").get(seed / 3 % 4);
    Dataset<Row> job =
        switch (last) {
          case "coalesce" -> sorted.coalesce(count);
          case "repartition" -> sorted.repartition(count);
          default -> sorted;
        };
    String[] keys = random.nextInt(3) == 0 ? new String[] {"k"} : new String[0];
    int size = oneOf(random, 40 << 10, 100 << 10);
    spark.conf().set(SIZE, size);
    job.write()
        .format(format)
        .options(options)
        .partitionBy(keys)
        .option(ENABLED, false)
        .save(remote("plain"));

    Work work =
        workOf(
            () ->
                job.write().format(format).options(options).partitionBy(keys).save(remote("ours")));

    Map<Path, List<String>> ours = read("ours", format, options, rows);
    List<String> found = ours.values().stream().flatMap(List::stream).toList();
    List<String> wanted =
        read("plain", format, options, rows).values().stream().flatMap(List::stream).toList();
    assertThat(found.stream().sorted().toList()).isEqualTo(wanted.stream().sorted().toList());
    if (keys.length == 0 && !last.equals("repartition")) {
      assertThat(found).isEqualTo(wanted);
    }
    for (List<Path> files : ours.keySet().stream().collect(groupingBy(Path::getParent)).values()) {
      switch (last) {
        case "coalesce" -> assertThat(files).hasSizeBetween(1, count);
        case "repartition" -> assertThat(files).hasSize(count);
        default ->
            assertThat(files.stream().map(file -> file.toFile().length() / (double) size))
                .allMatch(share -> share <= 1.1 && (share >= 0.45 || files.size() == 1));
      }
    }
    if (!isSorted && (keys.length == 0 || last.equals("coalesce"))) {
      assertThat(work.shuffledBytes()).isZero();
    }
  }

  @Test
  void theWorkBeforeCoalesceKeepsItsTasks() throws Exception {
    String out = folder.resolve("day=1/out [1]*").toString();
    rows(0, 80, 8)
        .withColumn(
            "task",
            udf((UDF1<Long, Long>) id -> TaskContext.get().taskAttemptId(), DataTypes.LongType)
                .apply(col("id")))
        .coalesce(1)
        .select(col("id").as("n"), col("task"))
        .write()
        .parquet(out);

    assertThat(filesIn(Path.of(out))).hasSize(1);
    Path file = Files.copy(filesIn(Path.of(out)).get(0), folder.resolve("all.parquet"));
    assertThat(ask("SELECT count(DISTINCT task) || ' ' || (list(n) = range(80)) FROM '%s'", file))
        .isEqualTo("8 true");
  }

  private static String ask(String sql, Path file) throws SQLException {
    try (var duck = DriverManager.getConnection("jdbc:duckdb:");
        var statement = duck.createStatement();
        var answer = statement.executeQuery(sql.formatted(file))) {
      answer.next();
      return answer.getString(1);
    }
  }

  @Test
  void smallRowGroupsAreMergedAndKeepTheirFiltersAndTheirCalendar() throws Exception {
    spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY");
    spark.conf().set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY");
    Dataset<Row> rows =
        rows(0, 4000, 8)
            .withColumn("day", expr("date_add(date '1000-01-01', int(id))"))
            .withColumn("at", expr("timestamp(day)"));

    rows.write()
        .option("parquet.bloom.filter.enabled#text", true)
        .parquet(folder.resolve("out").toString());

    assertThat(files("out")).hasSize(1);
    assertThat(
            ask(
                "SELECT count(*) || ' ' || count(bloom_filter_offset) FROM parquet_metadata('%s')"
                    + " WHERE path_in_schema = 'text'",
                files("out").get(0)))
        .isEqualTo("1 1");
    assertThat(spark.read().parquet(remote("out")).collectAsList()).isEqualTo(rows.collectAsList());
  }

  @Test
  void filesOfTheRightSizeAreNotCopied() throws Exception {
    spark.conf().set(SIZE, "50KB");

    assertThat(workOf(() -> rows(0, 4000, 4).write().parquet(remote("out"))))
        .isEqualTo(new Work(0, 0));
    assertThat(files("out")).hasSize(4);
  }

  @Test
  void localFilesGetThePermissionsThatHadoopWouldGive() throws Exception {
    Set<String> modes = new TreeSet<>();
    for (boolean enabled : new boolean[] {false, true}) {
      Path out = folder.resolve("out-" + enabled);
      rows(0, 10, 1)
          .write()
          .option(ENABLED, enabled)
          .option("fs.permissions.umask-mode", "027")
          .option("fs.file.impl.disable.cache", true)
          .parquet(out.toString());
      modes.add(PosixFilePermissions.toString(Files.getPosixFilePermissions(filesIn(out).get(0))));
    }

    assertThat(modes).containsExactly("rw-r-----");
  }

  @Test
  void shufflesOnlyKeysThatAreScattered() throws Exception {
    Function<Dataset<Row>, Runnable> writing =
        rows -> () -> rows.write().mode("overwrite").partitionBy("k").json(remote("out"));
    Dataset<Row> rows = rows(0, 90, 4);

    assertThat(workOf(() -> rows.write().partitionBy("k").parquet(remote("in"))).shuffledBytes())
        .isPositive();
    for (Dataset<Row> gathered :
        List.of(
            spark.read().parquet(remote("in")),
            rows.withColumn("k", expr("7")),
            rows.observe("seen", expr("count(*)")),
            rows.localCheckpoint(),
            rows.withColumn("k", expr("int(rand() * 3)")))) {
      assertThat(workOf(writing.apply(gathered)).shuffledBytes()).isZero();
    }
    spark.conf().set("spark.divvy.shuffle", false);
    assertThat(workOf(writing.apply(rows))).isEqualTo(new Work(1, 0));
    assertThat(files("out")).hasSize(3);
  }

  @Test
  void aSinglePartitionThatTheJobChoseStaysOneFile() throws Exception {
    spark.conf().set(SIZE, "10KB");

    rows(0, 2000, 4).coalesce(1).orderBy("text").write().csv(remote("one"));
    rows(0, 2000, 4).repartition(40).selectExpr("sha1(text)").write().csv(remote("few"));

    rows(0, 2000, 4)
        .coalesce(1)
        .join(rows(0, 2000, 1).hint("broadcast").select("id"), "id")
        .write()
        .csv(remote("joined"));

    assertThat(files("one")).hasSize(1);
    assertThat(files("joined")).hasSize(1);
    assertThat(files("few")).hasSizeBetween(8, 12);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void theSaveModesAreSparks(int algorithm) throws Exception {
    spark.conf().set("mapreduce.fileoutputcommitter.algorithm.version", algorithm);
    BiFunction<Integer, Integer, DataFrameWriter<Row>> writer =
        (from, to) -> rows(from, to, 3).coalesce(1).write().partitionBy("k");
    String out = remote("out");

    writer.apply(0, 30).parquet(out);
    assertThatThrownBy(() -> writer.apply(0, 1).parquet(out)).hasMessageContaining("exists");
    writer.apply(0, 1).mode("ignore").parquet(out);
    writer.apply(30, 60).mode("append").parquet(out);
    assertThat(idsOf(spark.read().parquet(out))).isEqualTo(range(0, 60));
    assertThat(files("out")).hasSize(6);

    writer
        .apply(99, 100)
        .mode("overwrite")
        .option("partitionOverwriteMode", "dynamic")
        .parquet(out);
    assertThat(idsOf(spark.read().parquet(out)))
        .isEqualTo(range(0, 100).stream().filter(n -> n == 99 || (n < 60 && n % 3 > 0)).toList());
    writer.apply(7, 8).mode("overwrite").parquet(out);
    assertThat(idsOf(spark.read().parquet(out))).containsExactly(7L);
    assertThat(files("out")).hasSize(1);
    assertThat(folder.resolve("out/_SUCCESS")).exists();
  }

  @Test
  void aJobMayReplaceItsOwnInput() throws Exception {
    String out = remote("out");
    rows(0, 90, 3).write().option(ENABLED, false).parquet(out);
    Path stale = Files.createDirectories(folder.resolve("out/_temporary/0/task_0_0000_m_000000"));
    Files.copy(folder.resolve("out/_SUCCESS"), stale.resolve("part-of-a-dead-job"));

    spark.read().parquet(out).repartition(2).write().mode("overwrite").parquet(out);

    assertThat(idsOf(spark.read().parquet(out))).isEqualTo(range(0, 90));
    assertThat(files("out")).hasSize(2);
  }

  @Test
  void aRepartitionThatAddsTasksStays() throws Exception {
    rows(0, 90, 1).write().option("compression", "gzip").json(remote("in"));
    Dataset<Row> rows = spark.read().json(remote("in")).repartition(3);

    assertThat(workOf(() -> rows.write().parquet(remote("out"))).shuffledBytes()).isPositive();
    assertThat(files("out")).hasSize(3);
  }

  @Test
  void aTableLearnsOfItsPartitionsAndKeepsTheirLocations() throws Exception {
    rows(0, 30, 5).write().partitionBy("k").saveAsTable("sales");
    String elsewhere = folder.resolve("elsewhere").toUri().toString();
    spark.sql("ALTER TABLE sales ADD PARTITION (k = 8) LOCATION '" + elsewhere + "'");
    rows(30, 60, 5).createOrReplaceTempView("more");

    spark.sql("INSERT INTO sales SELECT /*+ COALESCE(1) */ id, text, 8 + id % 2 FROM more");

    assertThat(idsOf(spark.table("sales"))).isEqualTo(range(0, 60));
    assertThat(filesIn(warehouse.resolve("sales"))).hasSize(4);
    assertThat(files("elsewhere")).hasSize(1);

    spark.sql("INSERT OVERWRITE sales PARTITION (k = 8) SELECT id + 30, text FROM more");
    assertThat(idsOf(spark.table("sales").filter("k = 8"))).isEqualTo(range(60, 90));
    assertThat(files("elsewhere")).hasSize(1);
  }

  @Test
  void noRowsGiveWhatSparkGives() throws Exception {
    Dataset<Row> none = rows(0, 30, 5).filter("text = 'none'");

    none.repartition(3).write().option("header", true).csv(remote("csv"));
    none.repartition(3).write().parquet(remote("parquet"));
    none.write().partitionBy("k").json(remote("keyed"));

    assertThat(files("csv"))
        .singleElement()
        .satisfies(file -> assertThat(file).hasContent("id,text,k"));
    assertThat(spark.read().parquet(remote("parquet")).columns()).isEqualTo(none.columns());
    assertThat(files("keyed")).isEmpty();
    assertThat(folder.resolve("keyed/_SUCCESS")).exists();
  }

  @Test
  void standsAside() throws Exception {
    Dataset<Row> rows = rows(0, 30, 3);
    Supplier<DataFrameWriter<Row>> writer = () -> rows.write().mode("overwrite");
    String out = remote("out");
    for (Runnable job :
        List.<Runnable>of(
            () -> writer.get().option("maxRecordsPerFile", 100).parquet(out),
            () -> writer.get().option("parquet.block.size", 1 << 20).parquet(out),
            () -> writer.get().orc(out),
            () -> writer.get().option("encoding", "UTF-16").csv(out),
            () -> writer.get().option("escapeQuotes", false).csv(out),
            () -> writer.get().option("lineSep", ";").json(out),
            () ->
                writer
                    .get()
                    .option(
                        "spark.sql.sources.outputCommitterClass",
                        "org.apache.hadoop.mapreduce.lib.output.PartialFileOutputCommitter")
                    .json(out),
            () -> writer.get().option("path", out).bucketBy(1, "id").saveAsTable("buckets"),
            () -> rows.sortWithinPartitions("text").write().mode("overwrite").json(out),
            () -> rows.repartitionByRange(3, col("id")).write().mode("overwrite").json(out))) {
      assertThat(workOf(job).joins()).isZero();
      assertThat(files("out")).hasSize(3);
    }
    spark.conf().set(SIZE, "large");
    assertThatThrownBy(() -> writer.get().json(out)).hasMessageContaining(SIZE);
    assertThat(files("out")).hasSize(3);
  }

  private static Dataset<Row> calling(UDF1<Long, Long> function) {
    return spark
        .range(0, 600, 1, 6)
        .select(udf(function, DataTypes.LongType).apply(col("id")).as("id"));
  }

  @Test
  void onlyOneAttemptOfEachTaskCounts() throws Exception {
    String markers = folder + "/";
    spark.sparkContext().setLocalProperty(TestFileSystem.FAULT, markers + "died-joining");
    speculative.set(0);

    calling(
            id -> {
              if (id == 150 && new File(markers + "failed").createNewFile()) {
                throw new IOException("once");
              } else if (id == 250 && new File(markers + "died").createNewFile()) {
                Runtime.getRuntime().halt(1);
              } else if (id == 550 && new File(markers + "slow").createNewFile()) {
                Thread.sleep(120_000);
              }
              return id;
            })
        .coalesce(2)
        .write()
        .csv(remote("out"));

    assertThat(folder.toFile().list()).contains("failed", "died", "slow", "died-joining");
    assertThat(speculative.get()).isPositive();
    assertThat(files("out")).hasSize(2);
    assertThat(
            Stream.of(
                    Files.readAllLines(files("out").get(0)),
                    Files.readAllLines(files("out").get(1)))
                .flatMap(List::stream)
                .map(Long::valueOf))
        .isEqualTo(range(0, 600));
  }

  @Test
  void aFailedJobLeavesNothing() throws Exception {
    rows(0, 9, 1).select("id").write().parquet(remote("out"));
    List<Path> before = files("out");

    assertThatThrownBy(
            () ->
                calling(id -> 1 / (599 - id))
                    .repartition(2)
                    .write()
                    .mode("overwrite")
                    .parquet(remote("out")))
        .hasStackTraceContaining("by zero");
    assertThat(files("out")).isEqualTo(before);

    spark.sparkContext().setLocalProperty(TestFileSystem.FAULT, "always");
    assertThatThrownBy(() -> calling(id -> id).write().mode("append").json(remote("out")))
        .hasStackTraceContaining("the disk is full");
    assertThat(files("out")).isEqualTo(before);
  }
}
