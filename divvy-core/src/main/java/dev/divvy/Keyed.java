package dev.divvy;

import dev.divvy.function.Fn;
import dev.divvy.function.Fn2;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.ObjectCodec;
import dev.divvy.internal.key.Aggregator;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.step.PartitionStep;
import dev.divvy.internal.step.RowStep;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Pairs of a key and a value, like Spark's {@code JavaPairRDD}.
 *
 * <p>It remembers the {@link Partitioner} that placed its keys, through every operation that leaves
 * them where they are. A later combine or join with that partitioner then needs no shuffle. Where
 * none is named, an operation uses the one that a side already has, or else hashes into as many
 * partitions as the larger side has.
 *
 * <p>Keys may be null. Arrays, and records and lists that hold them, are compared by content. A
 * key's values are met in the order of the input.
 *
 * @param <K> the keys
 * @param <V> the values
 */
public final class Keyed<K extends @Nullable Object, V extends @Nullable Object>
    extends Partitioned<Pair<K, V>> {
  private final @Nullable Partitioner<K> partitioner;

  Keyed(Divvy divvy, Plan<Pair<K, V>> plan, @Nullable Partitioner<K> partitioner) {
    super(divvy, plan);
    this.partitioner = partitioner;
  }

  /** What placed the keys, if that is known. */
  public Optional<Partitioner<K>> partitioner() {
    return Optional.ofNullable(partitioner);
  }

  /** Shuffles each pair to where the partitioner puts its key, unless it is there already. */
  public Keyed<K, V> partitionBy(Partitioner<K> wanted) {
    return new Keyed<>(
        divvy, placed().movedTo(wanted, divvy.declare("partitionBy", wanted)), wanted);
  }

  /** Replaces each value, and keeps the partitioner. */
  public <U extends @Nullable Object> Keyed<K, U> mapValues(Fn<? super V, ? extends U> function) {
    Fn<Pair<K, V>, Pair<K, U>> onPair = pair -> Pair.of(pair.key(), function.call(pair.value()));
    return new Keyed<>(
        divvy,
        RowStep.map(plan(), divvy.declare("mapValues", Role.VISITS, function), onPair),
        partitioner);
  }

  /** Replaces each value with any number of values, and keeps the partitioner. */
  public <U extends @Nullable Object> Keyed<K, U> flatMapValues(
      Fn<? super V, Iterator<U>> function) {
    Fn<Pair<K, V>, Iterator<Pair<K, U>>> onPair =
        pair -> Iterators.map(function.call(pair.value()), value -> Pair.of(pair.key(), value));
    return inPlace(
        then(
            divvy.declare("flatMapValues", Role.RESIZES, function),
            (rows, scope) -> Iterators.flatMap(rows, onPair)));
  }

  public Partitioned<K> keys() {
    return divvy.from(RowStep.map(plan(), divvy.declare("keys"), Pair::key));
  }

  public Partitioned<V> values() {
    return divvy.from(RowStep.map(plan(), divvy.declare("values"), Pair::value));
  }

  /** Combines each key's values with an associative function, as far as it can before shuffling. */
  public Keyed<K, V> reduceByKey(Fn2<V, V, V> function) {
    return combine(divvy.declare("reduceByKey", function), null, Aggregator.reducing(function));
  }

  public Keyed<K, V> reduceByKey(Fn2<V, V, V> function, int partitions) {
    return reduceByKey(Partitioner.hash(partitions), function);
  }

  public Keyed<K, V> reduceByKey(Partitioner<K> wanted, Fn2<V, V, V> function) {
    return combine(
        divvy.declare("reduceByKey", wanted, function), wanted, Aggregator.reducing(function));
  }

  /**
   * Adds each key's values to copies of {@code zero}, and merges the results. Both functions may
   * change and return their first argument.
   */
  public <U extends @Nullable Object> Keyed<K, U> aggregateByKey(
      U zero, Fn2<U, V, U> add, Fn2<U, U, U> merge) {
    return combine(
        divvy.declare("aggregateByKey", add, merge),
        null,
        Aggregator.from(ObjectCodec.copier(zero), add, merge));
  }

  public <U extends @Nullable Object> Keyed<K, U> aggregateByKey(
      U zero, int partitions, Fn2<U, V, U> add, Fn2<U, U, U> merge) {
    return aggregateByKey(zero, Partitioner.hash(partitions), add, merge);
  }

  public <U extends @Nullable Object> Keyed<K, U> aggregateByKey(
      U zero, Partitioner<K> wanted, Fn2<U, V, U> add, Fn2<U, U, U> merge) {
    return combine(
        divvy.declare("aggregateByKey", wanted, add, merge),
        wanted,
        Aggregator.from(ObjectCodec.copier(zero), add, merge));
  }

  /** The general form: start a result from one value, add more to it, and merge results. */
  public <C extends @Nullable Object> Keyed<K, C> combineByKey(
      Fn<V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge) {
    return combine(
        divvy.declare("combineByKey", create, add, merge),
        null,
        new Aggregator<>(create, add, merge, false));
  }

  public <C extends @Nullable Object> Keyed<K, C> combineByKey(
      Fn<V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge, int partitions) {
    return combineByKey(create, add, merge, Partitioner.hash(partitions));
  }

  public <C extends @Nullable Object> Keyed<K, C> combineByKey(
      Fn<V, C> create, Fn2<C, V, C> add, Fn2<C, C, C> merge, Partitioner<K> wanted) {
    return combine(
        divvy.declare("combineByKey", create, add, merge, wanted),
        wanted,
        new Aggregator<>(create, add, merge, false));
  }

  /** Gathers each key's values, in order. One key's values must fit in memory. */
  public Keyed<K, List<V>> groupByKey() {
    return combine(divvy.declare("groupByKey", Role.GROUPS), null, Aggregator.toList());
  }

  public Keyed<K, List<V>> groupByKey(int partitions) {
    return groupByKey(Partitioner.hash(partitions));
  }

  public Keyed<K, List<V>> groupByKey(Partitioner<K> wanted) {
    return combine(divvy.declare("groupByKey", Role.GROUPS, wanted), wanted, Aggregator.toList());
  }

  private <C extends @Nullable Object> Keyed<K, C> combine(
      Origin origin, @Nullable Partitioner<K> wanted, Aggregator<V, C> aggregator) {
    ByKey.Placed<K, V> pairs = placed();
    return choosing(
        origin, wanted, List.of(pairs), chosen -> ByKey.combine(pairs, origin, chosen, aggregator));
  }

  /** Sorts by the keys' natural order, with null least, into as many partitions as now. */
  public Keyed<K, V> sortByKey() {
    return sortByKey(true);
  }

  public Keyed<K, V> sortByKey(boolean ascending) {
    return sortByKey(Partitioners.naturalOrder(ascending));
  }

  public Keyed<K, V> sortByKey(boolean ascending, int partitions) {
    return sortByKey(Partitioners.naturalOrder(true), ascending, partitions);
  }

  public Keyed<K, V> sortByKey(Comparator<? super K> order) {
    Origin origin = divvy.declare("sortByKey", order);
    Plan<Pair<K, V>> pairs = plan();
    return new Keyed<>(
        divvy,
        pairs.withCount(
            origin, true, count -> Sorting.byKey(pairs, origin, order, Math.max(1, count))),
        null);
  }

  public Keyed<K, V> sortByKey(Comparator<? super K> order, boolean ascending) {
    return ascending ? sortByKey(order) : sortByKey(order.reversed());
  }

  /** Sorts across all partitions. Pairs with equal keys keep their order. */
  public Keyed<K, V> sortByKey(Comparator<? super K> order, boolean ascending, int partitions) {
    Comparator<? super K> directed = ascending ? order : order.reversed();
    return new Keyed<>(
        divvy,
        Sorting.byKey(plan(), divvy.declare("sortByKey", order), directed, partitions),
        null);
  }

  /** For each key of either side, its values here and its values there. */
  public <W extends @Nullable Object> Keyed<K, Pair<List<V>, List<W>>> cogroup(Keyed<K, W> other) {
    return zip("cogroup", Role.OTHER, other, null, ByKey::cogroup);
  }

  public <W extends @Nullable Object> Keyed<K, Pair<List<V>, List<W>>> cogroup(
      Keyed<K, W> other, int partitions) {
    return cogroup(other, Partitioner.hash(partitions));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<List<V>, List<W>>> cogroup(
      Keyed<K, W> other, Partitioner<K> wanted) {
    return zip("cogroup", Role.OTHER, other, wanted, ByKey::cogroup);
  }

  /** One pair for each value here and each value there that share a key. */
  public <W extends @Nullable Object> Keyed<K, Pair<V, W>> join(Keyed<K, W> other) {
    return zip("join", Role.JOINS, other, null, new Join<>(false, false));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<V, W>> join(Keyed<K, W> other, int partitions) {
    return join(other, Partitioner.hash(partitions));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<V, W>> join(
      Keyed<K, W> other, Partitioner<K> wanted) {
    return zip("join", Role.JOINS, other, wanted, new Join<>(false, false));
  }

  /** As {@link #join}, and also the values here that have no match there. */
  public <W extends @Nullable Object> Keyed<K, Pair<V, Optional<W>>> leftOuterJoin(
      Keyed<K, W> other) {
    return zip("leftOuterJoin", Role.OTHER, other, null, new Join<>(true, false));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<V, Optional<W>>> leftOuterJoin(
      Keyed<K, W> other, int partitions) {
    return leftOuterJoin(other, Partitioner.hash(partitions));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<V, Optional<W>>> leftOuterJoin(
      Keyed<K, W> other, Partitioner<K> wanted) {
    return zip("leftOuterJoin", Role.OTHER, other, wanted, new Join<>(true, false));
  }

  /** As {@link #join}, and also the values there that have no match here. */
  public <W extends @Nullable Object> Keyed<K, Pair<Optional<V>, W>> rightOuterJoin(
      Keyed<K, W> other) {
    return zip("rightOuterJoin", Role.OTHER, other, null, new Join<>(false, true));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<Optional<V>, W>> rightOuterJoin(
      Keyed<K, W> other, int partitions) {
    return rightOuterJoin(other, Partitioner.hash(partitions));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<Optional<V>, W>> rightOuterJoin(
      Keyed<K, W> other, Partitioner<K> wanted) {
    return zip("rightOuterJoin", Role.OTHER, other, wanted, new Join<>(false, true));
  }

  /** As {@link #join}, and also the values of either side that have no match. */
  public <W extends @Nullable Object> Keyed<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(
      Keyed<K, W> other) {
    return zip("fullOuterJoin", Role.OTHER, other, null, new Join<>(true, true));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(
      Keyed<K, W> other, int partitions) {
    return fullOuterJoin(other, Partitioner.hash(partitions));
  }

  public <W extends @Nullable Object> Keyed<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(
      Keyed<K, W> other, Partitioner<K> wanted) {
    return zip("fullOuterJoin", Role.OTHER, other, wanted, new Join<>(true, true));
  }

  private <W extends @Nullable Object, R> Keyed<K, R> zip(
      String name,
      Role role,
      Keyed<K, W> other,
      @Nullable Partitioner<K> wanted,
      PartitionStep.ZipBody<Pair<K, V>, Pair<K, W>, Cursor<Block<Pair<K, R>>>> body) {
    Origin origin = wanted == null ? divvy.declare(name, role) : divvy.declare(name, role, wanted);
    ByKey.Placed<K, V> left = placed();
    ByKey.Placed<K, W> right = new ByKey.Placed<>(divvy.planOf(other), other.partitioner);
    return choosing(
        origin,
        wanted,
        List.of(left, right),
        chosen -> ByKey.zip(left, right, origin, chosen, body));
  }

  /**
   * As {@link #join}, with no shuffle and these pairs' order kept. {@code small} must fit in
   * memory.
   */
  public <W extends @Nullable Object> Keyed<K, Pair<V, W>> broadcastJoin(Keyed<K, W> small) {
    return new Keyed<>(
        divvy,
        ByKey.broadcastJoin(plan(), divvy.planOf(small), divvy.declare("broadcastJoin")),
        partitioner);
  }

  /** The number of pairs of each key. It is an action. */
  public Map<K, Long> countByKey() {
    Aggregator<V, Long> counter =
        new Aggregator<>(value -> 1L, (count, value) -> count + 1, Long::sum, false);
    return combine(divvy.declare("countByKey"), null, counter).asMap("countByKey");
  }

  /** All pairs, in order. Of those with equal keys, the last value wins. It is an action. */
  public Map<K, V> collectAsMap() {
    return asMap("collectAsMap");
  }

  private Map<K, V> asMap(String action) {
    Map<K, V> map = new LinkedHashMap<>();
    Actions.collect(divvy.runner(), plan(), action)
        .forEach(pair -> map.put(pair.key(), pair.value()));
    return map;
  }

  // What follows only narrows the result type of an operation that any dataset has.

  @Override
  public Keyed<K, V> filter(Fn<? super Pair<K, V>, Boolean> predicate) {
    return inPlace(super.filter(predicate));
  }

  @Override
  public Keyed<K, V> sample(boolean withReplacement, double fraction) {
    return inPlace(super.sample(withReplacement, fraction));
  }

  @Override
  public Keyed<K, V> sample(boolean withReplacement, double fraction, long seed) {
    return inPlace(super.sample(withReplacement, fraction, seed));
  }

  @Override
  public Keyed<K, V> union(Partitioned<Pair<K, V>> other) {
    return moved(super.union(other));
  }

  @Override
  public Keyed<K, V> distinct() {
    return moved(super.distinct());
  }

  @Override
  public Keyed<K, V> distinct(int partitions) {
    return moved(super.distinct(partitions));
  }

  @Override
  public <S extends @Nullable Comparable<? super S>> Keyed<K, V> sortBy(
      Fn<? super Pair<K, V>, S> key) {
    return moved(super.sortBy(key));
  }

  @Override
  public <S extends @Nullable Comparable<? super S>> Keyed<K, V> sortBy(
      Fn<? super Pair<K, V>, S> key, boolean ascending, int partitions) {
    return moved(super.sortBy(key, ascending, partitions));
  }

  @Override
  public synchronized Keyed<K, V> cache() {
    super.cache();
    return this;
  }

  @Override
  public synchronized Keyed<K, V> unpersist() {
    super.unpersist();
    return this;
  }

  @Override
  public Keyed<K, V> coalesce(int count) {
    return moved(super.coalesce(count));
  }

  @Override
  public Keyed<K, V> coalesce(int count, boolean shuffle) {
    return moved(super.coalesce(count, shuffle));
  }

  @Override
  public Keyed<K, V> repartition(int count) {
    return moved(super.repartition(count));
  }

  @Override
  public Keyed<K, V> repartition(int count, Fn<? super Pair<K, V>, ?> key) {
    return moved(super.repartition(count, key));
  }

  @Override
  public Keyed<K, V> rebalance(int count) {
    return moved(super.rebalance(count));
  }

  @Override
  public Keyed<K, V> rebalance(Target target) {
    return moved(super.rebalance(target));
  }

  private <U extends @Nullable Object> Keyed<K, U> inPlace(Partitioned<Pair<K, U>> pairs) {
    return new Keyed<>(divvy, pairs.plan(), partitioner);
  }

  private Keyed<K, V> moved(Partitioned<Pair<K, V>> pairs) {
    return new Keyed<>(divvy, pairs.plan(), null);
  }

  private ByKey.Placed<K, V> placed() {
    return new ByKey.Placed<>(plan(), partitioner);
  }

  private <U extends @Nullable Object> Keyed<K, U> choosing(
      Origin origin,
      @Nullable Partitioner<K> wanted,
      List<ByKey.Placed<K, ?>> sides,
      Function<Partitioner<K>, Plan<Pair<K, U>>> build) {
    ByKey.Placed<K, U> result =
        wanted != null
            ? new ByKey.Placed<>(build.apply(wanted), wanted)
            : ByKey.withDefaultPartitioner(sides, origin, build);
    return new Keyed<>(divvy, result.plan(), result.partitioner());
  }
}
