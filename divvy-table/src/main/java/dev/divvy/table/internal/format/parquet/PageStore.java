package dev.divvy.table.internal.format.parquet;

import dev.divvy.internal.spill.Allowance;
import dev.divvy.internal.spill.SpillableBuffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Holds finished pages until their row group is written, in slabs that later row groups use again.
 * Pages in arrays of their own would live just long enough to be promoted, and the heap would then
 * grow by the size of the output. A page that would waste much of a slab does get its own array,
 * but small files have few of those. All stores together hold a sixth of the heap, and spill the
 * rest. Threads may share one.
 */
final class PageStore {
  private static final int FIRST_SLAB = 64 << 10;
  private static final int MAX_SLAB = 2 << 20;

  private static final int MIN_SPILLED = 16 << 10;

  /** Small pages may still go into so many slabs before the last. */
  private static final int OPEN_SLABS = 4;

  /** The slabs of one file that no row group is using. */
  static final class Pool {
    private final Queue<ByteBuffer> free = new ConcurrentLinkedQueue<>();
  }

  /** A page's bytes, wherever they are. */
  interface Stored {
    ByteBuffer read();
  }

  private static final long MAX_HELD = Runtime.getRuntime().maxMemory() / 6;
  private static final Allowance MEMORY = new Allowance(MAX_HELD);

  private final Pool pool;
  private final SpillableBuffer disk;
  private long held;
  private final List<ByteBuffer> slabs = new ArrayList<>();
  private int current;

  /** It closes the buffer when it is released. */
  PageStore(Pool pool, SpillableBuffer disk) {
    this.pool = pool;
    this.disk = disk;
  }

  /**
   * A copy that lasts until {@link #release}.
   *
   * @param isBrief whether it is about to be written, and so needs no slab
   */
  Stored keep(ByteBuffer page, boolean isBrief) {
    int length = page.remaining();
    if (length >= MIN_SPILLED && !hold(length)) {
      Supplier<byte[]> spilled = disk.spill(page);
      return () -> ByteBuffer.wrap(spilled.get());
    }
    ByteBuffer room =
        isBrief || length > MAX_SLAB / 2 ? ByteBuffer.allocate(length) : reserve(length);
    room.put(page).flip();
    return () -> room;
  }

  /** As {@link #keep}, for an input's page. One that fills most of its array needs no copy. */
  Stored keep(Page page, boolean isBrief) {
    ByteBuffer body = page.body().slice();
    return 2L * body.remaining() > Math.max(page.bytes.length, MAX_SLAB) && hold(body.remaining())
        ? () -> body
        : keep(body, isBrief);
  }

  /** A very large page is spilled, since its copy would come when memory is shortest. */
  private synchronized boolean hold(int bytes) {
    boolean fits = bytes <= MAX_HELD / 4 && MEMORY.tryTake(bytes);
    held += fits ? bytes : 0;
    return fits;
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
    MEMORY.giveBack(held);
    held = 0;
    disk.close();
  }
}
