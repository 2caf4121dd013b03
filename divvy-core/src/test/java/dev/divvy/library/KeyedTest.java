package dev.divvy.library;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Partitioner;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.function.Fn2;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedTest extends LibraryTest {
  private Keyed<String, Integer> left;
  private Keyed<String, Integer> right;

  @BeforeEach
  void makeSides() {
    left = pairs("b1 a2 b3 c4 b5", 3);
    right = pairs("d6 b7 a8 b9", 2);
  }

  @Test
  void keysAndValuesAreTakenApartAndReplaced() {
    assertThat(right.keys().collect()).containsExactly("d", "b", "a", "b");
    assertThat(right.values().collect()).containsExactly(6, 7, 8, 9);
    assertThat(right.mapValues(v -> -v).first()).isEqualTo(Pair.of("d", -6));
    assertThat(right.flatMapValues(v -> List.of(v, 0).iterator()).take(3))
        .hasToString("[(d,6), (d,0), (b,7)]");
  }

  @Test
  void partitionersPlaceKeysAndKeepTheirOrder() {
    assertThat(left.partitionBy(Partitioner.hash(2)).glom().collect())
        .hasToString("[[(b,1), (b,3), (b,5)], [(a,2), (c,4)]]");
    assertThat(left.partitionBy(Partitioner.range(List.of("a", "bb"))).keys().glom().collect())
        .hasToString("[[a], [b, b, b], [c]]");
    assertThat(left.partitionBy(Partitioner.of(2, k -> k.equals("c") ? 0 : 1)).partitionSizes())
        .containsExactly(1L, 4L);
    assertThatThrownBy(() -> Partitioner.range(List.of(2, 1)))
        .isInstanceOf(BadInputException.class);
  }

  @Test
  void reduceByKeyMeetsValuesInOrder() {
    Keyed<String, String> digits = left.mapValues(String::valueOf);
    assertThat(digits.reduceByKey(String::concat).collectAsMap())
        .isEqualTo(Map.of("a", "2", "b", "135", "c", "4"));
    assertThat(digits.reduceByKey(String::concat, 1).collect())
        .hasToString("[(b,135), (a,2), (c,4)]");
  }

  @Test
  void groupAggregateAndCombineAgree() {
    List<Integer> zero = new ArrayList<>();
    List<Keyed<String, List<Integer>>> ways =
        List.of(
            left.groupByKey(),
            left.groupByKey(5),
            left.aggregateByKey(zero, LibraryTest::append, LibraryTest::appendAll),
            left.aggregateByKey(zero, 5, LibraryTest::append, LibraryTest::appendAll),
            left.combineByKey(KeyedTest::listOf, LibraryTest::append, LibraryTest::appendAll),
            left.combineByKey(KeyedTest::listOf, LibraryTest::append, LibraryTest::appendAll, 5));
    assertThat(ways).map(Keyed::getNumPartitions).containsExactly(3, 5, 3, 5, 3, 5);
    assertThat(ways)
        .map(Keyed::collectAsMap)
        .containsOnly(Map.of("a", List.of(2), "b", List.of(1, 3, 5), "c", List.of(4)));
  }

  private static List<Integer> listOf(int value) {
    return append(new ArrayList<>(), value);
  }

  @Test
  void resultsThatAreMergedInPlaceCanBeReadTwice() {
    Keyed<String, List<Integer>> lists =
        left.combineByKey(KeyedTest::listOf, LibraryTest::append, LibraryTest::appendAll);
    assertThat(lists.union(lists).filter(pair -> pair.key().equals("b")).values().collect())
        .containsExactly(List.of(1, 3, 5), List.of(1, 3, 5));
  }

  @Test
  void soCanThoseWhoseNumberOfPartitionsHasToBeMeasured() {
    Keyed<String, List<Integer>> lists =
        left.rebalance(Target.rows(2))
            .combineByKey(KeyedTest::listOf, LibraryTest::append, LibraryTest::appendAll);
    assertThat(lists.union(lists).filter(pair -> pair.key().equals("b")).values().collect())
        .containsExactly(List.of(1, 3, 5), List.of(1, 3, 5));
  }

  @Test
  void countByKeyAndCollectAsMap() {
    assertThat(left.countByKey()).isEqualTo(Map.of("a", 1L, "b", 3L, "c", 1L));
    assertThat(left.collectAsMap()).containsExactly(entry("b", 5), entry("a", 2), entry("c", 4));
  }

  @Test
  void sortByKeyTakesADirectionAComparatorAndACount() {
    Comparator<String> backwards = Comparator.reverseOrder();
    assertThat(List.of(left.sortByKey(), left.sortByKey(backwards, false), left.sortByKey(true, 2)))
        .map(sorted -> sorted.values().collect())
        .containsOnly(List.of(2, 1, 3, 5, 4));
    assertThat(List.of(left.sortByKey(false), left.sortByKey(backwards), left.sortByKey(false, 2)))
        .map(sorted -> sorted.values().collect())
        .containsOnly(List.of(4, 1, 3, 5, 2));
  }

  @Test
  void cogroupHasEveryKeyOfEitherSide() {
    assertThat(left.cogroup(right, 1).collect())
        .hasToString("[(b,([1, 3, 5],[7, 9])), (a,([2],[8])), (c,([4],[])), (d,([],[6]))]");
    assertThat(left.cogroup(right).getNumPartitions()).isEqualTo(3);
  }

  @Test
  void aJoinPairsEveryMatchAndABroadcastJoinKeepsTheOrder() {
    List<Pair<String, Pair<Integer, Integer>>> inOrder = left.broadcastJoin(right).collect();
    assertThat(divvy.lastReport().shuffledRows()).isZero();
    assertThat(inOrder)
        .map(Pair::value)
        .hasToString("[(1,7), (1,9), (2,8), (3,7), (3,9), (5,7), (5,9)]");
    assertThat(left.join(right).collect()).containsExactlyInAnyOrderElementsOf(inOrder);
    assertThat(left.join(right, 7).collect()).containsExactlyInAnyOrderElementsOf(inOrder);
  }

  @Test
  void outerJoinsKeepWhatHasNoMatch() {
    Keyed<String, Integer> ab = pairs("a1 b2", 1);
    Keyed<String, Integer> bc = pairs("b3 c4", 1);
    assertThat(List.of(ab.leftOuterJoin(bc), ab.leftOuterJoin(bc, 1)))
        .map(joined -> joined.collect().toString())
        .containsOnly("[(a,(1,Optional.empty)), (b,(2,Optional[3]))]");
    assertThat(List.of(ab.rightOuterJoin(bc), ab.rightOuterJoin(bc, 1)))
        .map(joined -> joined.collect().toString())
        .containsOnly("[(b,(Optional[2],3)), (c,(Optional.empty,4))]");
    assertThat(List.of(ab.fullOuterJoin(bc), ab.fullOuterJoin(bc, 1)))
        .map(joined -> joined.values().collect())
        .containsOnly(
            List.of(
                Pair.of(Optional.of(1), Optional.empty()),
                Pair.of(Optional.of(2), Optional.of(3)),
                Pair.of(Optional.empty(), Optional.of(4))));
  }

  @Test
  void aCountThatDependsOnMeasuringIsInherited() {
    Keyed<String, Integer> five = left.rebalance(Target.rows(1));
    assertThat(List.of(five.groupByKey(), five.join(right), five.distinct(), five.sortByKey()))
        .map(result -> result.partitionSizes().size())
        .containsOnly(5);
    assertThat(five.reduceByKey(Integer::sum).collectAsMap()).containsEntry("b", 9);
  }

  @Test
  void reduceByKeyCombinesBeforeItShuffles() {
    divvy.range(0, 10_000, 4).keyBy(x -> x % 10).reduceByKey(Long::sum).count();
    assertThat(divvy.lastReport().shuffledRows()).isEqualTo(40);
  }

  @Test
  void aSideThatIsInPlaceIsNotShuffledAgain() {
    Keyed<String, Integer> placed = left.partitionBy(Partitioner.hash(4)).cache();
    Keyed<String, Integer> alike = right.partitionBy(Partitioner.hash(4)).cache();
    assertThat(shuffledBy(placed.union(alike))).isEqualTo(9);

    assertThat(shuffledBy(placed.join(alike))).isZero();
    assertThat(shuffledBy(placed.partitionBy(Partitioner.hash(4)))).isZero();
    assertThat(shuffledBy(placed.mapValues(v -> v).filter(p -> true).groupByKey())).isZero();
    assertThat(shuffledBy(placed.reduceByKey(Integer::sum).join(alike).cogroup(alike))).isZero();
    assertThat(shuffledBy(placed.broadcastJoin(right).sample(false, 1).join(alike))).isZero();
    assertThat(shuffledBy(placed.join(right))).isEqualTo(4);
    assertThat(shuffledBy(right.join(placed))).isEqualTo(4);
    assertThat(shuffledBy(placed.join(alike, 3))).isEqualTo(9);
  }

  private long shuffledBy(Keyed<?, ?> pairs) {
    pairs.count();
    return divvy.lastReport().shuffledRows();
  }

  @Test
  void whatMovesPairsForgetsTheirPartitioner() {
    Keyed<String, Integer> placed = left.partitionBy(Partitioner.hash(4));
    assertThat(placed.partitioner()).contains(Partitioner.hash(4));
    assertThat(
            List.of(
                placed.mapToPair(pair -> pair),
                placed.coalesce(2),
                placed.coalesce(4, true),
                placed.repartition(4),
                placed.repartition(4, Pair::value),
                placed.rebalance(4),
                placed.distinct(4),
                placed.sortBy(Pair::value),
                placed.sortByKey()))
        .allSatisfy(
            moved -> {
              assertThat(moved.partitioner()).isEmpty();
              assertThat(moved.join(placed).count()).isEqualTo(11);
            });
  }

  @Test
  void sumsOfLongsMayTurnIntoAnythingElse() {
    Keyed<Long, Long> numbers = divvy.range(0, 3000, 2).keyBy(x -> x % 3);
    Fn2<Number, Long, Number> halving =
        (sum, x) ->
            x == 1000
                ? (Number) (sum.doubleValue() + 0.5)
                : sum instanceof Long whole
                    ? (Number) (whole + 1)
                    : (Number) (sum.doubleValue() + 1);

    assertThat(
            numbers
                .<Number>aggregateByKey(0L, halving, (a, b) -> a.doubleValue() + b.doubleValue())
                .collect())
        .containsExactlyInAnyOrder(Pair.of(0L, 1000.0), Pair.of(1L, 999.5), Pair.of(2L, 1000.0));
    assertThat(
            numbers
                .reduceByKey((a, b) -> a == null || b == null || b == 1000 ? null : a + b)
                .collect())
        .containsExactlyInAnyOrder(
            Pair.of(0L, 1_498_500L), Pair.of(1L, null), Pair.of(2L, 1_500_500L));
  }

  @Test
  void keyByGivesTheRowsBeforeOneThatFails() {
    Keyed<Long, Long> pairs = divvy.range(0, 10, 1).keyBy(x -> 12 / (4 - x));

    assertThat(pairs.take(4)).hasToString("[(3,0), (4,1), (6,2), (12,3)]");
    assertThatThrownBy(() -> pairs.take(5)).hasMessageContaining("keyBy");
  }

  @ParameterizedTest
  @CsvSource({"1, 1023", "1, 1024", "1, 1025", "2048, 1", "1500, 1100", "1, 100000", "100000, 0"})
  void aHotKeyIsJoinedWhole(long lefts, long rights) {
    for (Divvy engine : List.of(divvy, cramped)) {
      Keyed<String, Long> left = engine.range(0, lefts, 3).mapToPair(x -> Pair.of("hot", x));
      Keyed<String, Long> right = engine.range(0, rights, 3).mapToPair(x -> Pair.of("hot", x));
      long pairs = lefts * rights;

      assertThat(
              left.join(right)
                  .mapToLong(row -> row.value().key() * rights + row.value().value() + 1)
                  .sum())
          .isEqualTo(pairs * (pairs + 1) / 2);
      assertThat(left.leftOuterJoin(right).count()).isEqualTo(lefts * Math.max(1, rights));
    }
  }
}
