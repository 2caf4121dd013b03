package dev.divvy.table;

import static dev.divvy.table.ParquetJava.firstChunk;
import static dev.divvy.table.ParquetJava.list;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.lz4.Lz4Compressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.GeometryType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

/** What other writers have put in their footers and pages, and parquet-java no longer does. */
class ParquetOdditiesTest extends ParquetFixture {
  private static final String REQUIRED = "required int32 v;";
  private static final List<String> ONE_TO_THREE = List.of("{v=1}", "{v=2}", "{v=3}");
  private static final byte[] PLAIN_ONE_TO_THREE = plain(1, 2, 3);

  private record RawPage(PageHeader header, Binary body) {}

  static Stream<Consumer<FileMetaData>> oddFooters() {
    return Stream.of(
        footer -> footer.setNum_rows(0),
        footer -> footer.setColumn_orders(null).setCreated_by(null),
        footer ->
            footer
                .getRow_groups()
                .get(0)
                .getColumns()
                .get(1)
                .getMeta_data()
                .setDictionary_page_offset(0),
        footer -> {
          // The dictionary is not requested, and its header is not counted.
          ColumnMetaData chunk = firstChunk(footer.setCreated_by("parquet-mr"));
          chunk.setData_page_offset(4).unsetDictionary_page_offset();
          chunk.setTotal_compressed_size(chunk.getTotal_compressed_size() - 15);
        });
  }

  @ParameterizedTest
  @MethodSource("oddFooters")
  void aFooterThatMisleads(Consumer<FileMetaData> edit) throws IOException {
    ParquetJava.write(
        in(1),
        "required binary s (STRING); required int32 v;",
        numbered(30, i -> list("word", i)),
        writer -> writer.withDictionaryEncoding("v", false));
    List<String> rows = ParquetJava.rows(in(1));
    ParquetJava.editFooter(in(1), edit);

    assertSurvives(rows);
  }

  @Test
  void aLogicalTypeOfALaterReleaseIsKept() throws IOException {
    String unknown = writeWithLogicalType(1, 9);

    String joined = merged(input().union(input()));

    assertThat(Files.readString(Path.of(joined), ISO_8859_1)).contains(unknown);
    assertThat(firstChunk(ParquetJava.footer(joined)).getStatistics().isSetMin_value()).isFalse();
    assertThat(values(Table.read(divvy, joined)))
        .extracting(row -> new String((byte[]) row.get(0), UTF_8))
        .containsExactly("a", "a");
  }

  @Test
  void twoUnknownTypesAreNotTakenForOne() throws IOException {
    writeWithLogicalType(1, 40);
    writeWithLogicalType(2, 41);

    assertRefused(() -> merged(input()), "2.parquet", "'v'", "does not know");
  }

  /** Gives the type another number in Thrift's union, and returns the bytes that now say so. */
  private String writeWithLogicalType(int file, int number) throws IOException {
    Path path = Path.of(ParquetJava.write(in(file), "required binary v;", list("a")));
    ParquetJava.editFooter(
        in(file),
        footer ->
            footer.getSchema().get(1).setLogicalType(LogicalType.GEOMETRY(new GeometryType())));
    String unknown = "\f" + (char) (2 * number) + "\0\0";
    Files.writeString(
        path,
        Files.readString(path, ISO_8859_1).replace("\f" + (char) (2 * 17) + "\0\0", unknown),
        ISO_8859_1);
    return unknown;
  }

  @Test
  void geometriesKeepTheirSystemAndGetNoBounds() throws IOException {
    byte[] point =
        ParquetJava.littleEndian(21).put((byte) 1).putInt(1).putDouble(30).putDouble(10).array();
    ParquetJava.write(in(1), "required binary v;", list((Object) point));
    ParquetJava.editFooter(
        in(1),
        footer ->
            footer
                .getSchema()
                .get(1)
                .setLogicalType(LogicalType.GEOMETRY(new GeometryType().setCrs("srid:5070"))));

    FileMetaData joined = ParquetJava.footer(merged(input().union(input())));

    assertThat(joined.getSchema()).isEqualTo(ParquetJava.footer(in(1)).getSchema());
    assertThat(firstChunk(joined).getStatistics().isSetMin_value()).isFalse();
  }

  @Test
  void gzipOfSeveralMembers() throws IOException {
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    for (byte[] part : List.of(plain(1, 2), plain(3))) {
      try (OutputStream gzip = new GZIPOutputStream(members)) {
        gzip.write(part);
      }
    }
    writePages(REQUIRED, CompressionCodec.GZIP, 3, firstVersion(3, 12, members.toByteArray()));

    assertSurvives(ONE_TO_THREE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lz4InHadoopsFramesOrBare(boolean framed) throws IOException {
    byte[] body = framed ? join(frame(plain(1, 2)), frame(plain(3))) : lz4(PLAIN_ONE_TO_THREE);
    writePages(REQUIRED, CompressionCodec.LZ4, 3, firstVersion(3, 12, body));

    assertSurvivesDecoding(ONE_TO_THREE);
  }

  @Test
  void brotli() throws IOException {
    byte[] storedBlockOf12 = {(byte) (11 << 4), 0, 0x10};
    writePages(
        REQUIRED,
        CompressionCodec.BROTLI,
        3,
        firstVersion(3, 12, join(storedBlockOf12, PLAIN_ONE_TO_THREE, new byte[] {3})));

    assertSurvivesDecoding(ONE_TO_THREE);
  }

  @Test
  void aPageThatClaimsAGigabyteIsCopiedAndRefusedWhenItIsRead() throws IOException {
    writePages(REQUIRED, CompressionCodec.BROTLI, 3, firstVersion(3, 1 << 30, new byte[9]));

    assertThat(firstChunk(ParquetJava.footer(merged(input()))).getCodec())
        .isEqualTo(CompressionCodec.BROTLI);
    assertRefused(() -> values(input()), "1.parquet", "corrupt");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void secondVersionPagesWithNoValues(boolean compressedNothing) throws IOException {
    byte[] threeNulls = {3 << 1, 0};
    byte[] body = join(threeNulls, compressedNothing ? Snappy.compress(new byte[0]) : new byte[0]);
    writePages(
        "optional int32 v;",
        CompressionCodec.SNAPPY,
        3,
        secondVersion(new DataPageHeaderV2(3, 3, 3, Encoding.PLAIN, 2, 0), 2, body));

    assertSurvivesDecoding(List.of("{}", "{}", "{}"));
  }

  @Test
  void aCompressedPageThatSaysItIsNot() throws IOException {
    DataPageHeaderV2 header =
        new DataPageHeaderV2(3, 0, 3, Encoding.PLAIN, 0, 0).setIs_compressed(false);
    writePages(
        REQUIRED,
        CompressionCodec.SNAPPY,
        3,
        secondVersion(header, 12, Snappy.compress(PLAIN_ONE_TO_THREE)));

    assertSurvives(ONE_TO_THREE);
  }

  @Test
  void aRowThatRunsOnIntoTheNextPage() throws IOException {
    // The first page is one run of 4,096 rows, and so is large enough to be taken over whole.
    byte[] first = join(new byte[] {-128, 64, 0, -128, 64, 1}, plain(new int[4096]));
    byte[] second = join(new byte[] {1 << 1, 1, 1 << 1, 1}, plain(7));
    writePages(
        "repeated int32 v;",
        CompressionCodec.UNCOMPRESSED,
        4096,
        secondVersion(
            new DataPageHeaderV2(4096, 0, 4096, Encoding.PLAIN, 3, 3), first.length, first),
        secondVersion(new DataPageHeaderV2(1, 0, 0, Encoding.PLAIN, 2, 2), second.length, second));
    List<String> rows = new ArrayList<>(Collections.nCopies(4095, "{v=0}"));
    rows.add("{v=0 v=7}");

    assertSurvivesDecoding(rows);
  }

  @Test
  void levelsInTheOldestEncoding() throws IOException {
    RawPage page = firstVersion(3, 9, join(new byte[] {(byte) 0b1010_0000}, plain(1, 3)));
    page.header().getData_page_header().setDefinition_level_encoding(Encoding.BIT_PACKED);
    writePages("optional int32 v;", CompressionCodec.UNCOMPRESSED, 3, page);

    assertSurvives(List.of("{v=1}", "{}", "{v=3}"));
  }

  @Test
  void splitByteStreamsOfIntegers() throws IOException {
    RawPage page = firstVersion(3, 12, Arrays.copyOf(new byte[] {1, 2, 3}, 12));
    page.header().getData_page_header().setEncoding(Encoding.BYTE_STREAM_SPLIT);
    writePages(REQUIRED, CompressionCodec.UNCOMPRESSED, 3, page);

    assertSurvives(ONE_TO_THREE);
  }

  private void assertSurvives(List<String> rows) throws IOException {
    assertThat(ParquetJava.rows(merged(input()))).isEqualTo(rows);
    assertSurvivesDecoding(rows);
  }

  /** Leaves out the copy, for pages that parquet-java itself cannot read. */
  private void assertSurvivesDecoding(List<String> rows) throws IOException {
    WriteResult joined = input().union(input()).coalesce(1).write().parquet(out());

    assertThat(ParquetJava.rows(joined))
        .isEqualTo(Stream.concat(rows.stream(), rows.stream()).toList());
    ParquetAudit.check(joined);
    assertThat(ParquetJava.rows(input().rebalance(3).write().parquet(out()))).isEqualTo(rows);
  }

  /** Puts these pages in the place of those of a file with one column of integers. */
  private void writePages(String field, CompressionCodec codec, int rows, RawPage... pages)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    long entries = 0;
    for (RawPage page : pages) {
      PageHeader header = page.header();
      Util.writePageHeader(header, bytes);
      bytes.writeBytes(page.body().getBytes());
      entries +=
          header.isSetData_page_header()
              ? header.getData_page_header().getNum_values()
              : header.getData_page_header_v2().getNum_values();
    }
    ColumnMetaData chunk =
        new ColumnMetaData(
            org.apache.parquet.format.Type.INT32,
            List.of(Encoding.PLAIN),
            List.of("v"),
            codec,
            entries,
            bytes.size(),
            bytes.size(),
            4);
    RowGroup group =
        new RowGroup(List.of(new ColumnChunk(0).setMeta_data(chunk)), bytes.size(), rows);
    FileMetaData footer = ParquetJava.footer(ParquetJava.write(in(1), field));
    ParquetJava.writeRaw(
        in(1), bytes.toByteArray(), footer.setNum_rows(rows).setRow_groups(List.of(group)));
  }

  private static RawPage firstVersion(int entries, int decompressed, byte[] body) {
    return new RawPage(
        new PageHeader(PageType.DATA_PAGE, decompressed, body.length)
            .setData_page_header(
                new DataPageHeader(entries, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
        Binary.fromConstantByteArray(body));
  }

  private static RawPage secondVersion(DataPageHeaderV2 header, int decompressed, byte[] body) {
    return new RawPage(
        new PageHeader(PageType.DATA_PAGE_V2, decompressed, body.length)
            .setData_page_header_v2(header),
        Binary.fromConstantByteArray(body));
  }

  private static byte[] plain(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length);
    bytes.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().put(values);
    return bytes.array();
  }

  private static byte[] lz4(byte[] bytes) {
    byte[] packed = new byte[100];
    return Arrays.copyOf(
        packed, new Lz4Compressor().compress(bytes, 0, bytes.length, packed, 0, packed.length));
  }

  private static byte[] frame(byte[] bytes) {
    return join(
        ByteBuffer.allocate(8).putInt(bytes.length).putInt(lz4(bytes).length).array(), lz4(bytes));
  }

  private static byte[] join(byte[]... parts) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    Stream.of(parts).forEach(joined::writeBytes);
    return joined.toByteArray();
  }
}
