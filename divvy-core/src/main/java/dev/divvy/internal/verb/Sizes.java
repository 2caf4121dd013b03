package dev.divvy.internal.verb;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.report.Decision;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of measured partitions, and the prefix sums of their bytes.
 *
 * <p>Only the size of each block is kept, since the size of each row would not fit in memory. Where
 * a cut may fall inside a block, that one block is asked for its offsets.
 *
 * @param <T> the rows
 */
public final class Sizes<T extends @Nullable Object> {
  private final Plan<T> held;
  private final Job job;
  private final long[] rows;
  private final long[] rowsBeforePartition;
  private final long[] rowsBeforeBlock;
  private final long[] bytesBeforeBlock;
  private final BlockOffsets<T> offsets;

  /** The first of the held partitions that these sizes are of. */
  private final int first;

  public Sizes(Measurement<T, BlockSizes> measured, Job job) {
    this(measured.held(), 0, measured.readings(), new BlockOffsets<>(measured.held(), job), job);
  }

  /** Measures several plans in one stage. */
  public static <T extends @Nullable Object> List<Sizes<T>> ofEach(List<Plan<T>> plans, Job job) {
    if (plans.isEmpty()) {
      return List.of();
    }
    Measurement<T, BlockSizes> measured =
        job.measure("measure", Plan.concat(plans), BlockSizes.gauge());
    BlockOffsets<T> offsets = new BlockOffsets<>(measured.held(), job);
    List<Sizes<T>> all = new ArrayList<>();
    int first = 0;
    for (Plan<T> plan : plans) {
      int end = first + job.partitions(plan);
      all.add(
          new Sizes<>(
              measured.held(), first, measured.readings().subList(first, end), offsets, job));
      first = end;
    }
    return all;
  }

  private Sizes(
      Plan<T> held, int first, List<BlockSizes> partitions, BlockOffsets<T> offsets, Job job) {
    this.held = held;
    this.first = first;
    this.offsets = offsets;
    this.job = job;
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
    return held.partitions().orElseThrow() == rows.length
        ? held
        : regroup(Origin.of("measure"), Layout.coalesce(rows.length, rows.length));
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
    return regroup(origin, Layout.cutting(rowsBeforePartition, cuts));
  }

  /**
   * A plan whose partition {@code i} holds the rows from {@code bounds[2 * i]} up to the next
   * bound.
   */
  public Plan<T> stretches(Origin origin, long... bounds) {
    List<List<Slice>> all = Layout.cutting(rowsBeforePartition, bounds);
    return regroup(
        origin, IntStream.range(0, bounds.length / 2).mapToObj(i -> all.get(2 * i)).toList());
  }

  /** The first row of the block that holds a row. */
  public long startOfBlock(long row) {
    return rowsBeforeBlock[PrefixWeights.lastAtMost(rowsBeforeBlock, row)];
  }

  /** The first row of the block that holds a byte. */
  public long startOfBlockAtByte(long bytes) {
    return rowsBeforeBlock[PrefixWeights.lastAtMost(bytesBeforeBlock, bytes)];
  }

  /** The rows of the first block, which must exist. */
  public long rowsOfFirstBlock() {
    return rowsBeforeBlock[1];
  }

  /** The rows, laid out anew. */
  public Plan<T> regroup(Origin origin, Layout layout) {
    return regroup(origin, layout.outputs());
  }

  private Plan<T> regroup(Origin origin, List<List<Slice>> outputs) {
    return new Plan.Regroup<>(
        held,
        origin,
        first == 0
            ? outputs
            : outputs.stream()
                .map(
                    slices ->
                        slices.stream()
                            .map(
                                slice ->
                                    new Slice(first + slice.partition(), slice.from(), slice.to()))
                            .toList())
                .toList());
  }

  /** Chooses the cheapest layout that meets a goal, and reports it. */
  public Layout rebalance(Goal goal) {
    Layout layout =
        goal.unit() == Goal.Unit.BYTES
            ? request(bytes -> Layout.rebalance(rows, bytes, goal)).get()
            : Layout.rebalance(rows, PrefixWeights.ROWS, goal);
    report(layout);
    return layout;
  }

  /**
   * Takes the time to read the large blocks that hold some rows, where that tells better where
   * their bytes lie.
   */
  public void lookCloser(long fromRow, long toRow) {
    for (int block = PrefixWeights.lastAtMost(rowsBeforeBlock, fromRow);
        rowsBeforeBlock[block] < Math.min(toRow, totalRows());
        block++) {
      if (rowsOf(block) > 1
          && bytesBeforeBlock[block + 1] - bytesBeforeBlock[block] > Morsel.MAX_BYTES) {
        offsets.lookCloser(sliceOf(block));
      }
    }
  }

  private int rowsOf(int block) {
    return (int) (rowsBeforeBlock[block + 1] - rowsBeforeBlock[block]);
  }

  private Slice sliceOf(int block) {
    int partition = PrefixWeights.lastAtMost(rowsBeforePartition, rowsBeforeBlock[block]);
    long from = rowsBeforeBlock[block] - rowsBeforePartition[partition];
    return new Slice(first + partition, from, from + rowsOf(block));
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

  /**
   * Prepares some arithmetic on the prefix sums of the rows' bytes, which the result carries out.
   *
   * <p>On a cluster it is first rehearsed as if the rows of a block were all of one size. That
   * shows which blocks it will look into, and one job then fetches them for all that has been
   * requested.
   */
  public <R> Supplier<R> request(Function<PrefixWeights, R> arithmetic) {
    if (!job.runsHere()) {
      R unused = arithmetic.apply(new ByteWeights(true));
    }
    return () -> arithmetic.apply(new ByteWeights(false));
  }

  private final class ByteWeights implements PrefixWeights {
    private final boolean rehearses;

    ByteWeights(boolean rehearses) {
      this.rehearses = rehearses;
    }

    @Override
    public long weightBefore(long row) {
      int block = PrefixWeights.lastAtMost(rowsBeforeBlock, row);
      int inside = (int) (row - rowsBeforeBlock[block]);
      return bytesBeforeBlock[block] + (inside == 0 ? 0 : offsetsOf(block).before(inside));
    }

    @Override
    public long rowsWithin(long bytes) {
      int block = PrefixWeights.lastAtMost(bytesBeforeBlock, bytes);
      if (block == rowsBeforeBlock.length - 1) {
        return totalRows();
      }
      Block.Offsets inBlock = offsetsOf(block);
      int fit = 0;
      int tooMany = rowsOf(block);
      while (tooMany - fit > 1) {
        int middle = (fit + tooMany) >>> 1;
        if (bytesBeforeBlock[block] + inBlock.before(middle) <= bytes) {
          fit = middle;
        } else {
          tooMany = middle;
        }
      }
      return rowsBeforeBlock[block] + fit;
    }

    private Block.Offsets offsetsOf(int block) {
      Slice slice = sliceOf(block);
      return !rehearses
          ? offsets.get(slice)
          : Objects.requireNonNullElse(
              offsets.expect(slice),
              Block.Offsets.even(
                  rowsOf(block), bytesBeforeBlock[block + 1] - bytesBeforeBlock[block]));
    }
  }
}
