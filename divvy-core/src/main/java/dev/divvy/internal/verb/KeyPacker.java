package dev.divvy.internal.verb;

import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.advice.HeavyKey;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Packing;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.step.Iterators;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * {@code repartition} by key. A hash modulo the count would keep equal keys together but fill the
 * partitions by chance, so this counts each key's rows first and then packs whole keys by size.
 */
public final class KeyPacker {
  /** Keys are counted in this many tasks at most, since each returns a table. */
  private static final int COUNTING_TASKS = 16;

  /**
   * Gives the hash of each row's key. Several threads may ask at once.
   *
   * @param <T> the rows
   */
  public interface Hasher<T extends @Nullable Object> extends Serializable {
    /** The hashes of a block, in any number of parts. It need load only the keys. */
    List<long[]> hashes(Block<T> block);

    /** Those of a whole partition, with the help of idle threads. */
    default Cursor<long[]> hashes(Cursor<Block<T>> blocks, Task task) {
      return task.mapAhead(blocks.<Block<T>>flatMap(Block::inPieces), this::hashes)
          .flatMap(Cursor::over);
    }
  }

  private KeyPacker() {}

  /** Without a count, makes one partition for each {@link Verbs#DEFAULT_BYTES}. */
  public static <T extends @Nullable Object> Plan<T> repartition(
      Plan<T> plan, Origin origin, OptionalInt count, Hasher<T> hasher) {
    count.ifPresent(Layout::checkCount);
    return Verbs.measured(
        plan,
        origin,
        count,
        true,
        (sizes, job) ->
            repartitionEach(
                    List.of(sizes),
                    origin,
                    all -> count.orElse(Verbs.countFor(all.totalBytes())),
                    hasher,
                    job)
                .get(0));
  }

  /** Repartitions several measured plans, whose keys are counted in one stage. */
  public static <T extends @Nullable Object> List<Plan<T>> repartitionEach(
      List<Sizes<T>> plans,
      Origin origin,
      ToIntFunction<Sizes<T>> partitionsOf,
      Hasher<T> hasher,
      Job job) {
    List<Plan<T>> counted = new ArrayList<>();
    List<Integer> partitionsOfTask = new ArrayList<>();
    for (Sizes<T> sizes : plans) {
      counted.add(sizes.regroup(origin, Layout.coalesce(sizes.rows().length, COUNTING_TASKS)));
      partitionsOfTask.addAll(
          Collections.nCopies(
              job.partitions(counted.get(counted.size() - 1)), partitionsOf.applyAsInt(sizes)));
    }
    Action<T, KeyCounts> counter =
        (index, blocks, task) -> {
          KeyCounts counts = new KeyCounts(partitionsOfTask.get(index));
          hasher.hashes(blocks, task).drain(counts::addRows);
          return counts;
        };
    Iterator<KeyCounts> results =
        job.run(origin.name() + ": count keys", Plan.concat(counted), counter).iterator();
    List<Plan<T>> shuffles = new ArrayList<>();
    for (Sizes<T> sizes : plans) {
      int partitions = partitionsOf.applyAsInt(sizes);
      KeyCounts counts = new KeyCounts(partitions);
      Iterators.take(results, job.partitions(counted.get(shuffles.size()))).forEach(counts::addAll);
      long[] buckets = counts.buckets();
      long[] rows = Arrays.stream(buckets).map(counts::rowsOf).toArray();
      Advisor.ofShuffle(
              origin,
              new HeavyKey(
                  null, Arrays.stream(rows).max().orElse(0), sizes.totalRows(), buckets.length),
              partitions)
          .ifPresent(job::note);
      shuffles.add(
          new Plan.Shuffle<>(
              sizes.held(),
              origin,
              partitions,
              router(hasher, buckets, Packing.pack(rows, partitions))));
    }
    return shuffles;
  }

  private static <T extends @Nullable Object> Router<T> router(
      Hasher<T> hasher, long[] buckets, int[] partitionOf) {
    // A search of all buckets for each row would take longer than moving it.
    int shift =
        Long.SIZE - Math.max(10, Integer.SIZE - Integer.numberOfLeadingZeros(buckets.length));
    int[] firstCandidate = new int[1 << (Long.SIZE - shift)];
    Arrays.setAll(
        firstCandidate,
        top ->
            buckets.length == 0 || (long) top << shift < buckets[0]
                ? 0
                : PrefixWeights.lastAtMost(buckets, (long) top << shift));
    return (partition, batch) -> {
      int[] places = new int[batch.rows()];
      int row = 0;
      for (long[] hashes : hasher.hashes(batch)) {
        for (long hash : hashes) {
          int bucket = firstCandidate[(int) (hash >>> shift)];
          while (bucket + 1 < buckets.length && buckets[bucket + 1] <= hash) {
            bucket++;
          }
          places[row++] = partitionOf[bucket];
        }
      }
      return places;
    };
  }
}
