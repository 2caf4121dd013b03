package dev.divvy.spark;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Router;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** A shuffle of whole blocks, which Spark sorts so that their order does not depend on timing. */
final class Shuffling {
  /** Batches are gathered until a bucket gets about this many rows, so that blocks are not tiny. */
  private static final long ROWS_PER_BUCKET = 4096;

  /**
   * A block, and where it goes.
   *
   * @param rank orders the senders in the output
   */
  private record Addressed<T extends @Nullable Object>(int output, int rank, Block<T> block) {}

  /** One output's part of a partition, and the place of that part in the output. */
  private record Delivery(Slice slice, int output, int rank) implements Serializable {}

  private interface Sender<T extends @Nullable Object> extends Serializable {
    Cursor<Addressed<T>> address(int partition, Cursor<Block<T>> blocks);
  }

  private Shuffling() {}

  /** Sends rows where the router says. The rows alone decide that, so a task may run again. */
  static <T extends @Nullable Object> JavaRDD<PartitionSupplier<T>> routed(
      JavaRDD<PartitionSupplier<T>> parent, Router<T> router, int count, SparkTask.Log log) {
    BroadcastValue<Router<T>> shipped = new BroadcastValue<>(parent.context(), router);
    return shuffle(
        parent,
        count,
        log,
        (partition, blocks) ->
            scatter(
                partition,
                Router.chunks(blocks, ROWS_PER_BUCKET * count, shipped.get()),
                count,
                (first, batch) -> shipped.get().route(partition, batch)));
  }

  /** Sends row {@code i} to {@code i mod count}. */
  static <T extends @Nullable Object> JavaRDD<PartitionSupplier<T>> dealt(
      HeldRdd<T> parent, int count, SparkTask.Log log) {
    BroadcastValue<long[]> rowsBefore =
        new BroadcastValue<>(parent.openers.context(), Layout.runningTotals(parent.rows()));
    return shuffle(
        parent.byPosition,
        count,
        log,
        (partition, blocks) ->
            scatter(
                partition,
                Router.chunks(blocks, ROWS_PER_BUCKET * count, null),
                count,
                (first, batch) ->
                    Router.deal(rowsBefore.get()[partition] + first, batch.rows(), count)));
  }

  /** A regroup, for where many tasks would otherwise each fetch all of one partition. */
  static <T extends @Nullable Object> JavaRDD<PartitionSupplier<T>> sliced(
      HeldRdd<T> parent, List<List<Slice>> outputs, SparkTask.Log log) {
    Map<Integer, List<Delivery>> deliveries = new HashMap<>();
    for (int output = 0; output < outputs.size(); output++) {
      for (int rank = 0; rank < outputs.get(output).size(); rank++) {
        Slice slice = outputs.get(output).get(rank);
        deliveries
            .computeIfAbsent(slice.partition(), first -> new ArrayList<>())
            .add(new Delivery(slice, output, rank));
      }
    }
    deliveries
        .values()
        .forEach(some -> some.sort(Comparator.comparingLong(each -> each.slice().from())));
    BroadcastValue<Map<Integer, List<Delivery>>> shipped =
        new BroadcastValue<>(parent.openers.context(), deliveries);
    return shuffle(
        parent.byPosition,
        outputs.size(),
        log,
        (partition, blocks) -> deliver(blocks, shipped.get().getOrDefault(partition, List.of())));
  }

  private static <T extends @Nullable Object> Cursor<Addressed<T>> deliver(
      Cursor<Block<T>> blocks, List<Delivery> deliveries) {
    return Regrouping.cut(
        blocks,
        deliveries.stream().map(Delivery::slice).toList(),
        (index, part) ->
            new Addressed<>(deliveries.get(index).output(), deliveries.get(index).rank(), part));
  }

  private static <T extends @Nullable Object> Cursor<Addressed<T>> scatter(
      int partition, Cursor<Morsel<T>> chunks, int count, BiFunction<Long, Batch<T>, int[]> route) {
    long[] passed = {0};
    return chunks
        .<Batch<T>>flatMap(chunk -> Cursor.over(chunk.load()))
        .flatMap(
            batch -> {
              List<@Nullable Batch<T>> buckets =
                  batch.scatter(route.apply(passed[0], batch), count);
              passed[0] += batch.rows();
              List<Addressed<T>> addressed = new ArrayList<>();
              for (int output = 0; output < count; output++) {
                Batch<T> bucket = buckets.get(output);
                if (bucket != null) {
                  addressed.add(new Addressed<>(output, partition, bucket));
                }
              }
              return Cursor.over(addressed);
            });
  }

  private static <T extends @Nullable Object> JavaRDD<PartitionSupplier<T>> shuffle(
      JavaRDD<PartitionSupplier<T>> parent, int count, SparkTask.Log log, Sender<T> sender) {
    JavaRDD<Tuple2<Tuple2<Integer, Long>, byte[]>> sent =
        parent.mapPartitionsWithIndex(
            (partition, one) -> {
              long[] sequence = {0};
              return SparkTask.<T, Addressed<T>>run(
                      log,
                      partition,
                      one.next(),
                      (blocks, task) -> sender.address(partition, blocks))
                  .map(
                      each ->
                          new Tuple2<>(
                              new Tuple2<>(
                                  each.output(), ((long) each.rank() << 32) + sequence[0]++),
                              TaskSerializer.write(each.block())))
                  .asIterator();
            },
            false);
    return JavaPairRDD.fromJavaRDD(sent)
        .repartitionAndSortWithinPartitions(new ByOutput(count), new ByOutput(count))
        .values()
        .mapPartitions(
            arrived ->
                PartitionSupplier.<T>alone(
                    task -> Cursor.<byte[]>pulling(arrived).<Block<T>>map(TaskSerializer::read)));
  }

  /** A key is the output, and then the place in it. */
  private static final class ByOutput extends org.apache.spark.Partitioner
      implements Comparator<Tuple2<Integer, Long>> {
    private final int count;

    ByOutput(int count) {
      this.count = count;
    }

    @Override
    public int numPartitions() {
      return count;
    }

    @Override
    public int getPartition(Object key) {
      return (Integer) ((Tuple2<?, ?>) key)._1();
    }

    @Override
    public int compare(Tuple2<Integer, Long> a, Tuple2<Integer, Long> b) {
      return Long.compare(a._2(), b._2());
    }
  }
}
