package dev.divvy.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Row;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Divvy does through every kind of catalog. Each test has a namespace that does not exist. */
abstract class CatalogContract {
  private static final AtomicInteger NAMESPACES = new AtomicInteger();

  final Divvy divvy = Divvy.local();
  final String namespace = "db" + NAMESPACES.incrementAndGet();
  final String name = namespace + ".events";
  private final Properties before = (Properties) System.getProperties().clone();

  /** The URL that Divvy gets. */
  abstract String url();

  /** The same catalog through Iceberg's own code. */
  abstract Catalog judge();

  @AfterEach
  void restore() {
    divvy.close();
    System.setProperties(before);
  }

  static void set(String property, String value) {
    System.setProperty("divvy.catalog." + property, value);
  }

  static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  TableWriter writing(long from, long to) {
    return Table.of(
            divvy,
            Schema.parse("id long, kind string"),
            range(from, to).stream().map(id -> Row.of(id, id % 2 == 0 ? "even" : "odd")).toList())
        .write()
        .catalog(url());
  }

  Table read(String table) {
    return Table.read(divvy, table, ReadOptions.defaults().catalog(url()));
  }

  static List<Long> idsOf(Table table) {
    return table.rows().collect().stream().map(row -> (Long) row.get("id")).sorted().toList();
  }

  org.apache.iceberg.Table judged() {
    return judge().loadTable(TableIdentifier.parse(name));
  }

  List<Long> judgedIds() throws IOException {
    return Lake.rows(judged()).stream().map(row -> (Long) row.getField("id")).sorted().toList();
  }

  @Test
  void makesLoadsCompactsAndOverwritesATable() throws IOException {
    writing(0, 10).partitionBy("kind").iceberg(name);
    writing(10, 20).append().iceberg(name);
    assertThat(judgedIds()).isEqualTo(range(0, 20));
    assertThatThrownBy(() -> writing(0, 1).iceberg(name)).isInstanceOf(BadInputException.class);

    InPlace.of(divvy, name).options(ReadOptions.defaults().catalog(url())).rebalance();
    assertThat(Lake.files(judged())).hasSize(2);
    assertThat(idsOf(read(name))).isEqualTo(range(0, 20));

    writing(21, 22).overwrite(Overwrite.PARTITIONS).iceberg(name);
    assertThat(judgedIds()).containsExactly(0L, 2L, 4L, 6L, 8L, 10L, 12L, 14L, 16L, 18L, 21L);
    writing(30, 33).overwrite().iceberg(name);
    assertThat(judgedIds()).isEqualTo(range(30, 33));
  }

  /** Each has loaded the table, or has found none, before the other can commit. */
  @Test
  void twoRivalsBothAppend(@TempDir Path folder) throws Exception {
    for (long round = 0; round < 2; round++) {
      CyclicBarrier both = new CyclicBarrier(2);
      List<FutureTask<Object>> rivals = new ArrayList<>();
      for (long id : range(2 * round, 2 * round + 2)) {
        rivals.add(
            new FutureTask<>(
                appendAfter(
                    both,
                    Files.writeString(folder.resolve(id + ".jsonl"), "{\"id\":" + id + "}\n"))));
        new Thread(rivals.get(rivals.size() - 1)).start();
      }
      for (FutureTask<Object> rival : rivals) {
        rival.get();
      }
    }
    assertThat(judgedIds()).isEqualTo(range(0, 4));
  }

  private Callable<Object> appendAfter(CyclicBarrier both, Path file) {
    AtomicInteger passes = new AtomicInteger();
    return () ->
        Table.read(divvy, file.toString())
            .filter(row -> passes.getAndIncrement() > 0 || both.await(1, TimeUnit.MINUTES) >= 0)
            .write()
            .catalog(url())
            .append()
            .iceberg(name);
  }

  @Test
  void aNewTableHasTypesThatFitItsLastRows(@TempDir Path folder) throws IOException {
    List<String> lines = new ArrayList<>(List.of("id,code"));
    range(0, 200_000).forEach(id -> lines.add(id + "," + (id < 199_999 ? "1" : "none")));
    String file = Files.write(folder.resolve("in.csv"), lines).toString();

    Table.read(divvy, file, ReadOptions.defaults().inferTypes(true))
        .write()
        .catalog(url())
        .iceberg(name);

    assertThat(judged().schema().findType("code")).hasToString("string");
    assertThat(judged().currentSnapshot().summary()).containsEntry("total-records", "200000");
  }

  @Test
  void aDryRunMakesNoTable() {
    assertThat(writing(0, 10).dryRun(true).iceberg(name).output().rows()).isEqualTo(10);
    assertThatThrownBy(() -> read(name)).isInstanceOf(BadInputException.class);
  }
}
