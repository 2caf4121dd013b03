package dev.divvy.internal.spill;

import dev.divvy.internal.block.SerializedBlock;

/** The bytes of one batch in a spill file. They never leave this process. */
record SpilledBytes(SpillFile file, long offset, int length) implements SerializedBlock.Content {
  @Override
  public byte[] get() {
    return file.read(offset, length);
  }
}
