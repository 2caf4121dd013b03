package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Partitioned;
import dev.divvy.error.StepFailedException;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** The resources of {@code mapPartitionsWith} and {@code foreachPartitionWith}. */
class ResourcesTest extends LibraryTest {
  private final Queue<Connection> opened = new ConcurrentLinkedQueue<>();

  private final class Connection implements AutoCloseable {
    int closings;
    int rows;
    boolean closedWhileInterrupted;

    Connection() {
      opened.add(this);
    }

    Iterator<Long> lookUp(Iterator<Long> keys) {
      return new Iterator<>() {
        @Override
        public boolean hasNext() {
          return keys.hasNext();
        }

        @Override
        public Long next() {
          assertThat(closings).isZero();
          rows++;
          return keys.next();
        }
      };
    }

    @Override
    public void close() {
      closings++;
      closedWhileInterrupted = Thread.currentThread().isInterrupted();
    }
  }

  private Partitioned<Long> lookedUp(Partitioned<Long> keys) {
    return keys.mapPartitionsWith(Connection::new, Connection::lookUp);
  }

  private void assertEachClosedOnce() {
    assertThat(opened)
        .isNotEmpty()
        .allMatch(one -> one.closings == 1 && !one.closedWhileInterrupted);
  }

  @Test
  void eachPartitionHasOneThatOutlastsItsRows() {
    assertThat(lookedUp(divvy.range(0, 30_000, 3)).repartition(2).count()).isEqualTo(30_000);
    assertThat(opened).map(one -> one.rows).containsExactly(10_000, 10_000, 10_000);
    assertEachClosedOnce();
  }

  @Test
  void underCoalesceOneIsClosedBeforeTheNextIsOpened() {
    Partitioned<Long> open =
        lookedUp(divvy.range(0, 6, 3))
            .map(x -> opened.stream().filter(one -> one.closings == 0).count());
    assertThat(open.coalesce(1).collect()).hasSize(6).containsOnly(1L);
    assertEachClosedOnce();
  }

  @Test
  void takeClosesWhatItOpened() {
    assertThat(lookedUp(lookedUp(divvy.range(0, 1_000_000, 4))).take(3)).hasSize(3);
    assertThat(opened).hasSize(2).allMatch(one -> one.rows < 20);
    assertEachClosedOnce();
  }

  @Test
  void aFailureBeforeInsideOrAfterTheStepClosesIt() {
    Partitioned<Long> rows = divvy.range(-5_000, 5_000, 1);
    List<Partitioned<?>> failing =
        List.of(
            lookedUp(rows.map(x -> 1 / x)),
            lookedUp(rows).map(x -> 1 / x),
            lookedUp(rows).keyBy(x -> 1 / x).join(rows.keyBy(x -> x)),
            rows.mapPartitionsWith(Connection::new, (connection, keys) -> null));
    for (Partitioned<?> result : failing) {
      assertThatThrownBy(result::count).isInstanceOf(StepFailedException.class);
    }
    assertThat(opened).hasSize(failing.size());
    assertEachClosedOnce();
  }

  @Test
  void foreachPartitionWithClosesOneForEveryPartition() {
    divvy
        .range(0, 2, 3)
        .foreachPartitionWith(
            Connection::new,
            (connection, rows) -> connection.lookUp(rows).forEachRemaining(x -> {}));
    assertThat(opened).map(one -> one.rows).containsExactlyInAnyOrder(0, 1, 1);
    assertEachClosedOnce();
  }

  @Test
  void aTaskThatIsCancelledByAnothersFailureClosesItsOwn() {
    CountDownLatch waiting = new CountDownLatch(1);
    IOException failure = new IOException("refused");
    assertThatThrownBy(
            () ->
                divvy
                    .range(0, 2, 2)
                    .foreachPartitionWith(
                        Connection::new,
                        (connection, rows) -> {
                          if (rows.next() == 0) {
                            waiting.await();
                            throw failure;
                          }
                          waiting.countDown();
                          while (!Thread.currentThread().isInterrupted()) {
                            Thread.onSpinWait();
                          }
                        }))
        .hasCause(failure);
    assertThat(opened).hasSize(2);
    assertEachClosedOnce();
  }

  @Test
  void aFailureToCloseFailsTheJobButHidesNoEarlierFailure() {
    IOException failure = new IOException("commit failed");
    AutoCloseable stubborn =
        () -> {
          throw failure;
        };
    Partitioned<Long> rows =
        divvy.range(0, 3, 1).mapPartitionsWith(() -> stubborn, (r, all) -> all);
    assertThatThrownBy(rows::count).hasMessageStartingWith("mapPartitionsWith").hasCause(failure);
    assertThatThrownBy(() -> rows.take(1)).hasCause(failure);
    assertThatThrownBy(() -> rows.map(x -> 1 / x).count())
        .hasCauseInstanceOf(ArithmeticException.class)
        .satisfies(
            e ->
                assertThat(e.getSuppressed())
                    .extracting(Throwable::getCause)
                    .containsExactly(failure));
  }
}
