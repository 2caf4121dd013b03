package dev.divvy.internal.block;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A block that is in memory: its rows, though not necessarily decoded, or the place of each in a
 * file.
 *
 * @param <T> the rows
 */
public interface Batch<T extends @Nullable Object> extends Block<T> {
  /** Decodes one row. */
  T get(int row);

  /** Decodes some rows into the start of an array. */
  default void copy(int from, int count, @Nullable Object[] into) {
    for (int i = 0; i < count; i++) {
      into[i] = get(from + i);
    }
  }

  /** Decodes every row. */
  default List<T> toList() {
    List<T> all = new ArrayList<>(rows());
    for (int row = 0; row < rows(); row++) {
      all.add(get(row));
    }
    return all;
  }

  /** The heap that this batch keeps alive. */
  long footprint();

  /** A batch of the rows that {@code rows[from]} up to {@code rows[to]} name, in that order. */
  Batch<T> select(int[] rows, int from, int to);

  @Override
  Kind<T> kind();

  /** The same rows in the form that is cheapest to keep for a while. */
  default Batch<T> packed() {
    return this;
  }

  @Override
  default Batch<T> slice(int from, int to) {
    int[] rows = new int[to - from];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = from + i;
    }
    return select(rows, 0, rows.length);
  }

  @Override
  default Cursor<Batch<T>> load() {
    return Cursor.of(this);
  }

  /** Sends row {@code i} to bucket {@code bucketOfRow[i]}. A bucket that gets no row is null. */
  default List<@Nullable Batch<T>> scatter(int[] bucketOfRow, int buckets) {
    int[] next = new int[buckets + 1];
    int[] sorted = sortRows(bucketOfRow, next);
    List<@Nullable Batch<T>> scattered = new ArrayList<>(buckets);
    for (int bucket = 0, from = 0; bucket < buckets; from = next[bucket++]) {
      int to = next[bucket];
      scattered.add(from == to ? null : to - from == rows() ? this : select(sorted, from, to));
    }
    return scattered;
  }

  /**
   * Returns the rows in the order of their buckets. It takes a zero for each and one more, and
   * leaves where each ends.
   */
  static int[] sortRows(int[] bucketOfRow, int[] ends) {
    for (int bucket : bucketOfRow) {
      ends[bucket + 1]++;
    }
    for (int bucket = 1; bucket < ends.length; bucket++) {
      ends[bucket] += ends[bucket - 1];
    }
    int[] sorted = new int[bucketOfRow.length];
    for (int row = 0; row < sorted.length; row++) {
      sorted[ends[bucketOfRow[row]]++] = row;
    }
    return sorted;
  }

  /**
   * What batches of one representation share. Batches whose kinds are equal can be joined.
   *
   * @param <T> the rows
   */
  interface Kind<T extends @Nullable Object> extends Serializable {
    Batch<T> concat(List<Batch<T>> batches);

    byte[] serialize(Batch<T> batch);

    Batch<T> deserialize(byte[] bytes);
  }
}
