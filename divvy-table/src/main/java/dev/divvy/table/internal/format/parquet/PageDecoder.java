package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/**
 * Turns the pages of one chunk into vectors. A large page of plain values is streamed, and gives
 * many. Rare encodings are left to parquet-java.
 */
final class PageDecoder implements AutoCloseable {
  /** No larger page is decompressed at once, unless its encoding needs that. */
  static final int LARGE_PAGE = 24 << 20;

  /** The limit for such a page, and for a value. */
  static final long MAX_PAGE = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** What a message says of a larger page. */
  static final String PAST_LIMIT =
      "more than the limit of "
          + Amounts.bytes(MAX_PAGE)
          + " (an eighth of the heap, up to 512 MB)";

  private final Pages pages;
  private final LeafColumn leaf;
  private final int largePage;
  private @Nullable ValueList dictionary;
  private @Nullable SpilledDictionary spilled;
  private @Nullable ValuesReader previous;

  /** The page that is being decoded, or its levels; and the position among them. */
  private byte[] bytes = new byte[0];

  private int at;

  /** The rest of a page that is being streamed, and its size. */
  private InputStream stream = InputStream.nullInputStream();

  private long streamBytes;

  /** Takes the size above which a page is streamed. */
  PageDecoder(Pages pages, int largePage) {
    this.pages = pages;
    this.leaf = pages.leaf;
    this.largePage = largePage;
  }

  /** Keeps the values of a dictionary page, in memory or on disk. */
  void readDictionary(Page page) {
    int count = page.header.getDictionary_page_header().getNum_values();
    if (page.header.getUncompressed_page_size() <= pages.shareOf(LARGE_PAGE) || !canStream(page)) {
      dictionary = wholeDictionary(page);
      return;
    }
    close();
    SpilledDictionary values =
        new SpilledDictionary(
            pages.file.spillFolder(), leaf.width(), pages.isHalvedBy(page, count));
    spilled = values;
    pages.streaming(
        () -> {
          open(page, pages.streamOf(page), 0, page.codec);
          PlainStream plain = new PlainStream(pages, stream, streamBytes, count);
          while (values.count < count) {
            values.add(plain.next());
          }
          return null;
        });
  }

  /** The values of a dictionary page, which is refused if it is past the limit. */
  ValueList wholeDictionary(Page page) {
    int count = page.header.getDictionary_page_header().getNum_values();
    return pages.decoding(
        page,
        () -> {
          decompress(pages.load(page), 0, page.codec);
          ValueList values = plain(count);
          values.markRepeatingIf(pages.isHalvedBy(page, count));
          return values;
        });
  }

  /** Whether it holds what would be slow to read again. */
  boolean hasSpilled() {
    return spilled != null;
  }

  private boolean isStreamed(Page page) {

    return page.header.getUncompressed_page_size()
            > Math.min(
                pages.shareOf(LARGE_PAGE),
                Codecs.streamsQuickly(page.codec) ? largePage : LARGE_PAGE)
        && page.encoding() == Encoding.PLAIN
        && canStream(page)
        && page.entries() <= MAX_PAGE
        && !page.hasOldLevels(leaf);
  }

  private boolean canStream(Page page) {
    return page.codec != CompressionCodec.LZ4
        && page.codec != CompressionCodec.LZO
        && !leaf.isBoolean();
  }

  /** The entries of a data page. Each vector has to be pulled before the next page is decoded. */
  Cursor<Vector> decode(Page page) {
    return isStreamed(page)
        ? pages.streaming(() -> decode(page, true))
        : pages.decoding(page, () -> decode(page, false));
  }

  private Cursor<Vector> decode(Page page, boolean isStreamed) throws IOException {
    int entries = page.entries();
    byte[] reps;
    byte[] defs;
    if (page.header.getType() == PageType.DATA_PAGE) {
      DataPageHeader header = page.header.getData_page_header();
      if (isStreamed) {
        open(page, pages.streamOf(page), 0, page.codec);
      } else {
        decompress(pages.load(page), 0, page.codec);
      }
      pullLevels(isStreamed && leaf.maxRep() > 0);
      reps = levels(header.getRepetition_level_encoding(), entries, leaf.maxRep(), false);
      pullLevels(isStreamed && leaf.maxDef() > 0);
      defs = levels(header.getDefinition_level_encoding(), entries, leaf.maxDef(), true);
    } else {
      DataPageHeaderV2 header = page.header.getData_page_header_v2();
      CompressionCodec codec =
          header.isIs_compressed() ? page.codec : CompressionCodec.UNCOMPRESSED;
      int repBytes = header.getRepetition_levels_byte_length();
      int levelBytes = Math.addExact(repBytes, header.getDefinition_levels_byte_length());
      InputStream body = pages.streamOf(page);
      byte[] levels =
          body.readNBytes(
              Objects.checkIndex(levelBytes, page.header.getCompressed_page_size() + 1));
      reps = levels(levels, 0, repBytes, entries, leaf.maxRep(), false);
      defs = levels(levels, repBytes, levelBytes, entries, leaf.maxDef(), true);
      if (isStreamed) {
        open(page, body, levelBytes, codec);
      } else {
        decompress(pages.load(page), levelBytes, codec);
      }
    }
    int count = defs == null ? entries : Swar.count(defs, 0, entries, (byte) leaf.maxDef());
    byte[] nulls = count == entries ? null : defs;
    if (count == 0) {
      return Cursor.of(
          new Vector(leaf.shape(), entries, reps, nulls, new ValueList(leaf.width(), 0, 0), null));
    } else if (isStreamed) {
      PlainStream plain = new PlainStream(pages, stream, streamBytes, count);
      return inParts(entries, reps, nulls, count, done -> pages.streaming(plain::next));
    } else if (page.hasIds() && spilled != null) {
      SpilledDictionary known = spilled;
      int[] ids = ids(count, known.count);
      return inParts(entries, reps, nulls, count, done -> known.lookUp(ids, done));
    }
    if (!page.hasIds() && page.encoding() != Encoding.PLAIN) {
      EncodedValues values =
          new EncodedValues(
              leaf,
              page.encoding(),
              ByteBuffer.wrap(bytes, at, bytes.length - at).slice(),
              count,
              previous);
      previous = values.reader;
      return inParts(entries, reps, nulls, count, done -> pages.streaming(values::next));
    }
    ValueList values =
        page.hasIds()
            ? requireNonNull(dictionary, "a page refers to a dictionary that is not there")
            : plain(count);
    return Cursor.of(
        new Vector(
            leaf.shape(),
            entries,
            reps,
            nulls,
            values,
            page.hasIds() ? ids(count, values.count) : null));
  }

  private int[] ids(int count, int limit) {
    return RleBitPacked.decode(bytes, at + 1, bytes.length, bytes[at], count, limit);
  }

  /**
   * Joins each part of a page's values with its levels. The function gets the number of values so
   * far.
   */
  private Cursor<Vector> inParts(
      int entries,
      byte @Nullable [] reps,
      byte @Nullable [] defs,
      int count,
      IntFunction<ValueList> parts) {
    return new Cursor<>() {
      private int entry;
      private int value;

      @Override
      public @Nullable Vector next() {
        if (value == count) {
          return null;
        }
        ValueList values = parts.apply(value);
        int from = entry;
        value += values.count;
        entry = value == count ? entries : from + values.count;
        for (int seen = from, lacking = values.count;
            defs != null && value < count && seen < entry; ) {
          lacking -= Swar.count(defs, seen, entry, (byte) leaf.maxDef());
          seen = entry;
          entry += lacking;
        }
        return new Vector(
            leaf.shape(),
            entry - from,
            reps == null ? null : Arrays.copyOfRange(reps, from, entry),
            defs == null || entry - from == values.count
                ? null
                : Arrays.copyOfRange(defs, from, entry),
            values,
            null);
      }
    };
  }

  private void open(Page page, InputStream body, int skipped, CompressionCodec codec)
      throws IOException {
    stream.close();
    streamBytes = (long) page.header.getUncompressed_page_size() - skipped;
    long room = Math.min(MAX_PAGE, 128 << 20) / pages.sharers;
    if (Codecs.opensAtOnce(codec, streamBytes, room)) {
      // A page is held in fewer copies than a row of its size.
      pages.admit(streamBytes / 2);
    }
    stream =
        Codecs.open(
            codec, body, page.header.getCompressed_page_size() - skipped, (int) streamBytes, room);
  }

  /** Takes one kind of levels out of the stream, with their length before them. */
  private void pullLevels(boolean hasThem) throws IOException {
    if (hasThem) {
      byte[] length = stream.readNBytes(4);
      int size =
          Objects.checkIndex(
              (int) ValueList.INTS.get(length, 0), (int) Math.min(MAX_PAGE, streamBytes));
      bytes = Arrays.copyOf(length, 4 + size);
      at = 0;
      streamBytes -= 4L + stream.readNBytes(bytes, 4, size);
    }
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

  /** Frees the spill file and the codec's own memory. */
  @Override
  public void close() {
    SpilledDictionary values = spilled;
    spilled = null;
    try (values) {
      stream.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
}
