package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.error.StepFailedException;
import dev.divvy.internal.advice.Advisor;
import dev.divvy.report.Finding;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Each finding, and that doing what it says leaves none. The engines have two threads. */
class AdviceTest extends LibraryTest {
  private static final long ROWS = 100_000;

  /** Runs a job, and returns the number that its only finding advises. */
  private int advised(Partitioned<?> rows, String kind, String message, String remedy) {
    rows.count();
    assertThat(divvy.lastReport().findings())
        .map(found -> found.kind().toString())
        .containsExactly(kind);
    Finding finding = divvy.lastReport().findings().get(0);
    assertThat(withoutLines(finding.message())).matches(message);
    String advice = withoutLines(finding.remedy().inCode());
    assertThat(advice).isEqualTo(remedy);
    Matcher number = Pattern.compile("\\d+").matcher(advice);
    return number.find() ? Integer.parseInt(number.group()) : 0;
  }

  private static String withoutLines(String text) {
    return text.replaceAll(" at AdviceTest.java:\\d+", "@");
  }

  private void assertHealthy(Partitioned<?> rows) {
    rows.count();
    assertThat(divvy.lastReport().findings()).isEmpty();
  }

  @Test
  void partitionsEmptiedByAFilter() {
    Partitioned<Long> recent = divvy.range(0, ROWS, 100).filter(x -> x >= 90_000);
    int count =
        advised(
            recent.map(x -> x + 1),
            "empty-partitions",
            "90 of 100 partitions are empty after filter@",
            "add .rebalance(10) after filter@");
    assertHealthy(recent.rebalance(count).map(x -> x + 1));
    count =
        advised(
            recent.coalesce(10),
            "empty-partitions",
            "9 of 10 .*",
            "replace coalesce@ with rebalance(10)");
    assertHealthy(recent.rebalance(count));
  }

  @Test
  void skew() {
    Partitioned<Long> skewed = divvy.range(0, ROWS, 4).filter(x -> x < 25_000 || x % 25 == 0);
    int count =
        advised(
            skewed,
            "skew",
            "the largest of 4 partitions has 25,000 rows, 3.6 times the mean",
            "add .rebalance(4) after filter@");
    assertHealthy(skewed.rebalance(count));
  }

  @Test
  void aHotKeyInAGroupOrAJoin() {
    Keyed<String, Long> visits =
        divvy.range(0, ROWS, 4).keyBy(x -> x % 5 > 0 ? "bot" : "user " + x);
    advised(
        visits.groupByKey(),
        "hot-key",
        "the key bot has (7[7-9]|8[0-3])% of 100,000 rows, 3.. times an even share",
        "replace groupByKey@ with reduceByKey or aggregateByKey, which combine before they shuffle");
    assertHealthy(visits.reduceByKey(Long::sum));

    Keyed<String, Integer> users =
        divvy.parallelizePairs(List.of(Pair.of("bot", 1), Pair.of("user 5", 2)));
    visits.join(users).count();
    assertThat(divvy.lastReport().toString())
        .contains("hot-key: the key bot", "large.broadcastJoin(small)");
    assertHealthy(visits.broadcastJoin(users));

    visits.cogroup(users).count();
    assertThat(divvy.lastReport().toString())
        .contains("filter that key out before cogroup at AdviceTest.java");
    assertHealthy(visits.filter(visit -> !visit.key().equals("bot")).cogroup(users));
  }

  @Test
  void aHotKeyInARepartition() {
    Partitioned<Long> rows = divvy.range(0, ROWS, 4);
    rows.repartition(4, x -> x % 5 > 0 ? 0 : x % 100).count();
    assertThat(withoutLines(divvy.lastReport().toString()))
        .contains(
            "hot-key: one key has 81% of 100,000 rows, 3.2 times an even share, so only splitting that key's rows can make the files even; replace repartition@ with rebalance(4)");
    assertHealthy(rows.rebalance(4));
  }

  @Test
  void tooManySmallPartitions() {
    Partitioned<Long> rows = divvy.range(0, ROWS, 500);
    assertHealthy(rows.map(x -> x + 1));
    int count =
        advised(
            rows.keyBy(x -> x).reduceByKey(Long::sum, 4),
            "small-partitions",
            "500 partitions share only 100,000 rows, and each has its own cost in reduceByKey@",
            "add .coalesce(100) before keyBy@");
    assertHealthy(rows.coalesce(count).keyBy(x -> x).reduceByKey(Long::sum, 4));

    Partitioned<Long> few = divvy.range(0, 5000, 2);
    count =
        advised(
            few.repartition(1000),
            "small-partitions",
            "1,000 partitions share only 5,000 rows",
            "ask repartition@ for 5 partitions");
    assertHealthy(few.repartition(count));
  }

  @Test
  void tooFewPartitionsForTheCores() {
    Partitioned<Long> one = divvy.range(0, ROWS, 1);
    int count =
        advised(
            one.filter(x -> x % 1000 == 0),
            "lost-parallelism",
            "filter@ had only 1 task for 100,000 rows, on 2 cores",
            "add .rebalance(2) before filter@");
    assertHealthy(one.rebalance(count).filter(x -> x % 1000 == 0));
  }

  @Test
  void aRepartitionWhereMergingWouldDo() {
    Partitioned<Long> rows = divvy.range(0, ROWS, 20);
    int count =
        advised(
            rows.repartition(5),
            "needless-shuffle",
            "repartition shuffled 100,000 rows, but joining whole neighbours makes 5 even partitions",
            "replace repartition@ with rebalance(5)");
    assertHealthy(rows.rebalance(count));
    assertHealthy(rows.filter(x -> x < 10_000).repartition(5));
  }

  @Test
  void aCoalesceThatStarvesTheWorkBeforeIt() {
    Partitioned<Long> squares = divvy.range(0, ROWS, 8).map(x -> x * x);
    int count =
        advised(
            squares.coalesce(1),
            "lost-parallelism",
            "coalesce@ left map@ only 1 task for 100,000 rows, on 2 cores",
            "replace coalesce@ with rebalance(1)");
    assertHealthy(squares.rebalance(count));
    assertHealthy(divvy.range(0, ROWS, 8).coalesce(1));
  }

  @Test
  void healthyJobsGetNoFinding() {
    Partitioned<Long> rows = divvy.range(0, ROWS, 8);
    assertHealthy(divvy.parallelize(List.of(1, 2, 3), 8).filter(x -> x > 1));
    assertHealthy(rows.filter(x -> x % 3 == 0).map(x -> x * x));
    assertHealthy(rows.mapPartitions(all -> List.of(1).iterator()));
    assertHealthy(rows.sortBy(x -> -x));
    assertHealthy(rows.distinct());
    assertHealthy(rows.zipWithIndex());
    assertHealthy(rows.keyBy(x -> x).join(rows.keyBy(x -> x)));
    for (long keys : List.of(2, 3, 4, 7, 16, 25, 64, 1000)) {
      assertHealthy(rows.keyBy(x -> x % keys).groupByKey());
      assertHealthy(rows.keyBy(x -> x % keys).reduceByKey(Long::sum));
    }
    rows.map(x -> x).first();
    assertThat(divvy.lastReport().findings()).isEmpty();
  }

  @Test
  void filesThatNoTestCouldAffordAreJudgedByTheirFigures() {
    long[] oneHuge = {4L << 30};
    assertThat(Advisor.ofFiles(oneHuge, oneHuge, false, 8))
        .map(found -> found.kind().toString())
        .containsExactly("large-partitions", "lost-parallelism");
    long[] rewritten =
        Collections.nCopies(32, 128L << 20).stream().mapToLong(size -> size).toArray();
    assertThat(Advisor.ofFiles(rewritten, rewritten, false, 128)).isEmpty();
    assertThat(Advisor.ofSiblings(new long[] {900, 100}, new long[] {100 << 20, 100 << 20}))
        .map(finding -> finding.remedy().command())
        .contains(List.of("rebalance", "--rows", "500"));
  }

  @Test
  void aKeyStaysTextInAReportAndItsPage() {
    divvy
        .range(0, ROWS, 4)
        .keyBy(x -> x % 5 > 0 ? "<b>\033[2J\n" : "" + x)
        .groupByKey()
        .rebalance(2)
        .count();
    assertThat(divvy.lastReport().toString()).contains("the key <b>\\u001b[2J\\n has");
    assertThat(divvy.lastReport().toHtml())
        .contains("the key &lt;b&gt;\\u001b[2J\\n has", "<svg", "Stage 1, groupByKey")
        .doesNotContain("\033");
  }

  @Test
  void theReportOfAFailedJobSaysSo() {
    assertThatThrownBy(() -> divvy.range(0, 2, 2).map(x -> 1 / x).count())
        .isInstanceOf(StepFailedException.class);
    assertThat(divvy.lastReport().toString())
        .startsWith("count failed after")
        .contains("/ by zero");
  }

  @Test
  void aKeyThatCannotBeShownGoesUnnamed() {
    record Shy(long id) {
      @Override
      public String toString() {
        throw new UnsupportedOperationException();
      }
    }
    divvy.range(0, ROWS, 4).keyBy(x -> new Shy(x % 5 > 0 ? -1 : x)).groupByKey().count();
    assertThat(divvy.lastReport().toString()).contains("hot-key: one key has");
  }
}
