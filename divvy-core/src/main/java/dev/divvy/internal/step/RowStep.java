package dev.divvy.internal.step;

import dev.divvy.error.StepFailedException;
import dev.divvy.function.Fn;
import dev.divvy.function.Fn2;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Task;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Neighbouring maps and filters, run as one loop over each block.
 *
 * @param <S> the rows going in
 * @param <T> the rows coming out
 */
public final class RowStep<S extends @Nullable Object, T extends @Nullable Object>
    implements Step<S, T> {
  /** What a filter gives in place of a row. */
  private static final Object DROPPED = new Object();

  private record Operation(Origin origin, Fn<@Nullable Object, @Nullable Object> function)
      implements Serializable {}

  private final Operation[] operations;

  /** For {@link #zipWithRows}: pairs the results of some rows with those rows. */
  private final @Nullable Pairing<S, T> pairing;

  private interface Pairing<S extends @Nullable Object, T extends @Nullable Object>
      extends BiFunction<Batch<?>, Batch<S>, Batch<T>>, Serializable {}

  private RowStep(Operation[] operations, @Nullable Pairing<S, T> pairing) {
    this.pairing = pairing;
    this.operations = operations;
  }

  public static <S extends @Nullable Object, T extends @Nullable Object> Plan<T> map(
      Plan<S> plan, Origin origin, Fn<? super S, ? extends T> function) {
    return append(plan, origin, function);
  }

  /**
   * Maps each row, and has {@code pair} make one batch of the results and the rows. That takes no
   * object for each pair.
   */
  @SuppressWarnings("unchecked") // The function takes the rows, and gives the results.
  public static <S extends @Nullable Object, R extends @Nullable Object, T extends @Nullable Object>
      Plan<T> zipWithRows(
          Plan<S> plan,
          Origin origin,
          Fn<? super S, ? extends R> function,
          Fn2<Batch<R>, Batch<S>, Batch<T>> pair) {
    Operation only = new Operation(origin, (Fn<@Nullable Object, @Nullable Object>) function);
    return plan.then(
        new RowStep<S, T>(
            new Operation[] {only},
            (results, rows) -> Checked.call(() -> pair.call((Batch<R>) results, rows))));
  }

  public static <T extends @Nullable Object> Plan<T> filter(
      Plan<T> plan, Origin origin, Fn<? super T, Boolean> predicate) {
    Fn<T, @Nullable Object> function = row -> predicate.call(row) ? row : DROPPED;
    return append(plan, origin, function);
  }

  @SuppressWarnings("unchecked") // Each function takes what the one before it gives.
  private static <T extends @Nullable Object> Plan<T> append(
      Plan<?> plan, Origin origin, Fn<?, ?> function) {
    Operation last = new Operation(origin, (Fn<@Nullable Object, @Nullable Object>) function);
    if (plan instanceof Plan.Narrow<?, ?> narrow
        && narrow.step() instanceof RowStep<?, ?> before
        && before.pairing == null) {
      Operation[] all = Arrays.copyOf(before.operations, before.operations.length + 1);
      all[all.length - 1] = last;
      return narrow.parent().then(new RowStep<>(all, null));
    }
    return plan.then(new RowStep<>(new Operation[] {last}, null));
  }

  @Override
  public List<Origin> origins() {
    return Arrays.stream(operations).map(Operation::origin).toList();
  }

  @Override
  public Cursor<Block<T>> apply(int partition, Cursor<Block<S>> input, Task task) {
    return new Loop(partition, input.flatMap(Block::load), task);
  }

  private final class Loop implements Cursor<Block<T>> {
    private final int partition;
    private final Cursor<Batch<S>> batches;
    private final Task task;
    private final ObjectBatch.Builder<T> output = new ObjectBatch.Builder<>();
    private @Nullable Batch<S> batch;
    private int nextRow;
    private @Nullable StepFailedException failure;

    Loop(int partition, Cursor<Batch<S>> batches, Task task) {
      this.partition = partition;
      this.batches = batches;
      this.task = task;
    }

    @Override
    public @Nullable Block<T> next() {
      Batch<T> made = null;

      while (made == null) {
        if (failure != null) {
          throw failure;
        } else if (batch == null || nextRow == batch.rows()) {
          task.checkCancelled();
          batch = batches.next();
          nextRow = 0;
          if (batch == null) {
            break;
          }
        }
        int first = nextRow;
        try {
          nextRow = fill(batch, nextRow);
        } catch (StepFailedException e) {
          failure = e; // The rows before it go first: a take may want no more than those.
        }
        made = output.build();
        if (made != null && pairing != null) {
          made =
              pairing.apply(
                  made,
                  made.rows() == batch.rows() ? batch : batch.slice(first, first + made.rows()));
        }
      }
      return made;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The last function gives a T, which may be null.
    private int fill(Batch<S> input, int from) {
      int row = from;
      for (int rows = input.rows(); row < rows && !output.isFull(); row++) {
        Object value = input.get(row);
        for (int i = 0; i < operations.length && value != DROPPED; i++) {
          try {
            value = operations[i].function().call(value);
          } catch (Throwable e) {
            throw operations[i].origin().failure(partition, e);
          }
        }
        if (pairing != null) {
          output.addUnboxing((T) value);
        } else if (value != DROPPED) {
          output.add((T) value);
        }
      }
      return row;
    }

    @Override
    public void close() {
      batches.close();
    }
  }
}
