package dev.divvy.internal.engine;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.PartitionReader;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillableBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two sides of a shuffle. Each sending task leaves a list of scattered runs in a buffer. A
 * receiving task takes its bucket from each, in the senders' order, so timing changes nothing.
 *
 * <p>Dealing rows in turn needs no counting pass: each sender deals from bucket 0, and a receiver
 * rotates each sender's buckets by the number of rows that came before it.
 */
final class ShuffledRows<T extends @Nullable Object> implements PartitionReader<T> {
  /** Batches are gathered until a bucket gets about this many rows, so that blocks are not tiny. */
  private static final long ROWS_PER_BUCKET = 256;

  record Sent<T extends @Nullable Object>(List<SpillableBuffer.Run<T>> runs, long rows) {}

  private record Rotated<T extends @Nullable Object>(SpillableBuffer.Run<T> run, int rotation) {}

  private final List<Rotated<T>> runs = new ArrayList<>();
  private final int buckets;

  ShuffledRows(Plan.Shuffle<T> shuffle, List<Sent<T>> senders) {
    buckets = shuffle.count();
    long rowsBefore = 0;
    for (Sent<T> sent : senders) {
      for (SpillableBuffer.Run<T> run : sent.runs()) {
        runs.add(new Rotated<>(run, shuffle.router() == null ? (int) (rowsBefore % buckets) : 0));
      }
      rowsBefore += sent.rows();
    }
  }

  static <T extends @Nullable Object> Action<T, Sent<T>> writer(
      Plan.Shuffle<T> shuffle, SpillableBuffer buffer) {
    buffer.expect(shuffle.router() == null ? 0 : shuffle.router().expectedBytes());
    return (partition, blocks, task) -> {
      Cursor<Morsel<T>> chunks =
          Router.chunks(blocks, ROWS_PER_BUCKET * shuffle.count(), shuffle.router());
      List<SpillableBuffer.Run<T>> runs = new ArrayList<>();
      long rows = 0;
      for (Sent<T> sent :
          task.mapAhead(chunks, chunk -> scatter(shuffle, partition, chunk, buffer)).toList()) {
        runs.addAll(sent.runs());
        rows += sent.rows();
      }
      return new Sent<>(runs, rows);
    };
  }

  private static <T extends @Nullable Object> Sent<T> scatter(
      Plan.Shuffle<T> shuffle, int partition, Morsel<T> chunk, SpillableBuffer buffer) {
    Router<T> router = shuffle.router();
    List<SpillableBuffer.Run<T>> runs = new ArrayList<>();
    long rows = 0;
    for (Batch<T> loaded : chunk.load()) {
      Batch<T> batch = loaded.packed();
      int[] bucketOfRow =
          router == null
              ? Router.deal(chunk.firstRow() + rows, batch.rows(), shuffle.count())
              : router.route(partition, batch);
      runs.add(buffer.keepRun(batch.scatter(bucketOfRow, shuffle.count()), batch.kind()));
      rows += batch.rows();
    }
    return new Sent<>(runs, rows);
  }

  @Override
  public Cursor<Block<T>> open(int partition, Task task) {
    Iterator<Rotated<T>> rest = runs.iterator();
    return () -> {
      while (rest.hasNext()) {
        Rotated<T> next = rest.next();
        Block<T> block = next.run().bucket(Math.floorMod(partition - next.rotation(), buckets));
        if (block != null) {
          return block;
        }
      }
      return null;
    };
  }
}
