package dev.divvy.table.internal.choose;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.table.internal.scan.LiveRows;
import dev.divvy.table.internal.vector.RowRef;
import java.io.Serializable;
import java.util.Arrays;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** One bit for each of some measured rows, which says whether it is dropped. */
final class RowMask implements Serializable {
  private final long[] rowsBeforePartition;
  private final long[] words;
  private long dropped;

  /** Takes the rows of each partition. None is dropped yet. */
  RowMask(long[] rows) {
    this.rowsBeforePartition = Layout.runningTotals(rows);
    this.words = new long[Math.toIntExact(total() / Long.SIZE + 1)];
  }

  long total() {
    return rowsBeforePartition[rowsBeforePartition.length - 1];
  }

  long dropped() {
    return dropped;
  }

  /** Takes a row's number among all, and returns false if it was dropped before. */
  boolean drop(long row) {
    int word = (int) (row / Long.SIZE);
    boolean isNew = (words[word] & (1L << row)) == 0;
    words[word] |= 1L << row;
    dropped += isNew ? 1 : 0;
    return isNew;
  }

  /** Drops the rows that stay, and takes back the others. */
  void invert() {
    Arrays.setAll(words, word -> ~words[word]);
    dropped = total() - dropped;
  }

  /**
   * Takes the measured rows. A block that loses none stays as it is, and so can still be copied.
   */
  Plan<RowRef> applyTo(Plan<RowRef> held, Origin origin) {
    return dropped == 0
        ? held
        : held.then(Step.pure(origin, (partition, blocks, task) -> apply(partition, blocks)));
  }

  private Cursor<Block<RowRef>> apply(int partition, Cursor<Block<RowRef>> blocks) {
    long[] end = {rowsBeforePartition[partition]};
    return blocks.flatMap(
        block -> {
          end[0] += block.rows();
          return LiveRows.of(
              block,
              liveAmong(end[0] - block.rows(), block.rows()),
              (int) ((end[0] - block.rows()) % Long.SIZE));
        });
  }

  /** Positions count from the start of the word that has the first row. */
  private RoaringBitmap liveAmong(long first, int rows) {
    long[] live =
        Arrays.copyOfRange(
            words, (int) (first / Long.SIZE), (int) ((first + rows) / Long.SIZE + 1));
    Arrays.setAll(live, word -> ~live[word]);
    return BitSetUtil.bitmapOf(live);
  }
}
