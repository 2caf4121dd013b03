package dev.divvy.table.internal.sort;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of some pieces in memory, and the order that their keys put them in. */
final class SortedRows {
  /** One for each stretch of pieces that have one form. There is nearly always just one. */
  private final List<Batch<RowRef>> parts;

  private final long[] rowsBefore;
  private final int[] order;
  private final @Nullable Grouping grouping;
  private final ValueList keys;

  SortedRows(List<Block<RowRef>> pieces, @Nullable Grouping grouping) {
    List<SortBatch> joined =
        new Morsel<>(0, pieces).load().stream().map(SortBatch.class::cast).toList();
    this.parts = joined.stream().map(SortBatch::inner).toList();
    this.rowsBefore = Layout.runningTotals(parts.stream().mapToLong(Batch::rows).toArray());
    this.keys =
        joined.size() == 1
            ? joined.get(0).keys()
            : SortBatch.concatKeys(joined.stream().map(SortBatch::keys).toList());
    this.order = RadixSort.order(keys);
    this.grouping = grouping;
  }

  /** The bytes before each row of the order, and before its end. */
  long[] bytesBefore() {
    List<Block.Offsets> offsets = parts.stream().map(Batch::offsets).toList();
    long[] before = new long[order.length + 1];
    for (int i = 0; i < order.length; i++) {
      int part = partOf(order[i]);
      int row = order[i] - (int) rowsBefore[part];
      before[i + 1] = before[i] + offsets.get(part).before(row + 1) - offsets.get(part).before(row);
    }
    return before;
  }

  private int partOf(int row) {
    return parts.size() == 1 ? 0 : PrefixWeights.lastAtMost(rowsBefore, row);
  }

  /** Some rows of the order, in batches that each have one form and one group. */
  Cursor<Batch<RowRef>> between(int from, int to) {
    long bytes = parts.stream().mapToLong(Batch::bytes).sum();
    // Columns are gathered best in one go, while each is in the cache.
    long batchBytes =
        parts.get(0) instanceof ColumnBatch ? 4L * Morsel.MAX_BYTES : Morsel.MAX_BYTES;
    int step =
        (int) Math.max(1, Math.min(order.length, order.length * batchBytes / Math.max(1, bytes)));
    int[] next = {from};
    return () -> {
      int first = next[0];
      if (first == to) {
        return null;
      }
      int end = Math.min(to, first + step);
      end = grouping == null ? end : GroupPrefix.endOfGroup(keys, order, first, end);
      Batch<RowRef> rows = select(first, end);
      next[0] += rows.rows();
      return grouping == null ? rows : grouping.label(GroupPrefix.name(keys, order[first]), rows);
    };
  }

  /** Some rows of the order as one block. There is no grouping. */
  Block<RowRef> slice(int from, int to) {
    if (parts.size() == 1) {
      return select(from, to);
    }
    List<Block<RowRef>> pieces = new ArrayList<>();
    int[] rows = Arrays.stream(order, from, to).sorted().toArray();
    for (int first = 0, end = 0; first < rows.length; first = end) {
      int part = partOf(rows[first]);
      while (end < rows.length && rows[end] < rowsBefore[part + 1]) {
        end++;
      }
      pieces.add(
          new SortBatch(
              SortBatch.selectKeys(keys, rows, first, end), select(part, rows, first, end)));
    }
    return new SortedBlock(pieces, null);
  }

  /** As many of these rows as lie in the same part as the first. */
  private Batch<RowRef> select(int from, int to) {
    if (parts.size() == 1) {
      return parts.get(0).select(order, from, to);
    }
    int part = partOf(order[from]);
    int end = from + 1;
    while (end < to && partOf(order[end]) == part) {
      end++;
    }
    return select(part, order, from, end);
  }

  private Batch<RowRef> select(int part, int[] rows, int from, int to) {
    int[] inPart = Arrays.stream(rows, from, to).map(row -> row - (int) rowsBefore[part]).toArray();
    return parts.get(part).select(inPart, 0, inPart.length);
  }
}
