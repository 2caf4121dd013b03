package dev.divvy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadInputException;
import dev.divvy.error.StepFailedException;
import dev.divvy.report.Decision;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the three verbs mean, on Java objects. */
class VerbsTest {
  @AutoClose private final Divvy divvy = Divvy.builder().threads(3).build();

  @Test
  void mapPartitionsSeesEachPartitionOnce() {
    Partitioned<Integer> sums =
        divvy.parallelize(List.of(1, 2, 3, 4), 2).mapPartitions(VerbsTest::sum);

    assertThat(sums.collect()).containsExactly(3, 7);
  }

  @Test
  void mapPartitionsSeesEmptyPartitionsToo() {
    assertThat(divvy.parallelize(List.of(5), 3).mapPartitions(VerbsTest::sum).collect())
        .containsExactly(0, 0, 5);
  }

  @Test
  void withoutACountThereIsOnePartitionAThread() {
    assertThat(divvy.parallelize(List.of(1, 2, 3, 4, 5, 6, 7)).partitionSizes())
        .containsExactly(2L, 2L, 3L);
  }

  @Test
  void rebalanceMendsTheSkewThatCoalesceKeeps() {
    Partitioned<Long> recent = divvy.range(0, 100_000, 100).filter(x -> x >= 90_000);

    assertThat(recent.coalesce(10).partitionSizes())
        .containsExactly(0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 10_000L);
    assertThat(recent.rebalance(10).partitionSizes()).isEqualTo(Collections.nCopies(10, 1000L));
  }

  @ParameterizedTest
  @CsvSource({
    "ab|c|def|g|hi, 2, abc|defghi",
    "ab|c|def|g|hi, 3, ab|cdef|ghi",
    "ab|c|def,      1, abcdef",
    "ab|c|def,      9, ab|c|def",
    "|||abcd,       2, |abcd",
  })
  void coalesceJoinsNeighboursAsTheyFall(String before, int count, String after) {
    assertThat(spelled(letters(before).coalesce(count))).isEqualTo(after);
    assertThat(divvy.lastReport().shuffledRows()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "abcdefg,     3, adg|be|cf",
    "ab||c|defg,  3, adg|be|cf",
    "a|b|c|d|e,   2, ace|bd",
    "abc|d,       1, abcd",
    "a|b,         4, a|b||",
    "|,           3, ||",
  })
  void repartitionDealsRowsInTurn(String before, int count, String after) {
    assertThat(spelled(letters(before).coalesce(count, true))).isEqualTo(after);
    assertThat(spelled(letters(before).repartition(count))).isEqualTo(after);
    assertThat(divvy.lastReport().shuffledRows()).isEqualTo(before.replace("|", "").length());
  }

  @ParameterizedTest
  @CsvSource({
    "abc|de|fgh,  3, keep,  abc|de|fgh",
    "abcd|e|f|gh, 2, merge, abcd|efgh",
    "a||b|cd|,    1, merge, abcd",
    "|||abcdef,   2, cut,   abc|def",
    "a|bcdefg|h,  4, cut,   ab|cd|ef|gh",
    "ab,          4, cut,   a|b||",
  })
  void rebalanceTakesTheCheapestWayAndSaysWhy(
      String before, int count, String strategy, String after) {
    assertThat(spelled(letters(before).rebalance(count))).isEqualTo(after);

    assertThat(divvy.lastReport().shuffledRows()).isZero();
    assertThat(divvy.lastReport().decisions()).hasSize(1);
    Decision decision = divvy.lastReport().decisions().get(0);
    assertThat(decision.strategy()).hasToString(strategy);
    assertThat(decision.reason()).isNotBlank();
  }

  @Test
  void aWiderToleranceSparesACut() {
    Partitioned<Character> rows = letters("abc|defgh");

    assertThat(spelled(rows.rebalance(2))).isEqualTo("abcd|efgh");
    assertThat(spelled(rows.rebalance(Target.partitions(2).withTolerance(0.25))))
        .isEqualTo("abc|defgh");
  }

  @Test
  void aRowCeilingGivesTheFewestEvenPartitions() {
    assertThat(spelled(letters("abcdefgh|i").rebalance(Target.rows(4)))).isEqualTo("abc|def|ghi");
  }

  @Test
  void aByteCeilingWeighsObjects() {
    Partitioned<byte[]> megabyte = divvy.range(0, 100, 1).map(i -> new byte[10_000]);

    assertThat(megabyte.rebalance(Target.size("300KB")).partitionSizes())
        .containsExactly(25L, 25L, 25L, 25L);
  }

  @Test
  void aVerbCanFollowOneWhoseCountIsMeasured() {
    assertThat(spelled(letters("abcdefgh").rebalance(Target.rows(2)).coalesce(2)))
        .isEqualTo("abcd|efgh");
  }

  @Test
  void theWorkBeforeRebalanceIsLazyAndRunsOnce() {
    AtomicInteger calls = new AtomicInteger();
    Partitioned<Integer> even = divvy.range(0, 1000, 2).map(x -> calls.addAndGet(1)).rebalance(7);
    assertThat(calls).hasValue(0);

    assertThat(even.collect()).hasSize(1000).doesNotHaveDuplicates();
    assertThat(calls).hasValue(1000);
  }

  @Test
  void nullIsARowLikeAnyOther() {
    Partitioned<String> rows = divvy.parallelize(Arrays.asList(null, "a", null, null), 1);

    assertThat(rows.repartition(2).rebalance(4).coalesce(1).collect())
        .containsExactly(null, null, "a", null);
  }

  @Test
  void aCountBelowOneIsRefusedAtOnce() {
    Partitioned<Long> rows = divvy.range(0, 10, 2);

    assertThatThrownBy(() -> rows.coalesce(0)).isInstanceOf(BadInputException.class);
    assertThatThrownBy(() -> rows.repartition(-1)).hasMessageContaining("not -1");
    assertThatThrownBy(() -> rows.rebalance(0)).hasMessageContaining("not 0");
    assertThatThrownBy(() -> Target.rows(0)).hasMessageContaining("at least 1");
  }

  @Test
  void aFailureNamesItsStepLineAndPartition() {
    IOException cause = new IOException("no");
    Partitioned<Long> failing =
        divvy
            .range(0, 40, 4)
            .map(
                x -> {
                  if (x == 25) {
                    throw cause;
                  }
                  return x;
                });

    assertThatThrownBy(failing.rebalance(2)::count)
        .isInstanceOf(StepFailedException.class)
        .hasMessageMatching("map at VerbsTest.java:\\d+ failed in partition 2.*")
        .cause()
        .isSameAs(cause);
    assertThat(divvy.range(0, 40, 4).count()).as("the next job").isEqualTo(40);
  }

  private static Iterator<Integer> sum(Iterator<Integer> rows) {
    int sum = 0;
    while (rows.hasNext()) {
      sum += rows.next();
    }
    return List.of(sum).iterator();
  }

  /** One row a letter, with bars between the partitions. */
  private Partitioned<Character> letters(String picture) {
    List<String> partitions = List.of(picture.split("\\|", -1));
    return divvy
        .parallelize(partitions, partitions.size())
        .mapPartitions(word -> word.next().chars().mapToObj(c -> (char) c).iterator());
  }

  private static String spelled(Partitioned<Character> rows) {
    List<String> words = new ArrayList<>();
    for (List<Character> partition : rows.glom().collect()) {
      words.add(String.join("", partition.stream().map(String::valueOf).toList()));
    }
    return String.join("|", words);
  }
}
