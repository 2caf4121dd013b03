package dev.divvy.internal.verb;

import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.advice.HeavyKey;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Packing;
import dev.divvy.internal.layout.Ruler;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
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
        (sizes, job) -> {
          int partitions = count.orElse(Verbs.countFor(sizes.totalBytes()));
          KeyCounts counts = count(sizes, origin, partitions, hasher, job);
          long[] buckets = counts.buckets();
          long heaviest = Arrays.stream(buckets).map(counts::rowsOf).max().orElse(0);
          Advisor.ofShuffle(
                  origin,
                  new HeavyKey(null, heaviest, sizes.totalRows(), buckets.length),
                  partitions)
              .ifPresent(job::note);
          int[] partitionOf =
              Packing.pack(Arrays.stream(buckets).map(counts::rowsOf).toArray(), partitions);
          Router<T> router = router(hasher, buckets, partitionOf);
          return new Plan.Shuffle<>(sizes.held(), origin, partitions, router);
        });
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
                : Ruler.lastAtMost(buckets, (long) top << shift));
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

  private static <T extends @Nullable Object> KeyCounts count(
      Sizes<T> sizes, Origin origin, int partitions, Hasher<T> hasher, Job job) {
    Action<T, KeyCounts> counter =
        (partition, blocks, task) -> {
          KeyCounts counts = new KeyCounts(partitions);
          task.mapAhead(blocks.<Block<T>>flatMap(Block::inPieces), hasher::hashes)
              .<long[]>flatMap(Cursor::over)
              .drain(counts::addRows);
          return counts;
        };
    KeyCounts all = new KeyCounts(partitions);
    job.run(
            origin.name() + ": count keys",
            Verbs.coalesce(sizes.held(), origin, COUNTING_TASKS),
            counter)
        .forEach(all::addAll);
    return all;
  }
}
