package dev.divvy.block;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a partition, one by one.
 *
 * <p>It remembers a failure of the blocks beneath it. That tells it from a failure of the function
 * that is iterating, and keeps a function that catches everything from ending the rows early.
 *
 * @param <T> the rows
 */
public final class RowIterator<T extends @Nullable Object> implements Iterator<T>, AutoCloseable {
  private final Cursor<Batch<T>> batches;
  private @Nullable Batch<T> batch;
  private int row;
  private int rows;
  private @Nullable RuntimeException failure;

  public RowIterator(Cursor<? extends Block<T>> blocks) {
    this.batches = blocks.flatMap(Block::load);
  }

  @Override
  public boolean hasNext() {
    return row < rows || advance();
  }

  private boolean advance() {
    rethrowFailure();
    try {
      do {
        batch = batches.next();
      } while (batch != null && batch.rows() == 0);
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
    row = 0;
    rows = batch == null ? 0 : batch.rows();
    return rows > 0;
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return requireNonNull(batch).get(row++);
  }

  /**
   * Takes at least one row and at most {@code most}, and returns how many. It loads no further
   * batch for them.
   */
  public int nextRows(@Nullable Object[] into, int most) {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    int count = Math.min(most, rows - row);
    requireNonNull(batch).copy(row, count, into);
    row += count;
    return count;
  }

  /** Throws again what the blocks threw, if they did. */
  public void rethrowFailure() {
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void close() {
    batches.close();
  }
}
