package dev.divvy.store;

import dev.divvy.block.Batch;
import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import org.jspecify.annotations.Nullable;

/** A batch that lies in a spill file. */
record SpilledBlock<T extends @Nullable Object>(
    SpillFile file, long offset, int length, Batch.Kind<T> kind, int rows, long bytes)
    implements Block<T> {

  private Batch<T> read() {
    return kind.deserialize(file.read(offset, length));
  }

  @Override
  public Block<T> slice(int from, int to) {
    return read().slice(from, to);
  }

  @Override
  public Cursor<Batch<T>> load() {
    return Cursor.of(read());
  }

  @Override
  public Offsets offsets() {
    return read().offsets();
  }
}
