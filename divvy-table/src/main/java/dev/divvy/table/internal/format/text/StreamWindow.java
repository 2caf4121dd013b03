package dev.divvy.table.internal.format.text;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.plan.Backlog;
import dev.divvy.internal.plan.IdleThreads;
import java.util.ArrayDeque;
import java.util.Arrays;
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
  private static final int FIRST_CHUNK = 16 << 10;
  private static final int MAX_CHUNK = RangeReader.RANGE_BYTES;
  private static final int MAX_AHEAD = 8 << 20;

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Chunk(byte[] bytes, boolean isLast) {}

  private final TextFile text;
  private final IdleThreads idle;
  private final Backlog reads;
  private final Deque<CompletableFuture<Chunk>> coming = new ArrayDeque<>();
  private CompletableFuture<Chunk> latest;

  /** The chunks by their positions. */
  private final ConcurrentNavigableMap<Long, byte[]> held = new ConcurrentSkipListMap<>();

  private volatile long loaded;
  private boolean isAll;

  /** It waits for whoever needs the bytes, so that an earlier fault is always reported first. */
  private volatile @Nullable RuntimeException failure;

  StreamWindow(TextFile text, IdleThreads idle) {
    this.text = text;
    this.idle = idle;
    this.reads = new Backlog(idle);
    Chunk head = new Chunk(text.head(FIRST_CHUNK), text.headIsAll());
    this.latest = CompletableFuture.completedFuture(head);
    hold(head);
  }

  private void hold(Chunk chunk) {
    held.put(loaded, chunk.bytes());
    loaded = loaded + chunk.bytes().length;
    isAll = chunk.isLast();
  }

  @Override
  public void load(long position) {
    while (loaded < position && !isAll && failure == null) {
      // It starts slowly, since many files may be open for only their first rows.
      long ahead = Math.min(Math.min(loaded / 4, MAX_AHEAD), idle.bytes() / 2);
      while (coming.size() <= ahead / MAX_CHUNK) {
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
    byte[] bytes = new byte[(int) Math.min(4L * before.bytes().length, MAX_CHUNK)];
    int count = text.read(bytes, 0, bytes.length);
    return count == bytes.length
        ? new Chunk(bytes, false)
        : new Chunk(Arrays.copyOf(bytes, count), true);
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
      Map.Entry<Long, byte[]> chunk = requireNonNull(held.floorEntry(position + done));
      int from = (int) (position + done - chunk.getKey());
      int count = Math.min(length - done, chunk.getValue().length - from);
      System.arraycopy(chunk.getValue(), from, into, done, count);
      done += count;
    }
  }

  @Override
  public void release(long position) {
    held.headMap(requireNonNull(held.floorKey(position))).clear();
  }

  @Override
  public long offsetOf(long position) {
    return -1;
  }

  @Override
  public void close() {
    reads.close();
  }
}
