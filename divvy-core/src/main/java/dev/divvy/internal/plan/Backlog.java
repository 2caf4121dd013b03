package dev.divvy.internal.plan;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Work of one task whose steps depend on each other, as a graph of futures. The steps run on this
 * executor. A step may wait for memory, but never for a step that has not begun. Idle threads take
 * them, and the task runs them itself whenever it has to wait, so one thread is always enough.
 *
 * <p>Any thread may call {@link #execute} and {@link #wantsMore}. The rest is for the task's own.
 */
public final class Backlog implements Executor, AutoCloseable {
  /** A result that the task has yet to wait for, and the memory that it holds until then. */
  private record Entry(CompletableFuture<?> result, long bytes, Runnable release) {}

  private final IdleThreads idle;
  private final Deque<Entry> entries = new ArrayDeque<>();
  private long bytes;

  // These are guarded by this object's lock.
  private final Deque<Runnable> ready = new ArrayDeque<>();
  private final Set<Thread> running = new HashSet<>();
  private boolean isClosed;

  public Backlog(IdleThreads idle) {
    this.idle = idle;
  }

  @Override
  public void execute(Runnable step) {
    synchronized (this) {
      ready.add(step);
      notifyAll();
    }
    if (idle.count() > 0) {
      idle.offer(() -> run(take()));
    }
  }

  /** Whether threads could run out of steps, so that it pays to split one. */
  public synchronized boolean wantsMore() {
    return ready.size() < idle.count();
  }

  /**
   * Adds a result that holds some memory. Then it waits for the oldest results until the others fit
   * into what the idle threads may hold, which is nothing if there are none.
   */
  public void add(CompletableFuture<?> result, long heldBytes) {
    add(result, heldBytes, () -> {});
  }

  /** The same, with something to release when the result is there or has been given up. */
  public void add(CompletableFuture<?> result, long heldBytes, Runnable release) {
    entries.add(new Entry(result, heldBytes, release));
    bytes += heldBytes;
    while (!entries.isEmpty() && (bytes >= idle.bytes() || entries.element().result().isDone())) {
      awaitOldest();
    }
  }

  /** Waits for every result that was added. */
  public void finish() {
    while (!entries.isEmpty()) {
      awaitOldest();
    }
  }

  private void awaitOldest() {
    await(entries.element().result());
    Entry done = entries.remove();
    bytes -= done.bytes();
    done.release().run();
  }

  /** Runs steps until a result is there, and throws whatever one of its steps has thrown. */
  public <R extends @Nullable Object> R await(CompletableFuture<R> result) {
    while (!result.isDone()) {
      run(takeUnless(result::isDone));
    }
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Only a step completes a result, and the end of each step wakes the task. */
  private synchronized @Nullable Runnable takeUnless(BooleanSupplier isDone) {
    try {
      while (ready.isEmpty() && !isDone.getAsBoolean()) {
        if (running.isEmpty()) {
          throw new IllegalStateException("a step was lost, as when the heap is full");
        }
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the job was interrupted");
    }
    return isDone.getAsBoolean() ? null : take();
  }

  private synchronized @Nullable Runnable take() {
    Runnable step = isClosed ? null : ready.poll();
    if (step != null) {
      running.add(Thread.currentThread());
    }
    return step;
  }

  private void run(@Nullable Runnable step) {
    if (step == null) {
      return;
    }
    try {
      step.run();
    } finally {
      synchronized (this) {
        running.remove(Thread.currentThread());
        notifyAll();
      }
    }
  }

  /** Drops the steps that nobody has begun, and waits for the others. */
  @Override
  public void close() {
    stop();
    while (!entries.isEmpty()) {
      entries.remove().release().run();
    }
  }

  private synchronized void stop() {
    isClosed = true;
    boolean isInterrupted = false;
    while (!running.isEmpty()) {
      try {
        wait();
      } catch (InterruptedException e) {
        isInterrupted = true;
        running.forEach(Thread::interrupt);
      }
    }
    ready.clear();
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
