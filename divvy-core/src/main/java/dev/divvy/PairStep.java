package dev.divvy;

import static java.util.Objects.requireNonNull;

import dev.divvy.function.Fn;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.NumberBatch;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Task;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code mapToPair}, in a loop of its own. It takes each pair apart as it comes. Where the compiler
 * can inline the function, a pair of longs then needs no object at all.
 */
record PairStep<T extends @Nullable Object, K extends @Nullable Object, V extends @Nullable Object>(
    Origin origin, Fn<? super T, Pair<K, V>> function) implements Step<T, Pair<K, V>> {
  @Override
  public List<Origin> origins() {
    return List.of(origin);
  }

  @Override
  public Cursor<Block<Pair<K, V>>> apply(int partition, Cursor<Block<T>> input, Task task) {
    ObjectBatch.Builder<K> keys = new ObjectBatch.Builder<>();
    ObjectBatch.Builder<V> values = new ObjectBatch.Builder<>();
    return input
        .<Batch<T>>flatMap(Block::load)
        .flatMap(
            batch -> {
              task.checkCancelled();
              return new Loop(partition, batch, keys, values);
            });
  }

  private final class Loop implements Cursor<Block<Pair<K, V>>> {
    private final int partition;
    private final Batch<T> batch;
    private final ObjectBatch.Builder<K> keys;
    private final ObjectBatch.Builder<V> values;
    private int row;
    private @Nullable RuntimeException failure;

    Loop(
        int partition, Batch<T> batch, ObjectBatch.Builder<K> keys, ObjectBatch.Builder<V> values) {
      this.partition = partition;
      this.batch = batch;
      this.keys = keys;
      this.values = values;
    }

    @Override
    public @Nullable Block<Pair<K, V>> next() {
      try {
        long[] longs = NumberBatch.longsOf(batch);
        if (failure == null && longs != null) {
          fill(longs);
        } else if (failure == null) {
          fill();
        }
      } catch (Throwable e) {
        failure =
            origin.failure(partition, e); // The rows before it go first: a take may want no more.
      }
      Batch<K> made = keys.build();
      if (made == null && failure != null) {
        throw failure;
      }
      return made == null ? null : new PairBatch<>(made, requireNonNull(values.build()));
    }

    private void fill() throws Exception {
      for (; row < batch.rows() && !keys.isFull() && !values.isFull(); row++) {
        add(function.call(batch.get(row)));
      }
    }

    @SuppressWarnings("unchecked") // The rows are longs.
    private void fill(long[] longs) throws Exception {
      for (; row < longs.length && !keys.isFull() && !values.isFull(); row++) {
        add(function.call((T) Long.valueOf(longs[row])));
      }
    }

    private void add(Pair<K, V> pair) {
      requireNonNull(pair, "it returned null, not a pair");
      if (pair.key() instanceof Long key && keys.takesLongs()) {
        keys.addLong(key);
      } else {
        keys.add(pair.key());
      }
      if (pair.value() instanceof Long value && values.takesLongs()) {
        values.addLong(value);
      } else {
        values.add(pair.value());
      }
    }
  }
}
