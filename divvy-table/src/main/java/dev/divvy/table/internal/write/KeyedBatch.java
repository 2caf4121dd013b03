package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that all have one key, which is kept beside them because their files will not have it. */
record KeyedBatch(PartitionValues key, Batch<RowRef> inner) implements Batch<RowRef> {
  /** The key of a keyed batch, wherever it is held, and null for any other block. */
  static @Nullable PartitionValues keyOf(Block<RowRef> block) {
    return block.kind() instanceof KeyedKind keyed ? keyed.key() : null;
  }

  /** A view of a keyed batch, or of one that was spilled, as its rows alone. It loads nothing. */
  static Block<RowRef> withoutKey(Block<RowRef> block) {
    return new Bare(block);
  }

  private record Bare(Block<RowRef> block) implements Block<RowRef>, Serializable {
    @Override
    public int rows() {
      return block.rows();
    }

    @Override
    public long bytes() {
      return block.bytes();
    }

    @Override
    public Offsets offsets() {
      return block.offsets();
    }

    @Override
    public Batch.Kind<RowRef> kind() {
      return ((KeyedKind) requireNonNull(block.kind())).inner();
    }

    @Override
    public Block<RowRef> slice(int from, int to) {
      return new Bare(block.slice(from, to));
    }

    @Override
    public Cursor<Batch<RowRef>> load() {
      return block.load().map(batch -> ((KeyedBatch) batch).inner());
    }
  }

  @Override
  public int rows() {
    return inner.rows();
  }

  @Override
  public long bytes() {
    return inner.bytes();
  }

  @Override
  public Offsets offsets() {
    return inner.offsets();
  }

  @Override
  public long footprint() {
    return inner.footprint() + 160;
  }

  @Override
  public RowRef get(int row) {
    return inner.get(row);
  }

  @Override
  public Batch<RowRef> select(int[] rows, int from, int to) {
    return new KeyedBatch(key, inner.select(rows, from, to));
  }

  @Override
  public Kind<RowRef> kind() {
    return new KeyedKind(key, inner.kind());
  }

  private record KeyedKind(PartitionValues key, Kind<RowRef> inner) implements Kind<RowRef> {
    @Override
    public Batch<RowRef> concat(List<Batch<RowRef>> batches) {
      return new KeyedBatch(
          key, inner.concat(batches.stream().map(batch -> ((KeyedBatch) batch).inner()).toList()));
    }

    @Override
    public byte[] serialize(Batch<RowRef> batch) {
      return inner.serialize(((KeyedBatch) batch).inner());
    }

    @Override
    public Batch<RowRef> deserialize(byte[] bytes) {
      return new KeyedBatch(key, inner.deserialize(bytes));
    }
  }
}
