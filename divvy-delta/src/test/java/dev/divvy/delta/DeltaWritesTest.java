package dev.divvy.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import dev.divvy.table.option.Overwrite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes to logs and states that are spelled out here. Spark judges the rest. */
class DeltaWritesTest {
  @TempDir Path folder;
  private final Divvy divvy = Divvy.local();

  @AfterEach
  void close() {
    divvy.close();
  }

  private String table() {
    return folder.resolve("table").toString();
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  private String commit(int version) throws IOException {
    return Files.readString(folder.resolve("table/_delta_log/%020d.json".formatted(version)));
  }

  private Table landed(String schema) {
    return Table.readLazily(
        divvy,
        List.of(folder.resolve("in").toString()),
        ReadOptions.defaults().schema(Schema.parse(schema)));
  }

  @Test
  void aStateOfVersion1IsFollowed() throws IOException {
    write("in/1.csv", "n,ts,day\n1,2024-03-01T10:00:00Z,2024-03-01\n");
    landed("n int, ts timestamp, day date").write().partitionBy("day").delta(table());
    write(
        "table/_delta_log/00000000000000000001.json",
        "{\"txn\":{\"appId\":\"divvy.load\",\"version\":7}}");
    write(
        "table/_divvy_loads/7.json",
        """
        {"version":1,"previous":0,"after":0,"record":[],"derived":{"day":"day(ts) in Asia/Tokyo"},\
        "sortBy":["n desc"],"schema":[{"name":"ts","type":"timestamp(epoch_s)"}]}
        """);
    write("in/1.csv", "n,ts\n2,1709323200\n3,1709323200\n");
    landed("n int").write().append().save(table());

    assertThat(
            Table.read(divvy, table())
                .rows()
                .map(row -> row.get("n") + " " + row.get("day"))
                .collect())
        .containsExactly("1 2024-03-01", "3 2024-03-02", "2 2024-03-02");
  }

  @Test
  void columnMappingCountsOnlyIfTheProtocolHasIt() throws IOException {
    write("in/1.csv", "n\n1\n");
    landed("n int").write().delta(table());
    landed("n int").write().append().save(table());
    write(
        "table/_delta_log/00000000000000000000.json",
        commit(0)
            .replace(
                "\"configuration\":{", "\"configuration\":{\"delta.columnMapping.mode\":\"name\"")
            .replace(
                "metadata\\\":{",
                "metadata\\\":{\\\"delta.columnMapping.id\\\":1,\\\"delta.columnMapping.physicalName\\\":\\\"col-1\\\""));
    InPlace.of(divvy, table()).rebalance();

    assertThat(commit(2)).doesNotContain("col-1");
    assertThat(Table.read(divvy, table()).rows().map(row -> row.get("n")).collect())
        .containsExactly(1, 1);
  }

  @Test
  void aNewColumnTakesAnIdAboveThoseOfTheSchema() throws IOException {
    write("in/1.csv", "n,a b\n1,x\n");
    landed("n int").write().append().delta(table());
    write(
        "table/_delta_log/00000000000000000000.json",
        commit(0).replace("maxColumnId\":\"2", "maxColumnId\":\"1"));
    write("in/2.csv", "n,c\n2,y\n");
    Table.readLazily(
            divvy,
            List.of(folder.resolve("in").toString()),
            ReadOptions.defaults().unionByName(true))
        .write()
        .append()
        .save(table());

    assertThat(commit(1)).contains("columnMapping.id\\\":3", "maxColumnId\":\"3");
  }

  @Test
  void theBoundsOfAFloatHoldForItsDoubleToo() throws IOException {
    write("in/1.csv", "x\n0.1\n0.7\n");
    landed("x float").write().delta(table());
    assertThat(commit(0)).contains(":" + (double) 0.1f + "}", ":" + (double) 0.7f + "}");
  }

  @Test
  void droppingDuplicatesIsAChangeOfData() throws IOException {
    write("in/1.csv", "n,k\n1,a\n1,a\n1,b\n");
    landed("n int").write().partitionBy("k").delta(table());
    String first = commit(0);
    String name = "table/_delta_log/00000000000000000000.json";

    write(
        name,
        first.replace("\"configuration\":{", "\"configuration\":{\"delta.appendOnly\":\"true\""));
    assertThatThrownBy(() -> InPlace.of(divvy, table()).distinct().rebalance())
        .hasMessageContaining("appendOnly");
    write(name, first);
    InPlace.of(divvy, table()).distinct("n", "k").rebalance();

    assertThat(commit(1))
        .contains("\"DELETE\"", "\"dataChange\":true")
        .doesNotContain("\"dataChange\":false", "k=b");
    assertThat(Table.read(divvy, table()).count()).isEqualTo(2);
  }

  @Test
  void partitionsWithoutAZoneAreReplacedOnlyInOneThatIsNamed() throws IOException {
    write("in/1.csv", "n,ts\n1,2024-03-01T11:00:00Z\n");
    landed("ts timestamp").write().partitionBy("ts").delta(table());
    write(
        "table/_delta_log/00000000000000000000.json",
        commit(0).replace("T11:00:00.000000Z", " 12:00:00"));
    TableWriter writer = landed("ts timestamp").write().overwrite(Overwrite.PARTITIONS);

    assertThatThrownBy(() -> writer.save(table())).hasMessageContaining("no time zone");
    assertThat(writer.timeZone(ZoneId.of("Europe/Berlin")).save(table()).replacedRows())
        .hasValue(1);
  }

  @Test
  void whatAFailedFirstCommitHasLeftDoesNotStopTheNextRun() throws IOException {
    write("in/1.csv", "n\n1\n");
    Path blocker = folder.resolve("table/_divvy_loads");
    Table blocked =
        landed("n int")
            .filter(
                row -> {
                  Files.writeString(blocker, "");
                  return true;
                });
    assertThatThrownBy(() -> blocked.write().append().delta(table()))
        .hasMessageContaining("cannot write");
    Files.delete(blocker);
    Files.createDirectory(blocker);

    assertThat(landed("n int").write().append().delta(table()).output().rows()).isEqualTo(1);
  }

  @Test
  void anOverwriteAlsoReplacesTheRowsOfAWriterThatWasFirst() throws IOException {
    write("in/1.csv", "n\n1\n");
    landed("n int").write().delta(table());
    AtomicBoolean hasRun = new AtomicBoolean();
    landed("n int")
        .filter(
            row -> {
              try (Divvy other = Divvy.local()) {
                if (!hasRun.getAndSet(true)) {
                  Table.read(other, folder.resolve("in").toString()).write().append().save(table());
                }
              }
              return true;
            })
        .write()
        .overwrite()
        .save(table());

    assertThat(commit(2).lines().filter(line -> line.startsWith("{\"remove\""))).hasSize(2);
    assertThat(landed("n int").write().append().save(table()).loadedBefore()).isZero();
  }
}
