package dev.divvy.spark;

import dev.divvy.block.Batch;
import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.error.BadInputException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * Rows that have been measured, in Spark's cache.
 *
 * <p>When an executor dies, Spark computes its partitions again, and nothing says that they come
 * back with the same rows in the same order. Tasks that cut or deal by position would then repeat
 * some rows and drop others, with the count still right. So before anyone reads by position, each
 * block's fingerprint is taken, and every such reader checks the blocks that it uses. Whoever takes
 * whole partitions checks only their sizes, unless Spark knows that rows may move among the
 * partitions.
 */
final class HeldRdd<T extends @Nullable Object> extends RddRows<T> {
  /** Of one partition: each block's fingerprint, and whether any block is in memory. */
  private static final class Prints implements Serializable {
    final long[] ofBlocks;
    final boolean hasBatches;

    Prints(long[] ofBlocks, boolean hasBatches) {
      this.ofBlocks = ofBlocks;
      this.hasBatches = hasBatches;
    }
  }

  private final transient JavaRDD<Parcel<T>> parcels;
  private final long[] rows;
  private transient @Nullable List<Prints> prints;

  /** Takes parcels that are persisted, and the rows that each partition was found to have. */
  HeldRdd(JavaRDD<Parcel<T>> parcels, long[] rows) {
    super(
        isIndeterminate(parcels)
            ? byPosition(parcels, printsOf(parcels, rows))
            : counted(parcels, rows));
    this.parcels = parcels;
    this.rows = rows;
  }

  /** Marks the blocks of some partitions to be cached, when they are first computed. */
  static <T extends @Nullable Object> JavaRDD<Parcel<T>> persist(
      JavaRDD<Opener<T>> openers, SparkTask.Log log, boolean loaded) {
    JavaRDD<Parcel<T>> parcels =
        openers.mapPartitionsWithIndex(
            (partition, one) ->
                SparkTask.<T, Parcel<T>>run(
                        log,
                        partition,
                        one.next(),
                        (blocks, task) ->
                            blocks
                                .<Block<T>>flatMap(
                                    block -> loaded ? block.load() : Cursor.of(block))
                                .map(Parcel::new))
                    .asIterator(),
            false);
    return parcels.setName("divvy").persist(StorageLevel.MEMORY_AND_DISK());
  }

  static <T extends @Nullable Object> JavaRDD<Opener<T>> unchecked(JavaRDD<Parcel<T>> parcels) {
    return parcels.mapPartitions(
        all ->
            List.<Opener<T>>of(task -> Cursor.<Parcel<T>>pulling(all).map(Parcel::block))
                .iterator());
  }

  private static <T extends @Nullable Object> JavaRDD<Opener<T>> counted(
      JavaRDD<Parcel<T>> parcels, long[] rows) {
    return unchecked(parcels)
        .mapPartitionsWithIndex(
            (partition, one) ->
                List.of(counting(one.next(), partition, rows[partition])).iterator(),
            false);
  }

  private static <T extends @Nullable Object> Opener<T> counting(
      Opener<T> opener, int partition, long expected) {
    return task -> {
      long[] seen = {0};
      return opener
          .open(task)
          .peek(block -> seen[0] += block.rows())
          .onEnd(() -> require(seen[0] == expected, partition));
    };
  }

  long[] rows() {
    return rows.clone();
  }

  /** Whether opening a partition may mean fetching its rows, and not only references to files. */
  boolean hasBatches() {
    return prints().stream().anyMatch(partition -> partition.hasBatches);
  }

  private static boolean isIndeterminate(JavaRDD<?> rdd) {
    return rdd.rdd().outputDeterministicLevel().equals(DeterministicLevel.INDETERMINATE());
  }

  private List<Prints> prints() {
    if (prints == null) {
      prints = printsOf(parcels, rows);
    }
    return prints;
  }

  private static <T extends @Nullable Object> List<Prints> printsOf(
      JavaRDD<Parcel<T>> parcels, long[] expected) {
    return parcels
        .mapPartitionsWithIndex(
            (partition, all) -> List.of(printsOf(all, partition, expected[partition])).iterator(),
            false)
        .map(Shipping::write)
        .collect()
        .stream()
        .<Prints>map(Shipping::read)
        .toList();
  }

  private static <T extends @Nullable Object> Prints printsOf(
      Iterator<Parcel<T>> parcels, int partition, long expected) {
    LongStream.Builder prints = LongStream.builder();
    boolean hasBatches = false;
    long seen = 0;
    while (parcels.hasNext()) {
      Parcel<T> parcel = parcels.next();
      prints.add(parcel.fingerprint());
      hasBatches |= parcel.block() instanceof Batch;
      seen += parcel.block().rows();
    }
    require(seen == expected, partition);
    return new Prints(prints.build().toArray(), hasBatches);
  }

  /** The same rows, for readers that go by position. */
  JavaRDD<Opener<T>> byPosition() {
    return byPosition(parcels, prints());
  }

  private static <T extends @Nullable Object> JavaRDD<Opener<T>> byPosition(
      JavaRDD<Parcel<T>> parcels, List<Prints> prints) {
    long[][] expected = prints.stream().map(partition -> partition.ofBlocks).toArray(long[][]::new);
    return parcels.mapPartitionsWithIndex(
        (partition, all) ->
            List.<Opener<T>>of(task -> checked(all, partition, expected[partition])).iterator(),
        false);
  }

  private static <T extends @Nullable Object> Cursor<Block<T>> checked(
      Iterator<Parcel<T>> parcels, int partition, long[] expected) {
    int[] next = {0};
    return Cursor.<Parcel<T>>pulling(parcels)
        .peek(
            parcel ->
                require(
                    next[0] < expected.length && parcel.fingerprint() == expected[next[0]++],
                    partition))
        .map(Parcel::block)
        .onEnd(() -> require(next[0] == expected.length, partition));
  }

  private static void require(boolean isSame, int partition) {
    if (!isSame) {
      throw new BadInputException(
          "Spark computed partition "
              + partition
              + " again, and it did not have the rows that were measured;"
              + " make the steps before it deterministic, or checkpoint them");
    }
  }
}
