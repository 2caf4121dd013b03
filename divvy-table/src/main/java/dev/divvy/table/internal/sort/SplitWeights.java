package dev.divvy.table.internal.sort;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.table.internal.vector.RowRef;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Weights that divide rows into stretches, one after another. */
public record SplitWeights(List<Double> weights) {
  public SplitWeights {
    weights.forEach(SplitWeights::checkWeight);
  }

  /** Returns a weight if it can be one. */
  public static double checkWeight(double weight) {
    if (!(weight > 0 && Double.isFinite(weight))) {
      throw new BadInputException("the weight of a share must be above 0, not " + weight);
    }
    return weight;
  }

  /**
   * One share of some rows, in the partitions that those lie in.
   *
   * @param earlier the rows of other folders that were divided before, so that roundings do not add
   *     up
   */
  public Plan<RowRef> cut(Sizes<RowRef> sizes, int share, long earlier, Origin origin) {
    long from = start(share, earlier, sizes.totalRows());
    long to = start(share + 1, earlier, sizes.totalRows());
    LongStream between =
        Arrays.stream(Layout.runningTotals(sizes.rows()))
            .filter(row -> row > from && row < to)
            .distinct();
    return sizes.cut(
        origin, LongStream.concat(LongStream.of(from, to), between).sorted().toArray());
  }

  private long start(int share, long earlier, long rows) {
    return share == 0
        ? 0
        : Math.max(
            start(share - 1, earlier, rows),
            rowsBefore(share, earlier + rows) - rowsBefore(share, earlier));
  }

  private long rowsBefore(int share, long rows) {
    return Math.round(fractionBefore(share) * rows);
  }

  /** It is 0 for the first share, and 1 after the last. */
  public double fractionBefore(int share) {
    return sum(share) / sum(weights.size());
  }

  private double sum(int shares) {
    return weights.stream().limit(shares).mapToDouble(Double::doubleValue).sum();
  }
}
