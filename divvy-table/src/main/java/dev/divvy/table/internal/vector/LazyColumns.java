package dev.divvy.table.internal.vector;

import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch whose columns are each decoded when a value of theirs is first asked for. */
public final class LazyColumns {
  private final RowBatch batch;
  private final List<Column> columns;

  /** Threads may each decode a column. Its fields are final, so each sees all of one. */
  private final @Nullable Decoded[] decoded;

  /**
   * One column. The entries of its dictionary each become an object once, if that cannot be
   * changed.
   */
  private static final class Decoded {
    final ColumnBatch column;
    final int @Nullable [] slots;
    final @Nullable Object[] entries;

    Decoded(ColumnBatch column) {
      Field field = column.fields().get(0);
      boolean isShared =
          field.isLeaf()
              && field.conversion() == null
              && field.type() != Type.BINARY
              && field.type() != Type.JSON
              && (field.type() instanceof Type.Simple || field.type() instanceof Type.Decimal)
              && column.vector(0).ids != null;
      this.column = column;
      this.slots = isShared ? column.vector(0).slotsOfEntries() : null;
      this.entries = new Object[isShared ? column.vector(0).values.count : 0];
    }

    @Nullable Object value(int row) {
      if (slots == null || slots[row] < 0) {
        return column.value(row, 0);
      }
      Object known = entries[slots[row]];
      if (known == null) {
        known = column.value(row, 0);
        entries[slots[row]] = known;
      }
      return known;
    }
  }

  public LazyColumns(RowBatch batch, List<Column> columns) {
    this.batch = batch;
    this.columns = columns;
    this.decoded = new Decoded[columns.size()];
  }

  public RowBatch batch() {
    return batch;
  }

  public @Nullable Object value(int row, int column) {
    Decoded one = decoded[column];
    if (one == null) {
      one = new Decoded(batch.decode(Projection.keeping(columns, column)));
      decoded[column] = one;
    }
    return one.value(row);
  }
}
