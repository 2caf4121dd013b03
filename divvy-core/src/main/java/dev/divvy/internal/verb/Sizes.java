package dev.divvy.internal.verb;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Ruler;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.report.Decision;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of measured partitions, and a ruler of their bytes.
 *
 * <p>Only the size of each block is kept, since the size of each row would not fit in memory. Where
 * a cut may fall inside a block, that one block is asked for its offsets.
 *
 * @param <T> the rows
 */
public final class Sizes<T extends @Nullable Object> implements Ruler {
  private final Plan<T> held;
  private final Job job;
  private final long[] rows;
  private final long[] rowsBeforePartition;
  private final long[] rowsBeforeBlock;
  private final long[] bytesBeforeBlock;
  private final Map<Integer, Block.Offsets> recent = new LinkedHashMap<>();

  public Sizes(Measurement<T, BlockSizes> measured, Job job) {
    this.held = measured.held();
    this.job = job;
    List<BlockSizes> partitions = measured.readings();
    int blocks = 0;
    for (BlockSizes partition : partitions) {
      blocks += partition.blocks();
    }
    rows = new long[partitions.size()];
    rowsBeforeBlock = new long[blocks + 1];
    bytesBeforeBlock = new long[blocks + 1];
    for (int p = 0, block = 0; p < rows.length; p++) {
      BlockSizes partition = partitions.get(p);
      for (int i = 0; i < partition.blocks(); i++, block++) {
        rows[p] += partition.rows(i);
        rowsBeforeBlock[block + 1] = rowsBeforeBlock[block] + partition.rows(i);
        bytesBeforeBlock[block + 1] = bytesBeforeBlock[block] + partition.bytes(i);
      }
    }
    rowsBeforePartition = Layout.runningTotals(rows);
  }

  /** The measured rows, which can be read again without running anything. */
  public Plan<T> held() {
    return held;
  }

  /** The rows of each partition. */
  public long[] rows() {
    return rows.clone();
  }

  public long totalRows() {
    return rowsBeforePartition[rows.length];
  }

  public long totalBytes() {
    return bytesBeforeBlock[bytesBeforeBlock.length - 1];
  }

  /** A plan whose partition {@code i} holds the rows from {@code cuts[i]} up to the next cut. */
  public Plan<T> cut(Origin origin, long... cuts) {
    return new Plan.Regroup<>(held, origin, Layout.cutting(rowsBeforePartition, cuts));
  }

  /** The first row of the block that holds a row. */
  public long startOfBlock(long row) {
    return rowsBeforeBlock[Ruler.lastAtMost(rowsBeforeBlock, row)];
  }

  /** The first row of the block that holds a byte. */
  public long startOfBlockAtByte(long bytes) {
    return rowsBeforeBlock[Ruler.lastAtMost(bytesBeforeBlock, bytes)];
  }

  /** The rows of the first block. There is one. */
  public long rowsOfFirstBlock() {
    return rowsBeforeBlock[1];
  }

  /** The rows, laid out anew. */
  public Plan<T> regroup(Origin origin, Layout layout) {
    return new Plan.Regroup<>(held, origin, layout.outputs());
  }

  /** Chooses the cheapest layout that meets a goal, and reports it. */
  public Layout rebalance(Goal goal) {
    Layout layout =
        Layout.rebalance(rows, goal.unit() == Goal.Unit.BYTES ? this : Ruler.ROWS, goal);
    report(layout);
    return layout;
  }

  /** Tells the job which layout was taken. */
  public void report(Layout layout) {
    job.note(
        new Decision(
            layout.strategy(), layout.reason(), boxed(rows), boxed(layout.outputRows(rows))));
  }

  private static List<Long> boxed(long[] sizes) {
    return Arrays.stream(sizes).boxed().toList();
  }

  @Override
  public long weightBefore(long row) {
    int block = Ruler.lastAtMost(rowsBeforeBlock, row);
    int inside = (int) (row - rowsBeforeBlock[block]);
    return bytesBeforeBlock[block] + (inside == 0 ? 0 : offsets(block).before(inside));
  }

  @Override
  public long rowsWithin(long bytes) {
    int block = Ruler.lastAtMost(bytesBeforeBlock, bytes);
    if (block == rowsBeforeBlock.length - 1) {
      return totalRows();
    }
    Block.Offsets offsets = offsets(block);
    int fit = 0;
    int tooMany = (int) (rowsBeforeBlock[block + 1] - rowsBeforeBlock[block]);
    while (tooMany - fit > 1) {
      int middle = (fit + tooMany) >>> 1;
      if (bytesBeforeBlock[block] + offsets.before(middle) <= bytes) {
        fit = middle;
      } else {
        tooMany = middle;
      }
    }
    return rowsBeforeBlock[block] + fit;
  }

  private Block.Offsets offsets(int block) {
    Block.Offsets offsets = recent.get(block);
    if (offsets == null) {
      Plan<T> one =
          cut(
              Origin.of("rebalance", Role.REBALANCE),
              rowsBeforeBlock[block],
              rowsBeforeBlock[block + 1]);
      offsets =
          job.probe(one, (partition, blocks, task) -> requireNonNull(blocks.next()).offsets())
              .get(0);
      if (recent.size() == 32) {
        recent.remove(recent.keySet().iterator().next());
      }
      recent.put(block, offsets);
    }
    return offsets;
  }
}
