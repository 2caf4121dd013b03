package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Batch;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.List;

/**
 * Sets of rows that are each sorted by themselves, as those of partition folders are. The name of a
 * row's group is the start of its sort key.
 */
public interface Grouping extends Serializable {
  /** What it needs of each row. */
  List<KeyExpression> keys();

  /**
   * Gives each row the number of its group's name, which it adds to a list.
   *
   * @param firstRow how many rows of the input come before these, which all come from one partition
   */
  int[] groupsOf(ColumnBatch keys, long firstRow, List<byte[]> names);

  /** Marks sorted rows as those of one group. */
  Batch<RowRef> label(byte[] name, Batch<RowRef> rows);
}
