package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.schema.LeafSource;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Vector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row group some rows at a time. Threads may each take other leaves. It opens its file only
 * when a leaf is read.
 */
final class RowGroupReader implements AutoCloseable {
  private static final long USUAL_PAGE = 1 << 20;
  private static final long MAX_OPEN_BYTES = 32 << 20;

  /** The rows of a larger chunk may be far from their mean size, so its pages are looked at. */
  private static final long MIN_WATCHED = 8 << 20;

  private static final int MAX_WATCHED = 8;

  /** How much is decoded at a time, where pages have to be read again for each. */
  private static final long STRETCH_BYTES = 32 << 20;

  final RowGroupRef ref;
  final RowGroupInput input;

  private final @Nullable ChunkReader[] readers;
  private final int largePage;
  private final int sharers;
  private final List<Integer> watched = new ArrayList<>();

  /**
   * Null unless a page of every leaf would be too much to hold. Each is then read again when it is
   * needed.
   */
  private final ChunkReader.@Nullable Bookmark @Nullable [] bookmarks;

  /** Takes the size above which a page is streamed, and a {@link RowGroupInput#admission}. */
  RowGroupReader(RowGroupRef ref, int largePage, LongConsumer admission) {
    this.ref = ref;
    this.largePage = largePage;
    this.readers = new ChunkReader[ref.view().sources().size()];
    this.input =
        new RowGroupInput(
            ref.file(),
            ref.group(),
            (double) readers.length / ref.file().schema.leaves.size(),
            admission);
    long open = 0;
    int largeChunks = 0;
    for (int leaf = 0; leaf < readers.length; leaf++) {
      open += Math.min(USUAL_PAGE, bytesOf(leaf));
      largeChunks += bytesOf(leaf) > Pages.USUAL_PAGES && isUneven(leaf) ? 1 : 0;
      if ((bytesOf(leaf) > MIN_WATCHED && isUneven(leaf)) || sharesPrefixes(leaf)) {
        watched.add(leaf);
      }
    }
    if (watched.size() > MAX_WATCHED) {
      watched.sort(Comparator.comparingLong(leaf -> -bytesOf(leaf)));
      watched.subList(MAX_WATCHED, watched.size()).clear();
    }
    // Smaller chunks of a row group that keeps its pages are read one after another.
    boolean isSideBySide = largePage < PageDecoder.LARGE_PAGE || largestChunk() > Splicer.MAX_CHUNK;
    this.sharers = isSideBySide ? Math.max(1, largeChunks) : 1;
    this.bookmarks =
        open > MAX_OPEN_BYTES && ref.file().isTrusted
            ? new ChunkReader.Bookmark[readers.length]
            : null;
  }

  /** Whether a leaf's rows may differ in size. */
  private boolean isUneven(int leaf) {
    LeafColumn column = ref.view().schema().leaves.get(leaf);
    return column.width() < 0 || column.maxRep() > 0;
  }

  private boolean sharesPrefixes(int leaf) {
    return bytesOf(leaf) > 0
        && input.meta.chunks.get(ref.view().sources().get(leaf).leaf()).sharesPrefixes;
  }

  /** Those of the whole chunk that a leaf comes from, decompressed. */
  long bytesOf(int leaf) {
    int source = ref.view().sources().get(leaf).leaf();
    return source < 0 ? 0 : input.meta.chunks.get(source).decompressedBytes;
  }

  long largestChunk() {
    return IntStream.range(0, readers.length).mapToLong(this::bytesOf).max().orElse(0);
  }

  /**
   * How many of the rows after those that are done to take next, for about so many bytes. It takes
   * more, and more than the most, if that saves reading pages again.
   */
  int rowsWithin(int done, int mostRows, long bytes) {
    int rows = rereadsPages() ? ref.rowsIn(STRETCH_BYTES) : Math.min(mostRows, ref.rowsIn(bytes));
    rows = Math.min(rows, ref.rows() - done);
    for (int leaf : watched) {
      rows = open(leaf, done).rowsWithin(rows, (rereadsPages() ? STRETCH_BYTES : bytes) / 3);
    }
    return rows;
  }

  /** Whether it pays to take many rows at a time. */
  boolean rereadsPages() {
    return bookmarks != null;
  }

  /** Hands over one leaf's entries for the rows that follow those which are done. */
  void transfer(int leaf, int done, int rows, ChunkReader.Receiver receiver) {
    LeafSource source = ref.view().sources().get(leaf);
    if (source.leaf() < 0) {
      receiver.accept(ref.generate(leaf, done, rows), null);
      return;
    }

    boolean isAll = readers[leaf] == null && rows == ref.group().rows();
    ChunkReader reader = open(leaf, done);
    if (isAll
        && source instanceof LeafSource.Same
        && ref.file().orderOf(source.leaf()) == ColumnOrder._Fields.TYPE__ORDER
        && reader.transferUnopened(rows, receiver)) {
      release(leaf);
      return;
    }
    long[] row = {ref.group().firstRow() + ref.from() + done};
    reader.transfer(
        rows,
        source instanceof LeafSource.Same
            ? receiver
            : (entries, whole) -> {
              receiver.accept(adapted(entries, leaf, row[0]), null);
              row[0] += entries.rows();
            });
    if (ref.from() + done + rows == ref.group().rows()) {
      reader.requireEnd();
    }
    if (done + rows == ref.rows()
        || (bookmarks != null && (bookmarks[leaf] = reader.bookmark()) != null)) {
      release(leaf);
    }
  }

  private ChunkReader open(int leaf, int done) {
    ChunkReader reader = readers[leaf];
    if (reader == null) {
      reader =
          new ChunkReader(input.pages(ref.view().sources().get(leaf).leaf(), sharers), largePage);
      readers[leaf] = reader;
      if (bookmarks != null && done > 0) {
        reader.resume(requireNonNull(bookmarks[leaf]));
      } else {
        reader.skip(ref.from());
      }
    }
    return reader;
  }

  private void release(int leaf) {
    ChunkReader reader = readers[leaf];
    readers[leaf] = null;
    if (reader != null) {
      reader.close();
    }
  }

  private Vector adapted(Vector entries, int leaf, long firstRow) {
    Leaf wanted = ref.view().schema().leaves.get(leaf).shape();
    return ref.view()
        .sources()
        .get(leaf)
        .adapt(entries.compact(), wanted, ref.file().input.name(), firstRow);
  }

  /** What the footer says of a leaf's chunk beyond its values. */
  List<KeyValue> keyValues(int leaf) {
    return ref.view().sources().get(leaf) instanceof LeafSource.Same source
        ? input.meta.chunks.get(source.leaf()).keyValues
        : List.of();
  }

  @Override
  public void close() {
    try (input) {
      for (int leaf = 0; leaf < readers.length; leaf++) {
        release(leaf);
      }
    }
  }
}
