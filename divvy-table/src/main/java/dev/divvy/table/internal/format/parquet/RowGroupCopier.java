package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Sized;
import dev.divvy.internal.plan.Backlog;
import dev.divvy.internal.plan.IdleThreads;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.schema.LeafSource;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SortingColumn;
import org.jspecify.annotations.Nullable;

/**
 * Copies a row group without decoding it, and keeps its statistics, page indexes, bloom filters and
 * sorting columns. Its pages may get another compression. Checksums are still verified, since the
 * copy may soon be the only one. Only the leaves that are new, or are cast, are encoded.
 */
final class RowGroupCopier {
  private static final int BLOOM_HEADER_BYTES = 256;

  /**
   * Up to this size without compression, the thread that makes the copier also prepares all pages.
   */
  private static final long PREPARED_BYTES = 12 << 20;

  private static final long SAFE_TO_DECODE = 256 << 20;

  /** A page of a leaf of the output. */
  private record LeafPage(int leaf, Pages source, Page page) implements Sized {
    @Override
    public long bytes() {
      return page.header.getUncompressed_page_size();
    }
  }

  private final RowGroupReader reader;
  private final RowGroupRef ref;
  private final RowGroupInput input;
  private final OutputFormat format;
  private final Task task;
  private final @Nullable List<LeafPage> prepared;

  private RowGroupCopier(RowGroupReader reader, OutputFormat format, Task task) {
    this.reader = reader;
    this.ref = reader.ref;
    this.input = reader.input;
    this.format = format;
    this.task = task;
    try (input) {
      this.prepared =
          Math.max(ref.bytes(), ref.group().decompressedBytes()) <= PREPARED_BYTES
              ? pages().toList()
              : null;
    }
  }

  /**
   * Returns null unless every other leaf can be taken as it is, and its statistics mean what the
   * output's will.
   */
  static @Nullable RowGroupCopier of(RowGroupReader reader, OutputFormat format, Task task) {
    ParquetFile file = reader.ref.file();
    boolean canCopy =
        reader.ref.isWhole()
            && format.copiesDictionaries()
            && !shouldGainStatistics(reader)
            && format.options().rowGroupSize().admits(reader.ref.group())
            && format.indexes().areIn(reader.input.meta, file.schema, format.schema());
    for (int leaf = 0; canCopy && leaf < reader.ref.view().sources().size(); leaf++) {
      LeafSource source = reader.ref.view().sources().get(leaf);
      if (source instanceof LeafSource.Recast) {
        // Only the builder checks whether an order still holds, and divides what is too large.
        canCopy =
            reader.bytesOf(leaf) <= Splicer.MAX_CHUNK
                && reader.input.meta.sorting.stream()
                    .noneMatch(column -> column.getColumn_idx() == source.leaf());
      } else if (!(source instanceof LeafSource.Same)) {
        canCopy = source.leaf() < 0;
      } else if (format.options().deletesInputs()
          && SignedUuidBounds.matterFor(format.schema().leaves.get(leaf).node())) {
        canCopy = false; // Only the values tell whether its bounds hold for all readers.
      } else if (file.statesOrderOf(source.leaf())) {
        canCopy = file.orderOf(source.leaf()) == format.orderOf(leaf).getSetField();
      } else {
        ColumnMetaData chunk =
            reader.input.meta.chunks.get(source.leaf()).parse(file).getMeta_data();
        canCopy =
            format.orderOf(leaf).isSetTYPE_ORDER()
                && chunk.isSetStatistics()
                && chunk.getStatistics().isSetMin_value()
                && !chunk.getEncodings().contains(Encoding.DELTA_BYTE_ARRAY);
      }
    }
    return canCopy && !mustRecompressLargePage(reader.input, format)
        ? new RowGroupCopier(reader, format, task)
        : null;
  }

  /** Decoding streams such a page, and makes pages of the usual size. */
  private static boolean mustRecompressLargePage(RowGroupInput input, OutputFormat format) {
    try (input) {
      for (int leaf = 0; leaf < input.meta.chunks.size(); leaf++) {
        if (!format.takesAsItIs(input.meta.chunks.get(leaf).codec)
            && input.pages(leaf).hasLargerThan(PageDecoder.LARGE_PAGE)) {
          return true;
        }
      }
      return false;
    }
  }

  /**
   * A row group without any is decoded to get them, unless that might fail where a copy would not.
   */
  private static boolean shouldGainStatistics(RowGroupReader reader) {
    return !reader.input.meta.hasStatistics()
        && reader.ref.group().decompressedBytes() <= SAFE_TO_DECODE
        && reader.input.meta.chunks.stream()
            .noneMatch(
                chunk ->
                    chunk.codec == CompressionCodec.LZO || chunk.codec == CompressionCodec.BROTLI);
  }

  private Cursor<LeafPage> pages() {
    Cursor<LeafPage> read = Cursor.range(ref.view().sources().size()).flatMap(this::pagesOf);
    return input.meta.chunks.stream().allMatch(chunk -> format.takesAsItIs(chunk.codec))
        ? read
        : task.mapAhead(read, this::recompressed);
  }

  private Cursor<LeafPage> pagesOf(int leaf) {
    task.checkCancelled();
    if (!(ref.view().sources().get(leaf) instanceof LeafSource.Same same)) {
      return Cursor.empty();
    }
    int source = same.leaf();
    Pages pages = input.pages(source);
    long spare = input.meta.chunks.get(source).entries - ref.rows();
    if (spare < 0 || (spare > 0 && pages.leaf.maxRep() == 0)) {
      throw pages.corrupt("it has " + (spare < 0 ? "fewer" : "more") + " rows than its row group");
    }
    ChunkReader check = new ChunkReader(pages);
    Cursor<Page> all = () -> pages.hasNext() ? pages.next() : null;
    return all.map(
            page -> {
              if (!format.trusts(page)) {
                check.decode(page);
              }
              return new LeafPage(leaf, pages, page);
            })
        .onClose(check::close);
  }

  private LeafPage recompressed(LeafPage read) {
    return format.takesAsItIs(read.page().codec)
        ? read
        : new LeafPage(
            read.leaf(),
            read.source(),
            read.source()
                .decoding(
                    read.page(),
                    () -> read.source().load(read.page()).recompressed(format.codec())));
  }

  void copyTo(FileWriter out) {
    try (reader;
        Cursor<LeafPage> pages = prepared != null ? Cursor.over(prepared) : pages()) {
      List<WrittenChunk> chunks = new ArrayList<>();
      LeafPage next = pages.next();
      for (LeafSource source : ref.view().sources()) {
        int leaf = chunks.size();
        if (!(source instanceof LeafSource.Same)) {
          chunks.add(encode(leaf, out));
          continue;
        }
        Chunk chunk = new Chunk(input.meta.chunks.get(source.leaf()).parse(ref.file()), out.size());
        for (; next != null && next.leaf() == leaf; next = pages.next()) {
          chunk.append(next.page(), next.source(), out);
        }
        chunks.add(chunk.finish(out.size()));
      }
      out.addRowGroup(chunks, ref.rows(), sorting(), reader);
    }
  }

  private WrittenChunk encode(int leaf, FileWriter out) {
    PageStore store = new PageStore(new PageStore.Pool(), task.openBuffer());
    try (Backlog alone = new Backlog(IdleThreads.NONE)) {
      ChunkWriter writer = new ChunkWriter(format, leaf, store, true, alone);
      for (int left = ref.rows(); left > 0; left -= 1 << 16) {
        reader.transfer(leaf, ref.rows() - left, Math.min(left, 1 << 16), writer);
      }
      return alone.await(writer.finish()).writeTo(out, ref.rows());
    } finally {
      store.release();
    }
  }

  /** One chunk, while its pages are being written. */
  private final class Chunk {
    private final ColumnChunk source;
    private final ColumnMetaData meta;
    private final long start;
    private final List<PageLocation> locations = new ArrayList<>();

    Chunk(ColumnChunk source, long start) {
      this.source = source;
      this.start = start;
      this.meta = source.getMeta_data().setTotal_uncompressed_size(0);

      meta.unsetDictionary_page_offset();
      meta.unsetIndex_page_offset();
      meta.unsetData_page_offset();
    }

    void append(Page page, Pages from, FileWriter out) {
      if (page.header.getType() == PageType.DICTIONARY_PAGE) {
        meta.setDictionary_page_offset(out.size());
      } else if (!meta.isSetData_page_offset()) {
        meta.setData_page_offset(out.size());
      }
      if (page.isData()) {
        locations.add(new PageLocation(out.size(), page.storedBytes(), 0));
      }
      meta.setCodec(page.codec)
          .setTotal_uncompressed_size(
              meta.getTotal_uncompressed_size()
                  + page.body
                  - page.start
                  + page.header.getUncompressed_page_size());
      out.append(ByteBuffer.wrap(page.bytes, page.start, page.body - page.start));
      from.bodyOf(page).drain(out::append);
    }

    WrittenChunk finish(long end) {
      meta.setTotal_compressed_size(end - start);
      OffsetIndex offsets = source.isSetOffset_index_offset() ? offsetIndex() : null;
      ByteBuffer index =
          source.isSetColumn_index_offset()
                  && (offsets != null || !source.isSetOffset_index_offset())
              ? ByteBuffer.wrap(
                  input.read(source.getColumn_index_offset(), source.getColumn_index_length()))
              : null;
      return new WrittenChunk(new ColumnChunk(0).setMeta_data(meta), index, offsets, bloomFilter());
    }

    /** Returns null for one that lists other pages than there are. */
    private @Nullable OffsetIndex offsetIndex() {
      byte[] bytes = input.read(source.getOffset_index_offset(), source.getOffset_index_length());
      OffsetIndex offsets = new Thrift(bytes, 0, bytes.length).read(new OffsetIndex());
      if (offsets == null) {
        throw ref.file().corrupt("a page index cannot be read");
      } else if (offsets.getPage_locationsSize() != locations.size()) {
        return null;
      }
      for (int page = 0; page < locations.size(); page++) {
        locations
            .get(page)
            .setFirst_row_index(offsets.getPage_locations().get(page).getFirst_row_index());
      }
      return offsets.setPage_locations(locations);
    }

    private @Nullable ByteBuffer bloomFilter() {
      long offset = meta.getBloom_filter_offset();
      if (offset <= 0) {
        return null;
      }
      int length = meta.getBloom_filter_length();
      if (!meta.isSetBloom_filter_length()) {
        byte[] bytes =
            input.read(
                offset, (int) Math.min(BLOOM_HEADER_BYTES, ref.file().input.size() - offset));
        Thrift in = new Thrift(bytes, 0, bytes.length);
        BloomFilterHeader header = in.read(new BloomFilterHeader());
        length = header == null ? -1 : in.getBufferPosition() + header.getNumBytes();
      }
      return ByteBuffer.wrap(input.read(offset, length));
    }
  }

  /** The columns that the rows are sorted by, as far as the view still has them. */
  private List<SortingColumn> sorting() {
    List<SortingColumn> sorting = new ArrayList<>();
    for (SortingColumn column : input.meta.sorting) {
      int leaf = ref.view().sources().indexOf(new LeafSource.Same(column.getColumn_idx()));
      if (leaf < 0) {
        break;
      }
      sorting.add(column.deepCopy().setColumn_idx(leaf));
    }
    return sorting;
  }
}
