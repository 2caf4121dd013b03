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

  private static boolean areLarge(long[] numbers) {
    long signs = 0;
    for (long number : numbers) {
      signs |= number | (number - Byte.MAX_VALUE - 1);
    }
    return signs >= 0;
  }

  private final class Loop implements Cursor<Block<Pair<K, V>>> {
    private final int partition;
    private final Batch<T> batch;
    private final ObjectBatch.Builder<K> keys;
    private final ObjectBatch.Builder<V> values;
    private final long @Nullable [] largeLongs;
    private int row;
    private @Nullable RuntimeException failure;

    Loop(
        int partition, Batch<T> batch, ObjectBatch.Builder<K> keys, ObjectBatch.Builder<V> values) {
      this.partition = partition;
      this.batch = batch;
      this.keys = keys;
      this.values = values;
      long[] longs = NumberBatch.longsOf(batch);
      this.largeLongs = longs != null && areLarge(longs) ? longs : null;
    }

    @Override
    public @Nullable Block<Pair<K, V>> next() {
      try {
        if (failure == null && largeLongs != null) {
          fill(largeLongs);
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

    /**
     * {@code Long.valueOf} shares the boxes of small numbers. The test in the loop shows the
     * compiler that there are none, so that it can drop the box. That halves the loop's time.
     */
    @SuppressWarnings("unchecked") // The rows are longs.
    private void fill(long[] large) throws Exception {
      for (; row < large.length && !keys.isFull() && !values.isFull(); row++) {
        long number = large[row];
        if (number <= Byte.MAX_VALUE) {
          throw new IllegalStateException("a small number has a shared box");
        }
        add(function.call((T) Long.valueOf(number)));
      }
    }

    private void add(Pair<K, V> pair) {
      requireNonNull(pair, "it returned null, not a pair");
      keys.addUnboxing(pair.key());
      values.addUnboxing(pair.value());
    }
  }
}
