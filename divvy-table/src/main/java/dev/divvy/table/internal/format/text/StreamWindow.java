package dev.divvy.table.internal.format.text;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.plan.Backlog;
import dev.divvy.internal.plan.IdleThreads;
import dev.divvy.table.internal.value.ArrayPool;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The part of a stream that is being scanned. An idle thread reads the chunks that follow, so that
 * decompressing, scanning and whatever comes after them overlap.
 */
final class StreamWindow implements TextSource, AutoCloseable {
  private static final int HEAD = 16 << 10;
  private static final int CHUNK = RangeReader.RANGE_BYTES;
  private static final int MAX_AHEAD = 8 << 20;
  private static final ArrayPool ARRAYS = new ArrayPool(CHUNK);

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Chunk(byte[] bytes, int length, boolean isLast) {}

  private final TextFile text;
  private final IdleThreads idle;
  private final Backlog reads;
  private final Deque<CompletableFuture<Chunk>> coming = new ArrayDeque<>();
  private CompletableFuture<Chunk> latest;

  /** The chunks by their positions. */
  private final ConcurrentNavigableMap<Long, Chunk> held = new ConcurrentSkipListMap<>();

  /** Only the owner changes it. */
  private volatile long loaded;

  private boolean isAll;

  /** It waits for whoever needs the bytes, so that an earlier fault is always reported first. */
  private volatile @Nullable RuntimeException failure;

  StreamWindow(TextFile text, IdleThreads idle) {
    this.text = text;
    this.idle = idle;
    this.reads = new Backlog(idle);
    byte[] first = text.head(HEAD);
    Chunk head = new Chunk(first, first.length, text.headIsAll());
    this.latest = CompletableFuture.completedFuture(head);
    hold(head);
  }

  private void hold(Chunk chunk) {
    long position = loaded;
    held.put(position, chunk);
    loaded = position + chunk.length();
    isAll = chunk.isLast();
  }

  @Override
  public void load(long position) {
    while (loaded < position && !isAll && failure == null) {
      // It starts slowly, since many files may be open for only their first rows.
      long ahead = Math.min(Math.min(loaded / 4, MAX_AHEAD), idle.bytes() / 2);
      while (coming.size() <= ahead / CHUNK) {
        latest = latest.thenApplyAsync(this::readAfter, reads);
        coming.add(latest);
      }
      try {
        hold(reads.await(coming.remove()));
      } catch (RuntimeException e) {
        failure = e;
      }
    }
  }

  private Chunk readAfter(Chunk before) {
    if (before.isLast()) {
      return before;
    }
    byte[] bytes = ARRAYS.take();
    int count = text.read(bytes, 0, CHUNK);
    return new Chunk(bytes, count, count < CHUNK);
  }

  @Override
  public boolean endsBy(long position) {
    return isAll && loaded <= position;
  }

  @Override
  public long sizeUpTo(long position) {
    RuntimeException cause = failure;
    if (cause != null && position > loaded) {
      throw cause;
    }
    return Math.min(position, loaded);
  }

  @Override
  public void read(long position, byte[] into, int length) {
    for (int done = 0; done < length; ) {
      Map.Entry<Long, Chunk> chunk = requireNonNull(held.floorEntry(position + done));
      int from = (int) (position + done - chunk.getKey());
      int count = Math.min(length - done, chunk.getValue().length() - from);
      System.arraycopy(chunk.getValue().bytes(), from, into, done, count);
      done += count;
    }
  }

  @Override
  public void release(long position) {
    drop(held.headMap(requireNonNull(held.floorKey(position))));
  }

  /** The head is the file's own. */
  private static void drop(Map<Long, Chunk> chunks) {
    chunks.remove(0L);
    chunks.values().forEach(chunk -> ARRAYS.give(chunk.bytes()));
    chunks.clear();
  }

  @Override
  public long offsetOf(long position) {
    return -1;
  }

  @Override
  public void close() {
    reads.close();
    drop(held);
  }
}
