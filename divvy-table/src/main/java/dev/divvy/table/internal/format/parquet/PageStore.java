package dev.divvy.table.internal.format.parquet;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds finished pages until their row group is written, in slabs that the next row group uses
 * again. Pages in arrays of their own would live just long enough to be promoted, and the heap
 * would then grow by the size of the output. A page that would waste much of a slab does get its
 * own array, but small files have few of those. Threads may share it.
 */
final class PageStore {
  private static final int FIRST_SLAB = 64 << 10;
  private static final int MAX_SLAB = 2 << 20;

  /** Small pages may still go into so many slabs before the last. */
  private static final int OPEN_SLABS = 4;

  private final List<ByteBuffer> slabs = new ArrayList<>();
  private int current;

  /** A copy that lasts until {@link #clear}. */
  ByteBuffer keep(ByteBuffer page) {
    int length = page.remaining();
    ByteBuffer room = length > MAX_SLAB / 2 ? ByteBuffer.allocate(length) : reserve(length);
    return room.put(page).flip();
  }

  private synchronized ByteBuffer reserve(int length) {
    int index = current;
    while (index < slabs.size() && slabs.get(index).remaining() < length) {
      index++;
    }
    if (index == slabs.size()) {
      slabs.add(
          ByteBuffer.allocate(
              Math.max(length, Math.min(MAX_SLAB, FIRST_SLAB << Math.min(index, 16)))));
    }
    current = Math.max(current, index - OPEN_SLABS);
    ByteBuffer slab = slabs.get(index);
    ByteBuffer room = slab.slice(slab.position(), length);
    slab.position(slab.position() + length);
    return room;
  }

  synchronized void clear() {
    slabs.forEach(ByteBuffer::clear);
    current = 0;
  }
}
