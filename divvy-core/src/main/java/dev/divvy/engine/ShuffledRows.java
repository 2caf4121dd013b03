package dev.divvy.engine;

import dev.divvy.block.Batch;
import dev.divvy.block.Block;
import dev.divvy.block.Chunk;
import dev.divvy.block.Cursor;
import dev.divvy.plan.Action;
import dev.divvy.plan.PartitionReader;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Router;
import dev.divvy.plan.Task;
import dev.divvy.store.Shelf;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two sides of a shuffle. Each sending task leaves a list of scattered runs on a shelf. A
 * receiving task takes its bucket from each, in the senders' order, so timing changes nothing.
 *
 * <p>Dealing rows in turn needs no counting pass: each sender deals from bucket 0, and a receiver
 * rotates each sender's buckets by the number of rows that came before it.
 */
final class ShuffledRows<T extends @Nullable Object> implements PartitionReader<T> {
  /** Batches are gathered until a bucket gets about this many rows, so that blocks are not tiny. */
  private static final long ROWS_PER_BUCKET = 256;

  record Sent<T extends @Nullable Object>(List<Shelf.Run<T>> runs, long rows) {}

  private record Rotated<T extends @Nullable Object>(Shelf.Run<T> run, int rotation) {}

  private final List<Rotated<T>> runs = new ArrayList<>();
  private final int buckets;

  ShuffledRows(Plan.Shuffle<T> shuffle, List<Sent<T>> senders) {
    buckets = shuffle.count();
    long rowsBefore = 0;
    for (Sent<T> sent : senders) {
      for (Shelf.Run<T> run : sent.runs()) {
        runs.add(new Rotated<>(run, shuffle.router() == null ? (int) (rowsBefore % buckets) : 0));
      }
      rowsBefore += sent.rows();
    }
  }

  static <T extends @Nullable Object> Action<T, Sent<T>> writer(
      Plan.Shuffle<T> shuffle, Shelf shelf) {
    return (partition, blocks, task) -> {
      Cursor<Chunk<T>> chunks =
          Chunk.gather(blocks, ROWS_PER_BUCKET * shuffle.count(), Chunk.MAX_BYTES);
      List<Shelf.Run<T>> runs = new ArrayList<>();
      long rows = 0;
      for (Sent<T> sent :
          task.mapAhead(chunks, chunk -> scatter(shuffle, partition, chunk, shelf)).toList()) {
        runs.addAll(sent.runs());
        rows += sent.rows();
      }
      return new Sent<>(runs, rows);
    };
  }

  private static <T extends @Nullable Object> Sent<T> scatter(
      Plan.Shuffle<T> shuffle, int partition, Chunk<T> chunk, Shelf shelf) {
    Router<T> router = shuffle.router();
    List<Shelf.Run<T>> runs = new ArrayList<>();
    long rows = 0;
    for (Batch<T> loaded : chunk.load()) {
      Batch<T> batch = loaded.packed();
      int[] bucketOfRow =
          router == null
              ? Router.deal(chunk.firstRow() + rows, batch.rows(), shuffle.count())
              : router.route(partition, batch);
      runs.add(shelf.keepRun(batch.scatter(bucketOfRow, shuffle.count()), batch.kind()));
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
