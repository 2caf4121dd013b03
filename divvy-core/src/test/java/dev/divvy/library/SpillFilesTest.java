package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Partitioned;
import dev.divvy.error.StepFailedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** However a job ends, its spill files are gone by the time its action returns. */
class SpillFilesTest extends LibraryTest {
  private static final int ROWS = 2_000;

  interface Operation extends Function<Keyed<Long, Long>, Partitioned<?>> {}

  static Stream<Named<Operation>> operations() {
    return Stream.of(
        Named.of("repartition", rows -> rows.repartition(2)),
        Named.of("reduceByKey", rows -> rows.reduceByKey(Long::sum)),
        Named.of("join", rows -> rows.join(rows)),
        Named.of("sortByKey", rows -> rows.sortByKey(false)));
  }

  private Partitioned<?> spilling(Operation operation) {
    return operation.apply(cramped.range(0, ROWS, 2).keyBy(x -> x));
  }

  @ParameterizedTest
  @MethodSource("operations")
  void afterSuccess(Operation operation) throws IOException {
    assertThat(spilling(operation).count()).isEqualTo(ROWS);
    assertThat(cramped.lastReport().spilledRows()).isGreaterThanOrEqualTo(ROWS);
    assertThat(spilling(operation).take(1)).hasSize(1);
    assertThat(spillFiles()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("operations")
  void afterFailure(Operation operation) throws IOException {
    assertThatThrownBy(() -> spilling(operation).foreach(row -> Integer.parseInt("x")))
        .isInstanceOf(StepFailedException.class);
    assertThat(spillFiles()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("operations")
  void afterInterruption(Operation operation) throws IOException {
    Thread caller = Thread.currentThread();
    assertThatThrownBy(() -> spilling(operation).foreach(row -> blockAfter(caller::interrupt)))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(spillFiles()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("operations")
  void afterTheEngineIsClosedUnderIt(Operation operation) throws IOException {
    assertThatThrownBy(() -> spilling(operation).foreach(row -> blockAfter(cramped::close)))
        .isInstanceOf(CancellationException.class);
    assertThat(spillFiles()).isEmpty();
  }

  private static void blockAfter(Runnable cancellation) throws InterruptedException {
    cancellation.run();
    new CountDownLatch(1).await();
  }

  /** It also shows that the other tests would see a file that was left open. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aCacheKeepsANamelessFileUntilItIsReleased() throws IOException {
    cramped.range(0, ROWS, 2).cache().count();
    assertThat(list(spillFolder)).isEmpty();
    assertThat(spillFiles()).hasSize(1);
  }

  @Test
  void aFolderThatCannotBeUsedIsNamed(@TempDir Path scratch) throws IOException {
    Path file = Files.createFile(scratch.resolve("file"));
    try (Divvy stuck = Divvy.builder().memoryBudget(1).spillFolder(file).build()) {
      assertThatThrownBy(stuck.range(0, 10).repartition(2)::count)
          .isInstanceOf(UncheckedIOException.class)
          .hasMessageContaining("cannot spill to " + file);
    }
  }
}
