package dev.divvy.internal.plan;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A recipe for partitions of rows. Building one does no work.
 *
 * <p>An {@link Engine} runs the first six records. The last three stand for plans that cannot be
 * known yet, and a {@link Job} replaces them before an engine sees them. Plans share their parents,
 * so they are told apart by identity.
 *
 * @param <T> the rows
 */
public sealed interface Plan<T extends @Nullable Object> {
  /** The number of partitions, unless it depends on measuring. */
  OptionalInt partitions();

  /** The plans whose rows this one reads. */
  List<Plan<?>> parents();

  /** Whether a task that opens this plan gets its rows without running a step. */
  default boolean isBare() {
    return this instanceof Source
        || this instanceof Shuffle
        || ((this instanceof Regroup || this instanceof Union)
            && parents().stream().allMatch(Plan::isBare));
  }

  /** Builds on the number of partitions: now if it is known, or else once it is. */
  default <R extends @Nullable Object> Plan<R> withCount(
      Origin origin, boolean shuffles, IntFunction<Plan<R>> rest) {
    OptionalInt count = partitions();
    return count.isPresent()
        ? rest.apply(count.getAsInt())
        : new Counted<>(List.of(this), origin, shuffles, rest);
  }

  /** Calls the function for whichever of an engine's six records this is. */
  default <R> R match(
      Function<Source<T>, R> source,
      Function<Narrow<?, T>, R> narrow,
      Function<Regroup<T>, R> regroup,
      Function<Shuffle<T>, R> shuffle,
      Function<Zip<?, ?, T>, R> zip,
      Function<Union<T>, R> union) {
    if (this instanceof Source<T> plan) {
      return source.apply(plan);
    } else if (this instanceof Narrow<?, T> plan) {
      return narrow.apply(plan);
    } else if (this instanceof Regroup<T> plan) {
      return regroup.apply(plan);
    } else if (this instanceof Shuffle<T> plan) {
      return shuffle.apply(plan);
    } else if (this instanceof Zip<?, ?, T> plan) {
      return zip.apply(plan);
    } else if (this instanceof Union<T> plan) {
      return union.apply(plan);
    }
    throw new IllegalArgumentException("a job must resolve " + getClass().getSimpleName());
  }

  /** Partitions without rows, for running some tasks that read nothing. */
  static <T extends @Nullable Object> Plan<T> empty(String name, int count) {
    return new Source<>(name, count, (partition, task) -> Cursor.empty());
  }

  /**
   * The partitions of one or more plans, one plan after another. What they all do to one parent is
   * done once, since each record costs Spark an RDD and a broadcast. A step that they share must
   * not look at its partition's number.
   */
  static <T extends @Nullable Object> Plan<T> concat(List<Plan<T>> plans) {
    Plan<T> first = plans.get(0);
    if (plans.size() == 1) {
      return first;
    } else if (first instanceof Regroup<T> model
        && plans.stream()
            .allMatch(
                plan -> plan instanceof Regroup<T> other && other.parent() == model.parent())) {
      return new Regroup<>(
          model.parent(),
          model.origin(),
          plans.stream().flatMap(plan -> ((Regroup<T>) plan).outputs().stream()).toList());
    } else if (first instanceof Narrow<?, T> model
        && plans.stream()
            .allMatch(plan -> plan instanceof Narrow<?, T> other && other.step() == model.step())) {
      return model.afterParentsOf(plans);
    }
    return new Union<>(plans);
  }

  /** Applies a step to each partition. */
  default <R extends @Nullable Object> Plan<R> then(Step<T, R> step) {
    return new Narrow<>(this, step);
  }

  /** Rows that come from outside. No user's function runs here, so an engine may read ahead. */
  record Source<T extends @Nullable Object>(String name, int count, PartitionReader<T> reader)
      implements Plan<T> {
    @Override
    public OptionalInt partitions() {
      return OptionalInt.of(count);
    }

    @Override
    public List<Plan<?>> parents() {
      return List.of();
    }
  }

  /** Each partition is made from the same partition of the parent. */
  record Narrow<S extends @Nullable Object, T extends @Nullable Object>(
      Plan<S> parent, Step<S, T> step) implements Plan<T> {
    @SuppressWarnings("unchecked") // They have this step, and so its type of input.
    private Plan<T> afterParentsOf(List<Plan<T>> plans) {
      return concat(plans.stream().map(plan -> ((Narrow<S, T>) plan).parent()).toList()).then(step);
    }

    @Override
    public OptionalInt partitions() {
      return parent.partitions();
    }

    @Override
    public List<Plan<?>> parents() {
      return List.of(parent);
    }
  }

  /** Each partition is a list of slices of the parent's, read one after another in one task. */
  record Regroup<T extends @Nullable Object>(
      Plan<T> parent, Origin origin, List<List<Slice>> outputs) implements Plan<T> {
    @Override
    public OptionalInt partitions() {
      return OptionalInt.of(outputs.size());
    }

    @Override
    public List<Plan<?>> parents() {
      return List.of(parent);
    }
  }

  /**
   * Each row goes to the partition that the router names or, without one, row {@code i} to {@code i
   * mod count}. Rows that meet in a partition keep their order.
   */
  record Shuffle<T extends @Nullable Object>(
      Plan<T> parent, Origin origin, int count, @Nullable Router<T> router) implements Plan<T> {
    @Override
    public OptionalInt partitions() {
      return OptionalInt.of(count);
    }

    @Override
    public List<Plan<?>> parents() {
      return List.of(parent);
    }
  }

  /** Each partition is made from the same partition of two parents, which have equally many. */
  record Zip<A extends @Nullable Object, B extends @Nullable Object, T extends @Nullable Object>(
      Plan<A> left, Plan<B> right, Origin origin, Zipper<A, B, T> zipper) implements Plan<T> {
    @Override
    public OptionalInt partitions() {
      return left.partitions();
    }

    @Override
    public List<Plan<?>> parents() {
      return List.of(left, right);
    }
  }

  /** The partitions of several parents, one parent after another. */
  record Union<T extends @Nullable Object>(List<Plan<T>> members) implements Plan<T> {
    /** Stays flat, however many are added one by one. */
    public static <T extends @Nullable Object> Plan<T> of(Plan<T> first, Plan<T> second) {
      List<Plan<T>> members = new ArrayList<>();
      for (Plan<T> plan : List.of(first, second)) {
        members.addAll(plan instanceof Union<T> union ? union.members() : List.of(plan));
      }
      return new Union<>(members);
    }

    @Override
    public OptionalInt partitions() {
      int total = 0;
      for (Plan<T> member : members) {
        OptionalInt count = member.partitions();
        if (count.isEmpty()) {
          return count;
        }
        total += count.getAsInt();
      }
      return OptionalInt.of(total);
    }

    @Override
    public List<Plan<?>> parents() {
      return List.copyOf(members);
    }
  }

  /** The parent's rows, computed by the first job that needs them and kept for later ones. */
  record Cache<T extends @Nullable Object>(Plan<T> parent) implements Plan<T> {
    @Override
    public OptionalInt partitions() {
      return parent.partitions();
    }

    @Override
    public List<Plan<?>> parents() {
      return List.of(parent);
    }
  }

  /**
   * A plan that is chosen after looking at the parent. The parent runs once, past the gauge, and
   * its rows are held for the plan that the planner returns.
   *
   * @param others further plans that the planner builds on
   * @param partitions the planner's number of partitions, if that is fixed beforehand
   * @param shuffles whether the planner's plan will, for a drawing
   */
  record Measured<S extends @Nullable Object, G, T extends @Nullable Object>(
      Plan<S> parent,
      List<Plan<?>> others,
      Origin origin,
      OptionalInt partitions,
      boolean shuffles,
      Action<S, G> gauge,
      BiFunction<Measurement<S, G>, Job, Plan<T>> planner)
      implements Plan<T> {
    @Override
    public List<Plan<?>> parents() {
      List<Plan<?>> all = new ArrayList<>(others);
      all.add(parent);
      return all;
    }
  }

  /**
   * A plan that needs the number of partitions of its widest parent, where that depends on
   * measuring.
   *
   * @param shuffles whether the rest will, for a drawing
   */
  record Counted<T extends @Nullable Object>(
      List<Plan<?>> parents, Origin origin, boolean shuffles, IntFunction<Plan<T>> rest)
      implements Plan<T> {
    @Override
    public OptionalInt partitions() {
      return OptionalInt.empty();
    }
  }
}
