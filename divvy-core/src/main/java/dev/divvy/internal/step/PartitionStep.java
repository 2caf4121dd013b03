package dev.divvy.internal.step;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.StepFailedException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.block.RowIterator;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Zipper;
import java.io.Serializable;
import java.util.Iterator;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Steps and actions that see a partition as one iterator. */
public final class PartitionStep {
  /**
   * What to make of a partition's rows.
   *
   * @param <T> the rows
   * @param <R> the result
   */
  public interface Body<T extends @Nullable Object, R extends @Nullable Object>
      extends Serializable {
    R run(RowIterator<T> rows, Scope scope) throws Exception;
  }

  /**
   * What to make of the same partition of two parents.
   *
   * @param <A> the rows on the left
   * @param <B> the rows on the right
   * @param <R> the result
   */
  public interface ZipBody<A extends @Nullable Object, B extends @Nullable Object, R>
      extends Serializable {
    R run(RowIterator<A> left, RowIterator<B> right, Scope scope) throws Exception;
  }

  private PartitionStep() {}

  /** A step whose rows are pulled from the iterator that {@code body} returns. */
  public static <S extends @Nullable Object, T extends @Nullable Object> Step<S, T> of(
      Origin origin, Body<S, Iterator<T>> body) {
    return Step.of(
        origin,
        (partition, input, task) -> {
          Scope scope = new Scope(origin, partition, task);
          RowIterator<S> rows = scope.rowsOf(input);
          return blocks(scope, () -> body.run(rows, scope));
        });
  }

  /** As {@link #of}, for a body that makes its own blocks, in rounds until one is null. */
  public static <S extends @Nullable Object, T extends @Nullable Object> Step<S, T> ofRounds(
      Origin origin, Body<S, Callable<@Nullable Cursor<Block<T>>>> body) {
    return Step.of(
        origin,
        (partition, input, task) -> {
          Scope scope = new Scope(origin, partition, task);
          RowIterator<S> rows = scope.rowsOf(input);
          Callable<@Nullable Cursor<Block<T>>> round = scope.call(() -> body.run(rows, scope));
          Cursor<Cursor<Block<T>>> rounds = () -> scope.<@Nullable Cursor<Block<T>>>call(round);
          return rounds.<Block<T>>flatMap(blocks -> blocks).onClose(scope::close);
        });
  }

  /** A step with two inputs, whose body makes its own blocks. */
  public static <A extends @Nullable Object, B extends @Nullable Object, T extends @Nullable Object>
      Zipper<A, B, T> zipper(Origin origin, ZipBody<A, B, Cursor<Block<T>>> body) {
    return (partition, left, right, task) -> {
      Scope scope = new Scope(origin, partition, task);
      RowIterator<A> leftRows = scope.rowsOf(left);
      RowIterator<B> rightRows = scope.rowsOf(right);
      Cursor<Block<T>> blocks =
          Cursor.lazy(() -> scope.call(() -> body.run(leftRows, rightRows, scope)));
      Cursor<Block<T>> blamed = () -> scope.<@Nullable Block<T>>call(blocks::next);
      return blamed.onClose(scope::close);
    };
  }

  /** An action whose result is what {@code body} returns. */
  public static <T extends @Nullable Object, R> Action<T, R> action(
      Origin origin, Body<T, R> body) {
    return (partition, input, task) -> {
      try (Scope scope = new Scope(origin, partition, task)) {
        RowIterator<T> rows = scope.rowsOf(input);
        return scope.call(() -> body.run(rows, scope));
      }
    };
  }

  private static <T extends @Nullable Object> Cursor<Block<T>> blocks(
      Scope scope, Callable<Iterator<T>> start) {
    Callable<Iterator<T>> checked =
        () -> requireNonNull(start.call(), "it returned null, not an iterator");
    return Cursor.<Block<T>>lazy(() -> new Packer<>(scope.call(checked), scope))
        .onClose(scope::close);
  }

  private static final class Packer<T extends @Nullable Object> implements Cursor<Block<T>> {
    private final Iterator<T> rows;
    private final Scope scope;
    private final ObjectBatch.Builder<T> output = new ObjectBatch.Builder<>();
    private @Nullable StepFailedException failure;

    Packer(Iterator<T> rows, Scope scope) {
      this.rows = rows;
      this.scope = scope;
    }

    @Override
    public @Nullable Block<T> next() {
      if (failure == null) {
        try {
          scope.<@Nullable Void>call(this::fill);
        } catch (StepFailedException e) {
          failure = e; // The rows before it go first: a take may want no more than those.
        }
      }
      Block<T> made = output.build();
      if (made == null && failure != null) {
        throw failure;
      }
      return made;
    }

    private @Nullable Void fill() {
      output.fill(rows);
      return null;
    }
  }
}
