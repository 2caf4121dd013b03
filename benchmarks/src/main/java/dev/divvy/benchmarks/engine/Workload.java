package dev.divvy.benchmarks.engine;

import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * A job on the longs from 0, and its right answer. A shuffle ends in a sum over all that comes out
 * of it, since an engine might answer a count without reading the rows. Sums may overflow, which
 * they do alike in any order.
 */
public enum Workload {
  COLLECT,
  PRIMITIVE,
  REPARTITION,
  REDUCE_BY_KEY,
  JOIN,
  FOUR_ROWS,
  MAP,
  MAP_PARTITIONS;

  public static final int PARTITIONS = 10;
  static final int NEW_PARTITIONS = 16;
  static final int KEYS = 100_000;
  static final List<Long> FOUR = List.of(1L, 2L, 3L, 4L);

  public String title(int rows) {
    return switch (this) {
      case COLLECT -> "square and `collect`";
      case PRIMITIVE -> "square `longs`, and `toArray`";
      case REPARTITION -> "`repartition(" + NEW_PARTITIONS + ")` and sum";
      case REDUCE_BY_KEY ->
          String.format(Locale.ROOT, "`reduceByKey` on %,d keys and sum", Math.min(rows, KEYS));
      case JOIN -> String.format(Locale.ROOT, "`join` %,d by %<,d and sum", joinRows(rows));
      case FOUR_ROWS -> "`reduceByKey` on four rows and sum";
      case MAP -> "square with `map` and sum";
      case MAP_PARTITIONS -> "square with `mapPartitions` and sum";
    };
  }

  /** Worked out on one thread and without any engine. */
  LongStream answer(int rows) {
    return switch (this) {
      case COLLECT, PRIMITIVE -> LongStream.range(0, rows).map(x -> x * x);
      case REPARTITION -> LongStream.of(LongStream.range(0, rows).sum());
      case REDUCE_BY_KEY ->
          LongStream.of(
              LongStream.range(0, KEYS)
                  .map(key -> mix(key, LongStream.iterate(key, x -> x < rows, x -> x + KEYS).sum()))
                  .limit(rows)
                  .sum());
      case JOIN ->
          LongStream.of(
              LongStream.range(0, joinRows(rows)).map(x -> mix(x, joinRows(rows) - 1 - x)).sum());
      case FOUR_ROWS -> LongStream.of(mix(0, 2 + 4) + mix(1, 1 + 3));
      case MAP, MAP_PARTITIONS -> LongStream.of(COLLECT.answer(rows).sum());
    };
  }

  /** The rows of each side. The left is keyed by its values, and the right in the reverse order. */
  static long joinRows(int rows) {
    return rows / 5;
  }

  /** Not linear, so that a sum of these shows a key left unmerged or a wrong match. */
  static long mix(long a, long b) {
    long mixed = (31 * a + b + 1) * 0x9E3779B97F4A7C15L;
    return mixed ^ (mixed >>> 32);
  }
}
