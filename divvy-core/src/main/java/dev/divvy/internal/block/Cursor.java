package dev.divvy.internal.block;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A sequence that is pulled once and then closed. Whoever wraps a cursor closes it.
 *
 * @param <E> the elements, which are never null
 */
public interface Cursor<E> extends AutoCloseable {
  /** Returns the next element, or null at the end and ever after. */
  @Nullable E next();

  @Override
  default void close() {}

  static <E> Cursor<E> empty() {
    return () -> null;
  }

  static <E> Cursor<E> of(E element) {
    return over(List.of(element));
  }

  static <E> Cursor<E> over(Iterable<? extends E> elements) {
    return pulling(elements.iterator());
  }

  /** The numbers from 0 up to, but without, {@code end}. */
  static Cursor<Integer> range(int end) {
    int[] next = {0};
    return () -> next[0] < end ? next[0]++ : null;
  }

  static <E> Cursor<E> pulling(Iterator<? extends E> rest) {
    return () -> rest.hasNext() ? rest.next() : null;
  }

  /** A cursor that is opened by the first pull, if there is one. */
  static <E> Cursor<E> lazy(Supplier<Cursor<E>> open) {
    return of(open).flatMap(Supplier::get);
  }

  default <R> Cursor<R> map(Function<? super E, ? extends R> function) {
    Cursor<R> mapped =
        () -> {
          E element = next();
          return element == null ? null : function.apply(element);
        };
    return mapped.onClose(this::close);
  }

  default Cursor<E> filter(Predicate<? super E> wanted) {
    return flatMap(element -> wanted.test(element) ? of(element) : empty());
  }

  default Cursor<E> peek(Consumer<? super E> observer) {
    return map(
        element -> {
          observer.accept(element);
          return element;
        });
  }

  /** Joins the cursors that the elements open. Each is closed before the next is opened. */
  default <R> Cursor<R> flatMap(Function<? super E, ? extends Cursor<? extends R>> open) {
    Cursor<E> outer = this;
    return new Cursor<R>() {
      private Cursor<? extends R> inner = empty();

      @Override
      public @Nullable R next() {
        while (true) {
          R found = inner.next();
          if (found != null) {
            return found;
          }
          closeInner();
          E element = outer.next();
          if (element == null) {
            return null;
          }
          inner = open.apply(element);
        }
      }

      private void closeInner() {
        Cursor<? extends R> done = inner;
        inner = empty();
        done.close();
      }

      @Override
      public void close() {
        try (outer) {
          closeInner();
        }
      }
    };
  }

  /** Puts back elements that were pulled ahead. */
  default Cursor<E> after(List<E> first) {
    return Cursor.over(List.of(over(first), this)).<E>flatMap(part -> part).onClose(this::close);
  }

  /** Also runs {@code action}, once, if the end is reached. */
  default Cursor<E> onEnd(Runnable action) {
    Cursor<E> last =
        lazy(
            () -> {
              action.run();
              return empty();
            });
    return Cursor.over(List.of(this, last)).<E>flatMap(part -> part).onClose(this::close);
  }

  /** Also runs {@code action}, once, after this cursor has been closed. */
  default Cursor<E> onClose(Runnable action) {
    Cursor<E> source = this;
    return new Cursor<E>() {
      private boolean closed;
      private boolean ended;

      /**
       * A source that has ended is not asked again, since what it reads from may be closed by then.
       */
      @Override
      public @Nullable E next() {
        E element = ended ? null : source.next();
        ended = element == null;
        return element;
      }

      @Override
      public void close() {
        if (!closed) {
          closed = true;
          try {
            source.close();
          } finally {
            action.run();
          }
        }
      }
    };
  }

  /** Pulls to the end, and closes. */
  default void drain(Consumer<? super E> action) {
    try (Cursor<E> self = this) {
      for (E element = self.next(); element != null; element = self.next()) {
        action.accept(element);
      }
    }
  }

  /** Leaves closing to the caller. */
  default Iterator<E> asIterator() {
    return new Iterator<E>() {
      private @Nullable E ahead;

      @Override
      public boolean hasNext() {
        ahead = ahead != null ? ahead : Cursor.this.next();
        return ahead != null;
      }

      @Override
      public E next() {
        E element = hasNext() ? ahead : null;
        if (element == null) {
          throw new NoSuchElementException();
        }
        ahead = null;
        return element;
      }
    };
  }

  /** Pulls to the end, and closes. */
  default List<E> toList() {
    List<E> all = new ArrayList<>();
    drain(all::add);
    return all;
  }
}
