package dev.divvy;

import dev.divvy.internal.key.Aggregator;
import dev.divvy.internal.step.Iterators;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The values that one key has on the two sides of a join, the left ones first. Most keys have two,
 * which take no array.
 */
final class Sides<V extends @Nullable Object, W extends @Nullable Object> {
  private @Nullable Object first;
  private @Nullable Object second;
  private @Nullable Object @Nullable [] more;
  private int lefts;
  private int size;

  /** All of the left side is added before any of the right. */
  static <V extends @Nullable Object, W extends @Nullable Object>
      Aggregator<V, Sides<V, W>> fromLeft() {
    return new Aggregator<>(
        value -> new Sides<V, W>().addLeft(value), Sides::addLeft, Sides::merge, true);
  }

  static <V extends @Nullable Object, W extends @Nullable Object>
      Aggregator<W, Sides<V, W>> fromRight() {
    return new Aggregator<>(value -> new Sides<V, W>().add(value), Sides::add, Sides::merge, true);
  }

  private Sides<V, W> addLeft(V value) {
    lefts++;
    return add(value);
  }

  private Sides<V, W> add(@Nullable Object value) {
    if (size == 0) {
      first = value;
    } else if (size == 1) {
      second = value;
    } else {
      more =
          more == null
              ? new Object[2]
              : size - 2 == more.length ? Arrays.copyOf(more, 2 * more.length) : more;
      more[size - 2] = value;
    }
    size++;
    return this;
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
  Sides<V, W> merge(Sides<V, W> later) {
    lefts += later.lefts;
    for (int i = 0; i < later.size; i++) {
      add(later.get(i));
    }
    return this;
  }

  Iterator<Pair<List<V>, List<W>>> grouped() {
    return List.<Pair<List<V>, List<W>>>of(
            Pair.of(new ArrayList<>(left()), new ArrayList<>(right())))
        .iterator();
  }

  Iterator<Pair<V, W>> inner() {
    int rights = size - lefts;
    return lefts == 1
        ? Iterators.indexed(rights, right -> Pair.of(this.<V>get(0), this.<W>get(1 + right)))
        : product(left(), right());
  }

  Iterator<Pair<V, Optional<W>>> leftOuter() {
    return product(left(), orAbsent(right()));
  }

  Iterator<Pair<Optional<V>, W>> rightOuter() {
    return product(orAbsent(left()), right());
  }

  Iterator<Pair<Optional<V>, Optional<W>>> fullOuter() {
    return product(orAbsent(left()), orAbsent(right()));
  }

  private List<V> left() {
    return between(0, lefts);
  }

  private List<W> right() {
    return between(lefts, size);
  }

  private <T extends @Nullable Object> List<T> between(int from, int to) {
    return new AbstractList<>() {
      @Override
      public T get(int index) {
        return Sides.this.get(from + Objects.checkIndex(index, to - from));
      }

      @Override
      public int size() {
        return to - from;
      }
    };
  }

  /** An outer join's view of a side: one absent value where it has none. */
  private static <T extends @Nullable Object> List<Optional<T>> orAbsent(List<T> side) {
    return side.isEmpty()
        ? List.of(Optional.empty())
        : side.stream().map(Optional::ofNullable).toList();
  }

  /** Every pair of a left and a right value, made only as it is pulled. */
  private static <A extends @Nullable Object, B extends @Nullable Object>
      Iterator<Pair<A, B>> product(List<A> left, List<B> right) {
    if (left.size() == 1 && right.size() == 1) {
      return List.of(Pair.of(left.get(0), right.get(0))).iterator();
    }
    return Iterators.flatMap(
        left.iterator(), a -> Iterators.map(right.iterator(), b -> Pair.of(a, b)));
  }
}
