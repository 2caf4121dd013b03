package dev.divvy.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A time counts only if the result is right. */
class TimingTest {
  /** More than there are keys, and no multiple of the partitions. */
  private static final int ROWS = Workload.KEYS + 1_003;

  @ParameterizedTest
  @EnumSource
  void acceptsRightResults(Workload job) {
    try (Divvy divvy = Divvy.local()) {
      assertThat(Timing.seconds(new DivvyEngine(divvy), job, ROWS)).isPositive();
    }
    assertThat(Timing.seconds(new StreamsEngine(), job, ROWS)).isPositive();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "FOUR_ROWS")
  void refusesAnEngineThatLosesRows(Workload job) {
    Engine lossy = (same, rows) -> new StreamsEngine().run(same, rows - 5);
    assertThatThrownBy(() -> Timing.seconds(lossy, job, ROWS)).hasMessageContaining("wrong result");
  }

  @Test
  void readsOneJobsTimesFromAmongOtherLines() {
    String printed =
        """
        WARN something
        seconds of MAP: 0.5
        seconds of MAP_PARTITIONS: 3.0
        seconds of MAP: 2.5E-4
        """;
    assertThat(Timing.read(printed, Workload.MAP)).containsExactly(0.5, 0.00025);
  }
}
