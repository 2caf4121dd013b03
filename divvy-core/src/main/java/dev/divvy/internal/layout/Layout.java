package dev.divvy.internal.layout;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import dev.divvy.layout.Strategy;
import java.util.ArrayList;
import java.util.List;

/**
 * New partitions, each a list of slices of the old ones, and why they were chosen.
 *
 * @param outputs the slices of each new partition; together they hold every row once, in order
 */
public record Layout(Strategy strategy, String reason, List<List<Slice>> outputs) {
  /** Each partition costs some memory, however few rows it has. */
  private static final int MAX_PARTITIONS = 10_000_000;

  /** Returns {@code count} if it can be a number of partitions. */
  public static int checkCount(long count) {
    if (count < 1 || count > MAX_PARTITIONS) {
      throw new BadInputException(
          "the number of partitions must be from 1 to "
              + Amounts.number(MAX_PARTITIONS)
              + ", not "
              + Amounts.number(count));
    }
    return (int) count;
  }

  /** Joins whole neighbours without looking at their sizes, as Spark's {@code coalesce} does. */
  public static Layout coalesce(int partitions, int wanted) {
    int count = Math.min(partitions, wanted);
    int[] bounds = new int[count + 1];
    for (int i = 1; i <= count; i++) {
      bounds[i] = (int) ((long) i * partitions / count);
    }
    return count == partitions
        ? new Layout(
            Strategy.KEEP,
            "coalesce only joins, and the input has " + Amounts.count(partitions, "partition"),
            merging(bounds))
        : new Layout(
            Strategy.MERGE, "coalesce joins neighbours without measuring them", merging(bounds));
  }

  /**
   * Takes the cheapest way to even partitions.
   *
   * @param rows the rows of each partition
   * @param weights what the rows weigh in the goal's unit
   */
  public static Layout rebalance(long[] rows, PrefixWeights weights, Goal goal) {
    return new Rebalancer(rows, weights, goal).layout(true);
  }

  /** The same, without the partitions that no row would go to. */
  public static Layout rebalanceFilled(long[] rows, PrefixWeights weights, Goal goal) {
    return new Rebalancer(rows, weights, goal).layout(false);
  }

  /** Output {@code i} takes the whole partitions from {@code bounds[i]} up to the next bound. */
  static List<List<Slice>> merging(int[] bounds) {
    List<List<Slice>> outputs = new ArrayList<>();
    for (int i = 1; i < bounds.length; i++) {
      List<Slice> slices = new ArrayList<>();
      for (int partition = bounds[i - 1]; partition < bounds[i]; partition++) {
        slices.add(Slice.whole(partition));
      }
      outputs.add(slices);
    }
    return outputs;
  }

  /**
   * Output {@code i} takes the rows from {@code cuts[i]} up to the next cut.
   *
   * @param rowsBefore the rows before each partition, and then the total
   */
  public static List<List<Slice>> cutting(long[] rowsBefore, long[] cuts) {
    List<List<Slice>> outputs = new ArrayList<>();
    int partition = 0;
    for (int i = 1; i < cuts.length; i++) {
      List<Slice> slices = new ArrayList<>();
      for (long row = cuts[i - 1]; row < cuts[i]; ) {
        while (rowsBefore[partition + 1] <= row) {
          partition++;
        }
        long start = rowsBefore[partition];
        long end = Math.min(cuts[i], rowsBefore[partition + 1]);
        boolean whole = row == start && end == rowsBefore[partition + 1];
        slices.add(whole ? Slice.whole(partition) : new Slice(partition, row - start, end - start));
        row = end;
      }
      outputs.add(slices);
    }
    return outputs;
  }

  /** The sum of all sizes before each one, and then the total. */
  public static long[] runningTotals(long[] sizes) {
    long[] before = new long[sizes.length + 1];
    for (int i = 0; i < sizes.length; i++) {
      before[i + 1] = before[i] + sizes[i];
    }
    return before;
  }

  /** The largest size divided by the mean; 1 where there is nothing. */
  public static double skew(long[] sizes) {
    long total = 0;
    long largest = 0;
    for (long size : sizes) {
      total += size;
      largest = Math.max(largest, size);
    }
    return total == 0 ? 1 : (double) largest * sizes.length / total;
  }

  /** The rows of each output, given the rows of each input. */
  public long[] outputRows(long[] inputRows) {
    long[] rows = new long[outputs.size()];
    for (int i = 0; i < rows.length; i++) {
      for (Slice slice : outputs.get(i)) {
        rows[i] += Math.min(slice.to(), inputRows[slice.partition()]) - slice.from();
      }
    }
    return rows;
  }
}
