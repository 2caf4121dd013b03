package dev.divvy.internal.layout;

import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among keep, merge and cut.
 *
 * <p>Partitions are even if each weighs within the tolerance of the mean, or if all are within one
 * row of each other. For rows of 4, 1, 1 and 2 and a goal of two, the mean is 4: the four cannot be
 * kept, but {@code 4 | 1 1 2} merges them. For 0, 0, 0 and 6 no grouping of neighbours comes near
 * 3, so the last is cut.
 */
final class Rebalancer {
  private final long[] rows;
  private final long[] rowsBefore;
  private final long[] weightBefore;
  private final Goal goal;
  private final long ceiling;
  private final Cutter cutter;

  Rebalancer(long[] rows, PrefixWeights weights, Goal goal) {
    this.rows = rows;
    this.goal = goal;
    this.rowsBefore = Layout.runningTotals(rows);
    this.weightBefore = new long[rowsBefore.length];
    for (int i = 0; i < rowsBefore.length; i++) {
      weightBefore[i] = weights.weightBefore(rowsBefore[i]);
    }
    long weight = weightBefore[rows.length];
    this.ceiling = goal.unit() == Goal.Unit.PARTITIONS ? weight : Math.min(weight, goal.amount());
    this.cutter = new Cutter(weights, totalRows(), ceiling);
  }

  private long totalRows() {
    return rowsBefore[rows.length];
  }

  Layout layout(boolean withEmpty) {
    boolean counted = goal.unit() == Goal.Unit.PARTITIONS;
    int wanted = Layout.checkCount(counted ? goal.amount() : cutter.fewest());
    if (wanted <= totalRows()) {
      return cheapest(wanted);
    }
    if (rows.length == wanted && Arrays.stream(rows).allMatch(size -> size <= 1)) {
      return new Layout(Strategy.KEEP, alreadyFit(), Layout.coalesce(wanted, wanted).outputs());
    }
    Layout full =
        totalRows() == 0
            ? new Layout(
                Strategy.MERGE, "there are no rows", Layout.coalesce(rows.length, 1).outputs())
            : cheapest((int) totalRows());
    List<List<Slice>> outputs = new ArrayList<>(full.outputs());
    outputs.addAll(Collections.nCopies(withEmpty ? wanted - outputs.size() : 0, List.of()));
    String reason =
        totalRows() == 0
            ? full.reason()
            : Amounts.count(totalRows(), "row")
                + " cannot fill "
                + Amounts.count(wanted, "partition")
                + ", so each row gets its own";
    return new Layout(full.strategy(), reason, outputs);
  }

  private Layout cheapest(int count) {
    int[] bounds = count > rows.length ? null : merge(count);
    if (bounds == null) {
      return new Layout(
          Strategy.CUT, whyCut(count), Layout.cutting(rowsBefore, cutter.cuts(count)));
    } else if (count == rows.length) {
      return new Layout(Strategy.KEEP, alreadyFit(), Layout.merging(bounds));
    }
    String reason =
        count == 1
            ? "joining " + Amounts.count(rows.length, "partition") + " makes one"
            : "joining whole neighbours makes " + Amounts.count(count, "even partition");
    return new Layout(Strategy.MERGE, reason, Layout.merging(bounds));
  }

  /** Tries each of the two meanings of even. */
  private int @Nullable [] merge(int count) {
    double mean = (double) weightBefore[rows.length] / count;
    double slack = mean * goal.tolerance() + 1e-9;
    long lightest = (long) Math.ceil(mean - slack);
    long heaviest = Math.min(ceiling, (long) Math.floor(mean + slack));
    Merger merger = new Merger(rowsBefore, weightBefore);
    int[] bounds = merger.into(count, new Merger.Limits(1, totalRows(), lightest, heaviest));
    if (bounds != null) {
      return bounds;
    }
    long fewestRows = totalRows() / count;
    long mostRows = (totalRows() + count - 1) / count;
    return merger.into(count, new Merger.Limits(fewestRows, mostRows, 0, ceiling));
  }

  private String alreadyFit() {
    return rows.length == 1
        ? "the one partition already fits"
        : "the " + Amounts.count(rows.length, "partition") + " are already even";
  }

  private String whyCut(int count) {
    long empty = Arrays.stream(rows).filter(size -> size == 0).count();
    String merging = "merging whole partitions cannot make " + Amounts.count(count, "even one");
    if (empty > 0 && rows.length - empty < count) {
      String verb = empty == 1 ? " is" : " are";
      return Amounts.number(empty)
          + " of "
          + Amounts.count(rows.length, "partition")
          + verb
          + " empty; "
          + merging;
    } else if (rows.length < count) {
      return "only cutting can turn "
          + Amounts.count(rows.length, "partition")
          + " into "
          + Amounts.number(count);
    }
    long largest = 0;
    for (int i = 0; i < rows.length; i++) {
      largest = Math.max(largest, weightBefore[i + 1] - weightBefore[i]);
    }
    double shares = (double) largest * count / weightBefore[rows.length];
    return shares > 1 + goal.tolerance()
        ? "the largest partition holds "
            + Amounts.decimal(shares, 2)
            + " times an even share; "
            + merging
        : merging + " within " + Amounts.percent(goal.tolerance());
  }
}
