package dev.divvy.iceberg;

import static dev.divvy.iceberg.IcebergTablesTest.SCHEMA;
import static dev.divvy.iceberg.IcebergTablesTest.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Row;
import dev.divvy.table.Schema;
import dev.divvy.table.TableWriter;
import dev.divvy.table.Vacuum;
import dev.divvy.table.WriteResult;
import dev.divvy.table.option.Append;
import dev.divvy.table.option.Overwrite;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that Divvy makes and adds to, as Iceberg's own library reads them. */
class IcebergWritesTest {
  private static final HadoopTables TABLES = new HadoopTables(new Configuration());

  @TempDir Path folder;
  private final Divvy divvy = Divvy.local();

  @AfterEach
  void close() {
    divvy.close();
  }

  private String path() {
    return folder.resolve("table").toString();
  }

  private Table create(PartitionSpec spec, int version) {
    return TABLES.create(SCHEMA, spec, Map.of("format-version", "" + version), path());
  }

  private void land(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(folder.resolve("in")).resolve(name), text);
  }

  private void land(int from, int to) throws IOException {
    land(
        from + ".jsonl",
        rows(from, to).stream().map(IcebergWritesTest::json).collect(Collectors.joining()));
  }

  private static String json(Record row) {
    return "{\"id\": %s, \"kind\": \"%s\", \"at\": \"%s\"}\n"
        .formatted(row.get(0), row.get(1), row.get(2))
        .replace("\"null\"", "null")
        .replace(":30Z", ":30:00Z");
  }

  private dev.divvy.table.Table landed(ReadOptions options) {
    return dev.divvy.table.Table.readLazily(
        divvy, List.of(folder.resolve("in").toString()), options);
  }

  private TableWriter writer() {
    return landed(ReadOptions.defaults()).write();
  }

  private WriteResult append() {
    return writer().append().save(path());
  }

  private WriteResult appendByName() {
    return landed(ReadOptions.defaults().unionByName(true)).write().append().save(path());
  }

  /** Each row is also found by a filter on its values, which prunes by partition and statistics. */
  private static void assertHas(Table table, List<Record> wanted) throws IOException {
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(wanted);
    for (Record row : wanted.subList(0, Math.min(6, wanted.size()))) {
      assertThat(
              Lake.rows(
                  table,
                  Expressions.and(
                      Expressions.equal("id", row.get(0)),
                      row.get(1) == null
                          ? Expressions.isNull("kind")
                          : Expressions.equal("kind", row.get(1)),
                      row.get(2) == null
                          ? Expressions.isNull("at")
                          : Expressions.equal("at", row.get(2).toString()))))
          .containsExactly(row);
    }
  }

  @Test
  void derivedKeysBecomeHiddenPartitionsAndTheOrderTheTables() throws IOException {
    land(0, 20);
    landed(ReadOptions.defaults().schema(Schema.parse("id int, at timestamp")))
        .sortBy("id desc")
        .rebalance(Target.size("64MB"))
        .write()
        .partitionBy("d=day(at)", "bucket(2, id)", "truncate(1, kind)")
        .append()
        .iceberg(path());
    land(20, 40);
    append();

    Table table = TABLES.load(path());
    assertThat(table.spec().fields())
        .extracting(field -> field.name() + " " + field.transform())
        .containsExactly("d day", "id_bucket bucket[2]", "kind_truncate truncate[1]");
    assertThat(table.sortOrder().fields()).hasToString("[identity(1) DESC NULLS LAST]");
    assertThat(table.properties()).containsEntry("write.target-file-size-bytes", "67108864");
    assertThat(Lake.files(table)).extracting(DataFile::sortOrderId).containsOnly(1);
    assertThat(Lake.rows(table))
        .map(Record::toString)
        .containsExactlyInAnyOrderElementsOf(rows(0, 40).stream().map(Record::toString).toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void eachFileIsAppendedOnceAlsoAfterTheSnapshotsHaveExpired(int version) throws IOException {
    Table table =
        create(
            PartitionSpec.builderFor(SCHEMA).identity("kind").month("at").bucket("id", 2).build(),
            version);
    land(0, 20);
    append();
    land(20, 30);
    append();
    table.refresh();
    Lake.append(table, rows(30, 40));
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(append().loadedBefore()).isEqualTo(2);
    assertHas(table, rows(0, 40));
    assertThat(table.snapshots()).hasSize(1);
    assertThat(table.currentSnapshot().firstRowId()).isEqualTo(version == 3 ? 30L : null);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableThatIsRolledBackLoadsTheLostFilesAgain(boolean expires) throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    land(0, 10);
    append();
    table.refresh();
    Lake.append(table, rows(10, 20));
    long kept = table.currentSnapshot().snapshotId();
    land(20, 30);
    append();
    table.refresh();
    table.manageSnapshots().rollbackTo(kept).commit();
    table.expireSnapshots().expireOlderThan(expires ? Long.MAX_VALUE : 0).commit();

    assertThat(append().loadedBefore()).isEqualTo(1);
    assertHas(table, rows(0, 30));
  }

  @Test
  void aLoadThatOnlyATagKeepsIsNoRollback() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    land(0, 10);
    append();
    table.refresh();
    table.manageSnapshots().createTag("first", table.currentSnapshot().snapshotId()).commit();
    Lake.append(table, rows(10, 20));
    Lake.append(table, rows(20, 30));
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(append().loadedBefore()).isEqualTo(1);
    assertHas(table, rows(0, 30));
  }

  @Test
  void aVacuumDeletesOnlyTheRecordsThatNoSnapshotNeeds() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    for (int from = 0; from < 12; from += 2) {
      land(from, from + 2);
      append();
    }
    File records = folder.resolve("table/_divvy_loads").toFile();
    for (File file : records.listFiles()) {
      assertThat(file.setLastModified(0)).isTrue();
    }
    Vacuum.of(path()).run();
    assertThat(records.list()).hasSize(12);

    Vacuum.of(path()).olderThan(Duration.ZERO).force(true).run();
    assertThat(records.list()).hasSizeBetween(2, 3);
    assertThat(append().loadedBefore()).isEqualTo(6);
    assertHas(table, rows(0, 12));
  }

  @Test
  void copiedPagesOfRequiredFieldsGiveTheSameRowsAsDecodedOnes() throws IOException {
    Table source = TABLES.create(SCHEMA, folder.resolve("source").toString());
    Lake.append(source, rows(0, 50));
    dev.divvy.table.Table file =
        dev.divvy.table.Table.read(divvy, folder.resolve("source").toString());
    file.write().iceberg(path());
    file.filter(row -> true).write().append(Append.ALL).save(path());
    Table table = TABLES.load(path());
    List<Record> before = Lake.rows(table);
    InPlace.of(divvy, path()).rebalance();

    assertThat(table.schema().findField("id").isOptional()).isTrue();
    assertThat(before.subList(0, 50))
        .isEqualTo(before.subList(50, 100))
        .hasToString(rows(0, 50).toString());
    assertThat(Lake.rows(table)).isEqualTo(before);
  }

  @Test
  void aNumberOfCsvWidensItsColumn() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    land("1.csv", "id,code\n3000000000,007\n");
    appendByName();

    assertThat(Lake.rows(table)).hasToString("[Record(3000000000, null, null, 007)]");
  }

  @Test
  void anEmptyFileReplacesNothing() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    Lake.append(table, rows(0, 3));
    land("1.csv", "");

    assertThatThrownBy(() -> writer().overwrite().save(path())).hasMessageContaining("no columns");
    assertHas(table, rows(0, 3));
  }

  @Test
  void anEmptyKeyStaysApartFromNull() throws IOException {
    Table table = create(PartitionSpec.builderFor(SCHEMA).truncate("kind", 2).build(), 2);
    land(0, 4);
    writer().emptyAsNull(true).append().save(path());

    assertHas(table, rows(0, 4));
  }

  /** Has something happen once, between the start of an append and its commit. */
  private WriteResult appendOvertakenBy(Runnable rival) {
    AtomicBoolean hasRun = new AtomicBoolean();
    return landed(ReadOptions.defaults())
        .filter(
            row -> {
              if (!hasRun.getAndSet(true)) {
                rival.run();
              }
              return true;
            })
        .write()
        .append()
        .iceberg(path());
  }

  private void appendElsewhere() {
    try (Divvy other = Divvy.local()) {
      dev.divvy.table.Table.read(other, folder.resolve("in").toString())
          .write()
          .append()
          .iceberg(path());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ofTwoRivalLoadsOnlyOneAddsTheFiles(boolean exists) throws IOException {
    if (exists) {
      create(PartitionSpec.unpartitioned(), 2);
    }
    land(0, 10);

    assertThat(appendOvertakenBy(this::appendElsewhere).loadedBefore()).isEqualTo(1);
    assertThat(Lake.rows(TABLES.load(path()))).hasSize(10);
    assertThat(Lake.written(TABLES.load(path()))).hasSize(1);
    assertThat(folder.resolve("table/_divvy_loads").toFile().list()).hasSize(2);
  }

  @Test
  void anAppendCommitsAfterAnotherWritersAndFollowsANewPartitioning() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    land(0, 10);
    appendOvertakenBy(() -> table.newAppend().commit());
    land(10, 20);
    table.refresh();
    appendOvertakenBy(() -> table.updateSpec().addField("kind").commit());

    assertHas(table, rows(0, 20));
    assertThat(Lake.files(table)).hasSize(1 + 4).hasSameSizeAs(Lake.written(table));
  }

  @Test
  void anOverwriteReplacesAllRowsOrThoseOfSomePartitions() throws IOException {
    Table table = create(PartitionSpec.builderFor(SCHEMA).identity("kind").build(), 2);
    Lake.append(table, rows(0, 8));
    Lake.deleteEqual(table, List.of("id"), rows(0, 1));
    land(8, 11);

    assertThat(writer().overwrite(Overwrite.PARTITIONS).save(path()).replacedRows()).hasValue(5);
    assertThat(Lake.rows(table))
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrder(3, 7, 8, 9, 10);
    append();
    assertThat(writer().overwrite().save(path()).replacedRows()).hasValue(8);
    assertHas(table, rows(8, 11));
    assertThat(append().loadedBefore()).isZero();
  }

  @Test
  void partitionsAreNotReplacedWhileFilesHaveAnEarlierPartitioning() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    Lake.append(table, rows(0, 8));
    table.updateSpec().addField("kind").commit();
    land(8, 9);

    assertThatThrownBy(() -> writer().overwrite(Overwrite.PARTITIONS).save(path()))
        .hasMessageContaining("earlier partitioning");
    assertThat(Lake.written(table)).isEmpty();
  }

  @Test
  void anOverwriteOfPartitionsWithoutRowsReplacesNone() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    Lake.append(table, rows(0, 2));
    land("empty.csv", "id,kind,at\n");

    assertThat(writer().overwrite(Overwrite.PARTITIONS).save(path()).replacedRows()).hasValue(0);
    assertHas(table, rows(0, 2));
  }

  @Test
  void aPartitionsValueComesBeforeTheNameMapping() throws IOException {
    Table table = create(PartitionSpec.builderFor(SCHEMA).identity("kind").build(), 2);
    table
        .updateProperties()
        .set(
            TableProperties.DEFAULT_NAME_MAPPING,
            NameMappingParser.toJson(MappingUtil.create(table.schema())))
        .commit();
    for (String kind : List.of("a", "__HIVE_DEFAULT_PARTITION__")) {
      Path file = folder.resolve("of-" + kind + ".parquet");
      dev.divvy.table.Table.of(
              divvy, Schema.parse("id int, kind string"), List.of(Row.of(1, "stale")))
          .write()
          .parquet(file.toString());
      table
          .newAppend()
          .appendFile(
              DataFiles.builder(table.spec())
                  .withPath(file.toString())
                  .withFileSizeInBytes(Files.size(file))
                  .withRecordCount(1)
                  .withPartitionPath("kind=" + kind)
                  .build())
          .commit();
    }

    assertThat(
            dev.divvy.table.Table.read(divvy, path())
                .rows()
                .map(row -> String.valueOf(row.get("kind")))
                .collect())
        .containsExactly("a", "null");
  }

  @Test
  void aChangeOfTypeInPlaceNamesTheAppendThatWidens() throws IOException {
    Lake.append(create(PartitionSpec.unpartitioned(), 2), rows(0, 2));
    assertThatThrownBy(
            InPlace.of(divvy, path())
                    .options(ReadOptions.defaults().schema(Schema.parse("id long")))
                ::rebalance)
        .hasMessageContaining("unionByName");
  }

  @Test
  void theSchemaGrowsAndWidensOnlyByName() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    table
        .updateSchema()
        .addColumn(
            "p",
            Types.ListType.ofOptional(
                1,
                Types.StructType.of(Types.NestedField.optional(2, "x", Types.IntegerType.get()))))
        .commit();
    land(
        "1.jsonl",
        "{\"id\": 3000000000, \"m\": {\"a b\": [1.5]}, \"p\": [{\"x\": 1, \"y\": true}]}\n");
    assertThatThrownBy(this::append)
        .hasMessageContaining("1.jsonl")
        .hasMessageContaining("unionByName");

    appendByName();
    assertThat(Lake.rows(table))
        .hasToString("[Record(3000000000, null, null, [Record(1, true)], Record([1.5]))]");
    assertThat(table.schema().findField("id").isRequired()).isTrue();
    assertThat(table.snapshots()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"id\": null, \"kind\": \"a\"}", "{\"kind\": \"a\"}", "{\"id\": 1.5}"})
  void aRowThatDoesNotFitAddsNothing(String row) throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    land(0, 3);
    land("bad.jsonl", row + "\n");

    assertThatThrownBy(this::appendByName)
        .hasMessageContaining("bad.jsonl")
        .hasMessageContaining("'id'");
    assertThat(Lake.rows(table)).isEmpty();
    assertThat(Lake.written(table)).isEmpty();
  }

  @Test
  void aColumnIsNotLeftToItsDefaultValue() throws IOException {
    create(PartitionSpec.unpartitioned(), 3)
        .updateSchema()
        .addColumn("n", Types.IntegerType.get(), Literal.of(7))
        .commit();
    land(0, 3);

    assertThatThrownBy(this::append).hasMessageContaining("default value for 'n'");
  }

  @Test
  void aNewTableThatFailsLeavesNothingAndTakesNoFolderThatHasFiles() throws IOException {
    land("1.csv", "id,t\n1,2024-03-01T10:00:00.123456789Z\n");
    dev.divvy.table.Table typed = landed(ReadOptions.defaults().inferTypes(true));

    assertThatThrownBy(() -> typed.write().partitionBy("id").iceberg(path()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("'t string'");
    assertThat(folder.toFile().list()).containsExactly("in");
    writer().parquet(path());
    assertThatThrownBy(() -> writer().overwrite().iceberg(path()))
        .hasMessageContaining("holds other files");
  }

  @Test
  void aLostRecordStopsAppendsUntilANewOneIsBegun() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    land(0, 3);
    append();
    Files.move(folder.resolve("table/_divvy_loads"), folder.resolve("lost"));

    assertThatThrownBy(this::append).hasMessageContaining("nobody can tell");
    assertThatThrownBy(() -> writer().overwrite(Overwrite.PARTITIONS).save(path()))
        .hasMessageContaining("nobody can tell");
    writer().append(Append.ALL).save(path());
    assertThat(append().loadedBefore()).isEqualTo(1);
    assertThat(Lake.rows(table)).hasSize(6);
  }

  @Test
  void filesHaveTheRowGroupsAndFiltersThatTheTableAsksFor() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    table
        .updateProperties()
        .set("write.parquet.row-group-size-bytes", "100000")
        .set("write.parquet.bloom-filter-enabled.column.id", "true")
        .set("write.parquet.bloom-filter-enabled.column.gone", "true")
        .commit();
    for (int file = 0; file < 2; file++) {
      land(
          file + ".csv",
          IntStream.range(0, 100_000)
              .mapToObj(n -> n * 7919 % 1_000_003 + "\n")
              .collect(Collectors.joining("", "id\n", "")));
      append();
    }
    InPlace.of(divvy, path()).rebalance();

    assertThat(Lake.written(table)).hasSize(3);
    for (String name : Lake.written(table)) {
      try (ParquetFileReader file =
          ParquetFileReader.open(new LocalInputFile(folder.resolve("table/data/" + name)))) {
        List<BlockMetaData> groups = file.getRowGroups();
        assertThat(groups)
            .hasSizeGreaterThan(1)
            .allMatch(group -> group.getColumns().get(0).getBloomFilterOffset() > 0);
      }
    }
  }

  @Test
  void aLoneFileOfANewPartitionGetsTheTablesOrder() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    Lake.append(table, rows(0, 20));
    Lake.append(table, rows(20, 40));
    table.updateSpec().addField("kind").commit();
    table.replaceSortOrder().desc("id").commit();
    InPlace.of(divvy, path()).rebalance();

    assertThat(Lake.rows(table, Expressions.equal("kind", "a")))
        .extracting(row -> row.get(0))
        .containsExactly(36, 32, 28, 24, 20, 16, 12, 8, 4, 0);
  }

  @Test
  void numbersInAStringColumnAreSortedAsText() throws IOException {
    Table table = create(PartitionSpec.unpartitioned(), 2);
    table.replaceSortOrder().asc("kind").commit();
    land("1.csv", "id,kind\n1,9\n2,10\n");
    append();

    assertThat(Lake.rows(table)).extracting(row -> row.get(1)).containsExactly("10", "9");
  }
}
