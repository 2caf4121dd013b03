package dev.divvy.benchmarks.engine;

import static dev.divvy.benchmarks.engine.Workload.FOUR;
import static dev.divvy.benchmarks.engine.Workload.KEYS;
import static dev.divvy.benchmarks.engine.Workload.NEW_PARTITIONS;
import static dev.divvy.benchmarks.engine.Workload.PARTITIONS;
import static dev.divvy.benchmarks.engine.Workload.mix;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The jobs on the JDK's parallel streams, which hold everything in memory. Rows are boxed, as in
 * the other engines, and a collector stands for a shuffle.
 */
final class StreamsEngine implements Engine {
  public static void main(String[] args) {
    Timing.print(new StreamsEngine(), args);
  }

  @Override
  public List<Long> run(Workload job, int rows) {
    return switch (job) {
      case COLLECT -> range(rows).map(x -> x * x).toList();
      case PRIMITIVE ->
          Engine.viewOf(LongStream.range(0, rows).parallel().map(x -> x * x).toArray());
      case REPARTITION ->
          sum(
              range(rows).collect(groupingBy(x -> x % NEW_PARTITIONS)).values().parallelStream()
                  .flatMap(List::stream));
      case REDUCE_BY_KEY -> sum(reduced(range(rows), KEYS));
      case JOIN -> sum(joined(Workload.joinRows(rows)));
      case FOUR_ROWS -> sum(reduced(FOUR.parallelStream(), 2));
      case MAP -> sum(range(rows).map(x -> x * x));
      case MAP_PARTITIONS -> sum(range(PARTITIONS).flatMap(index -> squares(index, rows)));
    };
  }

  private static Stream<Long> range(long rows) {
    return LongStream.range(0, rows).parallel().boxed();
  }

  private static Stream<Long> reduced(Stream<Long> numbers, int keys) {
    return numbers.collect(toMap(x -> x % keys, x -> x, Long::sum)).entrySet().parallelStream()
        .map(pair -> mix(pair.getKey(), pair.getValue()));
  }

  private static Stream<Long> joined(long rows) {
    Map<Long, List<Long>> right = range(rows).collect(groupingBy(x -> rows - 1 - x));
    return range(rows)
        .flatMap(x -> right.getOrDefault(x, List.of()).stream().map(match -> mix(x, match)));
  }

  private static Stream<Long> squares(long partition, int rows) {
    long start = partition * rows / PARTITIONS;
    long end = (partition + 1) * rows / PARTITIONS;
    Iterator<Long> squares = new Squaring(LongStream.range(start, end).iterator());
    return Stream.generate(squares::next).limit(end - start);
  }

  private static List<Long> sum(Stream<Long> numbers) {
    return List.of(numbers.reduce(0L, Long::sum));
  }
}
