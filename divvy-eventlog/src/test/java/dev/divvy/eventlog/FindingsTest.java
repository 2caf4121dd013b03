package dev.divvy.eventlog;

import static dev.divvy.eventlog.SampleLog.node;
import static dev.divvy.eventlog.SampleLog.rdd;
import static dev.divvy.eventlog.SampleLog.scan;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.eventlog.SampleLog.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs that are too long to run here, or that need another Spark, each beside its look-alikes. */
class FindingsTest {
  private static final long MB = 1 << 20;
  private static final String SETTING = "spark.sql.extensions=dev.divvy.spark.DivvyExtensions";
  private static final String INSERT = "Execute InsertIntoHadoopFsRelationCommand /out, false, ";

  @TempDir Path folder;

  private static SampleLog log() {
    return new SampleLog("3.5.3", 8, "");
  }

  private static List<Task> both(List<Task> some, List<Task> others) {
    return Stream.concat(some.stream(), others.stream()).toList();
  }

  private String findingsOf(SampleLog log) throws IOException {
    Advice advice = log.advice(folder);
    assertThat(advice.toString()).doesNotContain("secret");
    return advice.findings().stream().map(Object::toString).collect(Collectors.joining("\n"));
  }

  private void assertFinds(SampleLog log, String start) throws IOException {
    if (start == null) {
      assertThat(findingsOf(log)).isEmpty();
    } else {
      assertThat(findingsOf(log)).startsWith(start).doesNotContain("\n");
    }
  }

  private static SampleLog write(SampleLog log, String write, String exchange, long millis) {
    return inTwoTasks(
        log.query(node(write, 5, node("Exchange " + exchange, 4, scan("Scan parquet", "")))),
        millis);
  }

  private static SampleLog inTwoTasks(SampleLog log, long millis) {
    return log.stage(
            nCopies(32, Task.of(1_000).reads(1_000_000, 64 * MB).counts(1, 1_000_000)),
            rdd("FileScanRDD", "Scan", 32))
        .stage(
            nCopies(
                2,
                Task.of(millis)
                    .fetches(16_000_000, 900 * MB)
                    .writes(16_000_000, 900 * MB)
                    .counts(5, 16_000_000)),
            rdd("ShuffledRowRDD", "Exchange", 2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      true  | 3.5.3 | Parquet, []                              |
      true  | 4.1.0 | CSV, []                                  | 'spark.sql.extensions':'other.Extension'
      false | 3.1.1 | Parquet, []                              |
      false | 3.5.3 | ORC, []                                  |
      false | 3.5.3 | 4 buckets, bucket columns: [k], JSON, [] |
      false | 3.5.3 | JSON, [maxRecordsPerFile=9]              |
      false | 3.5.3 | Parquet, []                              | 'spark.sql.files.maxRecordsPerFile':'9'
      false | 3.5.3 | Parquet, []                              | 'spark.sql.sources.commitProtocolClass':'other.Protocol'
      false | 3.5.3 | Parquet, []                              | 'spark.sql.extensions':'dev.divvy.spark.DivvyExtensions'
      """)
  void aWriteInFewTasksGetsTheSettingWhereThatWouldWork(
      boolean works, String version, String how, String settings) throws IOException {
    SampleLog log = new SampleLog(version, 8, settings == null ? "" : settings);
    String found =
        findingsOf(
            write(log, INSERT + how, "RoundRobinPartitioning(2), REPARTITION_BY_NUM", 60_000));
    assertThat(found).startsWith("lost-parallelism: repartition(2) made the write run in 2 tasks");
    assertThat(found.contains(SETTING)).isEqualTo(works);
  }

  @Test
  void aRepartitionBeforeFoldersDoesNotGetTheSetting() throws IOException {
    String exchange = "Exchange RoundRobinPartitioning(2), REPARTITION_BY_NUM";
    String plan =
        node(INSERT + "[k], Parquet, []", 5, node(exchange, 4, scan("Scan parquet", "")))
            .replaceFirst(
                "'metrics':\\[", "$0{'name':'number of dynamic part','accumulatorId':6},");
    SampleLog log =
        log().query(plan).event("DriverAccumUpdates", "'executionId':0,'accumUpdates':[[6,3]]");
    assertThat(findingsOf(inTwoTasks(log, 60_000)))
        .startsWith("lost-parallelism: repartition(2) made the write run in 2 tasks")
        .doesNotContain(SETTING);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      RoundRobinPartitioning(2)                      | 60000 | lost-parallelism: repartition(2) made the write
      hashpartitioning(k#1, 200), REPARTITION_BY_COL | 60000 | lost-parallelism: repartition(col("k")) made the write
      RoundRobinPartitioning(2), REPARTITION_BY_NUM  | 3000  |
      """)
  void aTablesWriteNeverGetsTheSetting(String exchange, long millis, String finding)
      throws IOException {
    SampleLog log = write(log(), "AppendData", exchange, millis);
    assertFinds(log, finding);
    assertThat(findingsOf(log)).doesNotContain(SETTING);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      parallelize | 1 | 0       | 60000 | Load          | lost-parallelism: parallelize(…) made only 1 partition
      parallelize | 2 | 1000000 | 60000 | Load          | lost-parallelism: parallelize(…) made only 2 partitions
      parallelize | 2 | 0       | 60000 | Two elements  |
      parallelize | 1 | 1       | 60000 | One element   |
      parallelize | 1 | 0       | 3000  | Starting up   |
      parquet     | 1 | 0       | 60000 | Read a footer |
      parallelize | 1 | 0       | 60000 | Divvy: join 9 |
      """)
  void aCollectionInFewHeavyTasks(
      String call, int tasks, long rows, long millis, String description, String finding)
      throws IOException {
    assertFinds(
        log()
            .stage(
                "'spark.job.description':'" + description + "',",
                nCopies(tasks, Task.of(millis).writes(rows, 0)),
                rdd("ParallelCollectionRDD", call, tasks)),
        finding);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      5000000 | 0 | lost-parallelism: read.jdbc(…) read the table in 1 task
      5000000 | 7 | lost-parallelism: read.jdbc(…) divided the table so unevenly
      12      | 0 |
      """)
  void aDatabaseReadByOneTask(long rows, int others, String finding) throws IOException {
    List<Task> tasks =
        both(List.of(Task.of(60_000).reads(rows, 0)), nCopies(others, Task.of(50).reads(9, 0)));
    assertFinds(log().stage(tasks, rdd("JDBCRDD", "", tasks.size())), finding);
  }

  @Test
  void aStageThatTakesTheFirstRowsIsNotJudged() throws IOException {
    assertFinds(
        log().stage(List.of(Task.of(60_000).reads(5_000_000, 0)), rdd("JDBCRDD", "", 16)), null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mapPartitions | 0    | 900 | empty-partitions: mapPartitions(…) ran its set-up in 200 partitions, and only 8
      mapPartitions | 0    | 40  |
      mapPartitions | 1000 | 900 |
      map           | 0    | 900 |
      """)
  void setUpOnEmptyPartitions(String method, long rows, long millis, String finding)
      throws IOException {
    List<Task> tasks =
        both(
            nCopies(8, Task.of(1_000).fetches(1_000, 9_000)),
            nCopies(192, Task.of(millis).fetches(rows, 9 * rows)));
    assertFinds(
        log()
            .stage(
                tasks,
                rdd("ShuffledRDD", "repartition", 200),
                rdd("MapPartitionsRDD", method, 200)),
        finding);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Scan csv           | 6 | false | false | repeated-scan: read.csv(…) scanned the same input 6 times
      Scan csv           | 6 | true  | false | repeated-scan: read.csv(…) scanned the same input 6 times
      PhotonScan parquet | 6 | false | false | repeated-scan: read.parquet(…) scanned the same input 6 times
      Scan parquet       | 6 | true  | false |
      Scan csv           | 6 | false | true  |
      Scan csv           | 2 | false | false |
      """)
  void anInputScannedOften(
      String name, int times, boolean hasOtherFilters, boolean isCached, String finding)
      throws IOException {
    SampleLog log = log();
    for (int time = 0; time < times; time++) {
      log.query(scan(name, hasOtherFilters ? "EqualTo(k,secret" + time + ")" : "IsNotNull(k)"))
          .files(16, 2_048 * MB)
          .stage(
              nCopies(16, Task.of(3_000).reads(1_000_000, 128 * MB).counts(1, 1_000_000)),
              rdd("FileScanRDD", "Scan", 16) + ",'Storage Level':{'Use Memory':" + isCached + "}");
    }
    assertFinds(log, finding);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      9000000 | IsNotNull(k) | 20 | empty-partitions: filter(… k …) left rows in only 2 of 16
      0       | IsNotNull(k) | 20 | unsplittable-input: read.parquet(…) read a file with too few row groups
      0       | EqualTo(k,1) | 90 | unsplittable-input: read.parquet(…) read a file with too few row groups
      0       | EqualTo(k,1) | 20 |
      """)
  void aFilterIsBlamedOnlyForRowsThatItGot(
      long rowsOfOthers, String pushed, long megabytes, String finding) throws IOException {
    Task full =
        Task.of(60_000).reads(9_000_000, megabytes * MB).counts(1, 9_000_000).counts(4, 9_000_000);
    Task other = Task.of(2_000).reads(rowsOfOthers, 5_000).counts(1, rowsOfOthers);
    assertFinds(
        log()
            .query(node("Filter isnotnull(k#1)", 4, scan("Scan parquet", pushed)))
            .files(1, 320 * MB)
            .stage(both(nCopies(2, full), nCopies(14, other)), rdd("FileScanRDD", "Scan", 16)),
        finding);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      350000    | 6000  |
      350000    | 60000 | add repartition(16) right after the read
      900000000 | 60000 | cut the input into more files with 'divvy rebalance', or add repartition(16) right after the read
      """)
  void onlyALargeFileIsToBeCut(long bytes, long millis, String fix) throws IOException {
    SampleLog log =
        log()
            .query(node("Project [f(k#1)]", 4, scan("Scan csv", "")))
            .files(1, bytes)
            .stage(
                List.of(Task.of(millis).reads(20_000, bytes).counts(1, 20_000)),
                rdd("FileScanRDD", "Scan", 1));
    assertThat(log.advice(folder).findings())
        .map(finding -> finding.remedy().inCode())
        .isEqualTo(Stream.ofNullable(fix).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      CustomShuffleReader coalesced | 60  | 0   |
      AQEShuffleRead coalesced      | 60  | 0   |
      AQEShuffleRead local          | 600 | 0   |
      GpuCustomShuffleReader        | 600 | 198 |
      AQEShuffleRead coalesced      | 600 | 0   | hot-key
      InputAdapter                  | 60  | 198 | few-keys
      """)
  void mergedPartitionsSayNothingOfKeys(String reader, long megabytes, int empty, String finding)
      throws IOException {
    String exchange =
        node(
            "Exchange hashpartitioning(k#1, 200), ENSURE_REQUIREMENTS",
            4,
            scan("Scan parquet", ""));
    List<Task> filled =
        List.of(
            Task.of(30_000).fetches(megabytes * 100_000, megabytes * MB).counts(6, 9),
            Task.of(3_000).fetches(600_000, 6 * MB).counts(6, 9));
    assertFinds(
        log()
            .query(node("HashAggregate", 6, node(reader, 5, exchange)))
            .stage(
                both(filled, nCopies(empty, Task.of(5))),
                rdd("ShuffledRowRDD", "Exchange", 2 + empty)),
        finding);
  }

  @Test
  void aStageIsJudgedByTheCoresOfItsTime() throws IOException {
    SampleLog log =
        new SampleLog("3.5.3", 1, "")
            .stage(List.of(Task.of(60_000).reads(5_000_000, 0)), rdd("JDBCRDD", "", 1))
            .event("ExecutorAdded", "'Executor ID':'2','Executor Info':{'Total Cores':15}");
    assertFinds(log, null);
    assertThat(log.advice(folder).cores()).isEqualTo(16);
  }

  @Test
  void theCoresAreInferredWhereNoExecutorIsLogged() throws IOException {
    SampleLog log =
        write(log(), "AppendData", "RoundRobinPartitioning(2)", 60_000).without("ExecutorAdded");
    assertThat(log.advice(folder).cores()).isEqualTo(8);
    assertFinds(log, "lost-parallelism");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      true  | Lost task 0.3 in stage 1.0 (TID 4) (host executor 1): java.io.IOException: secret | 1 job failed with IOException
      true  | [USER_RAISED_EXCEPTION] secretException                                           | 1 job failed
      false | Job 3 cancelled part of cancelled job group secret                                | 1 job was cancelled
      false | Job 3 cancelled Adaptive query execution has replanned the query                  |
      """)
  void aFailureIsToldWithoutItsMessage(boolean hasFailed, String message, String caveat)
      throws IOException {
    Advice advice =
        log()
            .stage(List.of(Task.of(5)), rdd("MapPartitionsRDD", "map", 1))
            .event(
                "JobEnd",
                "'Job Result':{'Result':'JobFailed','Exception':{'Message':'" + message + "'}}")
            .advice(folder);
    assertThat(advice.hasFailed()).isEqualTo(hasFailed);
    assertThat(advice.caveats()).isEqualTo(Stream.ofNullable(caveat).toList());
  }

  @Test
  void anUnknownSparkOrEngineIsTold() throws IOException {
    SampleLog log =
        new SampleLog("2.4.8", 8, "")
            .query(node("GpuProject", 4))
            .stage(List.of(Task.of(5)), rdd("MapPartitionsRDD", "map", 1));
    assertThat(log.advice(folder).caveats())
        .containsExactly(
            "the log is from Spark 2.4.8, and Divvy knows 3.5 to 4.3",
            "1 stage ran on an engine that Divvy does not know, such as Photon or a GPU");
  }
}
