package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.schema.LeafSource;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row group some rows at a time. Threads may each take other leaves. It opens its file only
 * when a leaf is read.
 */
final class RowGroupReader implements AutoCloseable {
  private static final long USUAL_PAGE = 1 << 20;
  private static final long MAX_OPEN_BYTES = 32 << 20;

  /** A smaller chunk is decoded too quickly to hold up the writer of its leaf. */
  private static final long MIN_DECODED_AHEAD = 256 << 10;

  final RowGroupRef ref;
  final RowGroupInput input;

  private final @Nullable ChunkReader[] readers;

  /**
   * Null unless a page of every leaf would be too much to hold. Each is then read again when it is
   * needed.
   */
  private final ChunkReader.@Nullable Bookmark @Nullable [] bookmarks;

  private final Map<Integer, Recording> decoded = new ConcurrentHashMap<>();

  /** What a receiver was handed, to be handed to another. */
  private static final class Recording implements ChunkReader.Receiver {
    private record Part(Vector entries, @Nullable Page whole) {}

    private final List<Part> parts = new ArrayList<>();
    private final CompressionCodec kept;

    Recording(CompressionCodec kept) {
      this.kept = kept;
    }

    @Override
    public void accept(Vector entries, @Nullable Page whole) {
      parts.add(new Part(entries, whole));
    }

    /** A page that may never have to be decoded is left to the real receiver. */
    @Override
    public boolean takesUnopened(Page page, Pages chunk) {
      return page.codec == kept && !page.hasIds();
    }
  }

  RowGroupReader(RowGroupRef ref) {
    this.ref = ref;
    this.readers = new ChunkReader[ref.view().sources().size()];
    this.input =
        new RowGroupInput(
            ref.file(), ref.group(), (double) readers.length / ref.file().schema.leaves.size());
    long open = 0;
    for (LeafSource source : ref.view().sources()) {
      open +=
          source.leaf() < 0
              ? 0
              : Math.min(USUAL_PAGE, input.meta.chunks.get(source.leaf()).decompressedBytes);
    }
    this.bookmarks =
        open > MAX_OPEN_BYTES && ref.file().isTrusted
            ? new ChunkReader.Bookmark[readers.length]
            : null;
  }

  /** Whether it pays to take many rows at a time. */
  boolean rereadsPages() {
    return bookmarks != null;
  }

  /**
   * Decodes the large chunks now, for one later transfer of all rows, which hands over just what it
   * would have otherwise.
   *
   * @param kept the codec of the pages that a receiver may take unopened
   */
  void decodeAhead(CompressionCodec kept) {
    try (input) {
      for (int leaf = 0; leaf < readers.length; leaf++) {
        int source = ref.view().sources().get(leaf).leaf();
        if (source >= 0 && input.meta.chunks.get(source).decompressedBytes >= MIN_DECODED_AHEAD) {
          Recording recording = new Recording(kept);
          transfer(leaf, 0, ref.rows(), recording);
          if (!recording.parts.isEmpty()) {
            decoded.put(leaf, recording);
          }
        }
      }
    } catch (BadInputException e) {
      // The transfer will meet the same fault, unless the row group is copied after all.
    }
  }

  /** Hands over one leaf's entries for the rows that follow those which are done. */
  void transfer(int leaf, int done, int rows, ChunkReader.Receiver receiver) {
    LeafSource source = ref.view().sources().get(leaf);
    if (source.leaf() < 0) {
      receiver.accept(ref.generate(leaf, done, rows), null);
      return;
    }
    Recording recording = decoded.remove(leaf);
    if (recording != null) {
      recording.parts.forEach(part -> receiver.accept(part.entries(), part.whole()));
      return;
    }
    ChunkReader reader = readers[leaf];
    if (reader == null) {
      reader = new ChunkReader(input.pages(source.leaf()));
      if (rows == ref.group().rows()
          && source instanceof LeafSource.Same
          && ref.file().orderOf(source.leaf()) == ColumnOrder._Fields.TYPE__ORDER
          && reader.transferUnopened(rows, receiver)) {
        return;
      }
      if (bookmarks != null && done > 0) {
        reader.resume(requireNonNull(bookmarks[leaf]));
      } else {
        reader.skip(ref.from());
      }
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
    if (bookmarks != null) {
      bookmarks[leaf] = reader.bookmark();
    } else {
      readers[leaf] = done + rows == ref.rows() ? null : reader;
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
    input.close();
  }
}
