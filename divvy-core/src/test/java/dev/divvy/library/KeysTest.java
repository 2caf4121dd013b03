package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Partitioner;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeysTest extends LibraryTest {
  private record Shift(DayOfWeek day, int number) {}

  @SuppressWarnings("ArrayRecordComponent") // Its own equals is of no use, which is the point.
  private record Digest(byte[] bytes) {}

  /** Many of these share each hash. */
  private record Clumsy(int number) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Clumsy clumsy && clumsy.number == number;
    }

    @Override
    public int hashCode() {
      return number % 50;
    }
  }

  private record Name(String text) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Name name && name.text.equalsIgnoreCase(text);
    }

    @Override
    public int hashCode() {
      return text.toLowerCase(Locale.ROOT).hashCode();
    }
  }

  /** Each makes a fresh key for a number. */
  static Stream<Named<IntFunction<Object>>> kinds() {
    return Stream.of(
        named("strings and null", i -> i == 0 ? null : "key " + i),
        named("byte[]", i -> new byte[] {(byte) i, (byte) (i >> 8)}),
        named("int[]", i -> new int[] {i}),
        named("nested arrays", i -> new String[][] {{"" + i}, null}),
        named("records of enums", i -> new Shift(DayOfWeek.of(i % 7 + 1), i / 7)),
        named("records of arrays", i -> new Digest(new byte[] {(byte) i, (byte) (i >> 8)})),
        named("lists of arrays", i -> List.of(new long[] {i})),
        named("pairs with null", i -> Pair.of(null, Optional.of(i))),
        named("sets and maps", i -> Map.of(Set.of(i, DayOfWeek.MONDAY), 1)),
        named("colliding hashes", Clumsy::new));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void keysAreComparedByContentWhetherSpilledOrNot(IntFunction<Object> key) {
    assertThat(List.of(divvy, cramped))
        .allSatisfy(
            engine -> {
              Keyed<Object, Integer> ones =
                  engine
                      .parallelize(numbers(1_500), 2)
                      .mapToPair(i -> Pair.of(key.apply(i % 500), 1));
              Keyed<Object, Integer> sums = ones.reduceByKey(Integer::sum);
              assertThat(sums.values().collect()).hasSize(500).containsOnly(3);
              assertThat(ones.join(sums).count()).isEqualTo(1_500);
              assertThat(ones.broadcastJoin(sums).count()).isEqualTo(1_500);
            });
  }

  @Test
  void enumKeysMakeOneGroupEach() {
    assertThat(cramped.parallelize(numbers(70), 3).keyBy(i -> DayOfWeek.of(i % 7 + 1)).countByKey())
        .containsOnlyKeys(DayOfWeek.values())
        .allSatisfy((day, count) -> assertThat(count).isEqualTo(10));
  }

  @Test
  void aKeyWithItsOwnEqualsIsTakenAtItsWord() {
    List<Object> keys =
        Arrays.asList(
            new Name("Ada"), new Name("ADA"), List.of(1), new ArrayList<>(List.of(1)), 1, 1L);
    assertThat(divvy.parallelize(keys, 4).distinct().collect())
        .containsExactlyInAnyOrder(new Name("ada"), List.of(1), 1, 1L);
  }

  /** These figures must not change from one JVM to the next, as those of hashCode would. */
  @Test
  void placementDoesNotDependOnIdentity() {
    assertThat(List.of(DayOfWeek.MONDAY, new int[] {1, 2}, new Shift(DayOfWeek.FRIDAY, 3)))
        .map(Partitioner.hash(1_000)::getPartition)
        .containsExactly(8, 689, 420);
  }
}
