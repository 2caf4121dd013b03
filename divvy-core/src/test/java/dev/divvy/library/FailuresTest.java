package dev.divvy.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Named.named;

import dev.divvy.Divvy;
import dev.divvy.Keyed;
import dev.divvy.Pair;
import dev.divvy.Partitioned;
import dev.divvy.Partitioner;
import dev.divvy.error.BadInputException;
import dev.divvy.error.StepFailedException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FailuresTest extends LibraryTest {
  private final IOException checked = new IOException("no such row");

  /** Throws for the last row of the third partition. */
  private long check(long row) throws IOException {
    if (row == 29) {
      throw checked;
    }
    return row;
  }

  private Stream<Named<Consumer<Keyed<Long, Long>>>> steps() {
    return Stream.of(
        named("map", rows -> rows.map(p -> check(p.value())).count()),
        named("filter", rows -> rows.filter(p -> check(p.value()) > 0).distinct().count()),
        named("flatMap", rows -> rows.flatMap(p -> List.of(check(p.value())).iterator()).count()),
        named("keyBy", rows -> rows.keyBy(p -> check(p.value())).join(rows).count()),
        named("mapValues", rows -> rows.mapValues(v -> check(v)).coalesce(1).glom().count()),
        named("sortBy", rows -> rows.sortBy(p -> check(p.value())).count()),
        named("repartition", rows -> rows.repartition(2, p -> check(p.value())).count()),
        named("reduceByKey", rows -> rows.reduceByKey((a, b) -> check(b)).count()),
        named(
            "aggregateByKey",
            rows -> rows.aggregateByKey(0L, (a, v) -> check(v), Long::sum).count()),
        named(
            "partitionBy",
            rows ->
                rows.values()
                    .keyBy(v -> v)
                    .partitionBy(Partitioner.of(40, k -> (int) check(k)))
                    .count()),
        named("reduce", rows -> rows.values().reduce((a, b) -> check(b))),
        named("fold", rows -> rows.values().fold(0L, (a, b) -> check(b))),
        named("foreach", rows -> rows.values().foreach(v -> check(v))));
  }

  @Test
  void aCheckedExceptionIsBlamedOnItsStepAndPartition() {
    Keyed<Long, Long> rows = divvy.range(0, 40, 4).keyBy(x -> x % 2);
    assertThat(steps())
        .allSatisfy(
            step -> {
              StepFailedException failure = failureOf(() -> step.getPayload().accept(rows));
              assertThat(failure.step()).isEqualTo(step.getName());
              assertThat(failure.getCause()).isSameAs(checked);
              assertThat(failure.partition()).isEqualTo(2);
              assertThat(failure.declaredAt()).startsWith("FailuresTest.java:");
            });
  }

  private static StepFailedException failureOf(Runnable action) {
    return catchThrowableOfType(StepFailedException.class, action::run);
  }

  @Test
  void theMessageNamesTheLineOfTheOneStepThatThrew() {
    Partitioned<Long> before = divvy.range(0, 40, 4).map(x -> x + 1);
    int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
    Partitioned<Long> failing = before.map(this::check);
    assertThatThrownBy(failing.map(x -> x + 1)::collect)
        .hasMessage("map at FailuresTest.java:%d failed in partition 2: %s", line, checked);
    assertThat(before.count()).as("the engine still works").isEqualTo(40);
  }

  @Test
  void aLaterFunctionCanNeitherSwallowNorClaimAFailure() {
    Partitioned<Long> failing = divvy.range(0, 40, 4).map(this::check);
    for (boolean swallow : List.of(true, false)) {
      Partitioned<Long> guarded =
          failing.mapPartitions(
              rows -> {
                try {
                  rows.forEachRemaining(row -> {});
                } catch (RuntimeException e) {
                  if (!swallow) {
                    throw new IllegalStateException("mine", e);
                  }
                }
                return List.of(0L).iterator();
              });
      assertThatThrownBy(guarded::count).hasMessageStartingWith("map at").hasCause(checked);
    }
  }

  @Test
  void errorsAndMistakesAreBlamedToo() {
    Partitioned<Long> rows = divvy.range(0, 4, 2);
    assertThat(failureOf(() -> rows.foreach(x -> assertThat(x).isNegative())))
        .hasCauseInstanceOf(AssertionError.class);
    assertThat(failureOf(() -> rows.mapToPair(x -> null).count()))
        .hasMessageContainingAll("mapToPair", "not a pair");
    assertThat(failureOf(() -> rows.flatMap(x -> null).count()))
        .hasMessageContainingAll("flatMap", "not an iterator");
    assertThat(failureOf(() -> rows.keyBy(x -> x).partitionBy(Partitioner.of(2, k -> 2)).count()))
        .hasMessageContainingAll("partitionBy", "out of bounds");
    assertThat(failureOf(() -> rows.keyBy(x -> new Object()).sortByKey().count()))
        .hasMessageStartingWith("sortByKey")
        .hasCauseInstanceOf(ClassCastException.class);
  }

  @Test
  void checkSerializableNamesTheCapturedClass() {
    Thread captured = Thread.currentThread();
    assertThat(divvy.range(0, 2).map(x -> captured.getName()).count()).isEqualTo(2);
    try (Divvy strict = Divvy.builder().checkSerializable(true).build()) {
      Keyed<Long, Long> rows = strict.range(0, 4, 2).mapToPair(x -> Pair.of(x % 2, x));
      assertThat(rows.reduceByKey(Long::sum, 2).sortByKey(false).values().collect())
          .containsExactly(4L, 2L);
      assertThatThrownBy(() -> rows.map(x -> captured.getName()))
          .isInstanceOf(BadInputException.class)
          .hasMessageContainingAll("map at FailuresTest.java:", "captures java.lang.Thread,");
      assertThatThrownBy(() -> rows.partitionBy(Partitioner.of(1, k -> captured.getPriority())))
          .hasMessageContaining("captures java.lang.Thread,");
      assertThatThrownBy(() -> rows.foreach(x -> spillFiles()))
          .hasMessageContaining("captures " + FailuresTest.class.getName());
    }
  }

  @Test
  @Timeout(60)
  void foreachStopsSoonAfterAnInterrupt() {
    Thread caller = Thread.currentThread();

    assertThatThrownBy(
            () ->
                divvy
                    .range(0, Long.MAX_VALUE / 2, 1)
                    .foreach(
                        x -> {
                          if (x == 1000) {
                            caller.interrupt();
                          }
                        }))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }
}
