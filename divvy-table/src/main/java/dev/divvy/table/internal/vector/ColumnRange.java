package dev.divvy.table.internal.vector;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Cursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some neighbouring rows of a batch, which get vectors of their own only when they are loaded. Tens
 * of thousands of small batches would be more objects than values.
 */
record ColumnRange(ColumnBatch whole, int from, int rows, long bytes, long footprint)
    implements RowBatch {
  ColumnBatch materialize() {
    return whole.share(from, from + rows);
  }

  @Override
  public Cursor<Batch<RowRef>> load() {
    return Cursor.of(materialize());
  }

  @Override
  public Places places() {
    return Places.UNKNOWN;
  }

  @Override
  public ColumnBatch decode(Projection columns) {
    return whole.decode(columns).share(from, from + rows);
  }

  @Override
  public Batch<RowRef> select(int[] wanted, int first, int end) {
    return materialize().select(wanted, first, end);
  }

  @Override
  public List<@Nullable Batch<RowRef>> scatter(int[] bucketOfRow, int buckets) {
    return materialize().scatter(bucketOfRow, buckets);
  }

  @Override
  public Kind<RowRef> kind() {
    return whole.kind();
  }
}
