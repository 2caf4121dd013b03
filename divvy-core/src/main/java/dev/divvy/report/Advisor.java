package dev.divvy.report;

import dev.divvy.layout.Amounts;
import dev.divvy.layout.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * Says what is wrong with the sizes of some files. Even files of a sensible size get no finding.
 */
public final class Advisor {
  /** From here on, the largest partition keeps a job waiting half as long again as it need. */
  private static final double SKEWED = 1.5;

  private static final long SMALL_BYTES = 16L << 20;
  private static final int MANY = 10;
  private static final long LARGE_BYTES = 1L << 30;

  private Advisor() {}

  /** Judges files that could be rebalanced together, from the rows and the bytes of each. */
  public static List<Finding> ofFiles(long[] rows, long[] bytes) {
    List<Finding> findings = new ArrayList<>();
    String ofAll = " of " + Amounts.count(rows.length, "file");
    long empty = Arrays.stream(rows).filter(size -> size == 0).count();
    if (empty > 0 && rows.length > 1) {
      findings.add(
          new Finding(
              "empty-partitions",
              Amounts.number(empty) + ofAll + (empty == 1 ? " has" : " have") + " no rows"));
    }
    LongSummaryStatistics sizes = Arrays.stream(rows).summaryStatistics();
    double skew = Layout.skew(rows);
    if (skew >= SKEWED && sizes.getMax() - sizes.getMin() > 1) {
      findings.add(
          new Finding(
              "skew",
              "the largest file has "
                  + Amounts.count(sizes.getMax(), "row")
                  + ", "
                  + Amounts.decimal(skew, 1)
                  + " times the mean"));
    }
    long small = Arrays.stream(bytes).filter(size -> size < SMALL_BYTES).count();
    if (small >= MANY) {
      findings.add(
          new Finding(
              "small-partitions",
              Amounts.number(small) + ofAll + " are under " + Amounts.bytes(SMALL_BYTES)));
    }
    long large = Arrays.stream(bytes).filter(size -> size > LARGE_BYTES).count();
    if (large > 0) {
      findings.add(
          new Finding(
              "large-partitions",
              Amounts.number(large)
                  + ofAll
                  + (large == 1 ? " is" : " are")
                  + " over "
                  + Amounts.bytes(LARGE_BYTES)));
    }
    return findings;
  }
}
