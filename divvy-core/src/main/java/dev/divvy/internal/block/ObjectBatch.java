package dev.divvy.internal.block;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Java objects in an array.
 *
 * @param <T> the rows
 */
public final class ObjectBatch<T extends @Nullable Object> implements Batch<T> {
  static final int MAX_ROWS = 4096;
  static final int MAX_BYTES = 512 << 10;

  private final @Nullable Object[] values;
  private final int rows;
  private final long bytes;

  ObjectBatch(@Nullable Object[] values, int rows, long bytes) {
    this.values = values;
    this.rows = rows;
    this.bytes = bytes;
  }

  /** Takes over an array, whose rows keep so many bytes of heap alive. */
  public static <T extends @Nullable Object> Batch<T> of(@Nullable Object[] values, long bytes) {
    return new ObjectBatch<>(values, values.length, bytes);
  }

  /** Packs rows into batches as they are pulled. */
  public static <T extends @Nullable Object> Cursor<Batch<T>> pack(Iterator<? extends T> rows) {
    Builder<T> builder = new Builder<>();
    return () -> {
      builder.fill(rows);
      return builder.build();
    };
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public long footprint() {
    return bytes + 48;
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // Only a T, which may be null, is ever stored.
  public T get(int row) {
    return (T) values[row];
  }

  @Override
  @SuppressWarnings("unchecked") // Only a T is ever stored.
  public List<T> toList() {
    return (List<T>) Arrays.asList(Arrays.copyOf(values, rows));
  }

  @Override
  public void copy(int from, int count, @Nullable Object[] into) {
    System.arraycopy(values, from, into, 0, count);
  }

  @Override
  public Batch<T> select(int[] wanted, int from, int to) {
    @Nullable Object[] selected = new Object[to - from];
    for (int i = from; i < to; i++) {
      selected[i - from] = values[wanted[i]];
    }
    return new ObjectBatch<>(selected, to - from, bytes * (to - from) / rows);
  }

  @Override
  public Batch<T> packed() {
    return rows == 0 ? this : Objects.requireNonNullElse(NumberBatch.of(values, rows), this);
  }

  @Override
  public Kind<T> kind() {
    return new ObjectKind<>();
  }

  private record ObjectKind<T extends @Nullable Object>() implements Kind<T> {
    @Override
    public Batch<T> concat(List<Batch<T>> batches) {
      @Nullable Object[] all = new Object[batches.stream().mapToInt(Batch::rows).sum()];
      int rows = 0;
      long bytes = 0;
      for (Batch<T> batch : batches) {
        System.arraycopy(((ObjectBatch<T>) batch).values, 0, all, rows, batch.rows());
        rows += batch.rows();
        bytes += batch.bytes();
      }
      return new ObjectBatch<>(all, rows, bytes);
    }

    @Override
    public byte[] serialize(Batch<T> batch) {
      return ObjectCodec.write(((ObjectBatch<T>) batch).values, batch.rows(), batch.bytes());
    }

    @Override
    public Batch<T> deserialize(byte[] bytes) {
      return ObjectCodec.read(bytes);
    }
  }

  /**
   * Collects rows into one batch after another. The first batches are tiny, so that a reader who
   * wants few rows causes little work, and large rows make short batches.
   *
   * @param <T> the rows
   */
  public static final class Builder<T extends @Nullable Object> {
    private final SizeEstimator.Sampler sampler = new SizeEstimator.Sampler();
    private @Nullable Object[] values = {};

    /** Holds the rows in place of {@link #values}, for as long as all have come without boxes. */
    private long[] longs = {};

    private boolean hasObjects;
    private int capacity = 1;
    private int rows;
    private long bytes;

    public void add(T row) {
      if (!hasObjects) {
        startObjects();
      }
      values[rows++] = row;
      bytes += sampler.weigh(row);
    }

    private void startObjects() {
      values = values.length == capacity ? values : new Object[capacity];
      for (int row = 0; row < rows; row++) {
        values[row] = longs[row];
      }
      bytes = Boxes.LONG.bytes() * rows;
      hasObjects = true;
    }

    public boolean takesLongs() {
      return !hasObjects;
    }

    /** Adds a row that is a {@code Long}, if it still {@link #takesLongs}. */
    public void addLong(long row) {
      longs = longs.length == capacity ? longs : new long[capacity];
      longs[rows++] = row;
    }

    /** As {@link #add}, but a {@code Long} loses its box if it can. */
    public void addUnboxing(T row) {
      if (row instanceof Long number && takesLongs()) {
        addLong(number);
      } else {
        add(row);
      }
    }

    /** Pulls rows until the batch is full or they run out. */
    public void fill(Iterator<? extends T> more) {
      while (!isFull() && more.hasNext()) {
        add(more.next());
      }
    }

    public boolean isFull() {
      return rows == capacity || bytes >= MAX_BYTES;
    }

    /** Returns the rows added since the last batch, or null if there are none. */
    public @Nullable Batch<T> build() {
      if (rows == 0) {
        return null;
      }
      Batch<T> batch =
          hasObjects
              ? new ObjectBatch<>(
                  rows == capacity ? values : Arrays.copyOf(values, rows), rows, bytes)
              : new NumberBatch<>(Boxes.LONG, Arrays.copyOf(longs, rows));
      if (rows == capacity) {
        values = new Object[0];
      } else if (hasObjects) {
        Arrays.fill(values, 0, rows, null);
      }
      capacity = rows == capacity ? Math.min(2 * rows, MAX_ROWS) : capacity;
      hasObjects = false;
      rows = 0;
      bytes = 0;
      return batch;
    }
  }
}
