package dev.divvy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.divvy.error.StepFailedException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Threads and memory change how a job runs, and never what it gives. */
class ThreadsAndMemoryTest {
  private static final long ROWS = 60_000;
  private static final long AMPLE = 1 << 28;

  @TempDir Path spillFolder;

  record Order(long id, String customer, List<Long> items) {
    static Order of(long id) {
      return new Order(id, id % 5 == 0 ? null : "c".repeat((int) (id % 40)), List.of(id, -id));
    }
  }

  static Stream<Named<UnaryOperator<Partitioned<Order>>>> verbs() {
    return Stream.of(
        named("coalesce", rows -> rows.coalesce(3)),
        named("repartition", rows -> rows.repartition(7)),
        named("rebalance to a count", rows -> rows.rebalance(5)),
        named("rebalance by rows", rows -> rows.rebalance(Target.rows(3000))),
        named("rebalance by bytes", rows -> rows.rebalance(Target.size("256KB"))),
        named("all in turn", rows -> rows.repartition(9).rebalance(4).coalesce(2).repartition(3)));
  }

  @ParameterizedTest
  @MethodSource("verbs")
  void partitionsAreTheSame(UnaryOperator<Partitioned<Order>> verb) {
    List<List<Order>> expected = partitions(verb, 1, AMPLE);

    assertThat(partitions(verb, 8, AMPLE)).as("8 threads").isEqualTo(expected);
    assertThat(partitions(verb, 1, 1)).as("no memory").isEqualTo(expected);
    assertThat(partitions(verb, 8, 1 << 20)).as("8 threads, little memory").isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "8, 1", "8, 1000000"})
  void spilledRowsComeBackInPlaceAndLeaveNoFile(int threads, long memory) throws IOException {
    List<Order> all =
        LongStream.range(0, ROWS).filter(id -> isKept(id)).mapToObj(Order::of).toList();
    try (Divvy divvy = engine(threads, memory)) {
      assertThat(orders(divvy).rebalance(6).collect()).isEqualTo(all);
      assertThat(divvy.lastReport().spilledRows()).isPositive();

      List<List<Order>> dealt = orders(divvy).repartition(7).glom().collect();
      assertThat(divvy.lastReport().spilledRows()).isPositive();
      assertThat(dealt.stream().mapToInt(List::size).sum()).isEqualTo(all.size());
      for (int i = 0; i < all.size(); i++) {
        assertThat(dealt.get(i % 7).get(i / 7)).isEqualTo(all.get(i));
      }
      assertNoSpillFile();
    }
  }

  @Test
  void aFailedJobLeavesNoSpillFile() throws IOException {
    try (Divvy divvy = engine(8, 1)) {
      Partitioned<Long> failing =
          orders(divvy).repartition(4).map(order -> 1 / (order.id() - ROWS + 1));

      assertThatThrownBy(failing::count).isInstanceOf(StepFailedException.class);
      assertThat(divvy.lastReport().spilledRows()).isPositive();
      assertNoSpillFile();
    }
  }

  @Test
  void aJobGivesItsMemoryBack() {
    try (Divvy divvy = engine(2, 32 << 20)) {
      for (int job = 0; job < 8; job++) {
        assertThat(orders(divvy).rebalance(3).partitionSizes()).hasSize(3);
        assertThat(divvy.lastReport().spilledRows()).isZero();
      }
    }
  }

  private List<List<Order>> partitions(
      UnaryOperator<Partitioned<Order>> verb, int threads, long memory) {
    try (Divvy divvy = engine(threads, memory)) {
      return verb.apply(orders(divvy)).glom().collect();
    }
  }

  private Divvy engine(int threads, long memory) {
    return Divvy.builder().threads(threads).memoryBudget(memory).spillFolder(spillFolder).build();
  }

  /** Some empty partitions, some thin ones and some of several blocks. */
  private static Partitioned<Order> orders(Divvy divvy) {
    return divvy.range(0, ROWS, 6).filter(id -> isKept(id)).map(Order::of);
  }

  private static boolean isKept(long id) {
    return id >= 40_000 || (id >= 10_000 && id % 97 == 0);
  }

  /** A spill file loses its name at once, so where the system lists open files, look there too. */
  private void assertNoSpillFile() throws IOException {
    assertThat(spillFolder).isEmptyDirectory();
    List<Path> open = new ArrayList<>();
    File[] descriptors = new File("/proc/self/fd").listFiles();
    for (File descriptor : descriptors == null ? new File[0] : descriptors) {
      if (descriptor.isFile()) {
        open.add(Files.readSymbolicLink(descriptor.toPath()));
      }
    }
    Path folder = spillFolder.toRealPath();
    assertThat(open).noneMatch(file -> file.startsWith(folder));
  }
}
