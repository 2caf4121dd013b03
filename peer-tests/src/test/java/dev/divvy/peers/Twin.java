package dev.divvy.peers;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Partitioner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import scala.Tuple2;

/**
 * One random pipeline, built in Divvy and in Spark.
 *
 * @param recipe its steps, for the message of a failure
 */
record Twin(
    Keyed<Integer, Long> ours,
    JavaPairRDD<Integer, Long> theirs,
    Agreement agreement,
    String recipe) {

  /** What the two must have in common. Each includes those before it. */
  enum Agreement {
    ROWS,
    PARTITIONS,
    ORDER
  }

  enum Step {
    MAP,
    FILTER,
    FLAT_MAP,
    MAP_VALUES,
    MAP_PARTITIONS,
    ZIP_WITH_INDEX,
    COALESCE,
    UNION,
    REPARTITION,
    REBALANCE,
    PARTITION_BY,
    DISTINCT,
    SORT,
    REDUCE,
    AGGREGATE,
    GROUP,
    COGROUP,
    JOIN,
    BROADCAST_JOIN,
    LEFT_JOIN,
    RIGHT_JOIN,
    FULL_JOIN
  }

  private static final Set<Step> NARROW = EnumSet.range(Step.MAP, Step.UNION);

  /** A source and some steps, of which a random share at the start are narrow. */
  static Twin random(Divvy divvy, Random random, int steps) {
    Twin twin = source(divvy, random);
    for (int left = steps, wide = random.nextInt(steps + 1); left > 0; left--) {
      List<Step> choices = List.copyOf(left > wide ? NARROW : EnumSet.allOf(Step.class));
      Step step = choices.get(random.nextInt(choices.size()));
      int n = 1 + random.nextInt(7);
      Twin other = random(divvy, random, random.nextInt(Math.min(2, steps)));
      twin = twin.then(step, n, other);
    }
    return twin;
  }

  private static Twin source(Divvy divvy, Random random) {
    int rows = random.nextInt(4) == 0 ? random.nextInt(4) : random.nextInt(150);
    int count = 1 + random.nextInt(9);
    String shape = "(" + rows + " rows, " + count + ")";
    if (random.nextBoolean()) {
      long start = random.nextInt(100) - 50L;
      return new Twin(
          divvy.range(start, start + rows, count).keyBy(Twin::keyOf),
          LocalSpark.context()
              .sc()
              .range(start, start + rows, 1, count)
              .toJavaRDD()
              .map(x -> (Long) x)
              .keyBy(Twin::keyOf),
          Agreement.ORDER,
          "range" + shape);
    }
    List<Long> values = new ArrayList<>(random.longs(rows, -60, 60).boxed().toList());
    return new Twin(
        divvy.parallelize(values, count).keyBy(Twin::keyOf),
        LocalSpark.context().parallelize(values, count).keyBy(Twin::keyOf),
        Agreement.ORDER,
        "parallelize" + shape);
  }

  private Twin then(Step step, int n, Twin other) {
    Twin next = NARROW.contains(step) ? narrow(step, n, other) : wide(step, n, other);
    return new Twin(
        next.ours, next.theirs, next.agreement, recipe + ", " + step + " " + n + next.recipe);
  }

  private Twin narrow(Step step, int n, Twin other) {
    // Where the two may hold other rows in a partition, a step that depends on that is left out.
    Twin skipped = new Twin(ours, theirs, agreement, " (skipped)");
    return switch (step) {
      case MAP ->
          agreeing(
              agreement,
              ours.mapToPair(p -> Pair.of(keyOf(p._2() * n), p._2() + n)),
              theirs.mapToPair(p -> new Tuple2<>(keyOf(p._2() * n), p._2() + n)));
      case FILTER ->
          agreeing(agreement, ours.filter(p -> p._2() % 8 < n), theirs.filter(p -> p._2() % 8 < n));
      case FLAT_MAP ->
          agreeing(
              agreement,
              ours.flatMapToPair(p -> copies(p._2(), p)),
              theirs.flatMapToPair(p -> copies(p._2(), p)));
      case MAP_VALUES ->
          agreeing(agreement, ours.mapValues(v -> v / n), theirs.mapValues(v -> v / n));
      case MAP_PARTITIONS ->
          agreement == Agreement.ROWS
              ? skipped
              : agreeing(
                  agreement,
                  ours.values().mapPartitionsWithIndex(Twin::shifted, false).keyBy(Twin::keyOf),
                  theirs.values().mapPartitionsWithIndex(Twin::shifted, false).keyBy(Twin::keyOf));
      case ZIP_WITH_INDEX ->
          agreement != Agreement.ORDER
              ? skipped
              : agreeing(agreement, ours.keys().zipWithIndex(), theirs.keys().zipWithIndex());
      case COALESCE -> agreeing(untilShuffled(this), ours.coalesce(n), theirs.coalesce(n));
      case UNION ->
          with(
              other,
              agreeing(untilShuffled(other), ours.union(other.ours), theirs.union(other.theirs)));
      default -> throw new IllegalArgumentException(step + " is not narrow");
    };
  }

  /** After a shuffle, Spark's coalesce goes by locality, and its union by partitioners. */
  private Agreement untilShuffled(Twin other) {
    return agreement == Agreement.ORDER && other.agreement == Agreement.ORDER
        ? Agreement.ORDER
        : Agreement.ROWS;
  }

  private Twin wide(Step step, int n, Twin other) {
    return switch (step) {
      case REPARTITION -> agreeing(Agreement.ROWS, ours.repartition(n), theirs.repartition(n));
      case REBALANCE -> agreeing(Agreement.ROWS, ours.rebalance(n).cache(), theirs);
      case DISTINCT -> agreeing(Agreement.ROWS, ours.distinct(), theirs.distinct());
      case SORT ->
          agreeing(
              Agreement.ROWS,
              ours.sortBy(Pair::value, n % 2 == 0, n),
              theirs.map(p -> p).sortBy(Tuple2::_2, n % 2 == 0, n).mapToPair(p -> p));
      case PARTITION_BY ->
          hashed(ours.partitionBy(Partitioner.hash(n)), theirs.partitionBy(new HashPartitioner(n)));
      case REDUCE -> hashed(ours.reduceByKey(Long::sum, n), theirs.reduceByKey(Long::sum, n));
      case AGGREGATE ->
          hashed(
              ours.aggregateByKey(0L, n, (sum, v) -> sum + v * v, Long::sum),
              theirs.aggregateByKey(0L, n, (sum, v) -> sum + v * v, Long::sum));
      case GROUP ->
          hashed(
              ours.groupByKey(n).mapValues(Twin::digest),
              theirs.groupByKey(n).mapValues(Twin::digest));
      default -> with(other, joined(step, n, other));
    };
  }

  private Twin joined(Step step, int n, Twin other) {
    return switch (step) {
      case COGROUP ->
          hashed(
              ours.cogroup(other.ours, n).mapValues(p -> mix(digest(p._1()), digest(p._2()))),
              theirs.cogroup(other.theirs, n).mapValues(p -> mix(digest(p._1()), digest(p._2()))));
      case JOIN ->
          agreeing(
              Agreement.ROWS,
              ours.join(other.ours).mapValues(p -> mix(p._1(), p._2())),
              theirs.join(other.theirs).mapValues(p -> mix(p._1(), p._2())));
      case BROADCAST_JOIN ->
          agreeing(
              Agreement.ROWS,
              ours.broadcastJoin(other.ours).mapValues(p -> mix(p._2(), p._1())),
              other.theirs.join(theirs).mapValues(p -> mix(p._1(), p._2())));
      case LEFT_JOIN ->
          hashed(
              ours.leftOuterJoin(other.ours, n).mapValues(p -> mix(p._1(), p._2().orElse(-99L))),
              theirs.leftOuterJoin(other.theirs, n).mapValues(p -> mix(p._1(), p._2().or(-99L))));
      case RIGHT_JOIN ->
          hashed(
              ours.rightOuterJoin(other.ours, n).mapValues(p -> mix(p._1().orElse(-99L), p._2())),
              theirs.rightOuterJoin(other.theirs, n).mapValues(p -> mix(p._1().or(-99L), p._2())));
      case FULL_JOIN ->
          hashed(
              ours.fullOuterJoin(other.ours, n)
                  .mapValues(p -> mix(p._1().orElse(-98L), p._2().orElse(-99L))),
              theirs
                  .fullOuterJoin(other.theirs, n)
                  .mapValues(p -> mix(p._1().or(-98L), p._2().or(-99L))));
      default -> throw new IllegalArgumentException(step + " is no join");
    };
  }

  private static Twin agreeing(
      Agreement agreement, Keyed<Integer, Long> ours, JavaPairRDD<Integer, Long> theirs) {
    return new Twin(ours, theirs, agreement, "");
  }

  private static Twin hashed(Keyed<Integer, Long> ours, JavaPairRDD<Integer, Long> theirs) {
    return agreeing(Agreement.PARTITIONS, ours, theirs);
  }

  private static Twin with(Twin other, Twin result) {
    return new Twin(result.ours, result.theirs, result.agreement, " with [" + other.recipe + "]");
  }

  /** Keys may be negative or null. */
  private static Integer keyOf(long value) {
    return value % 29 == 7 ? null : (Integer) (int) (value % 29);
  }

  private static <T> Iterator<T> copies(long value, T row) {
    return Collections.nCopies(Math.floorMod(value, 3), row).iterator();
  }

  /** Adds the partition's index to each value, and then one row with their number. */
  private static Iterator<Long> shifted(int index, Iterator<Long> values) {
    List<Long> all = new ArrayList<>();
    values.forEachRemaining(value -> all.add(value + index));
    all.add((long) all.size());
    return all.iterator();
  }

  /** Depends on which values there are, and not on their order. */
  private static long digest(Iterable<Long> values) {
    long digest = 0;
    for (long value : values) {
      digest += mix(value * value, value) + 1;
    }
    return digest;
  }

  private static long mix(long a, long b) {
    return 31 * a + b;
  }
}
