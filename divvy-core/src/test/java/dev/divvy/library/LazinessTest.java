package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Keyed;
import dev.divvy.Partitioned;
import dev.divvy.Target;
import dev.divvy.error.StepFailedException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When functions run, and how often. */
class LazinessTest extends LibraryTest {
  private final AtomicLong calls = new AtomicLong();

  private Partitioned<Long> counted(Partitioned<Long> rows) {
    return rows.filter(x -> calls.incrementAndGet() > 0);
  }

  @Test
  void nothingRunsBeforeAnAction() {
    Keyed<Long, Long> pairs =
        counted(divvy.range(0, 100, 4))
            .sortBy(x -> -x)
            .distinct()
            .rebalance(3)
            .zipWithIndex()
            .cache();
    Partitioned<?> result =
        pairs
            .join(pairs.sortByKey())
            .broadcastJoin(pairs)
            .repartition(5, pair -> pair.key())
            .glom();
    assertThat(result.getNumPartitions()).isEqualTo(5);
    assertThat(result.explain()).contains("broadcastJoin");
    assertThat(calls).hasValue(0);
    assertThatThrownBy(divvy::lastReport).hasMessage("no action has run yet");
  }

  @Test
  void getNumPartitionsRunsAJobWhereItMustMeasure() {
    assertThat(counted(divvy.range(0, 100, 4)).rebalance(Target.rows(10)).getNumPartitions())
        .isEqualTo(10);
    assertThat(calls).hasValue(100);
  }

  @Test
  void whatLooksAtItsInputFirstStillRunsItOnce() {
    Partitioned<Long> rows = counted(cramped.range(0, 100, 4));
    assertThat(List.of(rows.sortBy(x -> x), rows.zipWithIndex(), rows.repartition(3, x -> x % 7)))
        .allSatisfy(
            result -> {
              assertThat(result.count()).isEqualTo(100);
              assertThat(calls.getAndSet(0)).isEqualTo(100);
            });
  }

  @Test
  void takeStopsInsideTheFirstPartition() {
    assertThat(counted(divvy.range(0, 1_000_000_000_000L, 8)).take(5)).hasSize(5);
    assertThat(calls).hasValueLessThan(10);
  }

  @Test
  void takeEndsAnEndlessPartition() {
    Partitioned<Long> endless =
        divvy.range(0, 1, 1).flatMap(x -> Stream.iterate(x, y -> y + 1).iterator());
    assertThat(endless.map(x -> -x).batches(2).coalesce(1).take(2))
        .hasToString("[[0, -1], [-2, -3]]");
  }

  @Test
  void takeIsNotFailedByARowThatItDoesNotNeed() {
    Partitioned<Long> rows = divvy.range(0, 10, 1);
    assertThat(
            List.of(
                rows.map(x -> 12 / (4 - x)),
                rows.flatMap(x -> List.of(12 / (4 - x)).iterator()),
                rows.map(x -> 12 / (4 - x)).mapPartitions(same -> same)))
        .allSatisfy(
            quotients -> {
              assertThat(quotients.take(4)).containsExactly(3L, 4L, 6L, 12L);
              assertThatThrownBy(() -> quotients.take(5)).isInstanceOf(StepFailedException.class);
            });
  }

  @Test
  void aCacheIsFilledOnceAndUnpersistEmptiesIt() throws IOException {
    Partitioned<Long> cached = counted(cramped.range(0, 100, 4)).repartition(3).cache();
    Partitioned<Long> derived = cached.map(x -> x + 1);
    List<List<Long>> partitions = cached.glom().collect();
    assertThat(derived.reduce(Long::sum)).isEqualTo(5_050);
    assertThat(cached.cache().glom().collect()).isEqualTo(partitions);
    assertThat(calls).hasValue(100);

    cached.unpersist().unpersist();
    assertThat(spillFiles()).isEmpty();
    assertThat(derived.reduce(Long::sum)).isEqualTo(5_050);
    assertThat(cached.glom().collect()).isEqualTo(partitions);
    assertThat(calls).hasValue(300);
  }

  @Test
  void aCacheThatFailedToFillKeepsNothingAndIsTriedAgain() throws IOException {
    AtomicBoolean broken = new AtomicBoolean(true);
    Partitioned<Long> cached =
        cramped.range(0, 100, 1).map(x -> broken.get() ? x / (99 - x) : x).cache();
    assertThatThrownBy(cached::count).isInstanceOf(StepFailedException.class);
    assertThat(spillFiles()).isEmpty();
    broken.set(false);
    assertThat(cached.reduce(Long::sum)).isEqualTo(4_950);
  }
}
