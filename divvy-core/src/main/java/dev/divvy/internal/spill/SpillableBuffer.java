package dev.divvy.internal.spill;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.SerializedBlock;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A part of the block store that is given up as a whole. Threads may share it. */
public final class SpillableBuffer implements AutoCloseable {
  /** Of a spilled run's table: a bucket's offset, length, rows and bytes. */
  private static final int ENTRY = 8 + 4 + 4 + 8;

  private static final int FAR_TOO_MUCH = 3;

  /**
   * Only a huge row makes a batch so large, and the next such row needs the heap for its copies.
   */
  private static final long MAX_HELD = Math.max(32 << 20, Runtime.getRuntime().maxMemory() / 16);

  private final BlockStore store;
  private final SpillFile file;
  private final LongConsumer onSpill;
  private final AtomicLong reserved = new AtomicLong();
  private volatile boolean spillsAll;

  SpillableBuffer(BlockStore store, SpillFile file, LongConsumer onSpill) {
    this.store = store;
    this.file = file;
    this.onSpill = onSpill;
  }

  /** A buffer with no memory, which lasts as long as the file. */
  public static SpillableBuffer onDisk(SpillFile file) {
    return new SpillableBuffer(new BlockStore(0, Path.of("")), file, rows -> {});
  }

  /**
   * Says how much will come. If only a small part would fit, holding that costs the collector more
   * than it saves.
   */
  public void expect(long bytes) {
    spillsAll = bytes / FAR_TOO_MUCH > store.memory.free();
  }

  /** Returns a block of the same rows that is safe to hold on to until the buffer closes. */
  public <T extends @Nullable Object> Block<T> keep(Block<T> block) {
    if (!(block instanceof Batch<T> loaded)) {
      return block;
    }
    Batch<T> batch = loaded.packed();
    return reserve(batch.footprint()) ? batch : spill(batch);
  }

  /** Writes a batch to disk, whatever is left of the budget. */
  public <T extends @Nullable Object> Block<T> spill(Batch<T> batch) {
    onSpill.accept(batch.rows());
    return SerializedBlock.of(
        batch, bytes -> new SpilledBytes(file, file.append(bytes), bytes.length));
  }

  /** Writes bytes to disk. The result reads them again. */
  public Supplier<byte[]> spill(ByteBuffer bytes) {
    int length = bytes.remaining();
    long offset = file.append(bytes);
    return () -> file.read(offset, length);
  }

  /**
   * Keeps one batch scattered into buckets. Once spilled, a run takes no memory for each bucket:
   * its table is on disk too.
   */
  public <T extends @Nullable Object> Run<T> keepRun(
      List<@Nullable Batch<T>> buckets, Batch.Kind<T> kind) {
    long footprint = 4L * buckets.size();
    int filled = 0;
    int last = 0;
    for (int bucket = 0; bucket < buckets.size(); bucket++) {
      Batch<T> batch = buckets.get(bucket);
      if (batch != null) {
        footprint += batch.footprint();
        filled++;
        last = bucket;
      }
    }
    if (filled == 1) {
      // Rows that were sorted already come so, and a table could be larger than they are.
      int only = last;
      Block<T> kept = keep(requireNonNull(buckets.get(only)));
      return bucket -> bucket == only ? kept : null;
    }
    return reserve(footprint) ? buckets::get : spillRun(buckets, kind);
  }

  private <T extends @Nullable Object> Run<T> spillRun(
      List<@Nullable Batch<T>> buckets, Batch.Kind<T> kind) {
    ByteBuffer table = ByteBuffer.allocate(ENTRY * buckets.size());
    List<byte[]> parts = new ArrayList<>(List.of(table.array()));
    long length = table.capacity();
    for (int bucket = 0; bucket < buckets.size(); bucket++) {
      Batch<T> batch = buckets.get(bucket);
      if (batch != null) {
        byte[] bytes = kind.serialize(batch);
        table.position(bucket * ENTRY);
        table.putLong(length).putInt(bytes.length).putInt(batch.rows()).putLong(batch.bytes());
        parts.add(bytes);
        length += bytes.length;
        onSpill.accept(batch.rows());
      }
    }
    long start = file.allocate(length);
    file.write(start, parts);
    return bucket -> {
      ByteBuffer entry = ByteBuffer.wrap(file.read(start + (long) bucket * ENTRY, ENTRY));
      long offset = entry.getLong();
      return offset == 0
          ? null
          : new SerializedBlock<>(
              kind,
              new SpilledBytes(file, start + offset, entry.getInt()),
              entry.getInt(),
              entry.getLong());
    };
  }

  private boolean reserve(long bytes) {
    if (spillsAll || bytes > MAX_HELD || !store.memory.tryTake(bytes)) {
      return false;
    }
    reserved.addAndGet(bytes);
    return true;
  }

  @Override
  public void close() {
    store.memory.giveBack(reserved.getAndSet(0));
    file.close();
  }

  /**
   * One batch, scattered.
   *
   * @param <T> the rows
   */
  public interface Run<T extends @Nullable Object> {
    /** The rows that went to a bucket, or null if none did. */
    @Nullable Block<T> bucket(int bucket);
  }
}
