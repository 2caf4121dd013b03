package dev.divvy.internal.engine;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Sized;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Maps elements in order while idle threads work on those that follow. The owner does itself any
 * piece that nobody has begun, so it only ever waits for work that is running, and one thread is
 * always enough.
 */
final class AheadCursor<E, R> implements Cursor<R> {
  /** Work that is itself ahead offers none, or else the pieces in memory would multiply. */
  private static final ThreadLocal<Boolean> WORKING_AHEAD = ThreadLocal.withInitial(() -> false);

  private final Cursor<E> elements;
  private final Function<? super E, ? extends R> function;
  private final Workers workers;
  private final LargeRows.Claim claim;
  private final Deque<Piece> pieces = new ArrayDeque<>();

  private long offeredBytes;

  private final class Piece implements Runnable {
    private final E element;
    private final long weight;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final CountDownLatch done = new CountDownLatch(1);
    private @Nullable Thread runner;
    private @Nullable R result;
    private @Nullable Throwable failure;

    Piece(E element) {
      this.element = element;
      this.weight = element instanceof Sized sized ? sized.bytes() : 0;
    }

    @Override
    public void run() {
      if (claimed.compareAndSet(false, true)) {
        WORKING_AHEAD.set(true);
        setRunner(Thread.currentThread());
        try {
          result = function.apply(element);
        } catch (Throwable e) {
          failure = e;
        }
        setRunner(null);
        WORKING_AHEAD.set(false);
        done.countDown();
      }
    }

    private synchronized void setRunner(@Nullable Thread thread) {
      runner = thread;
    }

    private synchronized void interrupt() {
      if (runner != null) {
        runner.interrupt();
      }
    }

    /** Waits to the end whatever happens, and passes an interrupt on to whoever does the work. */
    void await() {
      boolean interrupted = false;
      while (done.getCount() > 0) {
        try {
          done.await();
        } catch (InterruptedException e) {
          interrupted = true;
          interrupt();
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  AheadCursor(
      Cursor<E> elements,
      Function<? super E, ? extends R> function,
      Workers workers,
      LargeRows.Claim claim) {
    this.claim = claim;
    this.elements = elements;
    this.function = function;
    this.workers = workers;
  }

  @Override
  public @Nullable R next() {
    while (!WORKING_AHEAD.get()
        && !claim.fillsHeap()
        && workers.hasRoomAfter(pieces.size(), offeredBytes)) {
      E element = elements.next();
      if (element == null) {
        break;
      }
      Piece piece = new Piece(element);
      pieces.add(piece);
      offeredBytes += piece.weight;
      workers.offer(piece);
    }
    Piece first = pieces.peek();
    if (first == null) {
      E element = elements.next();
      return element == null ? null : function.apply(element);
    }
    for (Piece piece : pieces) {
      if (first.done.getCount() == 0) {
        break;
      } else if (!piece.claimed.get()) {
        workers.withdraw(piece);
        piece.run();
      }
    }
    pieces.remove().await();
    offeredBytes -= first.weight;
    if (first.failure != null) {
      throw Workers.unchecked(first.failure);
    }
    return first.result;
  }

  @Override
  public void close() {
    try (elements) {
      for (Piece piece = pieces.pollLast(); piece != null; piece = pieces.pollLast()) {
        if (piece.claimed.compareAndSet(false, true)) {
          workers.withdraw(piece);
        } else {
          piece.await();
          if (piece.result instanceof Cursor<?> unread) {
            unread.close();
          }
        }
      }
    }
  }
}
