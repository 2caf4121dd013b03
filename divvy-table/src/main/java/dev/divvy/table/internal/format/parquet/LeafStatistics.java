package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.vector.Scalars;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a table's metadata says of one leaf of a file, while that is written. It takes the
 * word of the footer where that is enough, and looks at the values elsewhere, as it must to count
 * NaNs. Threads share it.
 */
final class LeafStatistics {
  private static final int MAX_BOUND = 256;
  private static final int BATCH_ROWS = 1 << 16;

  private final LeafColumn column;
  private final MinMaxStats bounds;
  private long bytes;
  private long nulls;
  private long nans;
  private boolean isUnbounded;

  LeafStatistics(LeafColumn column) {
    this.column = column;
    this.bounds = new MinMaxStats(column);
  }

  /** Adds itself to the receiver of a chunk that is being built, if it needs the values. */
  ChunkReader.Receiver watching(ChunkReader.Receiver next) {
    return !needsValues()
        ? next
        : (entries, whole) -> {
          add(entries.compact());
          next.accept(entries, whole);
        };
  }

  private boolean needsValues() {
    return column.maxRep() == 0
        && (bounds.isFloating() || SignedUuidBounds.matterFor(column.node()));
  }

  /** Takes a chunk that was built through {@link #watching}. */
  synchronized void addBuilt(ColumnMetaData chunk) {
    bytes += chunk.getTotal_compressed_size();
    if (!needsValues() && !adopt(chunk)) {
      nulls += chunk.getStatistics().getNull_count();
      isUnbounded = true;
    }
  }

  /** Takes a chunk that was copied from a leaf of some rows. */
  synchronized void addCopied(ColumnMetaData chunk, RowGroupReader source, int leaf) {
    bytes += chunk.getTotal_compressed_size();
    if (!adopt(chunk)) {
      scan(source, leaf);
    }
  }

  private boolean adopt(ColumnMetaData chunk) {
    Statistics stated = chunk.isSetStatistics() ? chunk.getStatistics() : new Statistics();
    boolean isEnough =
        column.maxRep() > 0
            || (stated.isSetNull_count()
                && (stated.getNull_count() == chunk.getNum_values() || bounds.adopt(stated)));
    nulls += isEnough ? stated.getNull_count() : 0;
    return isEnough;
  }

  private void scan(RowGroupReader values, int leaf) {
    for (int done = 0, rows; done < values.ref.rows(); done += rows) {
      rows = Math.min(BATCH_ROWS, values.ref.rows() - done);
      values.transfer(leaf, done, rows, (entries, whole) -> add(entries.compact()));
    }
  }

  private synchronized void add(Vector vector) {
    int[] slots = new int[vector.valueCount()];
    int count = 0;
    for (int value = 0; value < slots.length; value++) {
      slots[count] = vector.slot(value);
      count += bounds.isFloating() && isNaN(vector.values, slots[count]) ? 0 : 1;
    }
    nulls += vector.entries - slots.length;
    nans += slots.length - count;
    bounds.add(vector.values, slots, count);
  }

  private static boolean isNaN(ValueList values, int slot) {
    long bits = values.number(slot);
    return values.width == 4
        ? Float.isNaN(Float.intBitsToFloat((int) bits))
        : Double.isNaN(Double.longBitsToDouble(bits));
  }

  synchronized FileStats.Column result() {
    return isUnbounded || bounds.isEmpty() || !bounds.isReliable()
        ? new FileStats.Column(bytes, nulls, nans, null, null)
        : new FileStats.Column(
            bytes, nulls, nans, decode(bounds.lower(MAX_BOUND)), decode(bounds.upper(MAX_BOUND)));
  }

  private @Nullable Object decode(byte[] bound) {
    try {
      return Scalars.decode(
          FieldTypes.fieldOf(column.node()).withConversion(null), bound, 0, bound.length);
    } catch (Scalars.Misfit e) {
      return null; // Text that is not UTF-8 has no bound that a table could hold.
    }
  }
}
