package dev.divvy.internal.layout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.layout.Strategy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Holds the layouts to a search of every possibility, on inputs small enough for that. */
class LayoutTest {
  @Property(seed = "1", tries = 3000)
  void aCountIsMetEvenlyInTheCheapestWay(
      @ForAll("partitions") long[] rows,
      @ForAll @IntRange(min = 1, max = 9) int count,
      @ForAll("tolerances") int percent) {
    Problem problem = Problem.ofRows(rows, Long.MAX_VALUE, percent);

    Layout layout =
        Layout.rebalance(rows, PrefixWeights.ROWS, problem.goal(Goal.Unit.PARTITIONS, count));

    int[] cuts = problem.cutsOf(layout);
    assertThat(layout.outputs()).hasSize(count);
    assertThat(problem.isEven(cuts)).as("even at %s", Arrays.toString(cuts)).isTrue();
    assertThat(Arrays.stream(layout.outputRows(rows)).filter(size -> size == 0))
        .hasSize(Math.max(0, count - problem.total()));
    if (count <= problem.total()) {
      assertThat(layout.strategy()).isEqualTo(problem.cheapest(count));
    }
  }

  @Property(seed = "2", tries = 2000)
  void aRowCeilingIsMetWithTheFewestEvenPartitions(
      @ForAll("partitions") long[] rows,
      @ForAll @IntRange(min = 1, max = 40) int ceiling,
      @ForAll("tolerances") int percent) {
    Problem problem = Problem.ofRows(rows, ceiling, percent);

    Layout layout =
        Layout.rebalance(rows, PrefixWeights.ROWS, problem.goal(Goal.Unit.ROWS, ceiling));

    assertFewestAndCheapest(problem, layout);
    assertThat(problem.isEven(problem.cutsOf(layout))).isTrue();
  }

  @Property(seed = "3", tries = 3000)
  void aByteCeilingIsMetWithTheFewestPartitions(
      @ForAll("weighedRows") List<List<Long>> bytes,
      @ForAll @IntRange(min = 20, max = 150) int ceiling,
      @ForAll("tolerances") int percent) {
    Problem problem = Problem.ofBytes(bytes, ceiling, percent);

    assertFewestAndCheapest(problem, problem.solveByBytes());
  }

  @Property(seed = "4", tries = 200)
  void rowsThatAreSmallBesideTheCeilingAreCutEvenlyByBytes(
      @ForAll("manyWeighedRows") List<List<Long>> bytes,
      @ForAll @IntRange(min = 1000, max = 3000) int ceiling) {
    Problem problem = Problem.ofBytes(bytes, ceiling, 10);

    int[] cuts = problem.cutsOf(problem.solveByBytes());

    assertThat(problem.fits(cuts)).isTrue();
    assertThat(problem.isEven(cuts)).as("even at %s", Arrays.toString(cuts)).isTrue();
  }

  @Property(seed = "5", tries = 1000)
  void onlyARowThatIsTooLargeByItselfPassesTheCeiling(
      @ForAll("weighedRows") List<List<Long>> bytes,
      @ForAll @IntRange(min = 1, max = 19) int ceiling) {
    Problem problem = Problem.ofBytes(bytes, ceiling, 10);

    int[] cuts = problem.cutsOf(problem.solveByBytes());

    assertThat(cuts).hasSize(problem.fewest() + 1);
    assertThat(problem.fits(cuts)).isTrue();
  }

  @Property(seed = "6", tries = 300)
  void coalesceJoinsNeighboursBySparksFormula(
      @ForAll @IntRange(min = 1, max = 50) int partitions,
      @ForAll @IntRange(min = 1, max = 60) int wanted) {
    int count = Math.min(partitions, wanted);

    List<List<Slice>> outputs = Layout.coalesce(partitions, wanted).outputs();

    assertThat(outputs).hasSize(count);
    for (int i = 0; i < count; i++) {
      assertThat(outputs.get(i))
          .isEqualTo(
              IntStream.range(i * partitions / count, (i + 1) * partitions / count)
                  .mapToObj(Slice::whole)
                  .toList());
    }
  }

  private static void assertFewestAndCheapest(Problem problem, Layout layout) {
    int[] cuts = problem.cutsOf(layout);
    assertThat(layout.outputs()).hasSize(problem.fewest());
    assertThat(problem.fits(cuts)).as("under the ceiling at %s", Arrays.toString(cuts)).isTrue();
    if (problem.total() > 0) {
      assertThat(cuts).doesNotHaveDuplicates();
      assertThat(layout.strategy()).isEqualTo(problem.cheapest(problem.fewest()));
      assertThat(layout.strategy() == Strategy.CUT || problem.isEven(cuts)).isTrue();
    }
  }

  /** Empty and alike partitions are common, so that each strategy is often the right one. */
  @Provide
  Arbitrary<long[]> partitions() {
    return Arbitraries.oneOf(
            Arbitraries.just(0L),
            Arbitraries.longs().between(0, 3),
            Arbitraries.longs().between(9, 11),
            Arbitraries.longs().between(0, 30))
        .array(long[].class)
        .ofMinSize(1)
        .ofMaxSize(9);
  }

  @Provide
  Arbitrary<Integer> tolerances() {
    return Arbitraries.of(0, 5, 10, 25, 50, 100);
  }

  @Provide
  Arbitrary<List<List<Long>>> weighedRows() {
    return Arbitraries.longs().between(1, 20).list().ofMaxSize(5).list().ofMinSize(1).ofMaxSize(8);
  }

  @Provide
  Arbitrary<List<List<Long>>> manyWeighedRows() {
    return Arbitraries.longs()
        .between(1, 20)
        .list()
        .ofMaxSize(400)
        .list()
        .ofMinSize(1)
        .ofMaxSize(8);
  }

  /** Partitions and a target. A cut is a position among all rows, laid end to end. */
  private static final class Problem implements PrefixWeights {
    private final long[] rows;
    private final long[] weights;
    private final long ceiling;
    private final int percent;

    private Problem(long[] rows, long[] weights, long ceiling, int percent) {
      this.rows = rows;
      this.weights = weights;
      this.ceiling = ceiling;
      this.percent = percent;
    }

    static Problem ofRows(long[] rows, long ceiling, int percent) {
      long[] ones = LongStream.generate(() -> 1).limit(Arrays.stream(rows).sum()).toArray();
      return new Problem(rows, ones, ceiling, percent);
    }

    static Problem ofBytes(List<List<Long>> bytes, long ceiling, int percent) {
      return new Problem(
          bytes.stream().mapToLong(List::size).toArray(),
          bytes.stream().flatMap(List::stream).mapToLong(Long::longValue).toArray(),
          ceiling,
          percent);
    }

    Goal goal(Goal.Unit unit, long amount) {
      return new Goal(unit, amount, percent / 100.0);
    }

    Layout solveByBytes() {
      return Layout.rebalance(rows, this, goal(Goal.Unit.BYTES, ceiling));
    }

    int total() {
      return weights.length;
    }

    private int startOf(int partition) {
      return (int) Arrays.stream(rows, 0, partition).sum();
    }

    private long weight(int from, int to) {
      return Arrays.stream(weights, from, to).sum();
    }

    @Override
    public long weightBefore(long row) {
      return weight(0, (int) row);
    }

    @Override
    public long rowsWithin(long weight) {
      int row = 0;
      for (long left = weight; row < total() && weights[row] <= left; row++) {
        left -= weights[row];
      }
      return row;
    }

    /** Also checks that the layout has every row once and in order, and splits only to cut. */
    int[] cutsOf(Layout layout) {
      int[] cuts = new int[layout.outputs().size() + 1];
      long next = 0;
      for (int i = 1; i < cuts.length; i++) {
        for (Slice slice : layout.outputs().get(i - 1)) {
          assertThat(startOf(slice.partition()) + slice.from()).isEqualTo(next);
          assertThat(slice.isWhole() || layout.strategy() == Strategy.CUT).isTrue();
          next += Math.min(slice.to(), rows[slice.partition()]) - slice.from();
        }
        cuts[i] = (int) next;
      }
      assertThat(next).isEqualTo(total());
      return cuts;
    }

    private boolean fits(int from, int to) {
      return to - from == 1 || weight(from, to) <= ceiling;
    }

    boolean fits(int[] cuts) {
      return IntStream.range(1, cuts.length).allMatch(i -> fits(cuts[i - 1], cuts[i]));
    }

    boolean isEven(int[] cuts) {
      int count = cuts.length - 1;
      long all = weight(0, total());
      LongSummaryStatistics sizes =
          IntStream.range(0, count).mapToLong(i -> cuts[i + 1] - cuts[i]).summaryStatistics();
      return sizes.getMax() - sizes.getMin() <= 1
          || IntStream.range(0, count)
              .mapToLong(i -> weight(cuts[i], cuts[i + 1]))
              .allMatch(weight -> 100 * Math.abs(weight * count - all) <= percent * all);
    }

    /** Tries every last partition of every prefix. */
    int fewest() {
      int[] fewest = new int[total() + 1];
      for (int to = 1; to <= total(); to++) {
        fewest[to] = Integer.MAX_VALUE;
        for (int from = to - 1; from >= 0 && fits(from, to); from--) {
          fewest[to] = Math.min(fewest[to], fewest[from] + 1);
        }
      }
      return Math.max(1, fewest[total()]);
    }

    Strategy cheapest(int count) {
      int[] borders = IntStream.range(1, rows.length).map(this::startOf).toArray();
      if (!hasSolutionAmong(borders, count)) {
        return Strategy.CUT;
      }
      return count == rows.length ? Strategy.KEEP : Strategy.MERGE;
    }

    /** Tries every subset of the places as the cuts between {@code count} partitions. */
    private boolean hasSolutionAmong(int[] places, int count) {
      for (int subset = 0; subset < 1 << places.length; subset++) {
        if (Integer.bitCount(subset) == count - 1) {
          List<Integer> chosen = new ArrayList<>(List.of(0));
          for (int i = 0; i < places.length; i++) {
            if ((subset >> i & 1) == 1) {
              chosen.add(places[i]);
            }
          }
          chosen.add(total());
          int[] cuts = chosen.stream().mapToInt(Integer::intValue).distinct().toArray();
          if (cuts.length == count + 1 && fits(cuts) && isEven(cuts)) {
            return true;
          }
        }
      }
      return false;
    }
  }
}
