package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Target;
import dev.divvy.report.Finding;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Row groups, footers and file sizes. */
class ParquetLayoutTest extends ParquetFixture {
  private static final String ID = "required int64 id;";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void largeRowGroupsAreCopiedWithAllThatDescribesThem(boolean statesFilterLength)
      throws IOException {
    List<SortingColumn> sorting = List.of(new SortingColumn(0, false, true));
    ParquetJava.write(in(1), ID, list(-2L));
    ParquetJava.write(in(2), ID, list(-1L));
    ParquetJava.write(
        in(3),
        ID,
        numbered(100_000, i -> list((long) i)),
        writer -> writer.withBloomFilterEnabled(true).withWriterVersion(WriterVersion.PARQUET_2_0));
    ParquetJava.editFooter(
        in(3),
        footer -> {
          footer.getRow_groups().get(0).setSorting_columns(sorting);
          ParquetJava.firstChunk(footer).setBloom_filter_lengthIsSet(statesFilterLength);
        });

    WriteResult result = input().coalesce(1).write().parquet(out());

    String path = ParquetJava.paths(result).get(0);
    List<RowGroup> groups = ParquetJava.footer(path).getRow_groups();
    assertThat(groups).extracting(RowGroup::getNum_rows).containsExactly(2L, 100_000L);
    assertThat(groups).extracting(RowGroup::getSorting_columns).containsExactly(sorting, sorting);
    assertThat(groups.get(1).getColumns().get(0).getMeta_data().getEncodings())
        .contains(Encoding.DELTA_BINARY_PACKED);
    ParquetAudit.check(result);
    try (ParquetFileReader reader = ParquetJava.open(path)) {
      BloomFilter filter = reader.readBloomFilter(reader.getRowGroups().get(1).getColumns().get(0));
      assertThat(LongStream.range(0, 100_000).allMatch(id -> filter.findHash(filter.hash(id))))
          .isTrue();
      assertThat(filter.findHash(filter.hash(-7L))).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(WriterVersion.class)
  void anotherCodecKeepsThePagesAndTheirIndexes(WriterVersion version) throws IOException {
    ParquetJava.write(
        in(1),
        "required int64 id; optional binary name (STRING);",
        numbered(100_000, i -> list((long) i, i % 3 == 0 ? null : "n" + i % 50)),
        writer ->
            writer.withWriterVersion(version).withCompressionCodec(CompressionCodecName.SNAPPY));

    WriteResult result = input().write().compression(Compression.ZSTD).parquet(out());

    ColumnMetaData before = ParquetJava.firstChunk(ParquetJava.footer(in(1)));
    ColumnMetaData after =
        ParquetJava.firstChunk(ParquetJava.footer(ParquetJava.paths(result).get(0)));
    assertThat(after.getCodec()).isEqualTo(CompressionCodec.ZSTD);
    assertThat(after.getEncoding_stats()).isEqualTo(before.getEncoding_stats());
    assertThat(ParquetJava.rows(result)).isEqualTo(ParquetJava.rows(in(1)));
    ParquetAudit.check(result);
  }

  @Test
  void aRowGroupThatIsTooWideToHoldIsReadInStretches() throws IOException {
    String fields =
        IntStream.range(0, 40)
            .mapToObj(i -> (i % 2 == 0 ? "optional" : "repeated") + " binary c" + i + " (STRING);")
            .collect(Collectors.joining());
    ParquetJava.write(
        in(1),
        fields,
        numbered(
            900,
            row ->
                IntStream.range(0, 40)
                    .<Object>mapToObj(
                        i -> {
                          String value = row + "." + i + "x".repeat(1500);
                          return i % 2 == 1
                              ? List.of(value, "b").subList(0, row % 3)
                              : row % 7 == 0 ? null : value;
                        })
                    .toList()),
        writer -> writer);

    assertThat(ParquetJava.rows(input().repartition(1).write().parquet(out())))
        .isEqualTo(ParquetJava.rows(in(1)));
  }

  @Test
  void farMoreFilesThanRowsCostNothing() throws IOException {
    ParquetJava.write(in(1), ID, list(1L), list(2L));

    for (Table table : List.of(input().rebalance(10_000_000), input().repartition(10_000_000))) {
      assertThat(ParquetJava.paths(table.write().overwrite().parquet(out()))).hasSize(2);
      assertThat(divvy.lastReport().stages()).allMatch(stage -> stage.partitions().size() <= 2);
    }
  }

  @Test
  void sortingColumnsOutliveACutButNotAJoinThatBreaksThem() throws IOException {
    ParquetJava.write(in(1), "required int32 a; required int32 b;", list(2, 1), list(1, 2));
    ParquetJava.editFooter(
        in(1),
        footer ->
            footer
                .getRow_groups()
                .get(0)
                .setSorting_columns(List.of(new SortingColumn(1, false, true))));
    String cut = ParquetJava.paths(input().select("b").rebalance(2).write().parquet(out())).get(1);

    assertThat(ParquetJava.footer(cut).getRow_groups().get(0).getSorting_columns())
        .containsExactly(new SortingColumn(0, false, true));
    assertThat(ParquetJava.footer(merged(input().union(input()))).getRow_groups())
        .extracting(RowGroup::getSorting_columns)
        .containsOnlyNulls();
  }

  @Test
  void aShortTailJoinsTheFullRowGroupBeforeIt() throws IOException {
    ParquetJava.write(in(0), ID, numbered(50_000, i -> list(7L)), writer -> writer);
    for (int file = 1; file < 12; file++) {
      Files.copy(Path.of(in(0)), Path.of(in(file)));
    }

    assertThat(ParquetJava.footer(merged(input())).getRow_groups())
        .extracting(RowGroup::getNum_rows)
        .containsExactly(250_000L, 350_000L);
  }

  @Test
  void entriesThatDifferAreDroppedAndReported() throws IOException {
    for (int file = 1; file <= 2; file++) {
      Map<String, String> entries = Map.of("owner", "sales", "batch", "b" + file);
      ParquetJava.write(
          in(file), ID, List.of(list(1L)), writer -> writer.withExtraMetaData(entries));
    }

    WriteResult result = input().coalesce(1).write().parquet(out());

    assertThat(ParquetJava.footer(ParquetJava.paths(result).get(0)).getKey_value_metadata())
        .contains(new KeyValue("owner").setValue("sales"))
        .extracting(KeyValue::getKey)
        .doesNotContain("batch");
    assertThat(messages(result.input(), "metadata-dropped"))
        .singleElement()
        .asString()
        .contains("'batch'")
        .doesNotContain("owner");
  }

  @Test
  void aCopyOfTheSchemaIsKeptOnlyWithThatSchema() throws IOException {
    ParquetJava.write(
        in(1),
        ID + "required int32 n;",
        List.of(list(1L, 2)),
        writer -> writer.withExtraMetaData(Map.of("parquet.avro.schema", "two columns")));

    assertThat(messages(input().write().parquet(out()).input(), "metadata-dropped")).isEmpty();
    assertThat(messages(input().select("n").write().parquet(out()).input(), "metadata-dropped"))
        .singleElement()
        .asString()
        .contains("parquet.avro.schema");
  }

  @Test
  void anEntryThatDefinesTypesAndCannotBeReadIsOnlyCopied() throws IOException {
    for (int file = 1; file <= 2; file++) {
      Map<String, String> entries = Map.of("ARROW:schema", "newer " + file);
      ParquetJava.write(
          in(file),
          ID + "required int32 n;",
          List.of(list(1L, 2)),
          writer -> writer.withExtraMetaData(entries));
    }
    Table one = Table.read(divvy, in(1));

    assertThat(ParquetJava.footer(merged(one)).getKey_value_metadata())
        .contains(new KeyValue("ARROW:schema").setValue("newer 1"));
    assertRefused(() -> merged(one.select("n")), "ARROW:schema");
    assertRefused(() -> merged(input()), "ARROW:schema", "1.parquet", "2.parquet");
  }

  @ParameterizedTest
  @CsvSource({"2, 0, 2", "1, 8, 2", "1, 9, 1", "0, 0, 0"})
  void aJoinDeclaresAsMuchOfTheOrderAsHolds(int a, int b, int columnsThatHold) throws IOException {
    List<SortingColumn> sorting =
        List.of(new SortingColumn(0, false, true), new SortingColumn(1, true, false));
    String schema = "optional int32 a; optional int32 b;";
    ParquetJava.write(in(1), schema, list(null, 1), list(1, 8));
    ParquetJava.write(in(2), schema, list(a, b), list(3, 5), list(3, null));
    for (int file = 1; file <= 2; file++) {
      ParquetJava.editFooter(
          in(file), footer -> footer.getRow_groups().get(0).setSorting_columns(sorting));
    }

    assertThat(ParquetJava.footer(merged(input())).getRow_groups().get(0).getSorting_columns())
        .isEqualTo(columnsThatHold == 0 ? null : sorting.subList(0, columnsThatHold));
  }

  @Test
  void bloomFiltersAreRebuiltForNewRowGroups() throws IOException {
    for (int file = 0; file < 3; file++) {
      int first = 1000 * file;
      ParquetJava.write(
          in(file),
          ID + "optional binary s (STRING); required int32 n;",
          numbered(1000, i -> list((long) first + i, "s" + (first + i) / 100, i)),
          writer ->
              writer
                  .withBloomFilterEnabled("id", true)
                  .withBloomFilterEnabled("s", true)
                  .withDictionaryEncoding(false));
    }

    try (ParquetFileReader reader = ParquetJava.open(merged(input()))) {
      var chunks = reader.getRowGroups().get(0).getColumns();
      BloomFilter ids = reader.readBloomFilter(chunks.get(0));
      assertThat(LongStream.range(0, 3000).allMatch(id -> ids.findHash(ids.hash(id)))).isTrue();
      assertThat(LongStream.range(3000, 6000).filter(id -> ids.findHash(ids.hash(id))).count())
          .isLessThan(90);
      BloomFilter texts = reader.readBloomFilter(chunks.get(1));
      assertThat(texts.findHash(texts.hash(org.apache.parquet.io.api.Binary.fromString("s29"))))
          .isTrue();
      assertThat(texts.findHash(texts.hash(org.apache.parquet.io.api.Binary.fromString("s30"))))
          .isFalse();
      assertThat(reader.readBloomFilter(chunks.get(2))).isNull();
    }
  }

  @Test
  void smallRowGroupsAreFoundAndJoined() throws IOException {
    ParquetJava.write(
        in(1),
        ID,
        numbered(1000, i -> list((long) i)),
        writer -> writer.withRowGroupRowCountLimit(100));

    assertThat(messages(input().inspect(), "small-row-groups"))
        .singleElement()
        .asString()
        .contains("1.parquet", "10 row groups");
    assertThat(messages(Table.read(divvy, merged(input())).inspect(), "small-row-groups"))
        .isEmpty();
  }

  /** Each file repeats one dictionary, so joined rows take far less than they did. */
  @ParameterizedTest
  @ValueSource(ints = {12_000, 30_000, 100_000})
  void aSizeHoldsOnTheBytesWritten(int size) throws IOException {
    Random random = new Random(size);
    for (int file = 0; file < 30; file++) {
      ParquetJava.write(
          in(file),
          ID + "required binary s (STRING);",
          numbered(300, i -> list(random.nextLong(), "a rather long word, number " + i % 100)),
          writer -> writer);
    }

    WriteResult result = input().rebalance(Target.bytes(size)).write().parquet(out());

    List<Long> sizes =
        ParquetJava.paths(result).stream().map(path -> Path.of(path).toFile().length()).toList();
    assertThat(sizes).allMatch(bytes -> bytes <= 1.1 * size);
    assertThat(sizes.size())
        .isLessThanOrEqualTo((int) Math.ceil(result.output().bytes().orElseThrow() / (0.9 * size)));
    assertThat(ParquetJava.rows(result)).hasSize(9000);
  }

  @ParameterizedTest
  @CsvSource({"NONE, UNCOMPRESSED", "SNAPPY, SNAPPY", "GZIP, GZIP", "ZSTD, ZSTD", "LZ4, LZ4_RAW"})
  void aChosenCompressionAppliesToWhatWouldBeCopied(Compression chosen, CompressionCodec codec)
      throws IOException {
    ParquetJava.write(
        in(1),
        ID,
        List.of(list(1L)),
        writer -> writer.withCompressionCodec(CompressionCodecName.GZIP));

    WriteResult result = input().write().compression(chosen).parquet(out());

    assertThat(
            ParquetJava.firstChunk(ParquetJava.footer(ParquetJava.paths(result).get(0))).getCodec())
        .isEqualTo(codec);
    assertThat(ParquetJava.rows(result)).containsExactly("{id=1}");
  }

  @Test
  void dataWithNoRowsKeepsItsSchema() throws IOException {
    ParquetJava.write(in(1), ID);

    WriteResult result = input().repartition(3).write().parquet(out());

    assertThat(ParquetJava.paths(result)).hasSize(1);
    assertThat(ParquetJava.schemaOf(ParquetJava.paths(result).get(0)))
        .isEqualTo(ParquetJava.schema(ID));
  }

  static Stream<List<Object>> keys() {
    return Stream.of(
        list("required int32 k (INTEGER(8,false)) = 7;", 1, 200),
        list("required int64 k (INTEGER(64,false));", 1L, -1L),
        list("optional binary k (ENUM);", "a/b", null),
        list("required int32 k (DATE);", -1, 20_000),
        list("required int64 k (TIMESTAMP(NANOS,false));", 1L, 2_000_000_001L),
        list(
            "required fixed_len_byte_array(2) k (DECIMAL(4,2));",
            new byte[] {-1, 0},
            new byte[] {0, 10}));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void flatteningRestoresTheDeclarationOfAKey(List<Object> key) throws IOException {
    ParquetJava.write(
        in(1),
        "required int32 a = 1;" + key.get(0) + "repeated int32 z;",
        list(1, key.get(1), list(5, 6)),
        list(2, key.get(2), list()),
        list(3, key.get(1), list(7)));
    String folders = out();

    WriteResult keyed = input().write().partitionBy("k").parquet(folders);
    WriteResult flat = Table.read(divvy, folders).coalesce(1).write().flatten(true).parquet(out());

    assertThat(ParquetJava.paths(keyed)).hasSize(2).allMatch(path -> path.contains("/k="));
    assertThat(ParquetJava.rows(keyed))
        .containsExactlyInAnyOrder("{a=1 z=5 z=6}", "{a=2}", "{a=3 z=7}");
    assertThat(ParquetJava.schemaOf(ParquetJava.paths(flat).get(0)).toString())
        .isEqualTo(ParquetJava.schemaOf(in(1)).toString());
    assertThat(ParquetJava.rows(flat)).containsExactlyInAnyOrderElementsOf(ParquetJava.rows(in(1)));
    ParquetAudit.check(flat);
  }

  private static List<String> messages(Inspection inspection, String kind) {
    return inspection.findings().stream()
        .filter(finding -> finding.kind().toString().equals(kind))
        .map(Finding::message)
        .toList();
  }
}
