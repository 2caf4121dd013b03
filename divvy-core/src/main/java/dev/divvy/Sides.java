package dev.divvy;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.key.Aggregator;
import dev.divvy.internal.step.Iterators;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The values that one key has on the two sides of a join, the left ones first. Most keys have two,
 * which take no array. A key with very many has {@link Overflow.Chunk}s in place of most.
 */
final class Sides<V extends @Nullable Object, W extends @Nullable Object> {
  private static final int CHUNK = 1024;

  private @Nullable Object first;
  private @Nullable Object second;
  private @Nullable Object @Nullable [] more;
  private int lefts;
  private int size;

  /** How many of the last entries are values of one side. */
  private int loose;

  private transient @Nullable Overflow overflow;

  /** All of the left side is added before any of the right. */
  static <V extends @Nullable Object, W extends @Nullable Object>
      Aggregator<V, Sides<V, W>> fromLeft(Overflow overflow) {
    return new Aggregator<>(
        value -> new Sides<V, W>().add(value, true, overflow),
        (sides, value) -> sides.add(value, true, overflow),
        (sides, later) -> sides.merge(later, overflow),
        true);
  }

  static <V extends @Nullable Object, W extends @Nullable Object>
      Aggregator<W, Sides<V, W>> fromRight(Overflow overflow) {
    return new Aggregator<>(
        value -> new Sides<V, W>().add(value, false, overflow),
        (sides, value) -> sides.add(value, false, overflow),
        (sides, later) -> sides.merge(later, overflow),
        true);
  }

  private Sides<V, W> add(@Nullable Object entry, boolean isLeft, Overflow into) {
    loose = entry instanceof Overflow.Chunk ? 0 : isLeft || size > lefts ? loose + 1 : 1;
    if (size == 0) {
      first = entry;
    } else if (size == 1) {
      second = entry;
    } else {
      more =
          more == null
              ? new Object[2]
              : size - 2 == more.length ? Arrays.copyOf(more, 2 * more.length) : more;
      more[size - 2] = entry;
    }
    size++;
    lefts += isLeft ? 1 : 0;
    return loose < CHUNK ? this : moveOut(isLeft, into);
  }

  private Sides<V, W> moveOut(boolean isLeft, Overflow into) {
    List<@Nullable Object> values = new ArrayList<>(CHUNK);
    for (int index = size - CHUNK; index < size; index++) {
      values.add(get(index));
    }
    size -= CHUNK;
    lefts -= isLeft ? CHUNK : 0;
    Arrays.fill(requireNonNull(more), Math.max(0, size - 2), more.length, null);
    return add(into.keep(values), isLeft, into);
  }

  @SuppressWarnings({
    "unchecked",
    "NullAway",
    "TypeParameterUnusedInFormals"
  }) // The caller knows the side.
  private <T extends @Nullable Object> T get(int index) {
    return (T) (index == 0 ? first : index == 1 ? second : more[index - 2]);
  }

  /** Takes on values that were added later. If those include left ones, this has no right ones. */
  Sides<V, W> merge(Sides<V, W> later, Overflow into) {
    for (int i = 0; i < later.size; i++) {
      add(later.get(i), i < later.lefts, into);
    }
    return this;
  }

  /** Prepares to give its values. */
  Sides<V, W> readingFrom(Overflow chunks) {
    overflow = chunks;
    return this;
  }

  Iterator<Pair<List<V>, List<W>>> grouped() {
    return List.<Pair<List<V>, List<W>>>of(
            Pair.of(
                Iterators.take(left(), Integer.MAX_VALUE),
                Iterators.take(right(), Integer.MAX_VALUE)))
        .iterator();
  }

  /** The rows that a {@link Join} makes of this key. A value that is absent is null. */
  Iterator<Pair<V, W>> joined(boolean keepsLeft, boolean keepsRight) {
    if (lefts == 0) {
      return keepsRight ? product(absent(), this::right) : Collections.emptyIterator();
    } else if (lefts == size) {
      return keepsLeft ? product(left(), Sides::absent) : Collections.emptyIterator();
    }
    // Most keys have one value on the left, and no chunk.
    return lefts == 1 && size - lefts == loose && !(first instanceof Overflow.Chunk)
        ? Iterators.indexed(loose, right -> Pair.of(this.<V>get(0), this.<W>get(1 + right)))
        : product(left(), this::right);
  }

  private Iterator<V> left() {
    return between(0, lefts);
  }

  private Iterator<W> right() {
    return between(lefts, size);
  }

  @SuppressWarnings("unchecked") // The caller knows the side.
  private <T extends @Nullable Object> Iterator<T> between(int from, int to) {
    return Iterators.flatMap(
        Iterators.<@Nullable Object>indexed(to - from, index -> get(from + index)),
        entry ->
            entry instanceof Overflow.Chunk chunk
                ? (Iterator<T>) requireNonNull(overflow).read(chunk)
                : Collections.singleton((T) entry).iterator());
  }

  @SuppressWarnings("NullAway") // The join makes an empty Optional of it.
  private static <T extends @Nullable Object> Iterator<T> absent() {
    return Collections.<T>singleton(null).iterator();
  }

  /** Every pair of a left and a right value, made only as it is pulled. */
  private static <A extends @Nullable Object, B extends @Nullable Object>
      Iterator<Pair<A, B>> product(Iterator<A> left, Supplier<Iterator<B>> right) {
    return Iterators.flatMap(left, a -> Iterators.map(right.get(), b -> Pair.of(a, b)));
  }
}
