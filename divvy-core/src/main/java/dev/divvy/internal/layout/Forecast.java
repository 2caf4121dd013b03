package dev.divvy.internal.layout;

import java.util.Arrays;
import java.util.List;

/**
 * What one verb would make of some partitions, worked out from their sizes alone.
 *
 * @param verb {@code coalesce}, {@code repartition} or {@code rebalance}
 */
public record Forecast(String verb, int partitions, double skew, long shuffledRows) {
  /** The three verbs, each asked for {@code count} partitions. */
  public static List<Forecast> ofEachVerb(long[] rows, int count) {
    long[] even =
        Layout.rebalance(rows, PrefixWeights.ROWS, Goal.partitions(count)).outputRows(rows);
    return beside(rows, even, 0);
  }

  /** What a rebalance is known to make, beside the other two verbs for as many partitions. */
  public static List<Forecast> beside(long[] rows, long[] rebalanced, long shuffledRows) {
    int count = rebalanced.length;
    long total = Arrays.stream(rows).sum();
    long[] dealt = new long[count];
    Arrays.setAll(dealt, partition -> total / count + (partition < total % count ? 1 : 0));
    return List.of(
        of("coalesce", Layout.coalesce(rows.length, count).outputRows(rows), 0),
        of("repartition", dealt, total),
        of("rebalance", rebalanced, shuffledRows));
  }

  private static Forecast of(String verb, long[] rows, long shuffledRows) {
    return new Forecast(verb, rows.length, Layout.skew(rows), shuffledRows);
  }
}
