package dev.divvy.iceberg;

import static dev.divvy.iceberg.IcebergTablesTest.SCHEMA;
import static dev.divvy.iceberg.IcebergTablesTest.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import dev.divvy.table.InPlace;
import dev.divvy.table.PartialFailureException;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.WriteResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables in catalogs. The REST server lets another writer in just before a commit. */
class IcebergCatalogsTest {
  private final Divvy divvy = Divvy.local();
  private RestCatalogServer rest;
  private Table table;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    rest = new RestCatalogServer(folder);
    table =
        rest.catalog.createTable(
            TableIdentifier.of("db", "events"),
            SCHEMA,
            PartitionSpec.builderFor(SCHEMA).identity("kind").build());
    Lake.append(table, rows(0, 20));
    Lake.append(table, rows(20, 40));
  }

  @AfterEach
  void stop() throws Exception {
    divvy.close();
    rest.server.stop();
    rest.catalog.close();
  }

  private WriteResult compact(String catalog) {
    return InPlace.of(divvy, "db.events")
        .options(ReadOptions.defaults().catalog(catalog))
        .rebalance();
  }

  private interface Write {
    void run() throws IOException;
  }

  private void beforeCommits(int times, Write write) {
    AtomicInteger left = new AtomicInteger(times);
    rest.commits =
        (commit, response) -> {
          if (left.getAndDecrement() > 0) {
            write.run();
          }
          commit.call();
        };
  }

  @Test
  void compactsThroughJdbc() throws IOException {
    compact(rest.jdbcUri);
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(0, 40));
    assertThat(Lake.files(table)).hasSize(4);
  }

  @Test
  void commitsBesideAnAppendAndAnEqualityDelete() throws IOException {
    beforeCommits(
        1,
        () -> {
          Lake.append(table, rows(40, 41));
          Lake.deleteEqual(table, List.of("id"), rows(0, 1));
        });
    compact(rest.uri());
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(1, 41));
    assertThat(Lake.written(table)).hasSize(4);
  }

  @Test
  void plansOnlyThePartitionOfAConflictAgain() throws IOException {
    DataFile file =
        Lake.files(table).stream()
            .filter(each -> "a".equals(each.partition().get(0, String.class)))
            .findFirst()
            .orElseThrow();
    List<String> firstTry = new ArrayList<>();
    beforeCommits(
        1,
        () -> {
          firstTry.addAll(Lake.written(table));
          Lake.deleteFirstRows(table, List.of(file));
        });
    WriteResult result = compact(rest.uri());
    assertThat(Lake.rows(table)).hasSize(39);
    assertThat(result.output().rows()).isEqualTo(39);
    assertThat(result.input().files().rows()).isEqualTo(39);
    assertThat(Lake.files(table)).hasSize(4);
    assertThat(Lake.written(table)).hasSize(4).filteredOn(firstTry::contains).hasSize(3);
  }

  @Test
  void givesUpOnAPartitionThatKeepsChanging() throws IOException {
    DataFile file = Lake.files(table).get(0);
    beforeCommits(Integer.MAX_VALUE, () -> Lake.deleteFirstRows(table, List.of(file)));
    table.updateProperties().set("commit.retry.num-retries", "0").commit();
    assertThatThrownBy(() -> compact(rest.uri()))
        .isInstanceOf(PartialFailureException.class)
        .hasMessageContaining("other writers kept changing");
    assertThat(Lake.rows(table)).hasSize(39);
    assertThat(Lake.written(table)).isEmpty();
  }

  @Test
  void findsACommitWhoseAnswerIsLost() throws IOException {
    rest.commits =
        (commit, response) -> {
          commit.call();
          response.reset();
          response.setStatus(500);
        };
    compact(rest.uri());
    assertThat(Lake.files(table)).hasSize(4);
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(0, 40));
  }

  @Test
  void takesNoConflictWithItselfForAFailure() throws IOException {
    rest.commits =
        (commit, response) -> {
          commit.call();
          response.reset();
          response.setStatus(409);
        };
    compact(rest.uri());
    assertThat(Lake.files(table)).hasSize(4);
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(0, 40));
  }

  @Test
  void removesItsFilesIfTheCommitIsForbidden() throws IOException {
    rest.commits = (commit, response) -> response.setStatus(403);
    assertThatThrownBy(() -> compact(rest.uri()))
        .hasMessageContaining("cannot commit to db.events");
    assertThat(Lake.written(table)).isEmpty();
  }

  @Test
  void aDeleteUnderTheOldSpecStillHoldsForRowsThatMoveToTheNew() throws IOException {
    org.apache.iceberg.DeleteFile delete = Lake.equalityDeletes(table, List.of("id"), rows(0, 1));
    table
        .updateSpec()
        .removeField("kind")
        .addField(org.apache.iceberg.expressions.Expressions.bucket("id", 2))
        .commit();
    beforeCommits(1, () -> table.newRowDelta().addDeletes(delete).commit());
    compact(rest.uri());
    assertThat(Lake.files(table)).hasSize(2);
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(1, 40));
  }

  @Test
  void aCommitThatMayYetHappenDeletesNothing() throws IOException {
    rest.commits = (commit, response) -> response.setStatus(504);
    assertThatThrownBy(() -> compact(rest.uri()))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("cannot tell whether");
    assertThat(Lake.written(table)).hasSize(4);
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(0, 40));
  }

  @Test
  void readsACatalogsTableByPathButDoesNotCommitToIt() {
    String path = table.location().replace("file:", "");
    assertThat(dev.divvy.table.Table.read(divvy, path).count()).isEqualTo(40);
    assertThatThrownBy(InPlace.of(divvy, path)::rebalance)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("belongs to a catalog");
  }

  private dev.divvy.table.Table readByFolder() {
    return dev.divvy.table.Table.read(divvy, table.location().replace("file:", ""));
  }

  private String metadataFile() {
    return ((BaseTable) table).operations().refresh().metadataFileLocation().replace("file:", "");
  }

  @Test
  void namesTheMetadataFileThatItTookForTheCurrentOne() throws IOException {
    table.updateProperties().set("write.metadata.previous-versions-max", "2").commit();
    for (int id = 40; id < 46; id++) {
      Lake.append(table, rows(id, id + 1));
    }
    Path current = Path.of(metadataFile());
    Files.writeString(current.resolveSibling("00001-unfinished.metadata.json"), "{\"format-");
    assertThat(readByFolder().count()).isEqualTo(46);
    assertThat(readByFolder().inspect().findings())
        .anyMatch(
            found ->
                found.kind() == Finding.Kind.ASSUMED_SNAPSHOT
                    && found.message().contains(current.getFileName().toString()));
    assertThat(dev.divvy.table.Table.read(divvy, current.toString()).inspect().findings())
        .noneMatch(found -> found.kind() == Finding.Kind.ASSUMED_SNAPSHOT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip"})
  void neverTakesADroppedTableForTheOneThatWasMadeInItsPlace(String codec) throws IOException {
    TableIdentifier name = TableIdentifier.of("db", "events");
    rest.catalog.dropTable(name, false);
    table =
        rest.catalog.createTable(
            name,
            SCHEMA,
            PartitionSpec.unpartitioned(),
            table.location(),
            Map.of("write.metadata.compression-codec", codec));
    Lake.append(table, rows(100, 103));
    assertThatThrownBy(this::readByFolder)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("differ in their table-uuid");
    assertThat(dev.divvy.table.Table.read(divvy, metadataFile()).count()).isEqualTo(3);
  }

  @Test
  void neverTakesTheFutureOfATableThatWasSetBackForItsPresent() throws IOException {
    TableIdentifier name = TableIdentifier.of("db", "events");
    String earlier = ((BaseTable) table).operations().current().metadataFileLocation();
    Lake.append(table, rows(40, 50));
    Lake.append(table, rows(50, 60));
    rest.catalog.dropTable(name, false);
    table = rest.catalog.registerTable(name, earlier);
    Lake.append(table, rows(100, 103));
    assertThatThrownBy(this::readByFolder)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(Path.of(metadataFile()).getFileName() + " is newer");
  }

  @Test
  void doesNotCompactATableThatIsHudisToo() throws IOException {
    Files.createDirectory(Path.of(table.location().replace("file:", ""), ".hoodie"));
    assertThatThrownBy(() -> compact(rest.uri()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("db.events is also a Hudi table");
    assertThat(Lake.written(table)).isEmpty();
  }

  @Test
  void namesAMissingTable() {
    assertThatThrownBy(
            () ->
                dev.divvy.table.Table.read(
                    divvy, "db.other", ReadOptions.defaults().catalog(rest.uri())))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("no table db.other");
  }

  @Test
  void doesNotRepeatAPassword() {
    assertThatThrownBy(() -> compact("jdbc:unknown://127.0.0.1/db?password=dummy-secret"))
        .hasStackTraceContaining("No suitable driver")
        .satisfies(
            failure ->
                assertThat(org.assertj.core.util.Throwables.getStackTrace(failure))
                    .doesNotContain("dummy-secret"));
  }
}
