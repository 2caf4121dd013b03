package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Doubles;
import dev.divvy.Keyed;
import dev.divvy.Longs;
import dev.divvy.Pair;
import dev.divvy.Target;
import dev.divvy.error.StepFailedException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class NumbersTest extends LibraryTest {
  @Test
  void longsGiveWhatAStreamGives() {
    for (Divvy engine : List.of(divvy, cramped)) {
      Longs squares = engine.longs(-5, 20_000, 3).filter(x -> x % 7 != 0).map(x -> x * x);
      long[] expected =
          LongStream.range(-5, 20_000).filter(x -> x % 7 != 0).map(x -> x * x).toArray();

      assertThat(squares.toArray()).isEqualTo(expected);
      assertThat(squares.rebalance(5).coalesce(2).toArray()).isEqualTo(expected);
      assertThat(squares.repartition(4).map(x -> -x).sum())
          .isEqualTo(-Arrays.stream(expected).sum());
      assertThat(squares.boxed().take(2)).containsExactly(25L, 16L);
    }
  }

  @Test
  void theVerbsMeanTheSame() {
    Longs last = divvy.longs(0, 10, 5).filter(x -> x >= 4);

    assertThat(last.coalesce(2).boxed().partitionSizes()).containsExactly(0L, 6L);
    assertThat(last.repartition(2).toArray()).containsExactly(4, 6, 8, 5, 7, 9);
    assertThat(last.rebalance(Target.rows(3)).boxed().partitionSizes()).containsExactly(3L, 3L);
    assertThat(last.filter(x -> false).toArray()).isEmpty();
    assertThat(divvy.longs(Long.MAX_VALUE - 1, Long.MAX_VALUE, 2).sum())
        .isEqualTo(Long.MAX_VALUE - 1);
  }

  @Test
  void doublesKeepEveryBit() {
    List<Double> odd = List.of(-0.0, Double.NaN, Double.MIN_VALUE, Double.NEGATIVE_INFINITY);
    Doubles numbers = cramped.parallelize(odd, 2).mapToDouble(x -> x);

    assertThat(numbers.repartition(1).boxed().collect()).isEqualTo(odd);
    assertThat(numbers.rebalance(3).filter(Double::isFinite).map(x -> -x).toArray())
        .containsExactly(0.0, -Double.MIN_VALUE);
    assertThat(divvy.longs(1, 5, 2).asDoubles().map(x -> x / 2).coalesce(1).sum()).isEqualTo(5.0);
    assertThat(divvy.parallelize(List.of("a", "bcd")).mapToLong(String::length).sum()).isEqualTo(4);
  }

  @Test
  void aFailureNamesItsStep() {
    assertThatThrownBy(() -> divvy.longs(0, 4, 2).map(x -> 1 / (x - 3)).sum())
        .isInstanceOf(StepFailedException.class)
        .hasMessageContainingAll("map at NumbersTest.java:", "partition 1");
  }

  @Test
  void keysAndResultsMayStopBeingNumbers() {
    List<Object> keys = Arrays.asList(1L, 2L, 1, 1.0, null, "1", 1L, 1, null);
    for (Divvy engine : List.of(divvy, cramped)) {
      Keyed<Object, Object> pairs = engine.parallelize(keys, 1).mapToPair(key -> Pair.of(key, 1L));

      assertThat(pairs.reduceByKey((a, b) -> a + "+" + b).collect())
          .containsExactly(
              Pair.of(1L, "1+1"),
              Pair.of(2L, 1L),
              Pair.of(1, "1+1"),
              Pair.of(1.0, 1L),
              Pair.of(null, "1+1"),
              Pair.of("1", 1L));
    }
  }
}
