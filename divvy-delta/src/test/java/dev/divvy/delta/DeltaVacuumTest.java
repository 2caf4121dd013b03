package dev.divvy.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import dev.divvy.table.InPlace;
import dev.divvy.table.Inspection;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import dev.divvy.table.Vacuum;
import dev.divvy.table.VacuumResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test says exactly which files go. */
class DeltaVacuumTest extends LogFixture {
  /** The protocol's own example of a UUID, in Z85 and in a file's name. */
  private static final String ID = "^-aqEH.-t@S}K{vb[*k^";

  private static final String VECTOR = "deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin";

  private void touch(String... names) throws IOException {
    for (String name : names) {
      write(folder.resolve(name), "x");
    }
  }

  private void link(String name, Path target) throws IOException {
    Files.createSymbolicLink(folder.resolve(name), target);
  }

  private static String vector(String type, String place) {
    return ",'deletionVector':{'storageType':'%s','pathOrInlineDv':'%s','offset':1,'sizeInBytes':9,'cardinality':1}"
        .formatted(type, place);
  }

  private Vacuum vacuum() {
    return Vacuum.of(folder.toString());
  }

  private Vacuum forced() {
    return vacuum().olderThan(Duration.ZERO).force(true);
  }

  /** A dry run names the same files and changes nothing, and a second run finds none. */
  private VacuumResult assertDeletes(Vacuum vacuum, String... names) throws IOException {
    List<String> before = namesIn(folder);
    List<String> forecast = vacuum.dryRun(true).run().deleted();
    assertThat(namesIn(folder)).isEqualTo(before);
    VacuumResult result = vacuum.dryRun(false).run();
    List<String> gone = new ArrayList<>(before);
    gone.removeAll(namesIn(folder));
    assertThat(gone).containsExactlyInAnyOrder(names);
    assertThat(result.deleted()).isEqualTo(forecast).noneMatch(name -> Files.exists(Path.of(name)));
    assertThat(vacuum.run().deleted()).isEmpty();
    return result;
  }

  private void assertRefused(Vacuum vacuum, String reason) throws IOException {
    List<String> before = namesIn(folder);
    assertThatThrownBy(vacuum::run)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(reason);
    assertThat(namesIn(folder)).isEqualTo(before);
  }

  @Test
  void keepsTheTablesRetentionUnlessItIsForced() throws IOException {
    touch("live.parquet", "p=1/old.parquet", "p=1/.old.parquet.crc", "p=2/recent.parquet");
    commit(
        PROTOCOL,
        metadata("'delta.deletedFileRetentionDuration':'interval 36 hours'"),
        add("live.parquet", ""));
    commit(remove("p=1/old.parquet", 2, ""));
    commit(remove("p=2/recent.parquet", 1, ""));
    age(folder, 30);

    assertRefused(vacuum().olderThan(Duration.ofHours(35)), "for 36 hours");
    assertDeletes(vacuum().olderThan(Duration.ofDays(3)));
    assertThat(assertDeletes(vacuum(), "p=1/old.parquet", "p=1/.old.parquet.crc").deletedBytes())
        .isEqualTo(1);
    assertThat(folder.resolve("p=1")).doesNotExist();
    assertDeletes(forced(), "p=2/recent.parquet");
  }

  @Test
  void aRemovalCountsFromItsCommit() throws IOException {
    touch("a.parquet");
    commit(PROTOCOL, metadata(""), add("a.parquet", ""));
    age(folder, 30);
    commit(remove("a.parquet", 10, ""));
    assertDeletes(vacuum());
  }

  @Test
  void keepsWhatACheckpointHasForgottenOrAloneRemembers() throws IOException {
    touch("ten.parquet", "five.parquet");
    commit(PROTOCOL, metadata("'delta.checkpointInterval':'1'"), addRow(1), addRow(2));
    commit(remove("ten.parquet", 10, ""));
    commit(remove("five.parquet", 5, ""));
    age(folder, 20);
    age(log(1, "json"), 10);
    InPlace.of(divvy, folder.toString()).rebalance();

    assertDeletes(vacuum().olderThan(Duration.ofDays(14)));
    for (int number = 0; number < 3; number++) {
      Files.delete(log(number, "json"));
    }
    assertDeletes(vacuum(), "ten.parquet");
    assertDeletes(forced(), "five.parquet", "row-1.parquet", "row-2.parquet");
    assertThat(Table.read(divvy, folder.toString()).count()).isEqualTo(2);
  }

  @Test
  void keepsTheDeletionVectorsOfKeptVersions() throws IOException {
    touch("a.parquet", "b.parquet", "p/by path.bin");
    touch(VECTOR, "aa/" + VECTOR, "bb/" + VECTOR, "cc/" + VECTOR);
    commit(
        protocol("'deletionVectors'", "'deletionVectors'"),
        metadata(""),
        add("a.parquet", vector("u", "aa" + ID)),
        add("b.parquet", vector("p", "file:" + folder + "/p/by%20path.bin")));
    commit(
        remove("a.parquet", 9, vector("u", "aa" + ID)), add("a.parquet", vector("u", "bb" + ID)));
    age(folder, 30);
    commit(remove("a.parquet", 1, vector("u", "bb" + ID)), add("a.parquet", vector("u", ID)));

    assertDeletes(vacuum(), "aa/" + VECTOR, "cc/" + VECTOR);
    assertDeletes(forced(), "bb/" + VECTOR);
  }

  @Test
  void keepsTheChangeFeedOfRecentCommits() throws IOException {
    touch("_change_data/p=1/old.parquet", "_change_data/p=1/new.parquet");
    commit(PROTOCOL, metadata(""), "{'cdc':{'path':'_change_data/p=1/old.parquet'}}");
    commit(
        "{'commitInfo':{'timestamp':" + daysAgo(1) + "}}",
        "{'cdc':{'path':'_change_data/p=1/new.parquet'}}");
    age(folder, 30);
    assertDeletes(vacuum(), "_change_data/p=1/old.parquet");
    assertDeletes(forced(), "_change_data/p=1/new.parquet");
  }

  @ParameterizedTest
  @CsvSource({
    "p=a%2Fb/c d+%.parquet, p=a%252Fb/c%20d+%25.parquet",
    "p=1/a.parquet, file://ROOT/p=1/a.parquet",
    "p=1/a.parquet, file:ROOT/p=1/a.parquet",
    "p=1/a.parquet, ROOT/p=1/a.parquet",
    "p=1/a.parquet, ./p=2/..//p=1/a.parquet",
    "p=1/a.parquet, file:/where/the/table/was/p=1/a.parquet",
    "p=1/a%20b.parquet, p=1/a%20b.parquet",
    "p=1/a b.parquet, p=1/a%2520b.parquet",
    "p=1/A.parquet, P=1/a.parquet"
  })
  void keepsAFileHoweverTheLogSpellsIt(String name, String uri) throws IOException {
    touch(name, "p=a%2Fb/dead +%.parquet");
    commit(PROTOCOL, metadata(""), add(uri.replace("ROOT", folder.toString()), ""));
    commit(remove("p=a%252Fb/dead%20+%25.parquet", 0, ""));
    age(folder.resolve(name), 30);
    assertDeletes(forced(), "p=a%2Fb/dead +%.parquet");
  }

  @Test
  void tellsFilesOfOneNameApartByTheirFolders() throws IOException {
    touch("p=1/a.parquet", "p=2/a.parquet");
    commit(PROTOCOL, metadata(""), add("p=1/a.parquet", ""), remove("p=2/a.parquet", 0, ""));
    assertDeletes(forced(), "p=2/a.parquet");
  }

  @Test
  void followsNoLinkAndKeepsWhatOneLeadsTo() throws IOException {
    touch("target.parquet", "p=real/a.parquet", "reached.parquet", "dead.parquet");
    Path outside = write(scratch.resolve("outside/b.parquet"));
    link("live.parquet", Path.of("target.parquet"));
    link("p=1", Path.of("p=real"));
    link("p=2", outside.getParent());
    link("old.parquet", outside);
    link("p=3", folder);
    link("loop.parquet", Path.of("loop.parquet"));
    Path back =
        Files.createSymbolicLink(scratch.resolve("back"), folder.resolve("reached.parquet"));
    commit(
        PROTOCOL,
        metadata(""),
        add("live.parquet", ""),
        add("p=1/a.parquet", ""),
        add(back.toString(), ""),
        remove("p=2/b.parquet", 9, ""),
        remove("old.parquet", 9, ""));
    age(folder, 30);
    age(scratch, 30);
    Path alias = Files.createSymbolicLink(scratch.resolve("alias"), folder);

    assertDeletes(Vacuum.of(alias.toString()), "dead.parquet");
    assertThat(outside).exists();
  }

  @Test
  void aShallowCloneLeavesItsSourceAlone() throws IOException {
    Path source = write(scratch.resolve("source/a.parquet"));
    touch("own.parquet", "inner/_delta_log/0.json", "inner/b.parquet");
    commit(
        PROTOCOL,
        metadata(""),
        remove("file:" + source, 9, ""),
        remove("../" + scratch.getFileName() + "/source/a.parquet", 9, ""),
        remove("file:" + folder + "/inner/b.parquet", 9, ""),
        remove("own.parquet", 9, ""));
    age(folder, 30);
    age(scratch, 30);
    assertDeletes(forced(), "own.parquet");
    assertThat(source).exists();
  }

  @Test
  void keepsWhatMayBelongToSomethingElse() throws IOException {
    touch("p=1/orphan.parquet", "notes.txt", "_divvy_loads/1.json", "_tmp/a.parquet", ".a.parquet");
    touch("p=2/_delta_log/0.json", "p=2/a.parquet");
    touch("p=3/metadata/v1.metadata.json", "p=3/a.parquet");
    touch("p=4/_SUCCESS", "p=4/q=1/a.parquet");
    touch("p=5/_divvy.json", "p=5/a.parquet", "backup=1/a.parquet");
    touch("exports/a.parquet", "v2/part-0.parquet", "_delta_log/_sidecars/a.parquet");
    commit(PROTOCOL, metadata(""));
    age(folder, 30);
    assertThat(assertDeletes(forced(), "p=1/orphan.parquet").findings())
        .map(Finding::message)
        .satisfiesExactly(
            files -> assertThat(files).contains("backup=1/a.parquet and 4 other files stay"),
            folders -> assertThat(folders).contains("p=2 and 2 other folders stay"));

    commit(metadata("'delta.randomizeFilePrefixes':'true'"));
    assertDeletes(forced(), "v2/part-0.parquet");
  }

  @Test
  void findsDeadFilesInAnUnusualLayoutByTheOldCommits() throws IOException {
    touch("files/live", "files/dead", "files/other");
    commit(PROTOCOL, metadata("'delta.checkpointInterval':'1'"), add("files/live", ""));
    commit(remove("files/dead", 20, ""));
    commit(addRow(1), addRow(2));
    age(folder, 20);
    InPlace.of(divvy, folder.toString()).options(ReadOptions.defaults().where("p = 0")).rebalance();
    assertDeletes(vacuum(), "files/dead");
  }

  @Test
  void notEvenForceDeletesTheFileOfAWriterThatHasNotCommitted() throws IOException {
    touch("running.parquet", "crashed.parquet");
    commit(PROTOCOL, metadata(""));
    age(folder.resolve("running.parquet"), 0.9);
    age(folder.resolve("crashed.parquet"), 1.1);
    assertDeletes(vacuum());
    assertThat(assertDeletes(forced(), "crashed.parquet").findings())
        .singleElement()
        .asString()
        .contains("files-kept", "running.parquet stays", "may still commit");
  }

  @Test
  void keepsAFileThatWasRestored() throws IOException {
    touch("a.parquet");
    commit(PROTOCOL, metadata(""), add("a.parquet", ""));
    commit(remove("a.parquet", 20, ""));
    commit(add("a.parquet", ""));
    age(folder, 30);
    assertDeletes(forced());
  }

  @ParameterizedTest
  @CsvSource({
    "reader, the table feature future",
    "writer, the table feature future",
    "gc, gc.enabled=false",
    "gap, 00000000000000000001.json is missing",
    "cut, not a JSON object",
    "shared, is also an Iceberg table",
    "plain, is no Delta Lake or Iceberg table"
  })
  void deletesNothingOfATableThatItCannotJudge(String fault, String reason) throws IOException {
    touch("a.parquet");
    if (!fault.equals("plain")) {
      commit(PROTOCOL, metadata(""), remove("a.parquet", 20, ""));
    }
    switch (fault) {
      case "reader" -> commit(protocol("'future'", "'future'"));
      case "writer" -> commit(protocol("", "'future'"));
      case "gc" -> commit(metadata("'gc.enabled':'false'"));
      case "gap" -> write(log(2, "json"), "{}");
      case "cut" -> commit("{'add':{'path':'a.parquet','partitionValues':{'p':{}}");
      case "shared" -> touch("metadata/v1.metadata.json");
      default -> {}
    }
    age(folder, 30);
    assertRefused(forced(), reason);
  }

  private Inspection inspect() {
    return Table.inspect(divvy, List.of(folder.toString()), ReadOptions.defaults(), all -> all);
  }

  @Test
  void inspectCountsDeadBytesAndAdvisesOnceTheyCanGo() throws IOException {
    commit(PROTOCOL, metadata(""), addRow(1), addRow(2), addRow(3));
    assertThat(inspect().deadBytes()).hasValue(0);
    commit(remove("row-1.parquet", 9, ""));
    assertThat(inspect().deadBytes()).hasValue(Files.size(folder.resolve("row-1.parquet")));
    assertThat(inspect().findings()).map(Finding::kind).doesNotContain(Finding.Kind.DEAD_FILES);
    age(folder, 9);
    assertThat(inspect().findings()).map(Finding::kind).contains(Finding.Kind.DEAD_FILES);
    commit(protocol("", "'future'"));
    assertThat(inspect().deadBytes()).isEmpty();
  }
}
