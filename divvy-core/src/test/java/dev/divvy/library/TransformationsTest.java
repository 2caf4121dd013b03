package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.error.BadInputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransformationsTest extends LibraryTest {
  @Test
  void parallelizeSlicesInOrderAndCopiesItsList() {
    List<Integer> rows = new ArrayList<>(numbers(5));
    Partitioned<Integer> three = divvy.parallelize(rows, 3);
    rows.clear();
    assertThat(three.glom().collect()).hasToString("[[0], [1, 2], [3, 4]]");
  }

  @Test
  void withoutACountThereIsOnePartitionAThread() {
    assertThat(divvy.parallelize(numbers(9)).getNumPartitions()).isEqualTo(2);
    assertThat(divvy.parallelizePairs(List.of(Pair.of(1, 1))).getNumPartitions()).isEqualTo(2);
    assertThat(divvy.range(0, 9).getNumPartitions()).isEqualTo(2);
  }

  @Test
  void rangeHandlesEmptyNegativeAndExtremeBounds() {
    assertThat(divvy.range(-2, 3, 2).glom().collect()).hasToString("[[-2, -1], [0, 1, 2]]");
    assertThat(divvy.range(5, 1, 2).partitionSizes()).containsExactly(0L, 0L);
    assertThat(divvy.range(0, Long.MAX_VALUE, 7).take(2)).containsExactly(0L, 1L);
    assertThat(divvy.range(Long.MAX_VALUE - 1, Long.MAX_VALUE, 3).collect())
        .containsExactly(Long.MAX_VALUE - 1);
  }

  @Test
  void mapAndFilterKeepPartitionsAndPassNulls() {
    Partitioned<Integer> rows =
        divvy.parallelize(numbers(6), 3).filter(x -> x >= 2).map(x -> x == 3 ? null : x * 10);
    assertThat(rows.glom().collect()).hasToString("[[], [20, null], [40, 50]]");
  }

  @Test
  void stepsAddedToOneDatasetDoNotAffectEachOther() {
    Partitioned<Integer> base = divvy.parallelize(numbers(3), 1).map(x -> x + 1);
    Partitioned<Integer> doubled = base.map(x -> 2 * x);
    assertThat(base.filter(x -> x > 1).union(doubled).union(base).glom().collect())
        .hasToString("[[2, 3], [2, 4, 6], [1, 2, 3]]");
  }

  @Test
  void flatMapGivesAnyNumberOfRows() {
    Partitioned<Integer> rows = divvy.parallelize(numbers(4), 2);
    assertThat(rows.flatMap(x -> Collections.nCopies(x, x).iterator()).glom().collect())
        .hasToString("[[1], [2, 2, 3, 3, 3]]");
  }

  @Test
  void mapPartitionsSeesEveryPartitionEvenAnEmptyOne() {
    assertThat(divvy.range(1, 5, 2).mapPartitions(TransformationsTest::sum).collect())
        .containsExactly(3L, 7L);
    assertThat(divvy.range(1, 2, 3).mapPartitions(TransformationsTest::sum).collect())
        .containsExactly(0L, 0L, 1L);
  }

  private static Iterator<Long> sum(Iterator<Long> rows) {
    long sum = 0;
    while (rows.hasNext()) {
      sum += rows.next();
    }
    return List.of(sum).iterator();
  }

  @Test
  void aPartitionKeepsItsIndexUnderALaterCoalesce() {
    Partitioned<String> firsts =
        divvy
            .range(0, 6, 3)
            .mapPartitionsWithIndex((i, rows) -> List.of(i + ":" + rows.next()).iterator(), true);
    assertThat(firsts.coalesce(1).collect()).containsExactly("0:0", "1:2", "2:4");
  }

  @Test
  void batchesEndWithTheirPartition() {
    assertThat(divvy.range(0, 10, 2).batches(3).collect())
        .hasToString("[[0, 1, 2], [3, 4], [5, 6, 7], [8, 9]]");
    assertThat(divvy.range(0, 0, 2).batches(3).collect()).isEmpty();
  }

  @Test
  void rowsBecomePairsInFourWays() {
    Partitioned<String> words = divvy.parallelize(List.of("a", "bc"), 1);
    assertThat(words.keyBy(String::length).collect()).hasToString("[(1,a), (2,bc)]");
    assertThat(words.mapToPair(w -> Pair.of(w, null)).collect())
        .hasToString("[(a,null), (bc,null)]");
    assertThat(
            words.flatMapToPair(w -> w.chars().mapToObj(c -> Pair.of(c, w)).iterator()).collect())
        .hasToString("[(97,a), (98,bc), (99,bc)]");
    assertThat(
            words
                .mapPartitionsToPair(w -> List.of(Pair.of(w.next(), w.next())).iterator())
                .collect())
        .hasToString("[(a,bc)]");
  }

  @Test
  void distinctKeepsOneOfEachRowAndOneNull() {
    Partitioned<Integer> rows = divvy.parallelize(Arrays.asList(1, null, 2, 1, null, 2, 3), 3);
    assertThat(rows.distinct().collect()).containsExactlyInAnyOrder(1, 2, 3, null);
    assertThat(rows.distinct().getNumPartitions()).isEqualTo(3);
    assertThat(rows.distinct(1).glom().collect()).hasToString("[[1, null, 2, 3]]");
  }

  @Test
  void aSampleIsFixedByItsSeedAndNearItsFraction() {
    Partitioned<Long> rows = divvy.range(0, 20_000, 4);
    List<Long> tenth = rows.sample(false, 0.1, 7).collect();
    assertThat(tenth).hasSizeBetween(1_850, 2_150).isSorted().doesNotHaveDuplicates();
    assertThat(rows.sample(false, 0.1, 7).collect()).isEqualTo(tenth);
    assertThat(rows.sample(false, 0.1, 8).collect()).isNotEqualTo(tenth);
    assertThat(rows.sample(true, 2.5, 7).count()).isBetween(49_000L, 51_000L);
    assertThat(divvy.range(0, 10, 1).sample(true, 2_000, 7).count()).isBetween(19_400L, 20_600L);
    assertThat(rows.sample(false, 0).count()).isZero();
    assertThat(rows.sample(false, 1).count()).isEqualTo(20_000);
  }

  @Test
  void sortByIsStableInBothDirectionsWithNullLeast() {
    Partitioned<String> words = divvy.parallelize(Arrays.asList("bb", "c", null, "aa", "d"), 3);
    assertThat(words.sortBy(w -> w == null ? null : (Integer) w.length()).collect())
        .containsExactly(null, "c", "d", "bb", "aa");
    assertThat(words.sortBy(w -> w == null ? null : (Integer) w.length(), false, 2).collect())
        .containsExactly("bb", "aa", "c", "d", null);
  }

  @Test
  void sortByMakesTheCountAskedForAndNearlyEvenRanges() {
    assertThat(divvy.range(0, 40_000, 3).sortBy(x -> x * 7919 % 40_000, true, 4).partitionSizes())
        .hasSize(4)
        .allSatisfy(size -> assertThat(size).isBetween(7_500L, 12_500L));
    assertThat(divvy.range(0, 0, 2).sortBy(x -> x, true, 3).partitionSizes())
        .containsExactly(0L, 0L, 0L);
    assertThat(divvy.range(0, 9, 2).sortBy(x -> 1, true, 3).partitionSizes())
        .containsExactly(9L, 0L, 0L);
  }

  @Test
  void zipWithIndexCountsAcrossUnevenPartitions() {
    assertThat(divvy.range(0, 9, 3).filter(x -> x < 1 || x > 6).zipWithIndex().glom().collect())
        .hasToString("[[(0,0)], [], [(7,1), (8,2)]]");
  }

  @Test
  void badArgumentsAreRefusedWhereTheyAreGiven() {
    Partitioned<Long> rows = divvy.range(0, 4, 2);
    List<Runnable> mistakes =
        List.of(
            () -> divvy.range(0, 4, 0),
            () -> divvy.parallelize(List.of(), -1),
            () -> rows.batches(0),
            () -> rows.sample(false, 1.5),
            () -> rows.sample(true, Double.NaN),
            () -> rows.distinct(0),
            () -> rows.sortBy(x -> x, true, 0),
            () -> rows.repartition(0, x -> x),
            () -> rows.take(-1),
            () -> rows.union(cramped.range(0, 1)),
            () -> Divvy.builder().threads(0),
            () -> Divvy.builder().memoryBudget(0),
            () -> Divvy.builder().splitSize(0));
    assertThat(mistakes)
        .allSatisfy(call -> assertThatThrownBy(call::run).isInstanceOf(BadInputException.class));
    assertThatThrownBy(() -> rows.map(null)).hasMessage("map was given null");
  }
}
