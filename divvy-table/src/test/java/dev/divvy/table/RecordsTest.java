package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Java's records as the rows of a table. */
class RecordsTest extends TableFixture {
  enum Size {
    SMALL,
    LARGE
  }

  record Line(String item, short count, Optional<Size> size) {}

  record Address(String city, Optional<Integer> floor) {}

  record Order(long id, Optional<Address> to, List<Line> lines, Map<String, LocalDate> dates) {}

  record Tree(List<Tree> branches) {}

  record Opaque(Thread thread) {}

  private static final List<Order> ORDERS =
      List.of(
          new Order(
              1,
              Optional.of(new Address("Oslo", Optional.empty())),
              List.of(
                  new Line("bolt", (short) 3, Optional.of(Size.LARGE)),
                  new Line("nut", (short) 1, Optional.empty())),
              Map.of("sent", LocalDate.of(2024, 3, 1))),
          new Order(2, Optional.empty(), List.of(), Map.of("sent", LocalDate.EPOCH)));

  @ParameterizedTest
  @ValueSource(strings = {"out.parquet", "out.jsonl"})
  void nestedRecordsComeBackFromAFile(String name) {
    Table.of(divvy, Order.class, ORDERS).write().save(folder.path(name));

    assertThat(open(name).as(Order.class).collect()).isEqualTo(ORDERS);
  }

  @Test
  void whatNoColumnHoldsIsRefusedAtOnce() {
    assertRefused(() -> Table.of(divvy, Tree.class, List.of()), "Tree holds itself");
    assertRefused(() -> Table.of(divvy, Opaque.class, List.of()), "java.lang.Thread");
  }

  @Test
  void aResourceIsOpenedAndClosedOnceForEachPartition() {
    AtomicInteger closed = new AtomicInteger();

    long rows =
        Table.of(divvy, Order.class, divvy.parallelize(ORDERS, 2))
            .<AutoCloseable>mapPartitionsWith(() -> closed::incrementAndGet, (resource, all) -> all)
            .count();

    assertThat(rows).isEqualTo(2);
    assertThat(closed).hasValue(2);
  }
}
