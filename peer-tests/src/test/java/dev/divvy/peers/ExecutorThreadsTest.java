package dev.divvy.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.function.Fn;
import dev.divvy.spark.DivvySpark;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** An executor with several cores, which the cluster of {@link OnSparkTest} does not have. */
class ExecutorThreadsTest {
  private static final CyclicBarrier BOTH_RUNNING = new CyclicBarrier(2);

  /** Keeps its row in a field, as a function with a date format or a buffer does. */
  private static final class Stateful implements Fn<Long, Long> {
    private long current;

    @Override
    public Long call(Long row) throws Exception {
      current = row;
      BOTH_RUNNING.await(1, TimeUnit.MINUTES);
      return current;
    }
  }

  @Test
  void tasksThatRunAtOnceDoNotShareAFunction() {
    try (Divvy divvy = DivvySpark.on(LocalSpark.session())) {
      assertThat(divvy.range(0, 2, 2).map(new Stateful()).collect()).containsExactly(0L, 1L);
    }
  }
}
