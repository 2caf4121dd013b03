package dev.divvy;

import dev.divvy.block.Batch;
import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.block.RowIterator;
import dev.divvy.function.Fn;
import dev.divvy.plan.Action;
import dev.divvy.plan.Job;
import dev.divvy.plan.Origin;
import dev.divvy.plan.Plan;
import dev.divvy.step.PartitionStep;
import dev.divvy.step.RowStep;
import dev.divvy.verb.Verbs;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows divided into numbered partitions, like Spark's RDD.
 *
 * @param <T> the rows, which may be null
 */
public final class Partitioned<T extends @Nullable Object> {
  private final Divvy divvy;
  private final Plan<T> plan;

  Partitioned(Divvy divvy, Plan<T> plan) {
    this.divvy = divvy;
    this.plan = plan;
  }

  /** Replaces each row with the function's result. */
  public <R extends @Nullable Object> Partitioned<R> map(Fn<? super T, ? extends R> function) {
    return divvy.from(RowStep.map(plan, Origin.of("map"), function));
  }

  /** Keeps the rows that the predicate accepts. Partitions stay, even if that empties them. */
  public Partitioned<T> filter(Fn<? super T, Boolean> predicate) {
    return divvy.from(RowStep.filter(plan, Origin.of("filter"), predicate));
  }

  /** Calls the function once a partition, even an empty one. */
  public <R extends @Nullable Object> Partitioned<R> mapPartitions(
      Fn<Iterator<T>, Iterator<R>> function) {
    return divvy.from(
        plan.then(
            PartitionStep.of(Origin.of("mapPartitions"), (rows, scope) -> function.call(rows))));
  }

  /** Turns each partition into one list, which must fit in memory. */
  public Partitioned<List<T>> glom() {
    return divvy.from(
        plan.then(
            PartitionStep.<T, List<T>>of(
                Origin.of("glom"),
                (rows, scope) -> {
                  List<T> all = new ArrayList<>();
                  rows.forEachRemaining(all::add);
                  return List.of(all).iterator();
                })));
  }

  /** Joins neighbours into at most {@code count} partitions, without measuring or shuffling. */
  public Partitioned<T> coalesce(int count) {
    return divvy.from(Verbs.coalesce(plan, Origin.of("coalesce"), count));
  }

  /** With {@code shuffle}, the same as {@link #repartition(int)}. */
  public Partitioned<T> coalesce(int count, boolean shuffle) {
    return shuffle ? repartition(count) : coalesce(count);
  }

  /** Shuffles row {@code i} to partition {@code i mod count}. */
  public Partitioned<T> repartition(int count) {
    return divvy.from(Verbs.repartition(plan, Origin.of("repartition"), count));
  }

  /** Makes {@code count} even partitions in the cheapest way, and keeps the rows in order. */
  public Partitioned<T> rebalance(int count) {
    return rebalance(Target.partitions(count));
  }

  /** Measures, then keeps, merges or cuts the partitions: the first that meets the target. */
  public Partitioned<T> rebalance(Target target) {
    return divvy.from(Verbs.rebalance(plan, Origin.of("rebalance"), target.goal()));
  }

  /** All rows, in order. They must fit in memory. */
  public List<T> collect() {
    List<T> all = new ArrayList<>();
    for (List<Batch<T>> partition :
        this.<List<Batch<T>>>run(
            "collect", (index, blocks, task) -> blocks.<Batch<T>>flatMap(Block::load).toList())) {
      new RowIterator<T>(Cursor.over(partition)).forEachRemaining(all::add);
    }
    return all;
  }

  public long count() {
    return run("count", Action.count()).stream().mapToLong(Long::longValue).sum();
  }

  /** The rows of each partition. */
  public List<Long> partitionSizes() {
    return run("partitionSizes", Action.count());
  }

  private <R> List<R> run(String name, Action<T, R> action) {
    try (Job job = divvy.runner().startJob(name)) {
      return job.run(name, plan, action);
    }
  }
}
