package dev.divvy;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.NumberBatch;
import dev.divvy.internal.block.ObjectBatch;
import dev.divvy.internal.block.RowIterator;
import dev.divvy.internal.key.Aggregator;
import dev.divvy.internal.key.Combiner;
import dev.divvy.internal.key.KeyTable;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.step.Iterators;
import dev.divvy.internal.step.PartitionStep;
import dev.divvy.internal.step.Scope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The plans of the by-key operations: one shuffle, one combine, one cogroup. */
final class ByKey {
  private ByKey() {}

  /**
   * Pairs, and how they are known to be placed.
   *
   * @param partitioner null if they could lie anywhere
   */
  record Placed<K extends @Nullable Object, V extends @Nullable Object>(
      Plan<Pair<K, V>> plan, @Nullable Partitioner<K> partitioner) {
    /** Shuffles, unless the pairs already lie where they should. */
    Plan<Pair<K, V>> movedTo(Partitioner<K> wanted, Origin origin) {
      return wanted.equals(partitioner) ? plan : shuffle(plan, origin, wanted);
    }
  }

  /** Builds with the widest partitioner that a side has, or else a hash as wide as any side. */
  static <K extends @Nullable Object, U extends @Nullable Object>
      Placed<K, U> withDefaultPartitioner(
          List<Placed<K, ?>> sides,
          Origin origin,
          Function<Partitioner<K>, Plan<Pair<K, U>>> build) {
    List<Plan<?>> plans = sides.stream().<Plan<?>>map(Placed::plan).toList();
    Partitioner<K> chosen =
        sides.stream()
            .map(Placed::partitioner)
            .filter(Objects::nonNull)
            .max(Comparator.comparingInt(Partitioner::numPartitions))
            .orElse(null);
    if (chosen == null && plans.stream().anyMatch(plan -> plan.partitions().isEmpty())) {
      return new Placed<>(
          new Plan.Counted<>(
              plans, origin, true, count -> build.apply(Partitioner.hash(Math.max(1, count)))),
          null);
    } else if (chosen == null) {
      chosen =
          Partitioner.hash(
              plans.stream().mapToInt(plan -> plan.partitions().getAsInt()).reduce(1, Math::max));
    }
    return new Placed<>(build.apply(chosen), chosen);
  }

  static <K extends @Nullable Object, V extends @Nullable Object> Plan<Pair<K, V>> shuffle(
      Plan<Pair<K, V>> plan, Origin origin, Partitioner<K> partitioner) {
    int count = Layout.checkCount(partitioner.numPartitions());
    Router<Pair<K, V>> router =
        (partition, batch) -> {
          int[] places = new int[batch.rows()];
          Batch<K> keys = batch instanceof PairBatch<K, V> pairs ? pairs.keys() : null;
          long[] longs = keys == null ? null : NumberBatch.longsOf(keys);
          if (longs != null && partitioner instanceof Partitioners.Hash<K> hash) {
            hash.placeAll(longs, places);
            return places;
          }
          try {
            for (int row = 0; row < places.length; row++) {
              places[row] =
                  Objects.checkIndex(
                      partitioner.getPartition(keys != null ? keys.get(row) : batch.get(row).key()),
                      count);
            }
          } catch (Throwable e) {
            throw origin.failure(partition, e);
          }
          return places;
        };
    Step<Pair<K, V>, Pair<K, V>> preparing =
        Step.unseen(
            (partition, blocks, task) ->
                KeySampler.watch(origin, partition, blocks.flatMap(Block::load), task)
                    .map(PairBatch::of));
    return new Plan.Shuffle<>(plan.then(preparing), origin, count, router);
  }

  static <K extends @Nullable Object, V extends @Nullable Object, C extends @Nullable Object>
      Plan<Pair<K, C>> combine(
          Placed<K, V> pairs,
          Origin origin,
          Partitioner<K> partitioner,
          Aggregator<V, C> aggregator) {
    if (aggregator.keepsValues() || partitioner.equals(pairs.partitioner())) {
      return pairs.movedTo(partitioner, origin).then(combineFully(origin, aggregator));
    }
    Plan<Pair<K, C>> begun = pairs.plan().then(combineBeforeShuffle(origin, aggregator));
    return shuffle(begun, origin, partitioner).then(combineFully(origin, aggregator.merging()));
  }

  /** Combines before a shuffle, as far as memory lasts. */
  private static <
          K extends @Nullable Object, V extends @Nullable Object, C extends @Nullable Object>
      Step<Pair<K, V>, Pair<K, C>> combineBeforeShuffle(
          Origin origin, Aggregator<V, C> aggregator) {
    return PartitionStep.ofRounds(
        origin,
        (rows, scope) -> {
          Combiner<K, C> combiner = new Combiner<>(aggregator.merge(), scope);
          return () -> {
            if (!rows.hasNext()) {
              return null;
            }
            combiner.fill(rows, aggregator);
            return combiner.handOnColumns(PairBatch::new);
          };
        });
  }

  private static <
          K extends @Nullable Object, V extends @Nullable Object, C extends @Nullable Object>
      Step<Pair<K, V>, Pair<K, C>> combineFully(Origin origin, Aggregator<V, C> aggregator) {
    return PartitionStep.of(
        origin,
        (rows, scope) -> {
          Combiner<K, C> combiner = new Combiner<>(aggregator.merge(), scope);
          addAll(combiner, rows, aggregator);
          return combiner.finish(Pair::of);
        });
  }

  private static <
          K extends @Nullable Object, V extends @Nullable Object, C extends @Nullable Object>
      void addAll(
          Combiner<K, C> combiner, RowIterator<Pair<K, V>> rows, Aggregator<V, C> aggregator)
          throws Exception {
    while (combiner.fill(rows, aggregator)) {
      combiner.spill();
    }
  }

  /** Places both sides alike, and makes rows of each partition of the two. */
  static <K extends @Nullable Object, V extends @Nullable Object, W extends @Nullable Object, R>
      Plan<Pair<K, R>> zip(
          Placed<K, V> left,
          Placed<K, W> right,
          Origin origin,
          Partitioner<K> partitioner,
          PartitionStep.ZipBody<Pair<K, V>, Pair<K, W>, Cursor<Block<Pair<K, R>>>> body) {
    return new Plan.Zip<>(
        left.movedTo(partitioner, origin),
        right.movedTo(partitioner, origin),
        origin,
        PartitionStep.zipper(origin, body));
  }

  static <K extends @Nullable Object, V extends @Nullable Object, W extends @Nullable Object>
      Cursor<Block<Pair<K, Pair<List<V>, List<W>>>>> cogroup(
          RowIterator<Pair<K, V>> left, RowIterator<Pair<K, W>> right, Scope scope)
          throws Exception {
    Iterator<Pair<K, Pair<List<V>, List<W>>>> groups =
        cogrouped(List.of(left), List.of(right), scope, Sides::grouped);
    return ObjectBatch.pack(groups).map(batch -> batch);
  }

  /** Brings together the values that each key has on two sides, and makes rows of them. */
  static <K extends @Nullable Object, V extends @Nullable Object, W extends @Nullable Object, R>
      Iterator<Pair<K, R>> cogrouped(
          List<RowIterator<Pair<K, V>>> left,
          List<RowIterator<Pair<K, W>>> right,
          Scope scope,
          Function<Sides<V, W>, Iterator<R>> results)
          throws Exception {
    Overflow overflow = new Overflow(scope);
    Combiner<K, Sides<V, W>> combiner =
        new Combiner<>((sides, later) -> sides.merge(later, overflow), scope);
    for (RowIterator<Pair<K, V>> rows : left) {
      addAll(combiner, rows, Sides.fromLeft(overflow));
    }
    for (RowIterator<Pair<K, W>> rows : right) {
      addAll(combiner, rows, Sides.fromRight(overflow));
    }
    return Iterators.flatMap(
        combiner.finish(
            (key, sides) ->
                Iterators.map(
                    results.apply(sides.readingFrom(overflow)), result -> Pair.of(key, result))),
        pairs -> pairs);
  }

  /** Joins each partition with all of a small side, which is held in one table. */
  static <K extends @Nullable Object, V extends @Nullable Object, W extends @Nullable Object>
      Plan<Pair<K, Pair<V, W>>> broadcastJoin(
          Plan<Pair<K, V>> large, Plan<Pair<K, W>> small, Origin origin) {
    return new Plan.Measured<Pair<K, W>, List<Pair<K, W>>, Pair<K, Pair<V, W>>>(
        small,
        List.of(large),
        origin,
        large.partitions(),
        false,
        PartitionStep.action(origin, (rows, scope) -> Iterators.take(rows, Integer.MAX_VALUE)),
        (measured, job) -> {
          KeyTable<K, List<W>> table = tableOf(measured.readings());
          return large.then(
              PartitionStep.of(
                  origin,
                  (rows, scope) ->
                      Iterators.flatMap(
                          rows,
                          pair -> {
                            int entry = table.find(pair.key());
                            List<W> matches = entry < 0 ? List.of() : table.value(entry);
                            return Iterators.map(
                                matches.iterator(),
                                match -> Pair.of(pair.key(), Pair.of(pair.value(), match)));
                          })));
        });
  }

  private static <K extends @Nullable Object, W extends @Nullable Object>
      KeyTable<K, List<W>> tableOf(List<List<Pair<K, W>>> partitions) {
    KeyTable<K, List<W>> table = new KeyTable<>();
    for (List<Pair<K, W>> partition : partitions) {
      for (Pair<K, W> pair : partition) {
        table.valueOf(pair.key(), () -> new ArrayList<>(1)).add(pair.value());
      }
    }
    return table;
  }
}
