package dev.divvy.internal.step;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.RowIterator;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** One partition's run of a function: where it is, and what must be closed when it ends. */
public final class Scope implements AutoCloseable {
  private final Origin origin;
  private final int partition;
  private final Task task;
  private final List<RowIterator<?>> inputs = new ArrayList<>();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();

  Scope(Origin origin, int partition, Task task) {
    this.origin = origin;
    this.partition = partition;
    this.task = task;
  }

  public int partition() {
    return partition;
  }

  public Task task() {
    return task;
  }

  /** Closes {@code resource} exactly once, however the partition ends. */
  public <R extends @Nullable AutoCloseable> R own(R resource) {
    if (resource != null) {
      resources.push(resource);
    }
    return resource;
  }

  <T extends @Nullable Object> RowIterator<T> rowsOf(Cursor<Block<T>> blocks) {
    RowIterator<T> rows =
        own(
            new RowIterator<>(
                blocks.<Block<T>>flatMap(Block::load).peek(batch -> task.checkCancelled())));
    inputs.add(rows);
    return rows;
  }

  /** Runs a user's code. What it throws is its own fault, unless its input failed first. */
  <R extends @Nullable Object> R call(Callable<R> code) {
    R result;
    try {
      result = code.call();
    } catch (Throwable e) {
      inputs.forEach(RowIterator::rethrowFailure);
      throw blame(e);
    }
    inputs.forEach(RowIterator::rethrowFailure);
    return result;
  }

  private RuntimeException blame(Throwable cause) {
    return origin.failure(partition, cause);
  }

  @Override
  public void close() {
    // A cancelled task is interrupted, which must not keep a connection from closing.
    boolean interrupted = Thread.interrupted();
    Throwable first = null;
    while (!resources.isEmpty()) {
      try {
        resources.pop().close();
      } catch (Throwable e) {
        if (first == null) {
          first = e;
        } else if (e != first) {
          first.addSuppressed(e);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (first != null) {
      throw blame(first);
    }
  }
}
