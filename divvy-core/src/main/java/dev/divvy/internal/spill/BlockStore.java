package dev.divvy.internal.spill;

import java.nio.file.Path;
import java.util.function.LongConsumer;

/** The memory budget and the spill folder that shuffles, caches and measured rows all share. */
public final class BlockStore {
  final Allowance memory;
  private final Path spillFolder;

  public BlockStore(long budget, Path spillFolder) {
    this.memory = new Allowance(budget);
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
}
