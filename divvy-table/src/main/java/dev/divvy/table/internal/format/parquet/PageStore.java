package dev.divvy.table.internal.format.parquet;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Holds finished pages until their row group is written, in slabs that later row groups use again.
 * Pages in arrays of their own would live just long enough to be promoted, and the heap would then
 * grow by the size of the output. A page that would waste much of a slab does get its own array,
 * but small files have few of those. Threads may share it.
 */
final class PageStore {
  private static final int FIRST_SLAB = 64 << 10;
  static final int MAX_SLAB = 2 << 20;

  /** Small pages may still go into so many slabs before the last. */
  private static final int OPEN_SLABS = 4;

  /** The slabs of one file that no row group is using. */
  static final class Pool {
    private final Queue<ByteBuffer> free = new ConcurrentLinkedQueue<>();
  }

  private final Pool pool;
  private final List<ByteBuffer> slabs = new ArrayList<>();
  private int current;

  PageStore(Pool pool) {
    this.pool = pool;
  }

  /** A copy that lasts until {@link #release}. */
  ByteBuffer keep(ByteBuffer page) {
    int length = page.remaining();
    ByteBuffer room = length > MAX_SLAB / 2 ? ByteBuffer.allocate(length) : reserve(length);
    return room.put(page).flip();
  }

  private synchronized ByteBuffer reserve(int length) {
    int index = current;
    while (slab(index, length).remaining() < length) {
      index++;
    }
    current = Math.max(current, index - OPEN_SLABS);
    ByteBuffer slab = slabs.get(index);
    ByteBuffer room = slab.slice(slab.position(), length);
    slab.position(slab.position() + length);
    return room;
  }

  private ByteBuffer slab(int index, int wanted) {
    if (index == slabs.size()) {
      ByteBuffer used = pool.free.poll();
      int size = Math.max(wanted, Math.min(MAX_SLAB, FIRST_SLAB << Math.min(index, 16)));
      slabs.add(used != null ? used.clear() : ByteBuffer.allocate(size));
    }
    return slabs.get(index);
  }

  synchronized void release() {
    pool.free.addAll(slabs);
    slabs.clear();
  }
}
