package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterProperty;

class RepartitionByKeyTest {
  private final Divvy divvy = Divvy.builder().threads(2).build();

  @AfterProperty
  void close() {
    divvy.close();
  }

  @Property(seed = "3", tries = 150)
  void theFullestPartitionIsAsLightAsWholeKeysAllow(
      @ForAll @Size(max = 7) List<@IntRange(min = 1, max = 20) Integer> rowsOfKey,
      @ForAll @IntRange(min = 1, max = 4) int count) {
    List<Integer> keys = new ArrayList<>();
    for (int key = 0; key < rowsOfKey.size(); key++) {
      keys.addAll(Collections.nCopies(rowsOfKey.get(key), key));
    }
    Collections.shuffle(keys, new Random(keys.size()));
    Partitioned<Pair<Integer, Long>> rows = divvy.parallelize(keys, 3).zipWithIndex();

    List<List<Pair<Integer, Long>>> partitions =
        rows.repartition(count, Pair::key).glom().collect();

    assertThat(partitions).hasSize(count);
    assertThat(partitions.stream().flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(rows.collect());
    assertThat(partitions.stream().flatMap(part -> part.stream().map(Pair::key).distinct()))
        .doesNotHaveDuplicates();
    assertThat(partitions).allSatisfy(part -> assertThat(part).map(Pair::value).isSorted());
    assertThat(partitions.stream().mapToInt(List::size).max())
        .hasValue(leastFullest(rowsOfKey, new int[count]));
  }

  /** Tries every partition for every key. */
  private static int leastFullest(List<Integer> sizes, int[] loads) {
    if (sizes.isEmpty()) {
      return Arrays.stream(loads).max().orElseThrow();
    }
    int best = Integer.MAX_VALUE;
    for (int i = 0; i < loads.length; i++) {
      loads[i] += sizes.get(0);
      best = Math.min(best, leastFullest(sizes.subList(1, sizes.size()), loads));
      loads[i] -= sizes.get(0);
    }
    return best;
  }

  /** The first input has too many keys to count each alone, and the last has one. */
  @Example
  void manyKeysAndOneHotOneStayWholeAndEven() {
    Partitioned<Long> keys = divvy.range(0, 80_000, 5).map(x -> x < 64_000 ? x % 32_000 : -1);
    Partitioned<Long> packed = keys.repartition(4, key -> key);
    assertThat(packed.partitionSizes())
        .allSatisfy(size -> assertThat(size).isBetween(19_990L, 20_010L));
    assertThat(packed.glom().map(part -> part.stream().distinct().count()).reduce(Long::sum))
        .isEqualTo(32_001);
  }
}
