package dev.divvy.arrow.internal;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.table.internal.vector.Vector;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads one record batch, or one batch of a dictionary, a few megabytes at a time. One thread uses
 * it.
 */
final class BatchReader implements AutoCloseable {
  static final int MAX_ROWS = 1 << 14;

  /** Each leaf is read by itself, so a part has at least so many bytes for each. */
  private static final long BYTES_OF_LEAF = 4 << 10;

  /**
   * Some rows that are worth decoding together.
   *
   * @param bytes about what they decode to
   */
  record Part(long from, int rows, long bytes) {}

  private final BatchBody body;
  private final List<ArrowArray> columns;
  private final BitSet leaves;

  /** Takes the leaves to read. */
  BatchReader(
      Source.Opened file,
      IpcMessage message,
      IpcMessage.OfBatch batch,
      List<FieldLayout> layouts,
      BitSet leaves) {
    this.body = new BatchBody(file, message, batch);
    this.columns =
        ArrowArray.columnsOf(layouts, batch, body).stream()
            .filter(column -> ArrayDecoder.hasAny(column.layout(), leaves))
            .toList();
    this.leaves = leaves;
  }

  /** Divides the rows between two positions. Each part has to be used before the next is pulled. */
  Cursor<Part> parts(long from, long to, int mostRows) {
    long enough =
        Math.max(Morsel.MAX_BYTES, Math.min(16 << 20, BYTES_OF_LEAF * leaves.cardinality()));
    return new Cursor<>() {
      private long next = from;
      private long tried = MAX_ROWS;

      @Override
      public @Nullable Part next() {
        if (next == to) {
          return null;
        }
        long rows = Math.min(Math.min(tried, mostRows), to - next);
        long bytes;
        while ((bytes = weigh(next, rows, rows == 1 ? Limits.MAX_BYTES : enough)) > enough
            && rows > 1) {
          rows = Math.max(1, rows * enough / bytes * 7 / 8);
        }
        Limits.require(bytes, "a row");
        tried = Math.max(1, Math.min(4 * rows, rows * enough / Math.max(1, bytes) * 7 / 8));
        next += rows;
        return new Part(next - rows, (int) rows, bytes);
      }
    };
  }

  private long weigh(long from, long rows, long enough) {
    long bytes = 0;
    for (ArrowArray column : columns) {
      bytes = Math.min(1L << 50, bytes + column.weigh(from, rows, enough - bytes));
    }
    return bytes;
  }

  /** Gives the vector of each leaf that is read, by its number. */
  IntFunction<Vector> decode(Part part, Function<FieldLayout, Dictionaries.Values> dictionaries) {
    return ArrayDecoder.decode(columns, part.from(), part.rows(), leaves, dictionaries);
  }

  @Override
  public void close() {
    body.close();
  }
}
