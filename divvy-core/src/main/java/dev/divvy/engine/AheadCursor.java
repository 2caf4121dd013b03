package dev.divvy.engine;

import dev.divvy.block.Chunk;
import dev.divvy.block.Cursor;
import dev.divvy.block.Sized;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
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
  private final Deque<Piece> pieces = new ArrayDeque<>();

  /** The pieces on offer, of which a large one counts as several. */
  private long offered;

  private final class Piece implements Runnable {
    private final E element;
    private final long weight;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private @Nullable R result;
    private @Nullable Throwable failure;

    Piece(E element) {
      this.element = element;
      this.weight =
          element instanceof Sized sized ? Math.max(1, sized.bytes() / Chunk.MAX_BYTES) : 1;
    }

    @Override
    public void run() {
      if (claimed.compareAndSet(false, true)) {
        WORKING_AHEAD.set(true);
        try {
          result = function.apply(element);
        } catch (Throwable e) {
          failure = e;
        }
        WORKING_AHEAD.set(false);
        done.complete(true);
      }
    }
  }

  AheadCursor(Cursor<E> elements, Function<? super E, ? extends R> function, Workers workers) {
    this.elements = elements;
    this.function = function;
    this.workers = workers;
  }

  @Override
  public @Nullable R next() {
    for (int wanted = WORKING_AHEAD.get() ? 0 : workers.worthOffering(); offered < wanted; ) {
      E element = elements.next();
      if (element == null) {
        break;
      }
      Piece piece = new Piece(element);
      pieces.add(piece);
      offered += piece.weight;
      workers.offer(piece);
    }
    Piece first = pieces.peek();
    if (first == null) {
      E element = elements.next();
      return element == null ? null : function.apply(element);
    }
    for (Piece piece : pieces) {
      if (first.done.isDone()) {
        break;
      } else if (!piece.claimed.get()) {
        workers.withdraw(piece);
        piece.run();
      }
    }
    pieces.remove().done.join();
    offered -= first.weight;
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
        } else if (piece.done.join() && piece.result instanceof Cursor<?> unread) {
          unread.close();
        }
      }
    }
  }
}
