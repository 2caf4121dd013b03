package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Dictionary;
import dev.divvy.table.internal.vector.Field;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The key of each row of one batch, as a code into a list of keys. So a key becomes Java objects
 * once, however many rows have it. Two codes may stand for equal keys that were spelled
 * differently.
 */
public final class DistinctKeys {
  private final ColumnBatch batch;
  private final int[] codeOfRow;
  private final int codes;

  /** Takes a batch of the key's columns. */
  public DistinctKeys(ColumnBatch batch) {
    boolean isFlat = batch.fields().stream().allMatch(Field::isLeaf);
    ColumnBatch flat =
        isFlat
            ? batch
            : GroupBy.comparable(batch.fields().stream().map(Field::column).toList(), batch);
    GroupBy groups = new GroupBy(flat.fields());
    this.batch = batch;
    this.codeOfRow = groups.add(flat);
    this.codes = groups.size();
  }

  /** At least as many as there are keys. */
  public int codes() {
    return codes;
  }

  /**
   * Gives each row the number of its key, which is asked for once, at its first row. This uses it
   * up.
   */
  public int[] numberRows(ToIntFunction<List<@Nullable Object>> numberOfKey) {
    int[] numbers = new int[codes];
    Arrays.fill(numbers, -1);

    int rows = codeOfRow.length;
    for (int row = 0; (row = Dictionary.replaceKnown(numbers, codeOfRow, row, rows)) < rows; ) {
      numbers[codeOfRow[row]] = numberOfKey.applyAsInt(batch.values(row));
    }
    return codeOfRow;
  }

  public void forEach(Consumer<List<@Nullable Object>> action) {
    numberRows(
        key -> {
          action.accept(key);
          return 0;
        });
  }
}
