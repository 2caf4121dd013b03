package dev.divvy.table;

import static dev.divvy.table.ParquetJava.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Target;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages that are streamed or spilled give the rows that parquet-java reads from them at once. */
class ParquetLargePagesTest extends ParquetFixture {
  private static final String FIELDS =
      "required int32 id; optional binary text (STRING); repeated int64 numbers;";

  /** 26 MB of text with nulls between, and one value that is longer than a streamed part. */
  private static List<List<Object>> texts() {
    return numbered(
        1500,
        i ->
            list(
                i,
                i % 7 == 3 ? null : (i + " ").repeat(i == 700 ? 400_000 : 4500),
                Collections.nCopies(i % 5, (long) i)));
  }

  private void write(List<List<Object>> rows, CompressionCodecName codec, boolean hasDictionary)
      throws IOException {
    ParquetJava.write(
        in(1),
        FIELDS,
        rows,
        writer ->
            writer
                .withCompressionCodec(codec)
                .withPageSize(1 << 30)
                .withDictionaryPageSize(1 << 30)
                .withDictionaryEncoding(hasDictionary));
  }

  private void assertEveryWayKeepsTheRows() throws IOException {
    List<String> rows = ParquetJava.rows(in(1));
    assertSame(input().write().parquet(out()), rows);
    assertSame(
        input().rebalance(Target.partitions(3)).write().compression(Compression.LZ4).parquet(out()),
        rows);
    assertSame(
        input().filter(row -> true).write().compression(Compression.LZ4).parquet(out()), rows);
  }

  /** A failure would otherwise print every row. */
  private static void assertSame(WriteResult written, List<String> rows) throws IOException {
    assertThat(ParquetJava.rows(written).stream().map(String::hashCode).toList())
        .isEqualTo(rows.stream().map(String::hashCode).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNCOMPRESSED", "SNAPPY", "ZSTD", "GZIP"})
  void aLargePageOfText(CompressionCodecName codec) throws IOException {
    write(texts(), codec, false);

    assertEveryWayKeepsTheRows();
  }

  @Test
  void aLargePageOfLists() throws IOException {
    write(
        numbered(
            900, i -> list(i, null, LongStream.range(i, i + (i % 9) * 1000L).boxed().toList())),
        CompressionCodecName.ZSTD,
        false);
    Table table = input();

    assertThat(table.rows().map(row -> row.values().get(2).hashCode()).collect())
        .isEqualTo(
            IntStream.range(0, 900)
                .mapToObj(i -> LongStream.range(i, i + (i % 9) * 1000L).boxed().toList().hashCode())
                .toList());
  }

  @Test
  void aLargeDictionary() throws IOException {
    List<List<Object>> rows = new ArrayList<>(texts());
    rows.addAll(texts().subList(600, 900));
    write(rows, CompressionCodecName.ZSTD, true);
    assertThat(
            ParquetJava.footer(in(1))
                .getRow_groups()
                .get(0)
                .getColumns()
                .get(1)
                .getMeta_data()
                .isSetDictionary_page_offset())
        .isTrue();

    assertEveryWayKeepsTheRows();
  }

  @Test
  void damageInAPageThatStaysInItsFileIsRefused() throws IOException {
    write(texts(), CompressionCodecName.UNCOMPRESSED, false);
    byte[] file = Files.readAllBytes(Path.of(in(1)));
    file[file.length / 2] ^= 1;
    Files.write(Path.of(in(1)), file);

    assertRefused(() -> merged(input()), "checksum");
    assertRefused(() -> input().rows().first(), "checksum");
  }
}
