package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.spill.Allowance;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.vector.ValueList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/**
 * The finished pages of an output chunk, with their statistics and their page index. Any thread may
 * compress a page. Pages are counted in the order in which they were added, once each is ready.
 */
final class ChunkPages {

  private static final int MAX_CHUNK_BOUND = 1024;

  /** What is in memory to describe a page. */
  private static final long PAGE_FOOTPRINT = 512;

  /** No thread waits to compress a page of up to this size. */
  private static final int USUAL_PAGE = 4 << 20;

  /** For the buffers into which larger pages are compressed. */
  private static final Allowance PACKING = new Allowance(Runtime.getRuntime().maxMemory() / 8);

  /** A page that has only to be written. */
  record Sealed(
      PageHeader header,
      Encoding encoding,
      PageStore.Stored body,
      int rows,
      int entries,
      int values,
      MinMaxStats bounds) {}

  private final LeafColumn leaf;
  private final CompressionCodec codec;

  private final PageStore store;

  /** Whether the pages are about to be written. */
  private final boolean isBrief;

  private final List<PageStore.Stored> parts = new ArrayList<>();
  private final List<PageLocation> locations = new ArrayList<>();
  private final Map<List<Enum<?>>, PageEncodingStats> encodings = new LinkedHashMap<>();
  private final ColumnIndex index =
      new ColumnIndex(
          new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), BoundaryOrder.UNORDERED);
  private final MinMaxStats bounds;
  private long bytes;
  private long uncompressedBytes;
  private long rows;
  private long entries;
  private long nulls;

  private CompletableFuture<EncodedSize> counted =
      CompletableFuture.completedFuture(EncodedSize.ZERO);

  ChunkPages(LeafColumn leaf, CompressionCodec codec, PageStore store, boolean isBrief) {
    this.store = store;
    this.isBrief = isBrief;
    this.leaf = leaf;
    this.codec = codec;
    this.bounds = new MinMaxStats(leaf);
  }

  /** Of the pages that have been added so far. */
  CompletableFuture<EncodedSize> size() {
    return counted;
  }

  /** Compresses a body, and gives it its header's sizes and checksum. */
  private PageStore.Stored seal(PageHeader header, byte[] body, int from, int length) {
    if (length > PageDecoder.MAX_PAGE && header.isSetData_page_header()) {
      throw new BadInputException(
          "a row needs a page of "
              + Amounts.bytes(length)
              + " in column '"
              + String.join(".", leaf.names())
              + "', "
              + PageDecoder.PAST_LIMIT
              + ", so it could not be read again; raise the heap");
    }
    if (length <= USUAL_PAGE) {
      return compress(header, body, from, length);
    }
    PACKING.take(length);
    try {
      return compress(header, body, from, length);
    } finally {
      PACKING.giveBack(length);
    }
  }

  private PageStore.Stored compress(PageHeader header, byte[] body, int from, int length) {
    boolean hasIds =
        header.isSetData_page_header()
            && header.getData_page_header().getEncoding() == Encoding.RLE_DICTIONARY;
    ByteBuffer packed = Codecs.deflate(codec, body, from, length, hasIds);
    header
        .setUncompressed_page_size(length)
        .setCompressed_page_size(packed.limit())
        .setCrc(Page.checksum(packed));
    return store.keep(packed, isBrief);
  }

  /** Any thread may call this. */
  Sealed seal(PageContent.Body body, MinMaxStats pageBounds) {
    PageHeader header =
        new PageHeader(PageType.DATA_PAGE, 0, 0)
            .setData_page_header(
                new DataPageHeader(body.entries(), body.encoding(), Encoding.RLE, Encoding.RLE));
    PageStore.Stored packed = seal(header, body.bytes(), 0, body.length());
    return new Sealed(
        header, body.encoding(), packed, body.rows(), body.entries(), body.values(), pageBounds);
  }

  /**
   * Takes an input's page as it is, but for the statistics in its header, which nobody has checked.
   */
  void addCopy(Page page, int pageRows, int values, MinMaxStats pageBounds) {
    PageHeader header = page.header;
    if (header.getType() == PageType.DATA_PAGE) {
      header.getData_page_header().unsetStatistics();
    } else {
      header.getData_page_header_v2().unsetStatistics();
    }
    header.setCrc(header.isSetCrc() ? header.getCrc() : Page.checksum(page.body()));
    add(
        new Sealed(
            header,
            page.encoding(),
            store.keep(page, isBrief),
            pageRows,
            page.entries(),
            values,
            pageBounds));
  }

  void add(Sealed page) {
    add(CompletableFuture.completedFuture(page));
  }

  void add(CompletableFuture<Sealed> page) {
    counted = counted.thenCombine(page, (before, next) -> count(next));
  }

  private EncodedSize count(Sealed page) {
    ByteBuffer head = describe(page.header(), page.encoding());
    MinMaxStats pageBounds = page.bounds();
    int values = page.values();
    int size = head.limit() + page.header().getCompressed_page_size();
    parts.add(() -> head);
    parts.add(page.body());
    locations.add(new PageLocation(bytes, size, rows));
    boolean hasBounds = values > 0 && pageBounds.isReliable();
    index.addToNull_pages(values == 0);
    index.addToMin_values(
        ByteBuffer.wrap(hasBounds ? pageBounds.lower(MinMaxStats.MIN_BOUND) : new byte[0]));
    index.addToMax_values(
        ByteBuffer.wrap(hasBounds ? pageBounds.upper(MinMaxStats.MIN_BOUND) : new byte[0]));
    index.addToNull_counts(page.entries() - values);
    if (bounds.isFloating()) {
      index.addToNan_counts(0);
    }
    bounds.add(pageBounds);
    bytes += size;
    rows += page.rows();
    entries += page.entries();
    nulls += page.entries() - values;
    return new EncodedSize(bytes, 0, bytes + PAGE_FOOTPRINT * locations.size(), 0);
  }

  /** Counts a page, and returns the bytes of its header. */
  private ByteBuffer describe(PageHeader header, Encoding encoding) {
    byte[] head = Thrift.toBytes(header);
    PageEncodingStats stats =
        encodings.computeIfAbsent(
            List.of(header.getType(), encoding),
            first -> new PageEncodingStats(header.getType(), encoding, 0));
    stats.setCount(stats.getCount() + 1);
    uncompressedBytes += (long) head.length + header.getUncompressed_page_size();
    return ByteBuffer.wrap(head);
  }

  /** Puts the dictionary, if any page uses it, before the pages. All must have been counted. */
  FinishedChunk finish(
      @Nullable ValueList dictionary, @Nullable ByteBuffer bloomFilter, List<KeyValue> keyValues) {
    ColumnMetaData meta =
        new ColumnMetaData()
            .setType(leaf.node().physical())
            .setCodec(codec)
            .setKey_value_metadata(keyValues.isEmpty() ? null : keyValues);
    long first = 0;
    if (dictionary != null) {
      PageHeader header =
          new PageHeader(PageType.DICTIONARY_PAGE, 0, 0)
              .setDictionary_page_header(
                  new DictionaryPageHeader(dictionary.count, Encoding.PLAIN));
      PageStore.Stored body = seal(header, dictionary.data, dictionary.base(), dictionary.bytes());
      ByteBuffer head = describe(header, Encoding.PLAIN);
      parts.addAll(0, List.of(() -> head, body));
      first = (long) head.limit() + header.getCompressed_page_size();
    }
    List<PageEncodingStats> used = new ArrayList<>(encodings.values());
    used.sort(Comparator.comparing(stats -> stats.getPage_type() != PageType.DICTIONARY_PAGE));
    Set<Encoding> all = new LinkedHashSet<>();
    used.forEach(stats -> all.add(stats.getEncoding()));
    all.add(Encoding.RLE);
    meta.setEncodings(List.copyOf(all))
        .setEncoding_stats(used)
        .setNum_values(entries)
        .setData_page_offset(first)
        .setTotal_compressed_size(first + bytes)
        .setTotal_uncompressed_size(uncompressedBytes)
        .setStatistics(bounds.toStatistics(nulls, MAX_CHUNK_BOUND));
    return new FinishedChunk(
        parts,
        rows,
        new WrittenChunk(
            new ColumnChunk(0).setMeta_data(meta),
            bounds.isReliable() ? ByteBuffer.wrap(Thrift.toBytes(index)) : null,
            new OffsetIndex(locations),
            bloomFilter));
  }
}
