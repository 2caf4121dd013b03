package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same rows, in the same partitions and order, whatever the threads and the memory. */
class DeterminismTest extends LibraryTest {
  /** One key in ten is the same hot one. */
  private static final List<Pair<Integer, String>> PAIRS =
      new Random(1)
          .ints(6_000, 0, 30_000)
          .mapToObj(n -> Pair.of(n % 10 == 0 ? 0 : n / 10, "," + n))
          .toList();

  static Stream<Named<Function<Keyed<Integer, String>, Partitioned<?>>>> pipelines() {
    List<String> zero = new ArrayList<>();
    return Stream.of(
        named("reduceByKey", rows -> rows.reduceByKey(String::concat, 2)),
        named(
            "aggregateByKey",
            rows -> rows.aggregateByKey(zero, LibraryTest::append, LibraryTest::appendAll)),
        named("groupByKey", rows -> rows.groupByKey(2)),
        named("cogroup", rows -> rows.cogroup(rows.sample(true, 0.5, 1), 2)),
        named(
            "fullOuterJoin", rows -> rows.fullOuterJoin(rows.keys().distinct().keyBy(k -> 2 * k))),
        named("sortByKey", rows -> rows.sortByKey(false, 3).zipWithIndex()),
        named("repartition", rows -> rows.repartition(7).repartition(3, Pair::key).cache()));
  }

  @ParameterizedTest
  @MethodSource("pipelines")
  void partitionsAreTheSame(Function<Keyed<Integer, String>, Partitioned<?>> pipeline) {
    List<?> expected = pipeline.apply(divvy.parallelizePairs(PAIRS, 5)).glom().collect();
    for (Pair<Integer, Integer> setting :
        List.of(Pair.of(1, 1), Pair.of(3, 400_000), Pair.of(8, 1))) {
      try (Divvy other =
          Divvy.builder().threads(setting.key()).memoryBudget(setting.value()).build()) {
        assertThat(pipeline.apply(other.parallelizePairs(PAIRS, 5)).glom().collect())
            .as("threads and budget %s", setting)
            .isEqualTo(expected);
        assertThat(other.lastReport().spilledRows()).isPositive();
      }
    }
  }

  @Test
  void rowsTooLargeToMergeInOnePassStaySortedAndStable() {
    List<Pair<Integer, byte[]>> rows =
        numbers(11).stream().map(i -> Pair.of(i * 7 % 11, new byte[1_500_000])).toList();
    assertThat(
            cramped
                .parallelize(rows, 2)
                .sortBy(row -> row.key() % 3, true, 1)
                .map(Pair::key)
                .collect())
        .isEqualTo(rows.stream().map(Pair::key).sorted(Comparator.comparing(k -> k % 3)).toList());
    assertThat(cramped.lastReport().spilledRows()).as("after several passes").isGreaterThan(33);
  }
}
