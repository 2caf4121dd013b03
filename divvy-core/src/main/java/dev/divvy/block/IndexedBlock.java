package dev.divvy.block;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a function gives by position, such as the elements of a list or a range of numbers.
 *
 * @param <T> the rows
 */
public final class IndexedBlock<T extends @Nullable Object> implements Block<T>, Serializable {
  /**
   * Gives the row at a position.
   *
   * @param <T> the rows
   */
  public interface RowAt<T extends @Nullable Object> extends Serializable {
    T apply(long position);
  }

  private static final int MAX_ROWS = 1 << 20;

  private final RowAt<T> rowAt;
  private final long first;
  private final int rows;
  private final long bytesPerRow;

  private IndexedBlock(RowAt<T> rowAt, long first, int rows, long bytesPerRow) {
    this.rowAt = rowAt;
    this.first = first;
    this.rows = rows;
    this.bytesPerRow = bytesPerRow;
  }

  /** The elements of a list, which nobody changes any more. */
  public static <T extends @Nullable Object> Cursor<Block<T>> of(List<T> rows) {
    return between(0, rows.size(), row -> rows.get((int) row));
  }

  /** The rows at the positions from {@code from} up to, but without, {@code to}. */
  public static <T extends @Nullable Object> Cursor<Block<T>> between(
      long from, long to, RowAt<T> rowAt) {
    return new Cursor<Block<T>>() {
      private long next = from;

      @Override
      public @Nullable Block<T> next() {
        if (next >= to) {
          return null;
        }
        long first = next;
        int rows = (int) Math.min(MAX_ROWS, to - first);
        next += rows;
        long weight = new Footprint().mean(rows, row -> rowAt.apply(first + row));
        return new IndexedBlock<>(rowAt, first, rows, weight);
      }
    };
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public long bytes() {
    return rows * bytesPerRow;
  }

  @Override
  public Block<T> slice(int from, int to) {
    return new IndexedBlock<>(rowAt, first + from, to - from, bytesPerRow);
  }

  @Override
  public Cursor<Batch<T>> load() {
    long perBatch =
        Math.max(1, Math.min(ObjectBatch.MAX_ROWS, ObjectBatch.MAX_BYTES / bytesPerRow));
    return new Cursor<Batch<T>>() {
      private int done;

      @Override
      public @Nullable Batch<T> next() {
        if (done == rows) {
          return null;
        }
        @Nullable Object[] values = new Object[(int) Math.min(perBatch, rows - done)];
        for (int i = 0; i < values.length; i++) {
          values[i] = rowAt.apply(first + done + i);
        }
        done += values.length;
        return new ObjectBatch<>(values, values.length, values.length * bytesPerRow);
      }
    };
  }
}
