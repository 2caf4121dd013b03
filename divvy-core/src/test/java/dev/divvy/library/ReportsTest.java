package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Partitioned;
import dev.divvy.Partitioner;
import dev.divvy.Target;
import dev.divvy.layout.Strategy;
import dev.divvy.report.Decision;
import dev.divvy.report.Progress;
import dev.divvy.report.Report;
import dev.divvy.report.Stage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportsTest extends LibraryTest {
  private static String drawing(Partitioned<?> rows) {
    return rows.explain().replaceAll(" at ReportsTest.java:\\d+", "") + "\n";
  }

  @Test
  void explainTellsNarrowStepsFromShuffles() {
    Keyed<Long, Long> placed =
        divvy
            .range(0, 9, 4)
            .filter(x -> x > 1)
            .map(x -> x)
            .keyBy(x -> x)
            .partitionBy(Partitioner.hash(3))
            .cache();
    assertThat(drawing(placed.join(divvy.range(0, 9, 2).keyBy(x -> x)).coalesce(2)))
        .isEqualTo(
            """
            narrow   coalesce [2 partitions]
            narrow   join [3 partitions]
            +- cache [3 partitions]
            |  shuffle  partitionBy [3 partitions]
            |  narrow   keyBy [4 partitions]
            |  narrow   filter, then map [4 partitions]
            |  source   range [4 partitions]
            +- shuffle  join [3 partitions]
               narrow   keyBy [2 partitions]
               source   range [2 partitions]
            """);
  }

  @Test
  void explainSaysWhatIsStillToBeMeasured() {
    assertThat(drawing(divvy.range(0, 9, 4).rebalance(Target.rows(2)).distinct()))
        .isEqualTo(
            """
            shuffle  distinct [partitions to be measured]
            measure  rebalance [partitions to be measured]
            source   range [4 partitions]
            """);
  }

  @Test
  void aReportHasEachStageWithItsPartitions() {
    cramped.range(0, 100, 4).filter(x -> x < 60).repartition(2).collect();
    Report report = cramped.lastReport();
    assertThat(report.action()).isEqualTo("collect");
    assertThat(report.stages())
        .map(
            Stage::name,
            stage -> stage.partitions().stream().map(Stage.Work::rows).toList(),
            Stage::shuffledRows,
            Stage::spilledRows)
        .containsExactly(
            tuple("repartition: shuffle", List.of(25L, 25L, 10L, 0L), 60L, 60L),
            tuple("collect", List.of(30L, 30L), 0L, 0L));
    assertThat(report.stages())
        .flatMap(Stage::partitions)
        .allSatisfy(work -> assertThat(work.time()).isLessThanOrEqualTo(report.time()));
    assertThat(report.toString())
        .contains("60 rows shuffled, 60 spilled", "stage 2, collect: 60 rows in 2 partitions");
  }

  @Test
  void aReportHasEachDecisionOfItsOwnAction() {
    divvy.range(0, 8, 4).rebalance(2).rebalance(8).count();
    assertThat(divvy.lastReport().decisions())
        .map(Decision::strategy)
        .containsExactly(Strategy.MERGE, Strategy.CUT);
    assertThat(divvy.lastReport().spilledRows()).isZero();
    divvy.range(0, 8, 4).count();
    assertThat(divvy.lastReport().decisions()).isEmpty();
  }

  @Test
  void theListenerHearsOfEveryTask() {
    List<Progress> heard = new ArrayList<>();
    try (Divvy watched = Divvy.builder().progressListener(heard::add).build()) {
      watched.range(0, 30, 3).count();
    }
    assertThat(heard).map(Progress::done).isSorted().contains(1, 2, 3);
    assertThat(heard.get(heard.size() - 1).rows()).isEqualTo(30);
  }
}
