package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Pair;
import dev.divvy.peers.Twin.Agreement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random pipelines give what Spark gives. {@code -Dpipelines=N} tries more of them. */
class SameAsSparkTest {
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("pipelines", 200));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aRandomPipeline(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    long budget = random.nextBoolean() ? 1 : 64 << 20;
    try (Divvy divvy = Divvy.builder().memoryBudget(budget).checkSerializable(true).build()) {
      Twin twin = Twin.random(divvy, random, random.nextInt(7));
      assertThat(toCompare(twin.ours().map(Pair::toString).glom().collect(), twin.agreement()))
          .as(twin.recipe())
          .isEqualTo(
              toCompare(twin.theirs().map(Object::toString).glom().collect(), twin.agreement()));
      if (seed % 4 == 0) {
        assertSameActions(twin);
      }
    }
  }

  /** Leaves out of some partitions what need not agree. */
  private static List<List<String>> toCompare(List<List<String>> partitions, Agreement agreement) {
    return switch (agreement) {
      case ORDER -> partitions.stream().map(List::copyOf).toList();
      case PARTITIONS -> partitions.stream().map(rows -> rows.stream().sorted().toList()).toList();
      case ROWS -> List.of(partitions.stream().flatMap(List::stream).sorted().toList());
    };
  }

  private static void assertSameActions(Twin twin) {
    JavaRDD<Long> values = twin.theirs().values();
    assertThat(twin.ours().countByKey())
        .as(twin.recipe())
        .isEqualTo(new HashMap<>(twin.theirs().countByKey()));
    assertThat(twin.ours().values().sortBy(v -> v, false, 3).collect())
        .as(twin.recipe())
        .isEqualTo(new ArrayList<>(values.sortBy(v -> v, false, 3).collect()));
    // A zero that is not neutral counts the partitions.
    long zero = twin.agreement() == Agreement.ROWS ? 0 : 1;
    assertThat(twin.ours().values().fold(zero, Long::sum))
        .as(twin.recipe())
        .isEqualTo(values.fold(zero, Long::sum));
    if (twin.agreement() == Agreement.ORDER) {
      assertThat(twin.ours().values().take(9))
          .as(twin.recipe())
          .containsExactlyElementsOf(values.take(9));
    }
  }

  @Test
  void stringKeysArePlacedAlike() {
    List<String> words =
        new ArrayList<>(IntStream.range(0, 200).mapToObj(i -> "word " + i * i).toList());
    try (Divvy divvy = Divvy.local()) {
      assertThat(
              toCompare(
                  divvy.parallelize(words, 3).keyBy(w -> w).groupByKey(7).keys().glom().collect(),
                  Agreement.PARTITIONS))
          .isEqualTo(
              toCompare(
                  LocalSpark.context()
                      .parallelize(words, 3)
                      .keyBy(w -> w)
                      .groupByKey(7)
                      .keys()
                      .glom()
                      .collect(),
                  Agreement.PARTITIONS));
    }
  }
}
