package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Turns the pages of one chunk into vectors. Rare encodings are left to parquet-java. */
final class PageDecoder {
  static final long MAX_PAGE = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** What a message says of a larger page. */
  static final String PAST_LIMIT =
      "more than the limit of "
          + Amounts.bytes(MAX_PAGE)
          + " (an eighth of the heap, up to 512 MB)";

  private final LeafColumn leaf;
  private @Nullable ValueList dictionary;
  private @Nullable ValuesReader previous;

  /** The page that is being decoded, and the position in it. */
  private byte[] bytes = new byte[0];

  private int at;

  PageDecoder(LeafColumn leaf) {
    this.leaf = leaf;
  }

  ValueList readDictionary(Page page) throws IOException {
    decompress(page, 0, page.codec);
    dictionary = plain(page.header.getDictionary_page_header().getNum_values());
    return dictionary;
  }

  Vector decode(Page page) throws IOException {
    int entries = page.entries();
    byte[] reps;
    byte[] defs;
    if (page.header.getType() == PageType.DATA_PAGE) {
      decompress(page, 0, page.codec);
      reps =
          levels(
              page.header.getData_page_header().getRepetition_level_encoding(),
              entries,
              leaf.maxRep(),
              false);
      defs =
          levels(
              page.header.getData_page_header().getDefinition_level_encoding(),
              entries,
              leaf.maxDef(),
              true);
    } else {
      DataPageHeaderV2 header = page.header.getData_page_header_v2();
      int defsFrom = page.body + header.getRepetition_levels_byte_length();
      int valuesFrom =
          Objects.checkIndex(defsFrom + header.getDefinition_levels_byte_length(), page.end + 1);
      reps = levels(page.bytes, page.body, defsFrom, entries, leaf.maxRep(), false);
      defs = levels(page.bytes, defsFrom, valuesFrom, entries, leaf.maxDef(), true);
      decompress(
          page,
          valuesFrom - page.body,
          header.isIs_compressed() ? page.codec : CompressionCodec.UNCOMPRESSED);
    }
    int count = defs == null ? entries : Swar.count(defs, 0, entries, (byte) leaf.maxDef());
    byte[] nulls = count == entries ? null : defs;
    if (count == 0) {
      return new Vector(
          leaf.shape(), entries, reps, nulls, new ValueList(leaf.width(), 0, 0), null);
    } else if (page.hasIds()) {
      ValueList known =
          requireNonNull(dictionary, "a page refers to a dictionary that is not there");
      int[] ids = RleBitPacked.decode(bytes, at + 1, bytes.length, bytes[at], count, known.count);
      return new Vector(leaf.shape(), entries, reps, nulls, known, ids);
    }
    return new Vector(
        leaf.shape(),
        entries,
        reps,
        nulls,
        page.encoding() == Encoding.PLAIN ? plain(count) : other(page.encoding(), count),
        null);
  }

  private void decompress(Page page, int skipped, CompressionCodec codec) throws IOException {
    int length = page.end - page.body - skipped;
    bytes =
        new byte
            [codec == CompressionCodec.UNCOMPRESSED
                ? length
                : page.header.getUncompressed_page_size() - skipped];
    at = 0;
    Codecs.decompress(codec, page.bytes, page.body + skipped, length, bytes, bytes.length);
  }

  private byte @Nullable [] levels(
      Encoding encoding, int entries, int most, boolean nullIfAllMost) {
    if (most == 0) {
      return null;
    } else if (encoding == Encoding.BIT_PACKED) {
      // The oldest form: no length, and the highest bit first.
      int width = RleBitPacked.widthFor(most);
      byte[] levels = new byte[entries];
      for (long bit = 0; bit < (long) entries * width; bit++) {
        int entry = (int) (bit / width);
        levels[entry] =
            (byte) (levels[entry] << 1 | (bytes[at + (int) (bit >>> 3)] >>> (7 - (bit & 7)) & 1));
      }
      at += (int) (((long) entries * width + 7) / 8);
      return levels;
    }
    int from = at + 4;
    at = from + (int) ValueList.INTS.get(bytes, at);
    return levels(bytes, from, at, entries, most, nullIfAllMost);
  }

  private static byte @Nullable [] levels(
      byte[] bytes, int from, int to, int entries, int most, boolean nullIfAllMost) {
    if (most == 0 || (nullIfAllMost && RleBitPacked.isRunOf(bytes, from, to, entries, most))) {
      return null;
    }
    return RleBitPacked.decodeLevels(bytes, from, to, entries, most);
  }

  private ValueList plain(int count) {
    if (!leaf.isBoolean()) {
      return new ValueList(leaf.width(), bytes, at, bytes.length, count);
    }
    byte[] truths = new byte[count];
    RleBitPacked.unpackBits(bytes, at, truths, 0, count);
    return new ValueList(1, truths, 0, count, count);
  }

  private ValueList other(Encoding encoding, int count) throws IOException {
    String physical = leaf.node().physical().name();
    PrimitiveTypeName type =
        physical.equals("BYTE_ARRAY")
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(physical);
    PrimitiveType declared =
        new PrimitiveType(
            org.apache.parquet.schema.Type.Repetition.REQUIRED,
            type,
            Math.max(0, leaf.width()),
            "value");
    ValuesReader reader =
        org.apache.parquet.column.Encoding.valueOf(encoding.name())
            .getValuesReader(
                new ColumnDescriptor(new String[] {"value"}, declared, 0, 0), ValuesType.VALUES);
    // Old writers let a page's first value share a prefix with the last one of the page before.
    if (reader instanceof RequiresPreviousReader follower
        && previous != null
        && previous.getClass() == reader.getClass()) {
      follower.setPreviousReader(previous);
    }
    previous = reader;
    reader.initFromPage(
        count, ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes, at, bytes.length - at).slice()));
    ValueList values = new ValueList(leaf.width(), count, bytes.length);
    for (int i = 0; i < count; i++) {
      switch (type) {
        case INT32 -> values.addNumber(reader.readInteger());
        case INT64 -> values.addNumber(reader.readLong());
        case FLOAT -> values.addNumber(Float.floatToRawIntBits(reader.readFloat()));
        case DOUBLE -> values.addNumber(Double.doubleToRawLongBits(reader.readDouble()));
        case BOOLEAN -> values.add(new byte[] {(byte) (reader.readBoolean() ? 1 : 0)}, 0, 1);
        default -> {
          byte[] value = reader.readBytes().getBytesUnsafe();
          if (leaf.width() >= 0 && value.length != leaf.width()) {
            throw new IllegalArgumentException("a value does not have the column's length");
          }
          values.add(value, 0, value.length);
        }
      }
    }
    return values;
  }
}
