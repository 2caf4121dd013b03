package dev.divvy;

import dev.divvy.error.BadInputException;
import dev.divvy.error.StepFailedException;
import dev.divvy.function.DoubleFn;
import dev.divvy.function.Fn;
import dev.divvy.function.Fn0;
import dev.divvy.function.Fn2;
import dev.divvy.function.LongFn;
import dev.divvy.function.VoidFn;
import dev.divvy.function.VoidFn2;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.ObjectCodec;
import dev.divvy.internal.key.Aggregator;
import dev.divvy.internal.key.Keys;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.PlanPrinter;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.step.PartitionStep;
import dev.divvy.internal.step.RowStep;
import dev.divvy.internal.step.Scope;
import dev.divvy.internal.verb.KeyPacker;
import dev.divvy.internal.verb.Verbs;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Rows divided into numbered partitions, like Spark's {@code JavaRDD}.
 *
 * <p>A <em>transformation</em> returns a new dataset and does no work. An <em>action</em> runs a
 * job, with one task for each partition, and computes everything that is not {@linkplain #cache
 * cached} afresh. A transformation is either <em>narrow</em>, and runs inside the task of what
 * follows it, or a <em>shuffle</em>, which has to see all rows before any goes on. Shuffles spill
 * to disk past the memory budget. Results do not depend on threads or timing.
 *
 * <p>Three verbs change the partitions:
 *
 * <ul>
 *   <li>{@link #coalesce} joins neighbours. It costs nothing, and leaves the sizes to chance.
 *   <li>{@link #repartition} shuffles every row, and makes the sizes even.
 *   <li>{@link #rebalance} measures, and then moves as little as makes the sizes even.
 * </ul>
 *
 * <p>Functions run on several threads at once. Rows are handed on by reference and in batches, so a
 * function must not change a row that it was given, nor one that it has returned. What a function
 * throws reaches the caller as the cause of a {@link StepFailedException}.
 *
 * @param <T> the rows, which may be null
 */
public sealed class Partitioned<T extends @Nullable Object> permits Keyed {
  final Divvy divvy;
  private final Plan<T> uncached;
  private volatile Plan.@Nullable Cache<T> cache;

  Partitioned(Divvy divvy, Plan<T> plan) {
    this.divvy = divvy;
    this.uncached = plan;
  }

  /** The recipe for these rows. */
  final Plan<T> plan() {
    Plan<T> cached = cache;
    return cached != null ? cached : uncached;
  }

  /** Replaces each row with the function's result. */
  public final <R extends @Nullable Object> Partitioned<R> map(
      Fn<? super T, ? extends R> function) {
    return divvy.from(RowStep.map(plan(), divvy.declare("map", Role.VISITS, function), function));
  }

  /** As {@link #map}, to numbers that are not boxed. */
  public final Longs mapToLong(LongFn.From<? super T> function) {
    return Longs.of(this, function);
  }

  /** As {@link #map}, to numbers that are not boxed. */
  public final Doubles mapToDouble(DoubleFn.From<? super T> function) {
    return Doubles.of(this, function);
  }

  /** Keeps the rows that the predicate accepts. Partitions stay, even if that empties them. */
  public Partitioned<T> filter(Fn<? super T, Boolean> predicate) {
    return divvy.from(
        RowStep.filter(plan(), divvy.declare("filter", Role.RESIZES, predicate), predicate));
  }

  /** Replaces each row with any number of rows. */
  public final <R extends @Nullable Object> Partitioned<R> flatMap(
      Fn<? super T, Iterator<R>> function) {
    return then(
        divvy.declare("flatMap", Role.RESIZES, function),
        (rows, scope) -> Iterators.flatMap(rows, function));
  }

  /**
   * Calls the function once a partition, even an empty one. Its result is pulled lazily, a batch at
   * a time, so it must not reuse one object for several rows.
   */
  public final <R extends @Nullable Object> Partitioned<R> mapPartitions(
      Fn<Iterator<T>, Iterator<R>> function) {
    return then(
        divvy.declare("mapPartitions", Role.RESIZES, function),
        (rows, scope) -> function.call(rows));
  }

  /** As {@link #mapPartitions}, with the number of the partition. */
  public final <R extends @Nullable Object> Partitioned<R> mapPartitionsWithIndex(
      Fn2<Integer, Iterator<T>, Iterator<R>> function) {
    return then(
        divvy.declare("mapPartitionsWithIndex", Role.RESIZES, function),
        (rows, scope) -> function.call(scope.partition(), rows));
  }

  /** Spark's form of it. The result has no keys to be placed by, so the flag changes nothing. */
  public final <R extends @Nullable Object> Partitioned<R> mapPartitionsWithIndex(
      Fn2<Integer, Iterator<T>, Iterator<R>> function, boolean preservesPartitioning) {
    return mapPartitionsWithIndex(function);
  }

  /**
   * As {@link #mapPartitions}, with a resource for each partition. It is closed exactly once: after
   * the last row has been pulled, or when the task fails or stops early. A try-with-resources
   * inside {@code mapPartitions} would close it before a lazy iterator has given its first row.
   */
  public final <C extends AutoCloseable, R extends @Nullable Object>
      Partitioned<R> mapPartitionsWith(Fn0<C> open, Fn2<C, Iterator<T>, Iterator<R>> function) {
    return then(
        divvy.declare("mapPartitionsWith", Role.RESIZES, open, function),
        (rows, scope) -> function.call(scope.own(open.call()), rows));
  }

  /** Groups each partition's rows into lists of {@code size}. Its last list may be shorter. */
  public final Partitioned<List<T>> batches(int size) {
    if (size < 1) {
      throw new BadInputException("a batch must hold at least 1 row, not " + size);
    }
    return then(
        divvy.declare("batches"),
        (rows, scope) ->
            Iterators.chain(
                () -> rows.hasNext() ? List.of(Iterators.take(rows, size)).iterator() : null));
  }

  /** Turns each partition into one list, which must fit in memory. */
  public final Partitioned<List<T>> glom() {
    return then(
        divvy.declare("glom"),
        (rows, scope) -> List.of(Iterators.take(rows, Integer.MAX_VALUE)).iterator());
  }

  /** Pairs each row with its key. */
  public final <K extends @Nullable Object> Keyed<K, T> keyBy(Fn<? super T, ? extends K> key) {
    return new Keyed<>(divvy, keyed(divvy.declare("keyBy", Role.VISITS, key), key), null);
  }

  /** As {@link #map}, for the by-key operations. */
  public final <K extends @Nullable Object, V extends @Nullable Object> Keyed<K, V> mapToPair(
      Fn<? super T, Pair<K, V>> function) {
    return new Keyed<>(
        divvy,
        plan().then(new PairStep<>(divvy.declare("mapToPair", Role.VISITS, function), function)),
        null);
  }

  /** As {@link #flatMap}, for the by-key operations. */
  public final <K extends @Nullable Object, V extends @Nullable Object> Keyed<K, V> flatMapToPair(
      Fn<? super T, Iterator<Pair<K, V>>> function) {
    Partitioned<Pair<K, V>> pairs =
        then(
            divvy.declare("flatMapToPair", Role.RESIZES, function),
            (rows, scope) -> Iterators.flatMap(rows, function));
    return new Keyed<>(divvy, pairs.plan(), null);
  }

  /** As {@link #mapPartitions}, for the by-key operations. */
  public final <K extends @Nullable Object, V extends @Nullable Object>
      Keyed<K, V> mapPartitionsToPair(Fn<Iterator<T>, Iterator<Pair<K, V>>> function) {
    Partitioned<Pair<K, V>> pairs =
        then(
            divvy.declare("mapPartitionsToPair", Role.RESIZES, function),
            (rows, scope) -> function.call(rows));
    return new Keyed<>(divvy, pairs.plan(), null);
  }

  /** These partitions, and then the other's. Equal rows all stay. */
  public Partitioned<T> union(Partitioned<T> other) {
    return divvy.from(Plan.Union.of(plan(), divvy.planOf(other)));
  }

  /** One of each set of equal rows, in as many partitions as now. It shuffles. */
  public Partitioned<T> distinct() {
    Origin origin = divvy.declare("distinct");
    Plan<T> rows = plan();
    return divvy.from(
        rows.withCount(origin, true, count -> distinct(rows, origin, Math.max(1, count))));
  }

  public Partitioned<T> distinct(int partitions) {
    return divvy.from(distinct(plan(), divvy.declare("distinct"), partitions));
  }

  private static <T extends @Nullable Object> Plan<T> distinct(
      Plan<T> rows, Origin origin, int partitions) {
    ByKey.Placed<T, Boolean> pairs =
        new ByKey.Placed<>(RowStep.map(rows, origin, row -> Pair.of(row, true)), null);
    Aggregator<Boolean, Boolean> first = Aggregator.reducing((a, b) -> a);
    return RowStep.map(
        ByKey.combine(pairs, origin, Partitioner.hash(partitions), first), origin, Pair::key);
  }

  /** As {@link #sample(boolean, double, long)}, with a seed that is drawn now. */
  public Partitioned<T> sample(boolean withReplacement, double fraction) {
    return sample(withReplacement, fraction, new SplittableRandom().nextLong());
  }

  /**
   * Keeps each row with probability {@code fraction}, or with replacement that often on average.
   */
  public Partitioned<T> sample(boolean withReplacement, double fraction, long seed) {
    return divvy.from(
        plan()
            .then(
                Sampling.step(
                    divvy.declare("sample", Role.RESIZES), withReplacement, fraction, seed)));
  }

  /** Sorts ascending, into as many partitions as now. */
  public <K extends @Nullable Comparable<? super K>> Partitioned<T> sortBy(Fn<? super T, K> key) {
    Origin origin = divvy.declare("sortBy", key);
    Plan<Pair<K, T>> pairs = keyed(origin, key);
    return divvy.from(
        pairs.withCount(origin, true, count -> sorted(pairs, origin, true, Math.max(1, count))));
  }

  /** Sorts across all partitions. Rows with equal keys keep their order, and null is least. */
  public <K extends @Nullable Comparable<? super K>> Partitioned<T> sortBy(
      Fn<? super T, K> key, boolean ascending, int partitions) {
    Origin origin = divvy.declare("sortBy", key);
    return divvy.from(sorted(keyed(origin, key), origin, ascending, partitions));
  }

  private static <K extends @Nullable Object, T extends @Nullable Object> Plan<T> sorted(
      Plan<Pair<K, T>> pairs, Origin origin, boolean ascending, int partitions) {
    return RowStep.map(
        Sorting.byKey(pairs, origin, Partitioners.naturalOrder(ascending), partitions),
        origin,
        Pair::value);
  }

  /** Pairs each row with its position among all rows, from 0. */
  public final Keyed<T, Long> zipWithIndex() {
    Origin origin = divvy.declare("zipWithIndex");
    Plan<T> rows = plan();
    Plan<Pair<T, Long>> numbered =
        Verbs.measured(
            rows,
            origin,
            rows.partitions(),
            false,
            (sizes, job) -> {
              long[] rowsBefore = Layout.runningTotals(sizes.rows());
              return sizes
                  .held()
                  .then(
                      PartitionStep.of(
                          origin,
                          (partition, scope) -> {
                            long[] next = {rowsBefore[scope.partition()]};
                            return Iterators.map(partition, row -> Pair.of(row, next[0]++));
                          }));
            });
    return new Keyed<>(divvy, numbered, null);
  }

  /**
   * Keeps the rows from the next action on, in memory and past the budget on disk. It marks this
   * dataset, and those that are derived from it after the call.
   */
  public synchronized Partitioned<T> cache() {
    if (cache == null) {
      cache = divvy.runner().cache(uncached);
    }
    return this;
  }

  /** Releases what {@link #cache} keeps. Later actions compute the rows again. */
  public synchronized Partitioned<T> unpersist() {
    if (cache != null) {
      divvy.runner().unpersist(cache);
      cache = null;
    }
    return this;
  }

  /**
   * Joins neighbours into at most {@code count} partitions, without measuring or shuffling. The
   * narrow steps before it then run in only that many tasks.
   */
  public Partitioned<T> coalesce(int count) {
    return divvy.from(Verbs.coalesce(plan(), divvy.declare("coalesce", Role.COALESCE), count));
  }

  /** With {@code shuffle}, the same as {@link #repartition(int)}. */
  public Partitioned<T> coalesce(int count, boolean shuffle) {
    return shuffle ? repartition(count) : coalesce(count);
  }

  /** Shuffles row {@code i} to partition {@code i mod count}, so sizes are within one row. */
  public Partitioned<T> repartition(int count) {
    return divvy.from(
        Verbs.repartition(plan(), divvy.declare("repartition", Role.REPARTITION), count));
  }

  /**
   * Shuffles so that equal keys share a partition, and packs whole keys as evenly as they allow.
   */
  public Partitioned<T> repartition(int count, Fn<? super T, ?> key) {
    Origin origin = divvy.declare("repartition", Role.REPARTITION, key);
    Plan<Pair<Long, T>> hashed = keyed(origin, row -> Keys.hash(key.call(row)));
    KeyPacker.Hasher<Pair<Long, T>> hasher =
        block ->
            block
                .load()
                .map(batch -> batch.toList().stream().mapToLong(Pair::key).toArray())
                .toList();
    return divvy.from(
        RowStep.map(
            KeyPacker.repartition(hashed, origin, OptionalInt.of(count), hasher),
            origin,
            Pair::value));
  }

  /** As {@link #rebalance(Target)}, into {@code count} partitions. */
  public Partitioned<T> rebalance(int count) {
    return rebalance(Target.partitions(count));
  }

  /**
   * Makes even partitions, with the rows in order. It measures, and then takes the first of these
   * that meets the target: keep the partitions, merge whole neighbours, or also cut them. The steps
   * before it run once, at their own parallelism. {@link Divvy#lastReport} says what it chose.
   */
  public Partitioned<T> rebalance(Target target) {
    return divvy.from(
        Verbs.rebalance(plan(), divvy.declare("rebalance", Role.REBALANCE), target.goal()));
  }

  /** The number of partitions. It runs a job only if that depends on measuring. */
  public final int getNumPartitions() {
    Plan<T> rows = plan();
    return rows.partitions()
        .orElseGet(
            () -> {
              try (Job job = divvy.runner().startJob("getNumPartitions")) {
                return job.partitions(rows);
              }
            });
  }

  /** The rows of each partition. It is an action. */
  public final List<Long> partitionSizes() {
    return Actions.run(divvy.runner(), plan(), "partitionSizes", Action.count());
  }

  /** A drawing of the plan, result first, with its narrow steps and shuffles. It runs nothing. */
  public final String explain() {
    return PlanPrinter.of(plan());
  }

  /** All rows, in order. They must fit in memory. */
  public final List<T> collect() {
    return Actions.collect(divvy.runner(), plan(), "collect");
  }

  public final long count() {
    return Actions.run(divvy.runner(), plan(), "count", Action.count()).stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  /** The first rows. It computes few partitions, and stops early inside them. */
  public final List<T> take(int count) {
    return Actions.take(divvy.runner(), plan(), divvy.declare("take"), count);
  }

  /**
   * The first row.
   *
   * @throws UnsupportedOperationException if there is none, as in Spark
   */
  public final T first() {
    return only(Actions.take(divvy.runner(), plan(), divvy.declare("first"), 1), "first");
  }

  /**
   * Combines the rows in order with an associative function.
   *
   * @throws UnsupportedOperationException if there are none, as in Spark
   */
  public final T reduce(Fn2<T, T, T> function) {
    return only(
        Actions.<T, T>fold(
            divvy.runner(),
            plan(),
            divvy.declare("reduce", function),
            List::of,
            Aggregator.reducing(function)),
        "reduce");
  }

  /** As {@link #aggregate}, with one function for both. */
  public final T fold(T zero, Fn2<T, T, T> function) {
    return aggregate(divvy.declare("fold", function), zero, function, function);
  }

  /**
   * Adds each partition's rows to a copy of {@code zero}, and merges the results, in order, into
   * another copy. Both functions may change and return their first argument.
   */
  public final <U extends @Nullable Object> U aggregate(
      U zero, Fn2<U, T, U> add, Fn2<U, U, U> merge) {
    return aggregate(divvy.declare("aggregate", add, merge), zero, add, merge);
  }

  private <U extends @Nullable Object> U aggregate(
      Origin origin, U zero, Fn2<U, T, U> add, Fn2<U, U, U> merge) {
    Fn0<U> zeros = ObjectCodec.copier(zero);
    return Actions.fold(
            divvy.runner(),
            plan(),
            origin,
            () -> Collections.singletonList(zeros.call()),
            Aggregator.from(zeros, add, merge))
        .get(0);
  }

  private static <T extends @Nullable Object> T only(List<T> found, String action) {
    if (found.isEmpty()) {
      throw new UnsupportedOperationException(action + " of an empty collection");
    }
    return found.get(0);
  }

  public final void foreach(VoidFn<? super T> function) {
    each(
        divvy.declare("foreach", Role.VISITS, function),
        (rows, scope) -> {
          while (rows.hasNext()) {
            scope.task().checkCancelled();
            function.call(rows.next());
          }
        });
  }

  public final void foreachPartition(VoidFn<Iterator<T>> function) {
    each(
        divvy.declare("foreachPartition", Role.VISITS, function),
        (rows, scope) -> function.call(rows));
  }

  /**
   * As {@link #foreachPartition}, with a resource for each partition, even an empty one. It is
   * always closed.
   */
  public final <C extends AutoCloseable> void foreachPartitionWith(
      Fn0<C> open, VoidFn2<C, Iterator<T>> function) {
    each(
        divvy.declare("foreachPartitionWith", Role.VISITS, open, function),
        (rows, scope) -> function.call(scope.own(open.call()), rows));
  }

  private void each(Origin origin, VoidFn2<Iterator<T>, Scope> body) {
    Action<T, Boolean> action =
        PartitionStep.action(
            origin,
            (rows, scope) -> {
              body.call(rows, scope);
              return true;
            });
    Actions.run(divvy.runner(), plan(), origin.name(), origin.role(), action);
  }

  /** All rows, in order, one partition after another. They need not fit in memory. */
  public final LocalIterator<T> toLocalIterator() {
    return new LocalIterator<>(divvy.runner(), plan(), divvy.declare("toLocalIterator"));
  }

  /**
   * Writes each row's {@code toString} as a line of UTF-8, into a new folder with one file for each
   * partition. The folder appears whole or not at all.
   */
  public final void saveAsTextFile(String folder) {
    TextParts.write(divvy.runner(), plan(), divvy.declare("saveAsTextFile"), folder);
  }

  final <R extends @Nullable Object> Partitioned<R> then(
      Origin origin, PartitionStep.Body<T, Iterator<R>> body) {
    return divvy.from(plan().then(PartitionStep.of(origin, body)));
  }

  private <K extends @Nullable Object> Plan<Pair<K, T>> keyed(
      Origin origin, Fn<? super T, ? extends K> key) {
    return RowStep.<T, K, Pair<K, T>>zipWithRows(
        plan(), origin, key, (keys, rows) -> new PairBatch<>(keys, rows.packed()));
  }
}
