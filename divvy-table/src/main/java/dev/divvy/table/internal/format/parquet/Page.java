package dev.divvy.table.internal.format.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.CRC32;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/**
 * One page as it lies in a file: its header, and its body still compressed. A large body is left in
 * the file, and {@link Pages#bodyOf} reads it.
 */
final class Page {
  private static final Scratch PLAIN = new Scratch();

  final PageHeader header;
  final CompressionCodec codec;
  final byte[] bytes;

  /** Where in {@link #bytes} the header starts, the body starts, and the body ends. */
  final int start;

  final int body;
  final int end;

  /** Where in the file a body lies that was not read, or else -1. */
  final long position;

  Page(PageHeader header, CompressionCodec codec, byte[] bytes, int start, int body) {
    this(header, codec, bytes, start, body, -1);
  }

  Page(
      PageHeader header, CompressionCodec codec, byte[] bytes, int start, int body, long position) {
    this.header = header;
    this.codec = codec;
    this.bytes = bytes;
    this.start = start;
    this.body = body;
    this.position = position;
    this.end = body + (isLoaded() ? header.getCompressed_page_size() : 0);
  }

  boolean isLoaded() {
    return position < 0;
  }

  /** With its header. */
  int storedBytes() {
    return body - start + header.getCompressed_page_size();
  }

  boolean isData() {
    return header.getType() == PageType.DATA_PAGE || header.getType() == PageType.DATA_PAGE_V2;
  }

  int entries() {
    return !isData()
        ? 0
        : header.getType() == PageType.DATA_PAGE
            ? header.getData_page_header().getNum_values()
            : header.getData_page_header_v2().getNum_values();
  }

  /** Of a data page's values. */
  Encoding encoding() {
    return header.getType() == PageType.DATA_PAGE
        ? header.getData_page_header().getEncoding()
        : header.getData_page_header_v2().getEncoding();
  }

  boolean hasIds() {
    return encoding() == Encoding.PLAIN_DICTIONARY || encoding() == Encoding.RLE_DICTIONARY;
  }

  /** Whether its levels are packed in the oldest form, which states no length. */
  boolean hasOldLevels(LeafColumn leaf) {
    DataPageHeader first =
        header.getType() == PageType.DATA_PAGE ? header.getData_page_header() : null;
    return first != null
        && ((leaf.maxDef() > 0 && first.getDefinition_level_encoding() != Encoding.RLE)
            || (leaf.maxRep() > 0 && first.getRepetition_level_encoding() != Encoding.RLE));
  }

  /** It must be loaded. */
  ByteBuffer body() {
    return ByteBuffer.wrap(bytes, body, end - body);
  }

  static int checksum(ByteBuffer body) {
    CRC32 crc = new CRC32();
    crc.update(body.duplicate());
    return (int) crc.getValue();
  }

  /**
   * The same page under another codec. The second version keeps its levels outside the compression.
   * It must be loaded.
   */
  Page recompressed(CompressionCodec other) throws IOException {
    DataPageHeaderV2 second =
        header.getType() == PageType.DATA_PAGE_V2 ? header.getData_page_header_v2() : null;
    if (second != null && !second.isIs_compressed()) {
      return new Page(header, other, bytes, start, body);
    }
    int levels =
        second == null
            ? 0
            : second.getRepetition_levels_byte_length() + second.getDefinition_levels_byte_length();
    int size = header.getUncompressed_page_size() - levels;
    byte[] plain = PLAIN.get(size);
    Codecs.decompress(
        codec,
        bytes,
        body + levels,
        Objects.checkIndex(end - body - levels, end - body + 1),
        plain,
        size);
    ByteBuffer packed = Codecs.deflate(other, plain, 0, size, isData() && hasIds());
    CRC32 crc = new CRC32();
    crc.update(bytes, body, levels);
    crc.update(packed.duplicate());
    PageHeader changed =
        header
            .deepCopy()
            .setCompressed_page_size(levels + packed.remaining())
            .setCrc((int) crc.getValue());
    byte[] head = Thrift.toBytes(changed);
    ByteBuffer all = ByteBuffer.allocate(head.length + changed.getCompressed_page_size());
    return new Page(
        changed, other, all.put(head).put(bytes, body, levels).put(packed).array(), 0, head.length);
  }
}
