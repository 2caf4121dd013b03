package dev.divvy.table.internal.format.parquet;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Builds one row group, with a writer for each leaf. Rows are gathered for a while, and then each
 * thread takes one leaf through all of them, so that its dictionary stays in the processor's cache.
 */
final class RowGroupBuilder {
  /** How much is gathered, as it will be once it is decoded. */
  private static final long ROUND_BYTES = 6 << 20;

  /** Some rows that can hand over each leaf by itself. */
  interface Rows {
    void transfer(int leaf, ChunkReader.Receiver receiver);

    /** What a footer said of a leaf's chunk beyond its values. */
    default List<KeyValue> keyValues(int leaf) {
      return List.of();
    }

    /** Is called once all leaves have been handed over, or have failed. */
    default void close() {}
  }

  private final RowGroupSize size;
  private final long fullRows;
  private final OutputFormat format;
  private final PageStore store;
  private final Task task;
  private final @Nullable ChunkWriter[] writers;
  private final List<OrderCheck> order;

  /** The leaves that took longest come first, so that the threads end a round together. */
  private final Integer[] slowestFirst;

  private final long[] nanos;
  private final List<Rows> gathered = new ArrayList<>();
  private long gatheredBytes;
  private long rows;
  private long inputBytes;
  private long bytes;
  private long footprint;

  RowGroupBuilder(FileWriter file, PageStore store, Task task) {
    this.format = file.format;
    this.size = format.options().rowGroupSize();
    this.fullRows = size.rows(file.rows());
    List<LeafColumn> leaves = format.schema().leaves;
    this.store = store;
    this.task = task;
    this.writers = new ChunkWriter[leaves.size()];
    this.nanos = new long[leaves.size()];
    this.slowestFirst = new Integer[leaves.size()];
    Arrays.setAll(slowestFirst, leaf -> leaf);
    this.order =
        format.indexes().orderIn(format.schema()).stream()
            .map(column -> new OrderCheck(column, leaves.get(column.getColumn_idx())))
            .toList();
  }

  long rows() {
    return rows;
  }

  /** The size of the blocks that have gone in. */
  long inputBytes() {
    return inputBytes;
  }

  boolean isFull() {
    return rows >= fullRows || bytes >= size.bytes() || footprint >= size.footprint();
  }

  /**
   * How many more rows, of which each has so many bytes once decoded, go in before it is next
   * looked at.
   */
  long room(double bytesPerRow) {
    return size.asked() == null
        ? Long.MAX_VALUE
        : Math.max(1, Math.min(fullRows - rows, (long) (roundBytes() / bytesPerRow)));
  }

  private long roundBytes() {
    return Math.min(ROUND_BYTES, size.bytes() / 4);
  }

  /** Whether it must be written now, however few rows are left for the next. */
  boolean isOverfull() {
    return size.asked() != null || footprint >= size.footprint() * 5 / 4;
  }

  /** Takes rows that are read later, with the size of their block and their size once decoded. */
  void add(Rows more, int count, long blockBytes, long decodedBytes) {
    if (gatheredBytes >= roundBytes()) {
      encodeGathered();
    }
    gathered.add(more);
    gatheredBytes += decodedBytes;
    rows += count;
    inputBytes += blockBytes;
  }

  private void encodeGathered() {
    try {
      task.mapAhead(
              Cursor.over(Arrays.asList(slowestFirst)),
              leaf -> {
                long start = System.nanoTime();
                writers[leaf] = encode(leaf, store);
                nanos[leaf] = System.nanoTime() - start;
                return leaf;
              })
          .drain(leaf -> {});
    } finally {
      release();
    }
    Arrays.sort(slowestFirst, (a, b) -> Long.compare(nanos[b], nanos[a]));
    bytes = 0;
    footprint = 0;
    for (ChunkWriter writer : writers) {
      bytes += requireNonNull(writer).bytes() + (size.asked() == null ? 0 : writer.openBytes());
      footprint += writer.footprint();
    }
  }

  private ChunkWriter encode(int leaf, @Nullable PageStore pages) {
    task.checkCancelled();
    ChunkWriter known = writers[leaf];
    ChunkWriter writer = known != null ? known : new ChunkWriter(format, leaf, pages);
    ChunkReader.Receiver receiver = writer;
    for (OrderCheck check : order) {
      ChunkReader.Receiver next = receiver;
      receiver =
          check.leaf() != leaf
              ? next
              : (entries, whole) -> {
                check.add(entries);
                next.accept(entries, whole);
              };
    }
    for (Rows some : gathered) {
      writer.keepKeyValuesIfAll(some.keyValues(leaf));
      some.transfer(leaf, receiver);
    }
    return writer;
  }

  /** Closes the files of the rows that have not been read. */
  void release() {
    gathered.forEach(Rows::close);
    gathered.clear();
    gatheredBytes = 0;
  }

  /**
   * Writes each chunk as soon as it is done. So rows that came all at once are never all in memory.
   */
  void writeTo(FileWriter out) {
    List<WrittenChunk> chunks;
    try {
      chunks =
          task.mapAhead(
                  Cursor.range(writers.length),
                  leaf -> {
                    FinishedChunk chunk = encode(leaf, null).finish();
                    writers[leaf] = null;
                    return chunk;
                  })
              .map(finished -> finished.writeTo(out))
              .toList();
    } finally {
      release();
    }
    out.addRowGroup(chunks, rows, OrderCheck.holding(order));
  }
}
