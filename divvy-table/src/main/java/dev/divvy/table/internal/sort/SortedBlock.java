package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.spill.BlockList;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one range of keys, which are sorted when they are loaded. So the verbs count and move
 * sorted rows without holding them a second time, and whichever thread is idle does the sorting.
 */
final class SortedBlock implements Block<RowRef>, Serializable {
  private final List<Block<RowRef>> pieces;
  private final @Nullable Grouping grouping;
  private final int rows;
  private final long bytes;

  /** Spares the files that share a block from each sorting it, but keeps no memory for that. */
  private transient @Nullable WeakReference<SortedRows> recent;

  /** Takes blocks of {@link SortBatch}es, in the order of the input. */
  SortedBlock(List<Block<RowRef>> pieces, @Nullable Grouping grouping) {
    this.pieces = BlockList.compact(pieces);
    this.grouping = grouping;
    this.rows = pieces.stream().mapToInt(Block::rows).sum();
    this.bytes = pieces.stream().mapToLong(Block::bytes).sum();
  }

  private synchronized SortedRows sorted() {
    SortedRows known = recent == null ? null : recent.get();
    SortedRows sorted = known != null ? known : new SortedRows(pieces, grouping);
    recent = new WeakReference<>(sorted);
    return sorted;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public Cursor<Batch<RowRef>> load() {
    return sorted().between(0, rows);
  }

  @Override
  public Cursor<Block<RowRef>> inPieces() {
    return Cursor.of(this);
  }

  /** Exact for text. Columns shrink when they are joined, so their sizes are scaled. */
  @Override
  public Offsets offsets() {
    long[] before = sorted().bytesBefore();
    long total = bytes;
    double scale = (double) total / Math.max(1, before[rows]);
    return row -> row == before.length - 1 ? total : (long) (scale * before[row]);
  }

  @Override
  public Block<RowRef> slice(int from, int to) {
    return sorted().slice(from, to);
  }
}
