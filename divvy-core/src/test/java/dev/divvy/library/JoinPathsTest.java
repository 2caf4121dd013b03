package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Target;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins and combines in flat arrays, beside those that spill and beside the JDK's maps. */
class JoinPathsTest {
  /** Numbers at first, and later anything. One key is hot. */
  private static List<Pair<@Nullable Object, @Nullable Object>> side(int seed, int hot) {
    Random random = new Random(seed);
    List<Pair<@Nullable Object, @Nullable Object>> rows = new ArrayList<>();
    for (int row = 0; row < 20_000; row++) {
      long id = row % (20_000 / hot) == 0 ? 7 : random.nextInt(30_000);
      int kind = row < 12_000 ? 0 : random.nextInt(2000);
      rows.add(
          Pair.<@Nullable Object, @Nullable Object>of(
              kind == 1 ? null : kind % 5 == 2 ? "k" + id : (Object) id,
              kind % 7 == 1 ? null : kind % 7 == 2 ? "v" + row : (Object) (long) row));
    }
    return rows;
  }

  private static List<Pair<?, ?>> byMaps(
      List<Pair<@Nullable Object, @Nullable Object>> left,
      List<Pair<@Nullable Object, @Nullable Object>> right,
      boolean keepsLeft,
      boolean keepsRight) {
    Map<@Nullable Object, Pair<List<@Nullable Object>, List<@Nullable Object>>> groups =
        new LinkedHashMap<>();
    for (boolean isLeft : List.of(true, false)) {
      for (Pair<@Nullable Object, @Nullable Object> row : isLeft ? left : right) {
        Pair<List<@Nullable Object>, List<@Nullable Object>> group =
            groups.computeIfAbsent(row.key(), key -> Pair.of(new ArrayList<>(), new ArrayList<>()));
        (isLeft ? group.key() : group.value()).add(row.value());
      }
    }
    List<Pair<?, ?>> rows = new ArrayList<>();
    groups.forEach(
        (key, group) -> {
          for (Object a : optionalIf(keepsRight, group.key())) {
            optionalIf(keepsLeft, group.value())
                .forEach(b -> rows.add(Pair.of(key, Pair.of(a, b))));
          }
        });
    return rows;
  }

  private static List<?> optionalIf(boolean isOptional, List<@Nullable Object> values) {
    if (!isOptional) {
      return values;
    }
    return values.isEmpty()
        ? List.of(Optional.empty())
        : values.stream().map(Optional::ofNullable).toList();
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void memoryChangesNeitherTheRowsOfAJoinNorTheirSizes(boolean keepsLeft, boolean keepsRight) {
    List<Pair<@Nullable Object, @Nullable Object>> left = side(1, 5);
    List<Pair<@Nullable Object, @Nullable Object>> right = side(2, 2000);
    List<Pair<?, ?>> expected = byMaps(left, right, keepsLeft, keepsRight);
    BiFunction<Keyed<@Nullable Object, ?>, Keyed<@Nullable Object, ?>, Keyed<?, ?>> join =
        (a, b) ->
            keepsLeft
                ? keepsRight ? a.fullOuterJoin(b, 1) : a.leftOuterJoin(b, 1)
                : keepsRight ? a.rightOuterJoin(b, 1) : a.join(b, 1);
    List<List<Long>> sizes = new ArrayList<>();

    // The left side is too large, then only both together are, and then neither.
    for (long budget : List.of(1L << 20, 16L << 20, 256L << 20)) {
      try (Divvy divvy = Divvy.builder().threads(1).memoryBudget(budget).build()) {
        Keyed<?, ?> joined =
            join.apply(divvy.parallelizePairs(left, 3), divvy.parallelizePairs(right, 3));

        assertThat(expected.equals(new ArrayList<Pair<?, ?>>(joined.collect()))).isTrue();
        sizes.add(joined.rebalance(Target.bytes(200_000)).partitionSizes());
      }
    }

    assertThat(sizes).containsOnly(sizes.get(0));
  }

  /** Multiples of a Fibonacci number all begin in the same few slots. */
  @ParameterizedTest
  @ValueSource(longs = {1, -1, 10, 16 * 2_971_215_073L, 1L << 48})
  void keysAtAnyDistanceAreCombinedInTheOrderOfTheirArrival(long distance) {
    Map<Long, Long> expected = new LinkedHashMap<>();
    LongStream.range(0, 100_000)
        .forEach(n -> expected.merge(n * n % 30_011 * distance, n, (sum, m) -> 31 * sum + m));

    try (Divvy divvy = Divvy.local()) {
      List<Pair<Long, Long>> combined =
          divvy
              .range(0, 100_000, 1)
              .mapToPair(n -> Pair.of(n * n % 30_011 * distance, n))
              .reduceByKey((sum, m) -> 31 * sum + m)
              .collect();

      assertThat(combined)
          .isEqualTo(
              expected.entrySet().stream().map(e -> Pair.of(e.getKey(), e.getValue())).toList());
    }
  }
}
