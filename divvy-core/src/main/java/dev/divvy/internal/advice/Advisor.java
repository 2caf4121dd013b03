package dev.divvy.internal.advice;

import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.report.Remedy;
import dev.divvy.report.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;

/**
 * Says what is wrong with partitions, with the figures and the remedy. Files, the stages of a job
 * and Spark's own RDDs are all judged here, by the same measures. What is healthy gets no finding.
 */
public final class Advisor {
  /** From here on, the largest partition keeps a job waiting half as long again as it need. */
  private static final double SKEWED = 1.5;

  private static final long SMALL_BYTES = 16L << 20;
  private static final int MANY_FILES = 10;
  private static final long LARGE_BYTES = 1L << 30;

  /** A compressed file has one reader, who needs some seconds for this much. */
  private static final long LONG_READ_BYTES = 256L << 20;

  /** Partition folders are advised for a few keys, or where the average key fills a file. */
  private static final int FEW_KEYS = 32;

  private static final long ROWS_WORTH_A_FOLDER = 100_000;

  private Advisor() {}

  /**
   * Judges files that could be rebalanced together, from the rows and the bytes of each.
   *
   * @param divisible whether several threads can read one of them at once
   */
  public static List<Finding> ofFiles(long[] rows, long[] bytes, boolean divisible, int cores) {
    List<Finding> findings = new ArrayList<>();
    String ofAll = " of " + Amounts.count(rows.length, "file");
    long empty = count(rows, size -> size == 0);
    if (empty > 0 && rows.length > 1) {
      findings.add(
          new Finding(
              Finding.Kind.EMPTY_PARTITIONS,
              Amounts.number(empty) + ofAll + (empty == 1 ? " has" : " have") + " no rows",
              Remedy.REWRITE));
    }
    long small = count(bytes, size -> size < SMALL_BYTES);
    if (small >= MANY_FILES) {
      findings.add(
          new Finding(
              Finding.Kind.SMALL_PARTITIONS,
              Amounts.number(small) + ofAll + " are under " + Amounts.bytes(SMALL_BYTES),
              Remedy.REWRITE));
    }
    long large = count(bytes, size -> size > LARGE_BYTES);
    if (large > 0) {
      findings.add(
          new Finding(
              Finding.Kind.LARGE_PARTITIONS,
              Amounts.number(large)
                  + ofAll
                  + (large == 1 ? " is" : " are")
                  + " over "
                  + Amounts.bytes(LARGE_BYTES),
              Remedy.REWRITE));
    }
    if (!divisible
        && idlesCores(rows.length, cores)
        && count(bytes, size -> size > LONG_READ_BYTES) > 0) {
      findings.add(
          new Finding(
              Finding.Kind.LOST_PARALLELISM,
              "compressed text cannot be split, so "
                  + Amounts.count(rows.length, "file")
                  + " of "
                  + Amounts.bytes(Arrays.stream(bytes).sum())
                  + " can keep only "
                  + rows.length
                  + " of "
                  + Amounts.count(cores, "core")
                  + " busy",
              Remedy.REWRITE));
    }
    return findings;
  }

  /** Judges whether the files of one folder are even. */
  public static Optional<Finding> ofSiblings(long[] rows, long[] bytes) {
    return isSkewed(rows)
        ? Optional.of(
            new Finding(
                Finding.Kind.SKEW, "the largest file has " + largest(rows), evenRows(rows, bytes)))
        : Optional.empty();
  }

  /**
   * Files that are even in bytes would be kept as they are under a size, so they get a ceiling of
   * rows.
   */
  private static Remedy evenRows(long[] rows, long[] bytes) {
    if (isSkewed(bytes) || Arrays.stream(bytes).sum() < SMALL_BYTES * rows.length) {
      return Remedy.REWRITE;
    }
    long mean = (Arrays.stream(rows).sum() + rows.length - 1) / rows.length;
    return new Remedy(
        "write them again with .rebalance(Target.rows(" + mean + "))",
        List.of("rebalance", "--rows", Long.toString(mean)),
        true);
  }

  /** Judges the files that a coalesce has made. */
  public static Optional<Finding> ofCoalesced(CallSite coalesce, long[] rows, int count) {
    return Optional.of(rows)
        .filter(Advisor::isSkewed)
        .map(
            skewed ->
                new Finding(
                    Finding.Kind.SKEW,
                    "coalesce left the largest file with " + largest(skewed),
                    Remedies.rebalanceInPlaceOf(coalesce, count)));
  }

  /**
   * Judges the heaviest key of some columns, for files that are not yet in its folders.
   *
   * @param canNameFolders whether a write could be partitioned by them
   */
  public static Optional<Finding> ofColumns(
      List<String> columns, boolean canNameFolders, HeavyKey key, int partitions) {
    if (!canNameFolders || key.keys() > Math.max(FEW_KEYS, key.totalRows() / ROWS_WORTH_A_FOLDER)) {
      return hotKey(
          key,
          partitions,
          "",
          Remedies.inCode(
              "divide these rows with rebalance and not by this key"
                  + (canNameFolders ? ", which has too many values for folders" : "")));
    }
    return hotKey(
        key,
        partitions,
        "",
        new Remedy(
            "write with .partitionBy("
                + Remedies.quoted(columns)
                + "), which gives a key as many files as it needs",
            List.of("rebalance", "--partition-by", String.join(",", columns)),
            true));
  }

  /** Judges the heaviest key that an operation shuffles into some partitions. */
  public static Optional<Finding> ofShuffle(CallSite operation, HeavyKey key, int partitions) {
    if (partitions == 1 || key.totalRows() < StageAdvice.FEW_ROWS) {
      return Optional.empty();
    }

    return hotKey(
        key,
        partitions,
        operation.role() == CallSite.Role.REPARTITION
            ? ", so only splitting that key's rows can make the files even"
            : "",
        switch (operation.role()) {
          case GROUPS ->
              Remedies.inCode(
                  "replace "
                      + operation
                      + " with reduceByKey or aggregateByKey, which combine before they shuffle");
          case JOINS ->
              Remedies.inCode(
                  "if one side fits in memory, replace "
                      + operation
                      + " with large.broadcastJoin(small)");
          case REPARTITION -> Remedies.rebalanceInPlaceOf(operation, partitions);

          default ->
              Remedies.inCode(
                  "filter that key out before " + operation + ", and treat its rows by themselves");
        });
  }

  /** With fewer keys than partitions, a share is one key's: three equal keys have no hot one. */
  private static Optional<Finding> hotKey(
      HeavyKey key, int partitions, String remark, Remedy remedy) {
    double share = (double) key.totalRows() / Math.max(2, Math.min(partitions, key.keys()));
    if (key.rows() < SKEWED * share || key.rows() - share <= 1) {
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            Finding.Kind.HOT_KEY,
            (key.text() == null ? "one key" : "the key " + key.text())
                + " has "
                + Math.round(100.0 * key.rows() / key.totalRows())
                + "% of "
                + Amounts.count(key.totalRows(), "row")
                + ", "
                + Amounts.decimal(key.rows() / share, 1)
                + " times an even share"
                + remark,
            remedy));
  }

  /** Judges one stage of a job. */
  public static List<Finding> ofStage(Stage stage, StageSummary outline, int cores) {
    return new StageAdvice(stage, cores).ofPlanned(outline);
  }

  /**
   * Judges partitions that another engine's own API has made.
   *
   * @param call that API's way to get so many even partitions
   */
  public static List<Finding> ofForeign(Stage stage, int cores, IntFunction<String> call) {
    return new StageAdvice(stage, cores).ofForeign(call);
  }

  static boolean isSkewed(long[] sizes) {
    LongSummaryStatistics all = Arrays.stream(sizes).summaryStatistics();
    return Layout.skew(sizes) >= SKEWED && all.getMax() - all.getMin() > 1;
  }

  static boolean idlesCores(int tasks, int cores) {
    return 2L * tasks <= cores;
  }

  /** Such as {@code 910 rows, 10.9 times the mean}. */
  static String largest(long[] rows) {
    return Amounts.count(Arrays.stream(rows).max().orElse(0), "row")
        + ", "
        + Amounts.decimal(Layout.skew(rows), 1)
        + " times the mean";
  }

  static long count(long[] sizes, LongPredicate counts) {
    return Arrays.stream(sizes).filter(counts).count();
  }
}
