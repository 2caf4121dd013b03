package dev.divvy.table.internal.verify;

import dev.divvy.internal.key.Keys;
import dev.divvy.table.internal.compute.Hash;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The values that the unmatched rows of both sides have in each column, as sums of their hashes. A
 * column differs if the side with fewer such rows has a value that the other lacks. Where both have
 * as many, that finds every column in which a value has changed.
 */
final class ColumnSums implements Serializable {
  private static final int BUCKETS = 64;

  /** For each column and bucket, those of A less those of B. */
  private final long[][] counts;

  private final long[][] sums;

  ColumnSums(int columns) {
    counts = new long[columns][BUCKETS];
    sums = new long[columns][BUCKETS];
  }

  ColumnSums add(Unmatched row) {
    long times = row.rows().a() - row.rows().b();
    List<String> cells = RowCells.of(row.example().line().text());
    for (int column = 0; column < counts.length; column++) {
      long hash = Hash.mix(Keys.hash(cells.get(column)), 0);
      counts[column][(int) hash & (BUCKETS - 1)] += times;
      sums[column][(int) hash & (BUCKETS - 1)] += times * hash;
    }
    return this;
  }

  ColumnSums addAll(ColumnSums more) {
    for (int column = 0; column < counts.length; column++) {
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        counts[column][bucket] += more.counts[column][bucket];
        sums[column][bucket] += more.sums[column][bucket];
      }
    }
    return this;
  }

  List<Integer> differing() {
    return IntStream.range(0, counts.length).filter(this::differs).boxed().toList();
  }

  private boolean differs(int column) {
    long[] surplus = counts[column];
    return (Arrays.stream(surplus).anyMatch(count -> count > 0)
            && Arrays.stream(surplus).anyMatch(count -> count < 0))
        || IntStream.range(0, BUCKETS)
            .anyMatch(bucket -> surplus[bucket] == 0 && sums[column][bucket] != 0);
  }
}
