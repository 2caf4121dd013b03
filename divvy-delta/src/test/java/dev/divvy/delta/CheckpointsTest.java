package dev.divvy.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.report.Finding;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import dev.divvy.table.internal.value.JsonValues;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A compaction makes the commits, and Delta Kernel reads the checkpoints. */
class CheckpointsTest extends LogFixture {
  private static final Engine KERNEL = DefaultEngine.create(new Configuration());
  private static final String EVERY_TIME = "'delta.checkpointInterval':'1'";
  private static final String STATS =
      "{'numRecords':3,'minValues':{'n':1,'at':'2024-03-01T10:00:00.000Z','s':{'price':1.50}},"
          + "'maxValues':{'n':9007199254740993,'at':'2024-03-02T10:00:00.123Z'},"
          + "'nullCount':{'n':0,'s':{'price':2}},'tightBounds':false}";
  private static final String VECTOR =
      ",'deletionVector':{'storageType':'u','pathOrInlineDv':'ab^-aqEH.-t@S}K{vb[*k^','offset':4,'sizeInBytes':40,'cardinality':1}";

  /** Adds two versions, the second by Divvy, and returns what has gone wrong after it. */
  private List<String> compact() throws IOException {
    commit(addRow(2 * version), addRow(2 * version + 1));
    version++;
    return InPlace.of(divvy, folder.toString())
        .options(ReadOptions.defaults().where("p = 0"))
        .rebalance()
        .input()
        .findings()
        .stream()
        .filter(found -> found.kind() == Finding.Kind.CHECKPOINT_FAILED)
        .map(Finding::message)
        .toList();
  }

  private List<Long> versionsOf(String suffix) throws IOException {
    return namesIn(log("")).stream()
        .filter(name -> name.matches("\\d{20}\\." + suffix))
        .map(name -> Long.valueOf(name.substring(0, 20)))
        .toList();
  }

  private void leaveOnlyTheCheckpoint() throws IOException {
    for (String name : namesIn(log(""))) {
      if (name.matches("\\d.*") && Long.parseLong(name.substring(0, 20)) < version) {
        Files.delete(log(name));
      }
    }
    // Kernel wants the commit of a checkpoint's version, but takes nothing from it.
    write(log(version, "json"), "{'commitInfo':{}}");
  }

  private SnapshotImpl snapshot() {
    return (SnapshotImpl)
        io.delta.kernel.Table.forPath(KERNEL, folder.toString()).getLatestSnapshot(KERNEL);
  }

  private Map<String, Row> filesToKernel() throws IOException {
    Map<String, Row> files = new TreeMap<>();
    try (CloseableIterator<FilteredColumnarBatch> batches =
        ((ScanImpl) snapshot().getScanBuilder().build()).getScanFiles(KERNEL, true)) {
      while (batches.hasNext()) {
        for (Row row : batches.next().getRows().toInMemoryList()) {
          files.put(new AddFile(row.getStruct(0)).getPath(), row.getStruct(0));
        }
      }
    }
    return files;
  }

  /** The actions of one kind in the newest checkpoint, as JSON with single quotes. */
  private List<String> stored(String action) throws IOException {
    Path copy = scratch.resolve(UUID.randomUUID() + ".parquet");
    Files.copy(log(version, "checkpoint.parquet"), copy);
    return Table.read(divvy, copy.toString())
        .rows()
        .map(row -> row.get(action) == null ? "" : JsonValues.toJson(row.get(action)))
        .collect()
        .stream()
        .filter(json -> !json.isEmpty())
        .map(json -> json.replace('"', '\''))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "v2"})
  void kernelReadsAllOfATableFromTheCheckpointAlone(String policy) throws IOException {
    String features = "'deletionVectors','v2Checkpoint'";
    commit(
        protocol(features, features + ",'domainMetadata'"),
        metadata(EVERY_TIME + ",'delta.checkpointPolicy':'" + policy + "'"),
        add("a%20b.parquet", ""),
        add("gone.parquet", ""),
        add("back.parquet", ""),
        "{'txn':{'appId':'stream','version':1}}",
        "{'domainMetadata':{'domain':'mine','configuration':'kept','removed':false}}",
        "{'domainMetadata':{'domain':'old','configuration':'x','removed':false}}");
    commit(
        remove("a%20b.parquet", 0, ""),
        add(
            "a%20b.parquet",
            VECTOR
                + ",'tags':{'k':'v'},'baseRowId':7,'defaultRowCommitVersion':1,'clusteringProvider':'liquid','stats':"
                + quoted(STATS)),
        remove("back.parquet", 0, ""),
        "{'txn':{'appId':'stream','version':42,'lastUpdated':1}}");
    assertThat(compact()).isEmpty();
    commit(
        remove("gone.parquet", 0, ""),
        add("back.parquet", ""),
        "{'domainMetadata':{'domain':'old','configuration':'x','removed':true}}");
    assertThat(compact()).isEmpty();
    leaveOnlyTheCheckpoint();

    Map<String, Row> files = filesToKernel();
    assertThat(files).hasSize(3).containsKeys("a%20b.parquet", "back.parquet");
    Row row = Objects.requireNonNull(files.get("a%20b.parquet"));
    AddFile add = new AddFile(row);
    assertThat(add.getDeletionVector().orElseThrow().getOffset()).contains(4);
    assertThat(add.getBaseRowId()).contains(7L);
    assertThat(add.getDefaultRowCommitVersion()).contains(1L);
    assertThat(add.getModificationTime()).isEqualTo(5);
    assertThat(row.getString(row.getSchema().indexOf("stats"))).isEqualTo(STATS.replace('\'', '"'));
    assertThat(snapshot().getVersion()).isEqualTo(version);
    assertThat(snapshot().getLatestTransactionVersion(KERNEL, "stream")).contains(42L);
    assertThat(snapshot().getDomainMetadata("mine")).contains("kept");
    assertThat(snapshot().getDomainMetadata("old")).isEmpty();
    assertThat(snapshot().getMetadata().getName()).contains("orders");
    assertThat(stored("add"))
        .anyMatch(json -> json.contains("'tags':{'k':'v'}") && json.contains("liquid"));
    assertThat(stored("remove"))
        .anyMatch(json -> json.contains("gone.parquet"))
        .anyMatch(json -> json.contains("a%20b.parquet"))
        .noneMatch(json -> json.contains("back.parquet"));
    assertThat(log("_last_checkpoint")).content().contains("\"version\":" + version + ",");
    if (policy.equals("v2")) {
      assertThat(stored("checkpointMetadata")).containsExactly("{'version':6,'tags':null}");
    }
    ReadOptions rows = ReadOptions.defaults().where("p = 0");
    assertThat(Table.read(divvy, folder.toString(), rows).rows().count()).isEqualTo(4);
  }

  @Test
  void oneIsDueByTheDistanceFromTheLast() throws IOException {
    commit(PROTOCOL, metadata("'delta.checkpointInterval':'3'"));
    for (int i = 0; i < 5; i++) {
      compact();
    }
    assertThat(versionsOf("checkpoint.parquet")).containsExactly(4L, 8L);
  }

  @Test
  void statisticsSurviveTheWayThroughAStruct() throws IOException {
    commit(
        PROTOCOL,
        metadata(
            EVERY_TIME
                + ",'delta.checkpoint.writeStatsAsJson':'false','delta.checkpoint.writeStatsAsStruct':'true'"),
        add("a.parquet", ",'stats':" + quoted(STATS)));
    compact();
    assertThat(compact()).isEmpty();
    assertThat(stored("add").get(0))
        .contains("'partitionValues_parsed':{'p':1}", "'maxValues':{'n':9007199254740993")
        .doesNotContain("'stats'");

    commit(metadata(EVERY_TIME));
    assertThat(compact()).isEmpty();
    leaveOnlyTheCheckpoint();
    Row row = Objects.requireNonNull(filesToKernel().get("a.parquet"));
    assertThat(row.getString(row.getSchema().indexOf("stats"))).isEqualTo(STATS.replace('\'', '"'));
  }

  @Test
  void tombstonesAndTransactionsExpireAsThePropertiesSay() throws IOException {
    commit(
        PROTOCOL,
        metadata(
            EVERY_TIME
                + ",'delta.deletedFileRetentionDuration':'interval 1 week 48 hours'"
                + ",'delta.setTransactionRetentionDuration':'2 DAYS'"),
        remove("expired", 9.1, ""),
        remove("recent", 8.9, ""),
        "{'remove':{'path':'timeless','dataChange':true}}",
        "{'txn':{'appId':'expired','version':1,'lastUpdated':" + daysAgo(3) + "}}",
        "{'txn':{'appId':'recent','version':1,'lastUpdated':" + daysAgo(1) + "}}",
        "{'txn':{'appId':'timeless','version':1}}");
    compact();
    for (String action : List.of("remove", "txn")) {
      assertThat(String.join("", stored(action)))
          .contains("recent", "timeless")
          .doesNotContain("expired");
    }
  }

  @Test
  void aFailureLeavesTheCommitAndNothingElse() throws IOException {
    commit(PROTOCOL, metadata(EVERY_TIME + ",'delta.deletedFileRetentionDuration':'1 month'"));
    assertThat(compact()).singleElement().asString().contains("'1 month', which is no length");
    assertThat(namesIn(log(""))).hasSize(3).allMatch(name -> name.endsWith(".json"));
    assertThat(filesToKernel()).hasSize(1);
  }

  /** Replaces the newest checkpoint by one in JSON, with the old file as its sidecar. */
  private void useSidecar(String name, String... definition) throws IOException {
    Path sidecar = Files.createDirectories(log("_sidecars")).resolve(name);
    Files.move(log(version, "checkpoint.parquet"), sidecar);
    Path top =
        write(
            log(version, "checkpoint.id.json"),
            String.join("\n", definition),
            "{'sidecar':{'path':'%s','sizeInBytes':%d}}".formatted(name, Files.size(sidecar)));
    write(
        log("_last_checkpoint"),
        "{'v2Checkpoint':{'path':'%s','sizeInBytes':%d}}"
            .formatted(top.getFileName(), Files.size(top)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void takesTheFilesFromASidecarOrGoesBackIfThatIsLost(boolean isLost) throws IOException {
    commit(PROTOCOL, metadata(EVERY_TIME), add("a.parquet", ""));
    compact();
    useSidecar("s.parquet", PROTOCOL, metadata(EVERY_TIME));
    Files.delete(isLost ? log("_sidecars/s.parquet") : log(0, "json"));
    assertThat(compact()).isEmpty();
    leaveOnlyTheCheckpoint();
    assertThat(filesToKernel()).hasSize(2).containsKey("a.parquet");
  }

  @Test
  void clearsTheLogUpToTheLastCheckpointThatHasExpired() throws IOException {
    commit(PROTOCOL, metadata(EVERY_TIME));
    compact();
    useSidecar("old.parquet", PROTOCOL, metadata(EVERY_TIME));
    compact();
    useSidecar("needed.parquet", PROTOCOL, metadata(EVERY_TIME));
    commit("{'commitInfo':{}}");
    List<Path> old =
        List.of(
            write(log(3, "crc")),
            write(log(".%020d.json.crc".formatted(3))),
            write(log(4, "%020d.compacted.json".formatted(5))),
            log("_sidecars/old.parquet"),
            log(2, "checkpoint.id.json"));
    List<Path> kept =
        List.of(write(log(4, "crc")), write(log("notes.txt")), log("_sidecars/needed.parquet"));
    age(log(""), 32);
    Path unfinished = write(log("_sidecars/young.parquet"));

    assertThat(compact()).isEmpty();
    assertThat(versionsOf("json")).containsExactly(4L, 5L, 6L, 7L);
    assertThat(old).noneMatch(Files::exists);
    assertThat(kept).allMatch(Files::exists);
    assertThat(unfinished).exists();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'x':'y'|nothing|4",
        "'delta.logRetentionDuration':'interval 5 weeks'|nothing|0",
        "'delta.enableExpiredLogCleanup':'false'|nothing|0",
        "'delta.requireCheckpointProtectionBeforeVersion':'4'|nothing|4",
        "'delta.requireCheckpointProtectionBeforeVersion':'5'|nothing|0",
        "'x':'y'|a young commit|2",
        "'x':'y'|a young time in the commit|2",
        "'x':'y'|a damaged checkpoint|2"
      })
  void keepsTheLogFrom(String property, String obstacle, long first) throws IOException {
    commit(protocol("", "'checkpointProtection'"), metadata(EVERY_TIME + "," + property));
    compact();
    compact();
    if (obstacle.contains("time")) {
      String time = "{'commitInfo':{'inCommitTimestamp':" + daysAgo(1) + "}}";
      write(log(4, "json"), time, Files.readString(log(4, "json")));
    } else if (obstacle.contains("damaged")) {
      write(log(4, "checkpoint.parquet"), "PAR1");
    }
    age(log(""), 32);
    age(log(3, "json"), obstacle.equals("a young commit") ? 29 : 32);
    assertThat(compact()).isEmpty();
    assertThat(versionsOf("json")).first().isEqualTo(first);
  }

  @Test
  void streamsAHundredThousandFilesWithTheirStatistics() throws IOException {
    commit(PROTOCOL, metadata(EVERY_TIME));
    String stats = ",'stats':" + quoted("{'numRecords':1,'x':'ID" + "x".repeat(2000) + "'}");
    for (int i = 0; i < 50; i++) {
      commit(
          Stream.generate(() -> UUID.randomUUID().toString())
              .limit(2000)
              .map(id -> add(id + ".parquet", stats.replace("ID", id)))
              .toArray(String[]::new));
    }
    for (int i = 0; i < 2; i++) {
      assertThat(compact()).isEmpty();
      assertThat(log("_last_checkpoint"))
          .content()
          .contains("\"version\":" + version + ",", "\"numOfAddFiles\":100001");
    }
  }
}
