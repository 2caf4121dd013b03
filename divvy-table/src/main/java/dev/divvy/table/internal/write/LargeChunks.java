package dev.divvy.table.internal.write;

import dev.divvy.internal.block.Block;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;

/** How much input is sorted by key at once, where smaller chunks had too many keys. */
final class LargeChunks {
  static final int BYTES = 12 << 20;

  /**
   * For short rows in columns, where a piece is many small vectors. Half as many pieces save a
   * tenth of the time for 2,000 keys. Their weight is overstated, so that they still fit a thread's
   * heap.
   */
  private static final int BYTES_OF_COLUMNS = 2 * BYTES;

  /** A row is short if it takes no more than so many bytes in its file. */
  private static final int SHORT_ROW = 128;

  private LargeChunks() {}

  static int bytesFor(Block<RowRef> block) {
    return block instanceof Projection.Projectable rows
            && rows.isStoredByColumn()
            && block.bytes() <= (long) SHORT_ROW * block.rows()
        ? BYTES_OF_COLUMNS
        : BYTES;
  }
}
