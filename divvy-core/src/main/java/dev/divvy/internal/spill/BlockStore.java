package dev.divvy.internal.spill;

import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** The memory budget and the spill folder that shuffles, caches and measured rows all share. */
public final class BlockStore {
  private final AtomicLong free;
  private final Path spillFolder;

  public BlockStore(long budget, Path spillFolder) {
    this.free = new AtomicLong(budget);
    this.spillFolder = spillFolder;
  }

  /**
   * Opens a buffer for blocks that share a lifetime.
   *
   * @param onSpill is told the rows of each batch that goes to disk
   */
  public SpillableBuffer openBuffer(LongConsumer onSpill) {
    return new SpillableBuffer(this, new SpillFile(spillFolder), onSpill);
  }

  long free() {
    return free.get();
  }

  boolean reserve(long bytes) {
    return free.getAndUpdate(left -> left >= bytes ? left - bytes : left) >= bytes;
  }

  void release(long bytes) {
    free.addAndGet(bytes);
  }
}
