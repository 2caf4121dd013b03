package dev.divvy.iceberg;

import static dev.divvy.iceberg.IcebergTablesTest.SCHEMA;
import static dev.divvy.iceberg.IcebergTablesTest.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.table.Vacuum;
import dev.divvy.table.VacuumResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's own library writes the tables, and reads what a vacuum has left. */
class IcebergVacuumTest {
  private static final PartitionSpec BY_KIND =
      PartitionSpec.builderFor(SCHEMA).identity("kind").build();

  private static RestCatalogServer rest;

  @TempDir Path folder;
  private String name;

  @BeforeAll
  static void start(@TempDir Path home) throws Exception {
    rest = new RestCatalogServer(home);
  }

  @AfterAll
  static void stop() throws Exception {
    rest.server.stop();
    rest.catalog.close();
  }

  @BeforeEach
  void reset() {
    name = "db.t" + Integer.toHexString(folder.hashCode());
    rest.commits = (commit, response) -> commit.call();
  }

  private Table byPath(int version) {
    return new HadoopTables(new Configuration())
        .create(SCHEMA, BY_KIND, Map.of("format-version", "" + version), folder.toString());
  }

  private Table inCatalog(String table) {
    return rest.catalog.createTable(
        TableIdentifier.parse(table), SCHEMA, BY_KIND, "file:" + folder, Map.of());
  }

  private static Vacuum forced(String table) {
    return Vacuum.of(table).olderThan(Duration.ZERO).force(true);
  }

  private static void replaceRows(Table table, int from, int to) throws IOException {
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    Lake.append(table, rows(from, to));
  }

  /** All but Hadoop's checksums and the metadata files. */
  private List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .map(file -> folder.relativize(file).toString())
          .filter(path -> !path.matches(".*\\.(crc|metadata\\.json)"))
          .sorted()
          .toList();
    }
  }

  private Path plant(String path, int daysAgo) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    return age(Files.writeString(folder.resolve(path), "{}"), daysAgo);
  }

  private static Path age(Path path, int days) throws IOException {
    try (Stream<Path> all = Files.walk(path)) {
      for (Path file : all.toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(days))));
      }
    }
    return path;
  }

  private static List<Object> idsAt(Table table, long snapshot) throws IOException {
    table.refresh();
    List<Object> ids = new ArrayList<>();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(snapshot).build()) {
      rows.forEach(row -> ids.add(row.get(0)));
    }
    return ids;
  }

  private void assertRefused(Vacuum vacuum, String reason) throws IOException {
    List<String> before = files();
    assertThatThrownBy(vacuum::run).hasMessageContaining(reason);
    assertThat(files()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({"path, 1", "path, 2", "path, 3", "rest, 2", "jdbc, 2"})
  void keepsJustWhatBranchesAndTagsNeed(String way, int version) throws IOException {
    Table table = way.equals("path") ? byPath(version) : inCatalog(name);
    table.updateProperties().set("divvy.load", "7").commit();
    Lake.append(table, rows(0, 8));
    long tagged = table.currentSnapshot().snapshotId();
    replaceRows(table, 8, 16);
    replaceRows(table, 16, 24);
    long branched = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createTag("t", tagged).createBranch("b", branched).commit();
    replaceRows(table, 24, 32);
    if (version > 1) {
      Lake.deleteEqual(table, List.of("id"), rows(24, 25));
    }
    List<Record> before = Lake.rows(table);
    age(folder, 30);
    List<String> all = files();
    Vacuum vacuum =
        way.equals("path")
            ? forced(folder.toString())
            : forced(name).catalog(way.equals("rest") ? rest.uri() : rest.jdbcUri);

    VacuumResult forecast = vacuum.dryRun(true).run();
    assertThat(files()).isEqualTo(all);
    VacuumResult result = vacuum.dryRun(false).run();

    assertThat(result).isEqualTo(forecast);
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(before);
    assertThat(idsAt(table, tagged)).hasSize(8).contains(0);
    assertThat(idsAt(table, branched)).hasSize(8).contains(16);
    assertThat(table.snapshots()).hasSize(3);
    assertThat(table.properties()).containsEntry("divvy.load", "7");
    assertThat(files())
        .filteredOn(path -> path.startsWith("data"))
        .hasSize(3 * 4 + (version > 1 ? 1 : 0));
    assertThat(files()).filteredOn(path -> path.contains("snap-")).hasSize(3);
    assertThat(files())
        .filteredOn(path -> path.matches(".*-m\\d+\\.avro"))
        .hasSize((int) manifestsOf(table));
    assertThat(vacuum.run().deleted()).isEmpty();
  }

  private static long manifestsOf(Table table) {
    return ((BaseTable) table)
        .operations().current().snapshots().stream()
            .flatMap(snapshot -> snapshot.allManifests(table.io()).stream())
            .distinct()
            .count();
  }

  @Test
  void aSnapshotStaysForAsLongAsItsSuccessorIsRecent() throws Exception {
    Table table = byPath(2);
    Lake.append(table, rows(0, 4));
    replaceRows(table, 4, 8);
    long wasCurrent = table.currentSnapshot().snapshotId();
    long made = table.currentSnapshot().timestampMillis();
    Thread.sleep(2000);
    replaceRows(table, 8, 12);
    age(folder, 30);
    assertThat(Vacuum.of(folder.toString()).run().deleted()).isEmpty();
    assertRefused(Vacuum.of(folder.toString()).olderThan(Duration.ofDays(4)), "for 5 days");

    Duration since = Duration.ofMillis(System.currentTimeMillis() - made);
    assertThat(forced(folder.toString()).olderThan(since).run().expiredSnapshots()).isEqualTo(2);
    assertThat(idsAt(table, wasCurrent)).containsExactlyInAnyOrder(4, 5, 6, 7);
  }

  @Test
  void statisticsGoWithTheirSnapshots() throws IOException {
    Table table = byPath(2);
    for (String which : List.of("old", "new")) {
      Lake.append(table, rows(0, 1));
      long id = table.currentSnapshot().snapshotId();
      String puffin = plant("metadata/" + which + ".stats", 30).toString();
      table
          .updateStatistics()
          .setStatistics(new GenericStatisticsFile(id, puffin, 2, 0, List.of()))
          .commit();
      table
          .updatePartitionStatistics()
          .setPartitionStatistics(
              new PartitionStatistics(
                  id, plant("metadata/" + which + ".parquet", 30).toString(), 2))
          .commit();
    }
    forced(folder.toString()).run();
    assertThat(files())
        .contains("metadata/new.stats", "metadata/new.parquet")
        .doesNotContain("metadata/old.stats", "metadata/old.parquet");
  }

  @Test
  void deletesOnlyTheUnlistedFilesThatAreOldAndItsOwn() throws IOException {
    Table table = byPath(2);
    table.updateProperties().set("write.metadata.previous-versions-max", "1").commit();
    Lake.append(table, rows(0, 4));
    age(folder, 30);
    List<Path> dead =
        List.of(
            plant("data/kind=a/crashed.parquet", 2),
            plant("metadata/crashed-m0.avro", 2),
            folder.resolve("metadata/v1.metadata.json"));
    List<Path> kept =
        List.of(
            plant("data/kind=a/running.parquet", 0),
            plant("data/kind=z/metadata/v1.metadata.json", 30),
            plant("data/kind=z/nested.parquet", 30),
            plant("data/exports/a.parquet", 30),
            plant("data/backup=1/a.parquet", 30),
            plant("a.parquet", 30),
            plant("_divvy_loads/1.json", 30),
            folder.resolve("metadata/v2.metadata.json"),
            folder.resolve("metadata/version-hint.text"));
    forced(folder.toString()).run();
    assertThat(dead).noneMatch(Files::exists);
    assertThat(kept).allMatch(Files::exists);
    assertThat(Lake.rows(table)).hasSize(4);
  }

  @Test
  void keepsTheFilesOfATwinThatHasGoneItsOwnWay() throws IOException {
    Table twin = inCatalog(name + "_twin");
    Table stale =
        rest.catalog.registerTable(
            TableIdentifier.parse(name),
            ((BaseTable) twin).operations().current().metadataFileLocation());
    Lake.append(twin, rows(0, 4));
    Lake.append(twin, rows(4, 8));
    stale.updateProperties().set("later", "yes").commit();
    age(folder, 30);

    assertThat(forced(name).catalog(rest.uri()).run().deleted()).isEmpty();
    assertThat(Lake.rows(twin)).hasSize(8);
  }

  @Test
  void keepsTheUnlistedFilesOfATableInsideAnother() throws IOException {
    byPath(2);
    Path inner = folder.resolve("data/kind=a");
    new HadoopTables(new Configuration()).create(SCHEMA, inner.toString());
    Path outers = plant("data/kind=a/data/a.parquet", 30);
    forced(inner.toString()).run();

    assertThat(outers).exists();
  }

  @Test
  void finishesARunThatWasKilledAfterItsCommit() throws IOException {
    Table table = byPath(2);
    Lake.append(table, rows(0, 4));
    replaceRows(table, 4, 8);
    table
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
    forced(folder.toString()).run();
    assertThat(files()).filteredOn(path -> path.startsWith("data")).hasSize(4);
    assertThat(files()).filteredOn(path -> path.contains("snap-")).hasSize(1);
  }

  @Test
  void leavesFilesOutsideItsFolder(@TempDir Path outside) throws IOException {
    Table table = byPath(2);
    table.updateProperties().set("write.data.path", outside.toString()).commit();
    Lake.append(table, rows(0, 1));
    Path old = Path.of(Lake.files(table).get(0).location());
    replaceRows(table, 1, 2);
    assertThat(forced(folder.toString()).run().expiredSnapshots()).isEqualTo(2);
    assertThat(old).exists();
  }

  @Test
  void refusesATableThatMayShareItsFilesOrIsDamaged() throws IOException {
    Table table = byPath(2);
    Lake.append(table, rows(0, 4));
    replaceRows(table, 4, 8);
    table.updateProperties().set("gc.enabled", "false").commit();
    assertRefused(forced(folder.toString()), "gc.enabled=false");

    table.updateProperties().remove("gc.enabled").commit();
    Files.delete(Path.of(table.currentSnapshot().allManifests(table.io()).get(0).path()));
    assertRefused(forced(folder.toString()), "is missing");
    table.refresh();
    assertThat(table.snapshots()).hasSize(3);
  }

  @Test
  void aCopyDeletesNothingOfTheOriginal(@TempDir Path copy) throws IOException {
    Table table = byPath(2);
    Lake.append(table, rows(0, 4));
    replaceRows(table, 4, 8);
    Path newest = Files.createDirectory(copy.resolve("metadata")).resolve("v4.metadata.json");
    Files.copy(folder.resolve("metadata/v4.metadata.json"), newest);
    assertRefused(forced(copy.toString()), "describes the table at");
    rest.catalog.registerTable(TableIdentifier.parse(name), newest.toString());
    assertRefused(forced(name).catalog(rest.uri()), "as a copy does");
  }

  @Test
  void keepsTheFilesOfAnotherTableInTheSameFolder() throws IOException {
    Table other = inCatalog(name + "other");
    Lake.append(other, rows(0, 4));
    Table table = inCatalog(name);
    Lake.append(table, rows(4, 8));
    replaceRows(table, 8, 12);
    age(folder, 30);
    assertThat(forced(name).catalog(rest.uri()).run().findings())
        .singleElement()
        .asString()
        .contains("another table may own");
    assertThat(files()).filteredOn(path -> path.startsWith("data")).hasSize(8);
    assertThat(Lake.rows(other)).hasSize(4);
    assertRefused(forced(folder.toString()), "table-uuid");
  }

  @Test
  void refusesATableThatWasRegisteredTwiceAndHasGoneOn() throws IOException {
    Table table = inCatalog(name);
    Lake.append(table, rows(0, 4));
    assertRefused(forced(folder.toString()), "belongs to a catalog");
    rest.catalog.registerTable(
        TableIdentifier.parse(name + "twin"),
        ((BaseTable) table).operations().current().metadataFileLocation());
    Lake.append(table, rows(4, 8));
    age(folder, 30);
    assertRefused(forced(name + "twin").catalog(rest.uri()), "another catalog may share");
  }

  @Test
  void deletesNothingUnlessItsCommitSucceeds() throws IOException {
    Table table = inCatalog(name);
    Lake.append(table, rows(0, 4));
    replaceRows(table, 4, 8);
    rest.commits = (commit, response) -> response.setStatus(500);
    assertRefused(forced(name).catalog(rest.uri()), "so no file was deleted");
  }

  @Test
  void keepsAFileThatAnotherWriterAddsAgainMeanwhile() throws IOException {
    Table table = inCatalog(name);
    Lake.append(table, rows(0, 1));
    org.apache.iceberg.DataFile old = Lake.files(table).get(0);
    replaceRows(table, 1, 2);
    AtomicBoolean isFirst = new AtomicBoolean(true);
    rest.commits =
        (commit, response) -> {
          if (isFirst.getAndSet(false)) {
            table.newAppend().appendFile(old).commit();
          }
          commit.call();
        };
    assertThat(forced(name).catalog(rest.uri()).run().expiredSnapshots()).isEqualTo(2);
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(0, 2));
  }

  private record PartitionStatistics(long snapshotId, String path, long fileSizeInBytes)
      implements PartitionStatisticsFile {}
}
