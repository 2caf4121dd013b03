package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.LocalIterator;
import dev.divvy.Partitioned;
import dev.divvy.error.StepFailedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

class ActionsTest extends LibraryTest {
  @Test
  void takeCrossesEmptyPartitionsAndStopsAtTheEnd() {
    Partitioned<Integer> rows = divvy.parallelize(numbers(100), 50).filter(x -> x % 30 == 29);
    assertThat(rows.count()).isEqualTo(3);
    assertThat(rows.first()).isEqualTo(29);
    assertThat(rows.take(0)).isEmpty();
    assertThat(rows.take(2)).containsExactly(29, 59);
    assertThat(rows.take(Integer.MAX_VALUE)).containsExactly(29, 59, 89);
  }

  @Test
  void firstAndReduceNeedARowWhichMayBeNull() {
    Partitioned<Long> none = divvy.range(0, 0, 3);
    assertThatThrownBy(none::first).isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(() -> none.reduce(Long::sum))
        .isInstanceOf(UnsupportedOperationException.class);
    Partitioned<String> nulls = divvy.parallelize(Arrays.asList(null, null), 3);
    assertThat(nulls.first()).isNull();
    assertThat(nulls.reduce((a, b) -> a)).isNull();
  }

  @Test
  void reduceKeepsTheOrderOfRows() {
    assertThat(divvy.range(0, 10, 13).map(String::valueOf).reduce(String::concat))
        .isEqualTo("0123456789");
  }

  @Test
  void foldUsesItsZeroOnceAPartitionAndOnceMore() {
    assertThat(divvy.parallelize(List.of("a", "b"), 3).fold("-", String::concat))
        .isEqualTo("---a-b");
  }

  @Test
  void aggregateChangesOnlyCopiesOfItsZero() {
    List<Integer> zero = new ArrayList<>();
    List<Integer> all =
        divvy
            .parallelize(numbers(50), 7)
            .aggregate(zero, LibraryTest::append, LibraryTest::appendAll);
    assertThat(all).isEqualTo(numbers(50));
    assertThat(zero).isEmpty();
  }

  @Test
  void foreachVisitsEachRowAndForeachPartitionEachPartition() {
    Queue<Object> seen = new ConcurrentLinkedQueue<>();
    Partitioned<Integer> rows = divvy.parallelize(numbers(2), 3);
    rows.foreach(seen::add);
    rows.foreachPartition(partition -> seen.add(partition.hasNext()));
    assertThat(seen).containsExactlyInAnyOrder(0, 1, false, true, true);
  }

  @Test
  void aLocalIteratorComputesAPartitionWhenItIsReached() {
    Queue<Long> computed = new ConcurrentLinkedQueue<>();
    try (LocalIterator<Long> rows = divvy.range(0, 4, 2).filter(computed::add).toLocalIterator()) {
      assertThat(computed).isEmpty();
      assertThat(List.of(rows.next(), rows.next())).containsExactly(0L, 1L);
      assertThat(computed).containsExactly(0L, 1L);
      assertThat(rows).toIterable().containsExactly(2L, 3L);
      assertThatThrownBy(rows::next).isInstanceOf(NoSuchElementException.class);
    }
  }

  @Test
  void aLocalIteratorShufflesOnceAndCleansUpAtItsEnd() throws IOException {
    Partitioned<Long> dealt = cramped.range(0, 200_000, 3).repartition(2).map(x -> -x);
    List<Long> pulled = new ArrayList<>();
    dealt.toLocalIterator().forEachRemaining(pulled::add);
    assertThat(cramped.lastReport().shuffledRows()).isEqualTo(200_000);
    assertThat(spillFiles()).isEmpty();
    assertThat(pulled).isEqualTo(dealt.collect());
  }

  @Test
  void aClosedLocalIteratorHasNoMoreRowsAndNoSpillFile() throws IOException {
    Partitioned<Long> dealt = cramped.range(0, 1_000, 3).repartition(2);
    LocalIterator<Long> begun = dealt.toLocalIterator();
    LocalIterator<Long> untouched = dealt.toLocalIterator();
    assertThat(begun.next()).isZero();
    begun.close();
    untouched.close();
    assertThat(begun).isExhausted();
    assertThat(untouched).isExhausted();
    assertThat(spillFiles()).isEmpty();
  }

  @Test
  void aFailedLocalIteratorNeverLooksFinished() {
    LocalIterator<Long> rows = divvy.range(0, 2, 2).map(x -> 1 / (1 - x)).toLocalIterator();
    assertThat(rows.next()).isEqualTo(1);
    assertThatThrownBy(rows::hasNext).isInstanceOf(StepFailedException.class);
    assertThatThrownBy(rows::hasNext).isInstanceOf(StepFailedException.class);
  }

  @Test
  void threadsMayShareAnEngineAndACache() {
    Partitioned<Long> shared = cramped.range(0, 5_000, 5).repartition(3).cache();
    List<CompletableFuture<Long>> counts =
        numbers(4).stream()
            .map(i -> CompletableFuture.supplyAsync(() -> shared.distinct().count()))
            .toList();
    assertThat(counts).map(CompletableFuture::join).containsOnly(5_000L);
  }

  @Test
  void anActionIsRefusedInsideAFunctionAndAfterClose() {
    Partitioned<Long> rows = divvy.range(0, 4, 2);
    assertThatThrownBy(() -> rows.map(x -> rows.count()).collect())
        .hasMessageContaining("an action cannot run inside");
    divvy.close();
    assertThatThrownBy(rows::count).hasMessage("this Divvy has been closed");
  }
}
