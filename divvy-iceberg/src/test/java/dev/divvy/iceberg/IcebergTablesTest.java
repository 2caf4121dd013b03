package dev.divvy.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.report.Finding;
import dev.divvy.table.InPlace;
import dev.divvy.table.PartialFailureException;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.WriteResult;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables by path. */
class IcebergTablesTest {
  static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.IntegerType.get()),
          optional(2, "kind", Types.StringType.get()),
          optional(3, "at", Types.TimestampType.withZone()));

  @TempDir Path folder;
  private final Divvy divvy = Divvy.local();

  @AfterEach
  void close() {
    divvy.close();
  }

  static List<Record> rows(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            id ->
                Lake.row(
                    SCHEMA,
                    id,
                    Arrays.asList("a", "", null, "x/y=%").get(id % 4),
                    id % 11 == 0
                        ? null
                        : OffsetDateTime.parse("1969-12-30T22:30:00Z").plusHours(7L * id)))
        .toList();
  }

  private Table create(Schema schema, PartitionSpec spec, int version) {
    return new HadoopTables(new Configuration())
        .create(schema, spec, Map.of("format-version", "" + version), folder.toString());
  }

  private Table filled(PartitionSpec spec, int version) throws IOException {
    Table table = create(SCHEMA, spec, version);
    for (int from = 0; from < 60; from += 20) {
      Lake.append(table, rows(from, from + 20));
    }
    return table;
  }

  private InPlace inPlace() {
    return InPlace.of(divvy, folder.toString());
  }

  /** The rows stay, Divvy reads as many as Iceberg, and a second run commits nothing. */
  private void assertCompacts(Table table, int files) throws IOException {
    List<Record> before = Lake.rows(table);
    assertThat(dev.divvy.table.Table.read(divvy, folder.toString()).count())
        .isEqualTo(before.size());
    inPlace().rebalance();
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(before);
    assertThat(Lake.files(table)).hasSize(files);
    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    assertThat(table.currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    long snapshot = table.currentSnapshot().snapshotId();
    inPlace().rebalance();
    table.refresh();
    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(snapshot);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void compactsEachPartitionInOneCommit(int version) throws IOException {
    Table table = filled(PartitionSpec.builderFor(SCHEMA).identity("kind").build(), version);
    assertCompacts(table, 4);
    assertThat(table.snapshots()).hasSize(4);
  }

  @Test
  void appliesEqualityAndPositionDeletes() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 2);
    Lake.deleteFirstRows(table, Lake.files(table));
    Lake.deleteEqual(table, List.of("id"), rows(5, 9));
    Lake.append(table, rows(6, 8));
    Lake.deleteEqual(table, List.of("kind", "at"), rows(22, 23));
    assertThat(Lake.rows(table)).hasSize(60 - 3 - 4 + 2 - 1);
    assertCompacts(table, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void droppingDuplicatesIsAnOverwrite(int version) throws IOException {
    Table table = filled(PartitionSpec.builderFor(SCHEMA).bucket("id", 2).build(), version);
    List<Record> once = Lake.rows(table);
    Lake.append(table, rows(10, 30));

    assertThatThrownBy(() -> inPlace().distinct("kind").rebalance())
        .hasMessageContaining("add 'bucket(2,id)'");
    assertThat(inPlace().distinct().rebalance().droppedRows()).isEqualTo(20);

    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(once);
    assertThat(table.currentSnapshot().operation()).isEqualTo("overwrite");
    long snapshot = table.currentSnapshot().snapshotId();
    inPlace().distinct("id").rebalance();
    table.refresh();
    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(snapshot);
  }

  @Test
  void dropsAFileWhoseRowsAreAllDeleted() throws IOException {
    Table table = create(SCHEMA, PartitionSpec.unpartitioned(), 2);
    Lake.append(table, rows(0, 5));
    Lake.deleteEqual(table, List.of("id"), rows(0, 5));
    assertCompacts(table, 0);
    assertThat(dev.divvy.table.Table.read(divvy, folder.toString()).schema().names())
        .containsExactly("id", "kind", "at");
  }

  @Test
  void keepsTheDeletesOfPartitionsThatWereNotChosen() throws IOException {
    Table table = filled(PartitionSpec.builderFor(SCHEMA).identity("kind").build(), 2);
    Lake.deleteEqual(table, List.of("id"), rows(0, 1));
    Lake.deleteEqual(table, List.of("id"), rows(2, 3));
    inPlace().options(ReadOptions.defaults().where("kind = a")).rebalance();
    assertThat(Lake.rows(table)).hasSize(58);
    assertThat(Lake.files(table)).hasSize(1 + 3 * 3);
    assertThat(table.currentSnapshot().summary()).containsEntry("total-delete-files", "1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"year", "month", "day", "hour", "bucket", "truncate", "kind", "at", "none"})
  void newFilesFollowTheCurrentSpec(String transform) throws IOException {
    Table table = filled(PartitionSpec.builderFor(SCHEMA).bucket("kind", 2).build(), 2);
    UpdatePartitionSpec update = table.updateSpec().removeField("kind_bucket");
    switch (transform) {
      case "year" -> update.addField(Expressions.year("at"));
      case "month" -> update.addField(Expressions.month("at"));
      case "day" -> update.addField(Expressions.day("at"));
      case "hour" -> update.addField(Expressions.hour("at"));
      case "bucket" -> update.addField(Expressions.bucket("at", 3));
      case "truncate" -> update.addField(Expressions.truncate("id", 25));
      case "none" -> {}
      default -> update.addField(transform);
    }
    update.commit();
    Lake.append(table, rows(60, 64));
    Set<List<Object>> expected =
        rows(0, 64).stream()
            .map(row -> valuesOf(Lake.partitionOf(table, row)))
            .collect(Collectors.toSet());
    assertCompacts(table, expected.size());
    assertThat(Lake.files(table))
        .allMatch(file -> file.specId() == table.spec().specId())
        .map(file -> valuesOf(file.partition()))
        .containsExactlyInAnyOrderElementsOf(expected);
    for (Record row : rows(1, 8)) {
      assertThat(Lake.rows(table, Expressions.equal("id", row.get(0)))).containsExactly(row);
    }
  }

  private static List<Object> valuesOf(StructLike partition) {
    return IntStream.range(0, partition.size())
        .mapToObj(i -> partition.get(i, Object.class))
        .toList();
  }

  @Test
  void findsColumnsByIdThroughRenamesDropsWideningAndDefaults() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 3);
    table
        .updateSchema()
        .renameColumn("at", "then")
        .deleteColumn("kind")
        .updateColumn("id", Types.LongType.get())
        .commit();
    table
        .updateSchema()
        .addColumn("kind", Types.StringType.get())
        .addColumn("at", Types.IntegerType.get(), Literal.of(7))
        .moveFirst("at")
        .commit();
    Lake.append(table, List.of(Lake.row(table.schema(), null, 1L << 40, null, "new")));
    assertThat(Lake.rows(table))
        .filteredOn(row -> Objects.equals(row.getField("at"), 7))
        .hasSize(60);
    assertCompacts(table, 1);
  }

  @Test
  void keepsEveryTypeAndStatesWhatIcebergWouldOfIt() throws IOException {
    Types.StructType point =
        Types.StructType.of(
            required(20, "x", Types.FloatType.get()), optional(21, "y", Types.StringType.get()));
    Table table =
        create(
            new Schema(
                required(1, "flag", Types.BooleanType.get()),
                optional(2, "score", Types.DoubleType.get()),
                optional(3, "small", Types.DecimalType.of(5, 2)),
                optional(4, "wide", Types.DecimalType.of(30, 4)),
                optional(5, "day", Types.DateType.get()),
                optional(6, "time", Types.TimeType.get()),
                optional(7, "local", Types.TimestampType.withoutZone()),
                optional(8, "fine", Types.TimestampNanoType.withZone()),
                optional(9, "uuid", Types.UUIDType.get()),
                optional(10, "bytes", Types.BinaryType.get()),
                optional(11, "a b.c", Types.StringType.get()),
                optional(12, "point", point),
                optional(13, "list", Types.ListType.ofRequired(30, Types.LongType.get())),
                optional(
                    14,
                    "map",
                    Types.MapType.ofOptional(
                        31, 32, Types.StringType.get(), Types.IntegerType.get()))),
            PartitionSpec.unpartitioned(),
            3);
    List<Record> all = new ArrayList<>();
    for (int i = -2; i < 3; i++) {
      Record inner =
          GenericRecord.create(table.schema().findType("point").asStructType())
              .copy("x", i == 1 ? Float.NaN : i + 0.5f, "y", i == 0 ? null : "y" + i);
      List<Record> some =
          List.of(
              Lake.row(
                  table.schema(),
                  i > 0,
                  i == 2 ? Double.NaN : i * 1e300 + 1,
                  BigDecimal.valueOf(i, 2),
                  new BigDecimal("1e22").setScale(4).multiply(BigDecimal.valueOf(i)),
                  LocalDate.of(1500 + 200 * i, 1, 1),
                  LocalTime.of(5 + i, 0),
                  LocalDateTime.of(1970 + i, 1, 1, 0, 0, 0, 1000),
                  OffsetDateTime.parse("2020-01-01T00:00:00.000000001Z").plusDays(i),
                  new UUID(i + 5, i),
                  ByteBuffer.wrap(("a long run of bytes " + i).getBytes(UTF_8)),
                  i + " é and a text of more than sixteen characters",
                  inner,
                  List.of((long) i),
                  Map.of("k", i)),
              Lake.row(table.schema(), true));
      Lake.append(table, some);
      all.addAll(some);
    }
    assertCompacts(table, 1);
    DataFile ours = Lake.files(table).get(0);
    table.newDelete().deleteFile(ours).commit();
    Lake.append(table, all);
    DataFile theirs = Lake.files(table).get(0);
    assertThat(ours.valueCounts()).isEqualTo(theirs.valueCounts());
    assertThat(ours.nullValueCounts()).isEqualTo(theirs.nullValueCounts());
    assertThat(ours.nanValueCounts()).isEqualTo(theirs.nanValueCounts()).isNotEmpty();
    assertThat(ours.lowerBounds()).isEqualTo(theirs.lowerBounds()).hasSize(13);
    assertThat(ours.upperBounds()).isEqualTo(theirs.upperBounds());
    assertThat(ours.columnSizes().keySet()).isEqualTo(theirs.columnSizes().keySet());
  }

  /** A new codec leaves the row group as it is, so its footer cannot say how many NaNs it has. */
  @Test
  void statesWhatIcebergWouldOfARowGroupThatIsCopied() throws IOException {
    Schema schema =
        new Schema(
            required(1, "id", Types.IntegerType.get()),
            optional(2, "score", Types.DoubleType.get()));
    Table table = create(schema, PartitionSpec.unpartitioned(), 2);
    Lake.append(
        table,
        List.of(
            Lake.row(schema, 1, 2.5),
            Lake.row(schema, 2, Double.NaN),
            Lake.row(schema, 3),
            Lake.row(schema, 4, -1.5)));
    DataFile theirs = Lake.files(table).get(0);

    inPlace().compression(Compression.SNAPPY).rebalance();

    DataFile ours = Lake.files(table).get(0);
    assertThat(ours.location()).isNotEqualTo(theirs.location());
    assertThat(ours.nanValueCounts()).isEqualTo(Map.of(2, 1L));
    assertThat(ours.nullValueCounts()).isEqualTo(theirs.nullValueCounts());
    assertThat(ours.lowerBounds()).isEqualTo(theirs.lowerBounds()).hasSize(2);
    assertThat(ours.upperBounds()).isEqualTo(theirs.upperBounds());
    assertThat(ours.splitOffsets()).containsExactly(4L);
  }

  @Test
  void honoursTheSortOrderTheCodecAndTheMetricsOfTheTable() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 2);
    table.replaceSortOrder().desc("id").commit();
    table
        .updateProperties()
        .set("write.parquet.compression-codec", "gzip")
        .set("write.metadata.metrics.column.kind", "none")
        .commit();
    assertCompacts(table, 1);
    DataFile file = Lake.files(table).get(0);
    assertThat(Lake.rows(table))
        .map(row -> (Integer) row.get(0))
        .isSortedAccordingTo(Comparator.reverseOrder());
    assertThat(file.sortOrderId()).isEqualTo(table.sortOrder().orderId());
    assertThat(file.lowerBounds()).containsOnlyKeys(1, 3);
    assertThat(
            dev.divvy.table.Table.read(divvy, folder.toString())
                .inspect()
                .structure()
                .orElseThrow()
                .codecs())
        .containsExactly("gzip");
  }

  @Test
  void sortsOnceAsAsked() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 2);
    inPlace().sortBy("at desc", "id").rebalance(Target.rows(20));
    inPlace().sortBy("at desc", "id").rebalance(Target.rows(20));
    assertThat(Lake.rows(table)).containsExactlyInAnyOrderElementsOf(rows(0, 60));
    assertThat(table.snapshots()).hasSize(4);
    assertThat(Lake.files(table)).hasSize(3).allMatch(file -> file.sortOrderId() == 0);
  }

  @Test
  void aDryRunWritesNothing() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 2);
    assertThat(inPlace().dryRun(true).rebalance().output().files()).hasSize(1);
    assertThat(Lake.files(table)).hasSize(3);
    assertThat(Lake.written(table)).isEmpty();
  }

  @Test
  void aMissingFileFailsItsPartitionAlone() throws IOException {
    Table table = filled(PartitionSpec.builderFor(SCHEMA).identity("kind").build(), 2);
    String gone = Lake.files(table).get(0).location();
    table.io().deleteFile(gone);
    assertThatThrownBy(inPlace()::rebalance)
        .isInstanceOf(PartialFailureException.class)
        .hasMessageContaining(gone + " is missing");
    assertThat(Lake.files(table)).hasSize(3 + 3);
    assertThat(Lake.written(table)).hasSize(3);
  }

  @Test
  void refusesByNameWhatItCannotKeep() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 3);
    DataFile orc =
        DataFiles.builder(table.spec())
            .withPath(folder + "/data/a.orc")
            .withRecordCount(1)
            .withFileSizeInBytes(9)
            .build();
    table.newAppend().appendFile(orc).commit();
    assertThatThrownBy(inPlace()::rebalance)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("files in the format ORC");
    assertThat(Lake.written(table)).isEmpty();
  }

  @Test
  void aColumnOfUnknownTypeIsNullAndIsNotStored() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 3);
    table.updateSchema().addColumn("nothing", Types.UnknownType.get()).commit();
    assertCompacts(table, 1);
    assertThat(
            dev.divvy.table.Table.read(divvy, folder.toString())
                .filter(row -> row.get("nothing") == null)
                .count())
        .isEqualTo(60);
    assertThat(Lake.files(table).get(0).columnSizes()).containsOnlyKeys(1, 2, 3);
  }

  @ParameterizedTest
  @CsvSource({".hoodie/hoodie.properties, Hudi", "schema/schema-0, Paimon"})
  void readsButDoesNotCompactATableThatAnotherSystemHasToo(String file, String system)
      throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 2);
    Files.createDirectories(folder.resolve(file).getParent());
    Files.createFile(folder.resolve(file));
    assertThatThrownBy(inPlace()::rebalance)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("is also a " + system + " table");
    assertThat(Lake.written(table)).isEmpty();
    assertThat(dev.divvy.table.Table.read(divvy, folder.toString()).count()).isEqualTo(60);
  }

  @Test
  void refusesToWriteThroughACopyOfTheFolder(@TempDir Path copy) throws IOException {
    filled(PartitionSpec.unpartitioned(), 2);
    org.apache.commons.io.FileUtils.copyDirectory(folder.toFile(), copy.toFile());
    assertThatThrownBy(InPlace.of(divvy, copy.toString())::rebalance)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("describes the table at " + folder);
  }

  @Test
  void plansAHundredThousandFilesInASmallHeap() throws IOException {
    Table table = filled(PartitionSpec.builderFor(SCHEMA).identity("kind").build(), 2);
    DataFile model = Lake.files(table).get(0);
    for (int commit = 0; commit < 10; commit++) {
      AppendFiles append = table.newFastAppend();
      Stream.generate(UUID::randomUUID)
          .limit(10_000)
          .forEach(
              id ->
                  append.appendFile(
                      DataFiles.builder(table.spec())
                          .copy(model)
                          .withPath(folder + "/data/" + id + ".parquet")
                          .withFileSizeInBytes(500 << 20)
                          .build()));
      append.commit();
    }
    WriteResult result = inPlace().rebalance();
    assertThat(result.untouched()).hasSize(100_000);
    assertThat(result.output().rows()).isEqualTo(60);
  }

  @Test
  void clustersOnce() throws IOException {
    Table table = filled(PartitionSpec.unpartitioned(), 2);
    inPlace().clusterBy("id", "kind").rebalance(Target.rows(15));
    inPlace().clusterBy("id", "kind").rebalance(Target.rows(15));
    assertThat(Lake.files(table)).hasSize(4);
    assertThat(table.snapshots()).hasSize(4);
  }

  @Test
  void inspectAdvisesToCompactWhereTheTableLies() throws IOException {
    Table table = filled(PartitionSpec.builderFor(SCHEMA).hour("at").build(), 2);
    Lake.deleteEqual(table, List.of("id"), rows(1, 2));
    List<Finding> findings =
        dev.divvy.table.Table.read(divvy, folder.toString()).inspect().findings();
    assertThat(findings).map(Finding::kind).contains(Finding.Kind.DELETED_ROWS);
    assertThat(findings)
        .filteredOn(found -> found.remedy() != null)
        .isNotEmpty()
        .allMatch(
            found ->
                found.remedy().command().subList(0, 2).equals(List.of("rebalance", "--in-place")));
  }
}
