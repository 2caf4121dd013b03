package dev.divvy.internal.engine;

import dev.divvy.internal.plan.IdleThreads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The engine's threads. They run tasks and, when there are none left, the work that tasks offer.
 */
final class Workers implements IdleThreads, AutoCloseable {
  /** A piece is a few megabytes going in and coming out, at each of a few steps. */
  private static final long MEMORY_PER_OFFER = 8 << 20;

  /** Most of a row group, so that one can be encoded while the one before it is written. */
  private static final long MEMORY_PER_HELPER = 28 << 20;

  private final int threads;
  private final int mostOnOffer;
  private final long mostBytesOnOffer;
  private final long mostBytesInLargePieces;
  private final LargeRows largeRows;
  private final ThreadPoolExecutor pool;
  private final AtomicInteger busy = new AtomicInteger();
  private final Set<Crew> crews = ConcurrentHashMap.newKeySet();

  private final class Worker extends Thread {
    Worker(Runnable body, int number) {
      super(body, "divvy-worker-" + number);
      setDaemon(true);
    }

    Workers owner() {
      return Workers.this;
    }
  }

  Workers(int threads, long memory) {
    this.threads = threads;
    this.largeRows = new LargeRows(threads);
    this.mostOnOffer = (int) Math.min(2L * threads + 1, Math.max(4, memory / MEMORY_PER_OFFER));
    this.mostBytesInLargePieces = Math.max(MEMORY_PER_OFFER, memory / 8);
    this.mostBytesOnOffer = Math.min(mostBytesInLargePieces, MEMORY_PER_OFFER * threads);
    AtomicInteger started = new AtomicInteger();
    this.pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            body -> new Worker(body, started.incrementAndGet()));
  }

  int threads() {
    return threads;
  }

  /** A task that waited for tasks could wait for ever, because it holds their thread. */
  void checkNotInsideTask() {
    if (Thread.currentThread() instanceof Worker worker && worker.owner() == this) {
      throw new IllegalStateException(
          "an action cannot run inside another's function; collect its result first, or use a join");
    }
  }

  /** How many pieces of work a task should keep on offer: none while every thread has a task. */
  private int worthOffering() {
    int tasks = Math.max(1, busy.get());
    return tasks >= threads ? 0 : mostOnOffer / tasks;
  }

  /**
   * Whether a task that has so much on offer may add another piece. Large pieces may pass the usual
   * limit until each thread has one, if the memory allows.
   */
  boolean hasRoomAfter(int pieces, long bytes) {
    int tasks = Math.max(1, busy.get());
    return pieces < worthOffering()
        && bytes < (pieces < threads / tasks ? mostBytesInLargePieces : mostBytesOnOffer) / tasks;
  }

  @Override
  public int count() {
    int tasks = Math.max(1, busy.get());
    return Math.min(worthOffering(), (threads - 1) / tasks);
  }

  @Override
  public long bytes() {
    return Math.min(MEMORY_PER_HELPER * count(), mostBytesInLargePieces / Math.max(1, busy.get()));
  }

  @Override
  public void offer(Runnable work) {
    pool.execute(work);
  }

  void withdraw(Runnable work) {
    pool.remove(work);
  }

  /** Starts an empty claim for the task that runs on the calling thread. */
  LargeRows.Claim newClaim() {
    return largeRows.new Claim();
  }

  Crew newCrew() {
    return new Crew();
  }

  @Override
  public void close() {
    for (Crew crew : crews) {
      crew.cancel(closed());
    }
    pool.shutdown();
  }

  private static CancellationException closed() {
    return new CancellationException("Divvy was closed while the job ran");
  }

  /** The threads that work on one stage. The first failure stops them all. */
  final class Crew {
    private final Set<Thread> working = new HashSet<>();
    private volatile @Nullable Throwable failure;

    /** Returns or throws only after every task has ended, so none is left holding a resource. */
    <R> List<R> run(int tasks, IntFunction<R> task) {
      AtomicReferenceArray<R> results = new AtomicReferenceArray<>(tasks);
      AtomicInteger next = new AtomicInteger();
      int lanes = Math.min(tasks, threads);
      Semaphore ended = new Semaphore(0);
      crews.add(this);
      busy.addAndGet(lanes);
      for (int lane = 0; lane < lanes; lane++) {
        Runnable body =
            () -> {
              try {
                enter();
                for (int i; failure == null && (i = next.getAndIncrement()) < tasks; ) {
                  results.set(i, task.apply(i));
                }
              } catch (Throwable e) {
                cancel(e);
              } finally {
                leave();
                ended.release();
              }
            };
        try {
          pool.execute(body);
        } catch (RejectedExecutionException e) {
          cancel(closed());
          body.run();
        }
      }
      await(ended, lanes);
      List<R> inOrder = new ArrayList<>(tasks);
      for (int i = 0; i < tasks; i++) {
        inOrder.add(results.get(i));
      }
      return inOrder;
    }

    private void await(Semaphore ended, int lanes) {
      try {
        ended.acquire(lanes);
      } catch (InterruptedException e) {
        cancel(new CancellationException("the job was interrupted"));
        ended.acquireUninterruptibly(lanes);
        Thread.currentThread().interrupt();
      } finally {
        crews.remove(this);
      }
      Throwable first = failure;
      if (first != null) {
        throw unchecked(first);
      }
    }

    private synchronized void enter() {
      working.add(Thread.currentThread());
    }

    private synchronized void leave() {
      working.remove(Thread.currentThread());
      busy.decrementAndGet();
    }

    private synchronized void cancel(Throwable cause) {
      if (failure == null) {
        failure = cause;
        working.forEach(Thread::interrupt);
      }
    }

    void checkCancelled() {
      if (failure != null) {
        throw new CancellationException();
      }
    }
  }

  static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException e ? e : new IllegalStateException(failure);
  }
}
