package dev.divvy.internal.key;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.ObjectBatch;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Both sides of a join, in flat arrays, so that neither a key nor a row costs an object. Keys are
 * numbered in the order of their arrival, the left side's first.
 *
 * @param <K> the keys
 */
public final class JoinTable<K extends @Nullable Object> {
  /** What the arrays take for a row, if its key is new. */
  public static final int ROW_BYTES = 2 * KeyTable.ENTRY_BYTES;

  /** There is no such row. */
  public static final int NONE = -1;

  private final KeyTable<K, @Nullable Void> keys = new KeyTable<>();

  /**
   * The values of one side, and the order in which each key has them.
   *
   * @param <V> the values
   */
  public static final class Side<V extends @Nullable Object> {
    private final Cells<V> values;
    private final int[] firstOfKey;
    private final int[] next;

    /** Takes over the number of each row's key. */
    private Side(Cells<V> values, int[] keyOfRow, int keys) {
      this.values = values;
      this.firstOfKey = new int[keys];
      this.next = keyOfRow;
      Arrays.fill(firstOfKey, NONE);
      for (int row = keyOfRow.length - 1; row >= 0; row--) {
        int key = keyOfRow[row];
        next[row] = firstOfKey[key];
        firstOfKey[key] = row;
      }
    }

    public int first(int key) {
      return key < firstOfKey.length ? firstOfKey[key] : NONE;
    }

    /** The next row that has the same key. */
    public int after(int row) {
      return row == NONE ? NONE : next[row];
    }

    public V value(int row) {
      return values.get(row);
    }

    public void addTo(int row, ObjectBatch.Builder<V> rows) {
      values.addTo(row, rows);
    }
  }

  /** Takes all rows of a side. */
  public <V extends @Nullable Object> Side<V> add(List<? extends KeyValue.Columns<K, V>> batches) {
    int[] keyOfRow = new int[batches.stream().mapToInt(batch -> batch.keys().rows()).sum()];
    Cells<V> values = new Cells<>(keyOfRow.length);
    int[] entries = new int[KeyTable.GROUP];
    keys.reserve(keyOfRow.length + 1);
    int row = 0;
    for (KeyValue.Columns<K, V> batch : batches) {
      Batch<K> some = batch.keys();
      values.setAll(row, batch.values());
      for (int from = 0; from < some.rows(); from += KeyTable.GROUP) {
        int count = Math.min(KeyTable.GROUP, some.rows() - from);
        keys.enterAll(some, from, count, entries);
        for (int i = 0; i < count; i++) {
          keyOfRow[row++] = entries[i] < 0 ? ~entries[i] : entries[i];
        }
      }
    }
    return new Side<>(values, keyOfRow, keys.size());
  }

  public int keys() {
    return keys.size();
  }

  public void addKeyTo(int key, ObjectBatch.Builder<K> rows) {
    keys.addKeyTo(key, rows);
  }
}
