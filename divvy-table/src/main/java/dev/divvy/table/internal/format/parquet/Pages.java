package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.text.Amounts;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.zip.CRC32;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk, each checked against its checksum. */
final class Pages {
  private static final int MAX_READ = 256 << 10;
  private static final int MAX_HEADER = 32 << 20;

  static final int USUAL_PAGES = 2 << 20;

  private static final int MIN_JUDGED_DICTIONARY = 16 << 10;

  /** A larger body is left in the file. */
  private static final int MAX_LOADED = 16 << 20;

  final LeafColumn leaf;
  final ParquetFile file;

  /** How many large chunks are read side by side, and so share what may be held of pages. */
  final int sharers;

  private final RowGroupInput input;
  private final ChunkMeta chunk;

  /**
   * The bytes of the file from {@link #base} on. A page may keep them, so they are never reused.
   */
  private byte[] buffer;

  private long base;
  private int at;
  private long entriesLeft;

  /** Takes bytes that have been read already, and the position of the first page among them. */
  Pages(RowGroupInput input, int leaf, byte[] buffer, int at, int sharers) {
    this.sharers = sharers;
    this.file = input.file;
    this.leaf = file.schema.leaves.get(leaf);
    this.input = input;
    this.chunk = input.meta.chunks.get(leaf);
    this.buffer = buffer;
    this.at = at;
    this.base = chunk.start - at;
    this.entriesLeft = chunk.entries;
  }

  /** The chunk's, if it has any. */
  @Nullable Statistics statistics() {
    return chunk.parse(file).getMeta_data().getStatistics();
  }

  /**
   * Whether a dictionary page of so many values has halved the chunk. Numbers and small
   * dictionaries are not judged, since little is lost with them.
   */
  boolean isHalvedBy(Page dictionary, int count) {
    int bytes = dictionary.header.getUncompressed_page_size();
    if (bytes < MIN_JUDGED_DICTIONARY || (leaf.width() >= 0 && leaf.width() <= Long.BYTES)) {
      return false;
    }
    long values = chunk.entries - chunk.statistics().getNull_count();
    return (double) bytes * values >= 2.0 * count * chunk.decompressedBytes;
  }

  /** Where in the file the next page starts. */
  private long position() {
    return base + at;
  }

  /** A place between two pages. */
  record Place(long position, long entriesLeft) {}

  /** The place before the page that was read last, or with null, after it. */
  Place before(@Nullable Page last) {
    return last == null
        ? new Place(position(), entriesLeft)
        : new Place(position() - last.storedBytes(), entriesLeft + last.entries());
  }

  void seek(Place place) {
    buffer = new byte[0];
    base = place.position();
    at = 0;
    entriesLeft = place.entriesLeft();
  }

  /** Ends by the count of values, since some old writers understate the chunk's bytes. */
  boolean hasNext() {
    return entriesLeft > 0;
  }

  Page next() {
    Page page = next(shareOf(MAX_LOADED));
    if (page.header.isSetCrc() && page.header.getCrc() != checksumOf(page)) {
      throw corrupt("a page has the wrong checksum");
    }
    return page;
  }

  /** Reads the first page, and returns it if it is a dictionary. */
  @Nullable Page dictionaryPage() {
    Page first = hasNext() ? next() : null;
    return first != null && first.header.getType() == PageType.DICTIONARY_PAGE ? first : null;
  }

  /** This chunk's part of a limit on a page's bytes. Pages of the usual size stay within it. */
  int shareOf(int limit) {
    return sharers <= 2 ? limit : Math.max(USUAL_PAGES, 2 * limit / sharers);
  }

  /** The remaining pages, for their headers alone. */
  Cursor<Page> headers() {
    return () -> hasNext() ? next(0) : null;
  }

  /** Whether a remaining page decompresses to more than so many bytes. It reads only headers. */
  boolean hasLargerThan(int bytes) {
    return chunk.decompressedBytes > bytes
        && headers().filter(page -> page.header.getUncompressed_page_size() > bytes).next() != null;
  }

  private Page next(int mostLoaded) {
    PageHeader header = null;
    int body = 0;
    for (int wanted = 1; header == null; wanted = 4 * (buffer.length - at) + 64) {
      boolean hasAll = fill(wanted);
      Thrift in = new Thrift(buffer, at, buffer.length);
      header = in.read(new PageHeader());
      body = in.getBufferPosition() - at;
      if (header == null && (!hasAll || wanted > MAX_HEADER)) {
        throw corrupt("a page's header cannot be read");
      }
    }
    int size = header.getCompressed_page_size();
    boolean isLoaded = size <= Math.max(mostLoaded, buffer.length - at - body);
    if (size < 0
        || size > Math.min(Integer.MAX_VALUE, file.input.size() - position()) - body
        || (isLoaded && !fill(body + size))) {
      throw corrupt("a page runs past the end of the file");
    }
    Page page =
        new Page(header, chunk.codec, buffer, at, at + body, isLoaded ? -1 : position() + body);
    boolean described =
        header.getType() == PageType.DATA_PAGE
            ? header.isSetData_page_header()
            : header.isSetData_page_header_v2();
    if (page.isData() && (!described || page.entries() < 0 || page.entries() > entriesLeft)) {
      throw corrupt("its pages do not have the number of values that its footer states");
    }
    fixCompressionFlag(page);
    entriesLeft -= page.entries();
    if (isLoaded) {
      at = page.end;
    } else {
      seek(new Place(page.position + size, entriesLeft));
    }
    return page;
  }

  /** A page's body, still compressed, in pieces that last until the next is pulled. */
  Cursor<ByteBuffer> bodyOf(Page page) {
    if (page.isLoaded()) {
      return Cursor.of(page.body());
    }
    int size = page.header.getCompressed_page_size();
    ByteBuffer piece = ByteBuffer.allocate(MAX_READ);
    return Cursor.range((size - 1) / MAX_READ + 1)
        .map(
            index -> {
              piece.clear().limit(Math.min(MAX_READ, size - index * MAX_READ));
              file.input.readFully(input.opened(), page.position + (long) index * MAX_READ, piece);
              return piece.flip();
            });
  }

  /** The same page with its body in memory. */
  Page load(Page page) {
    if (page.isLoaded()) {
      return page;
    }
    int header = page.body - page.start;
    byte[] bytes = new byte[page.storedBytes()];
    System.arraycopy(page.bytes, page.start, bytes, 0, header);
    file.input.readFully(
        input.opened(), page.position, ByteBuffer.wrap(bytes, header, bytes.length - header));
    return new Page(page.header, page.codec, bytes, 0, header);
  }

  /** A page's body, still compressed. */
  InputStream streamOf(Page page) {
    if (page.isLoaded()) {
      return new ByteArrayInputStream(page.bytes, page.body, page.end - page.body);
    }
    long end = page.position + page.header.getCompressed_page_size();
    ReadableByteChannel body =
        new ReadableByteChannel() {
          private long position = page.position;

          @Override
          public int read(ByteBuffer into) {
            int count = (int) Math.min(into.remaining(), end - position);
            file.input.readFully(input.opened(), position, into.slice(into.position(), count));
            into.position(into.position() + count);
            position += count;
            return count == 0 ? -1 : count;
          }

          @Override
          public boolean isOpen() {
            return true;
          }

          @Override
          public void close() {}
        };
    return new BufferedInputStream(Channels.newInputStream(body), MAX_READ);
  }

  private int checksumOf(Page page) {
    CRC32 crc = new CRC32();
    bodyOf(page).drain(crc::update);
    return (int) crc.getValue();
  }

  /**
   * Arrow before 2.0 marked its compressed second-version pages as not compressed. Readers allow
   * for that by the writer's name, which a copy does not keep, so the header's own bytes are fixed.
   */
  private void fixCompressionFlag(Page page) {
    PageHeader header = page.header;
    if (header.isSetData_page_header_v2()
        && !header.getData_page_header_v2().isIs_compressed()
        && page.codec != CompressionCodec.UNCOMPRESSED
        && header.getCompressed_page_size() != header.getUncompressed_page_size()) {
      header.getData_page_header_v2().setIs_compressed(true);
      byte[] fixed = Thrift.toBytes(header);
      if (fixed.length != page.body - page.start) {
        throw corrupt("a page that is not compressed states two sizes");
      }
      System.arraycopy(fixed, 0, page.bytes, page.start, fixed.length);
    }
  }

  /** Makes the next {@code count} bytes ready, as far as the file has them. */
  private boolean fill(int count) {
    int have = buffer.length - at;
    if (have >= count) {
      return true;
    }
    long restOfChunk = chunk.start + chunk.bytes - position();
    long wanted = Math.max(count, Math.min(MAX_READ, restOfChunk));
    int size =
        position() < 0 ? 0 : (int) Math.max(have, Math.min(wanted, file.input.size() - position()));
    byte[] more = new byte[size];
    System.arraycopy(buffer, at, more, 0, have);
    base += at;
    at = 0;
    buffer = more;
    file.input.readFully(input.opened(), base + have, ByteBuffer.wrap(more, have, size - have));
    return size >= count;
  }

  BadInputException corrupt(String cause) {
    return file.corrupt("in column '" + String.join(".", leaf.names()) + "', " + cause);
  }

  /** Refuses a page that is too large to decompress, or on which the work fails. */
  <R> R decoding(Page source, Callable<R> work) {
    long size = Math.max(source.header.getUncompressed_page_size(), source.entries());
    if (size > PageDecoder.MAX_PAGE) {
      throw tooLarge((int) size);
    } else if (size > PageDecoder.LARGE_PAGE) {
      admit(size);
    }
    return streaming(work);
  }

  /** Comes before a large value or page is put on the heap, and may wait until there is room. */
  void admit(long bytes) {
    input.admission.accept(bytes);
  }

  /** Refuses a page on which the work fails. */
  <R extends @Nullable Object> R streaming(Callable<R> work) {
    try {
      return work.call();
    } catch (UncheckedIOException | BadInputException | CancellationException e) {
      throw e; // The fault is not the page's.
    } catch (Exception e) {
      throw corrupt("a page cannot be decoded (" + e.getMessage() + ")");
    }
  }

  /** Refuses a sound value for which the heap is too small. */
  BadInputException valueTooLarge(long bytes) {
    return new BadInputException(
        file.input.name()
            + ": a value of column '"
            + String.join(".", leaf.names())
            + "' has "
            + Amounts.bytes(bytes)
            + ", "
            + PageDecoder.PAST_LIMIT
            + "; raise the heap");
  }

  private BadInputException tooLarge(int bytes) {
    return new BadInputException(
        file.input.name()
            + ": a "
            + chunk.codec
            + " page of column '"
            + String.join(".", leaf.names())
            + "' decompresses to "
            + Amounts.bytes(bytes)
            + ", "
            + PageDecoder.PAST_LIMIT
            + "; raise the heap, or write smaller pages");
  }
}
