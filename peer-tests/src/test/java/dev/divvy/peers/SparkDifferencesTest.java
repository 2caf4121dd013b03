package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Partitioned;
import dev.divvy.Partitioner;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Both sides of the differences in docs/reference/library.md, so that the page stays true. */
class SparkDifferencesTest {
  private static final List<Integer> ROWS = new ArrayList<>(List.of(1, 2, 3, 4));

  private final Divvy divvy = Divvy.local();
  private final Partitioned<Integer> ours = divvy.parallelize(ROWS, 40);
  private final JavaRDD<Integer> theirs = LocalSpark.context().parallelize(ROWS, 40);

  @AfterEach
  void close() {
    divvy.close();
  }

  @Test
  void aSortMakesTheCountAskedForAndRemembersNoPartitioner() {
    Keyed<Integer, Integer> sorted = ours.keyBy(x -> x).sortByKey(true, 9);
    JavaPairRDD<Integer, Integer> inSpark = theirs.keyBy(x -> x).sortByKey(true, 9);
    assertThat(sorted.getNumPartitions()).isEqualTo(9);
    assertThat(inSpark.getNumPartitions()).isLessThan(9);
    assertThat(sorted.partitioner()).isEmpty();
    assertThat(inSpark.partitioner().isPresent()).isTrue();
  }

  @Test
  void aUnionNeverMergesPartitions() {
    Keyed<Integer, Integer> placed = ours.keyBy(x -> x).partitionBy(Partitioner.hash(2));
    JavaPairRDD<Integer, Integer> inSpark =
        theirs.keyBy(x -> x).partitionBy(new HashPartitioner(2));
    assertThat(placed.union(placed).getNumPartitions()).isEqualTo(4);
    assertThat(inSpark.union(inSpark).getNumPartitions()).isEqualTo(2);
  }

  @Test
  void aJoinUsesAPartitionerThatASideHasHoweverNarrow() {
    assertThat(ours.keyBy(x -> x).groupByKey(2).join(ours.keyBy(x -> x)).getNumPartitions())
        .isEqualTo(2);
    assertThat(theirs.keyBy(x -> x).groupByKey(2).join(theirs.keyBy(x -> x)).getNumPartitions())
        .isEqualTo(40);
  }

  @Test
  void arraysMayBeKeys() {
    assertThat(ours.keyBy(x -> new int[] {x % 2}).reduceByKey(Integer::sum).count()).isEqualTo(2);
    assertThat(theirs.coalesce(1).keyBy(x -> new int[] {x % 2}).reduceByKey(Integer::sum).count())
        .isEqualTo(4);
  }

  @Test
  void aNullMatchOfAnOuterJoinIsEmpty() {
    Keyed<Integer, Object> nulls = ours.keyBy(x -> x).mapValues(x -> null);
    JavaPairRDD<Integer, Object> inSpark = theirs.coalesce(1).keyBy(x -> x).mapValues(x -> null);
    assertThat(nulls.leftOuterJoin(nulls).values().first().value()).isEmpty();
    assertThatThrownBy(() -> inSpark.leftOuterJoin(inSpark).count())
        .isInstanceOf(SparkException.class);
  }
}
