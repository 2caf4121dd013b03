package dev.divvy.spark;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.block.ObjectCodec;
import dev.divvy.internal.step.Iterators;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Packs the rows of an RDD that may fill one object again for every row, as Hadoop's readers do. A
 * batch of those would hold its last row many times.
 */
final class ReusedRows<T extends @Nullable Object> implements Iterator<T> {
  private static final int WATCHED_ROWS = 32;

  private final Iterator<T> start;
  private final Iterator<T> rest;

  /** The first row of the batch that is being filled, with its bytes when it was read. */
  private @Nullable T sentinel;

  private byte @Nullable [] snapshot;
  private boolean wantsSentinel;

  private ReusedRows(List<T> first, Iterator<T> rest) {
    this.start = first.iterator();
    this.rest = rest;
  }

  /**
   * Copies every row, if reading on has changed one of the first, or if those are all alike and so
   * show nothing. Otherwise it keeps watching one row of each batch, and fails if that changes.
   */
  static <T extends @Nullable Object> Cursor<Batch<T>> pack(Iterator<T> rows) {
    List<T> first = new ArrayList<>();
    List<byte[]> snapshots = new ArrayList<>();
    while (first.size() < WATCHED_ROWS && rows.hasNext()) {
      T row = rows.next();
      first.add(row);
      byte[] bytes = bytesOf(row);
      if (bytes == null) {
        // Rows that cannot be copied may still be mapped to ones that can.
        return ObjectBatch.pack(new ReusedRows<>(first, rows));
      }
      snapshots.add(bytes);
    }
    boolean isReused =
        IntStream.range(0, first.size())
            .anyMatch(i -> !Arrays.equals(snapshots.get(i), bytesOf(first.get(i))));
    boolean showsNothing =
        first.size() == WATCHED_ROWS
            && snapshots.stream().allMatch(bytes -> Arrays.equals(bytes, snapshots.get(0)));
    return isReused || showsNothing
        ? ObjectBatch.pack(
            new ReusedRows<>(
                snapshots.stream().<T>map(ObjectCodec::fromBytes).toList(),
                Iterators.map(rows, ReusedRows::copyOf)))
        : new ReusedRows<>(first, rows).packWatching();
  }

  private static <T extends @Nullable Object> T copyOf(T row) {
    return row == null || row instanceof String || row instanceof Long || row instanceof Integer
        ? row
        : ObjectCodec.<T>fromBytes(ObjectCodec.toBytes(row));
  }

  private static byte @Nullable [] bytesOf(@Nullable Object row) {
    try {
      return ObjectCodec.toBytes(row);
    } catch (BadInputException e) {
      return null;
    }
  }

  private Cursor<Batch<T>> packWatching() {
    Cursor<Batch<T>> batches = ObjectBatch.pack(this);
    return () -> {
      wantsSentinel = true;
      snapshot = null;
      Batch<T> batch = batches.next();
      if (snapshot != null && !Arrays.equals(snapshot, bytesOf(sentinel))) {
        throw new BadInputException(
            "the RDD changes a row after it has handed it out, as Hadoop's readers do; map each row to a copy first");
      }
      return batch;
    };
  }

  @Override
  public boolean hasNext() {
    return start.hasNext() || rest.hasNext();
  }

  @Override
  public T next() {
    T row = start.hasNext() ? start.next() : rest.next();
    if (wantsSentinel) {
      wantsSentinel = false;
      sentinel = row;
      snapshot = bytesOf(row);
    }
    return row;
  }
}
