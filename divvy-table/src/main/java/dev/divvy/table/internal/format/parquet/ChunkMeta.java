package dev.divvy.table.internal.format.parquet;

import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Statistics;

/** What a footer says of one column chunk, as far as it takes to find and to read its pages. */
final class ChunkMeta {
  private static final int HAS_TYPE_CODEC_SIZES_AND_OFFSET = 0b10_1111_0010;

  private final byte[] footer;
  private final int position;
  private int statisticsAt = -1;

  int type = -1;
  CompressionCodec codec = CompressionCodec.UNCOMPRESSED;
  long entries;
  long bytes;
  long decompressedBytes;

  /** Of its first page. */
  long start;

  /**
   * Whether values may leave out the start that they share, and so be far larger than its pages.
   */
  boolean sharesPrefixes;

  boolean hasBloomFilter;
  List<KeyValue> keyValues = List.of();

  /** The file that holds it, if that is named. */
  String path = "";

  ChunkMeta(ThriftReader in) {
    this.footer = in.bytes;
    this.position = in.position;
    for (int id = 0; (id = in.field(id)) != 0; ) {
      switch (id) {
        case 1 -> path = in.text();
        case 3 -> readMetadata(in);
        default -> in.skip();
      }
    }
  }

  private void readMetadata(ThriftReader in) {
    long dictionary = 0;
    int seen = 0;
    for (int id = 0; (id = in.field(id)) != 0; seen |= 1 << id) {
      switch (id) {
        case 1 -> type = (int) in.number();
        case 2 -> {
          for (int left = in.list(); left > 0; left--) {
            sharesPrefixes |= in.number() == Encoding.DELTA_BYTE_ARRAY.getValue();
          }
        }
        case 4 -> codec = codecOf((int) in.number());
        case 5 -> entries = in.number();
        case 6 -> decompressedBytes = in.number();
        case 7 -> bytes = in.number();
        case 8 -> keyValues = in.structures(KeyValue::new);
        case 9 -> start = in.number();
        case 11 -> dictionary = in.number();
        case 12 -> {
          statisticsAt = in.position;
          in.skip();
        }
        case 14 -> hasBloomFilter = in.number() > 0;
        default -> in.skip();
      }
    }
    if ((~seen & HAS_TYPE_CODEC_SIZES_AND_OFFSET) != 0) {
      throw new IllegalArgumentException("a required field is missing");
    }
    // Some writers give 0 for a dictionary that is not there.
    start = dictionary > 0 && (dictionary < start || start <= 0) ? dictionary : start;
  }

  private static CompressionCodec codecOf(int number) {
    CompressionCodec codec = CompressionCodec.findByValue(number);
    if (codec == null) {
      throw new IllegalArgumentException("a codec is unknown");
    }
    return codec;
  }

  boolean hasStatistics() {
    return statisticsAt >= 0 && footer[statisticsAt] != 0;
  }

  /** None of their fields is set if it has none. */
  Statistics statistics() {
    Statistics found =
        statisticsAt < 0
            ? null
            : new Thrift(footer, statisticsAt, footer.length).read(new Statistics());
    return found == null ? new Statistics() : found;
  }

  /** All that the footer says of it. */
  ColumnChunk parse(ParquetFile file) {
    ColumnChunk chunk = new Thrift(footer, position, footer.length).read(new ColumnChunk());
    if (chunk == null) {
      throw file.unreadableFooter();
    }
    return chunk;
  }
}
