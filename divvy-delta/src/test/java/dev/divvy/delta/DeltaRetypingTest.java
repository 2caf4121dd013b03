package dev.divvy.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.WriteResult;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes the types of a table's columns in place. */
class DeltaRetypingTest {
  private static final String TYPES = "qty int, ts timestamp";

  @TempDir Path folder;
  private final Divvy divvy = Divvy.local();

  @AfterEach
  void close() {
    divvy.close();
  }

  private String table() {
    return folder.resolve("table").toString();
  }

  private Path log(int version) {
    return folder.resolve("table/_delta_log/%020d.json".formatted(version));
  }

  private void editLog(String from, String to) throws IOException {
    Files.writeString(log(0), Files.readString(log(0)).replace(from, to));
  }

  /** Adds a Parquet file to the input. Takes JSON Lines with single quotes. */
  private void land(String name, String schema, String... rows) throws IOException {
    Path text =
        Files.writeString(
            folder.resolve(name + ".jsonl"), String.join("\n", rows).replace('\'', '"'));
    Table.read(divvy, text.toString(), declaring(schema))
        .write()
        .parquet(folder.resolve("in/" + name + ".parquet").toString());
  }

  private static ReadOptions declaring(String schema) {
    return ReadOptions.defaults().schema(Schema.parse(schema));
  }

  private Table landed() {
    return Table.readLazily(
        divvy, List.of(folder.resolve("in").toString()), ReadOptions.defaults());
  }

  private WriteResult append() {
    return landed().write().append().delta(table());
  }

  private void createByDay() throws IOException {
    land(
        "1",
        TYPES,
        "{'qty':1,'ts':'2024-03-01T10:00:00Z'}",
        "{'qty':16777217,'ts':'2024-03-02T10:00:00Z'}");
    landed().write().partitionBy("day=day(ts)").append().delta(table());
  }

  private InPlace retyping(String schema) {
    return InPlace.of(divvy, table()).options(declaring(schema));
  }

  private List<Object> valuesOf(String column) {
    return Table.read(divvy, table()).rows().<Object>map(row -> row.get(column)).collect();
  }

  private List<String> files() throws IOException {
    return LogFixture.namesIn(Path.of(table()));
  }

  @Test
  void aRefusedAppendNamesTheChangeAfterWhichItLoadsOnlyTheNewFile() throws IOException {
    createByDay();
    land("2", "qty long, ts timestamp", "{'qty':3000000000,'ts':'2024-03-03T10:00:00Z'}");
    assertThatThrownBy(this::append)
        .hasMessageContainingAll("first change the table", table(), "'qty long'");

    retyping("qty long").dryRun(true).rebalance();
    assertThat(log(1)).doesNotExist();
    retyping("qty long, day date").rebalance();
    retyping("qty long").rebalance();

    assertThat(log(1))
        .content()
        .contains("metaData", "Overwrite")
        .doesNotContain("protocol", "typeChanges", "\"dataChange\":false");
    assertThat(log(2)).doesNotExist();
    assertThat(append().loadedBefore()).isEqualTo(1);
    assertThat(valuesOf("qty")).containsExactly(1L, 16777217L, 3000000000L);
    assertThat(valuesOf("day")).hasToString("[2024-03-01, 2024-03-02, 2024-03-03]");
  }

  @Test
  void aTypedFileIsNotAdvisedToSetRecordsAside() throws IOException {
    land("1", "at long", "{'at':5}");
    append();
    land("2", "at timestamp", "{'at':'2024-03-01T00:00:00Z'}");
    assertThatThrownBy(this::append)
        .hasMessageContaining("'at string'")
        .hasMessageNotContaining("aside");

    retyping("at string").rebalance();
    append();
    assertThat(valuesOf("at")).containsExactlyInAnyOrder("5", "2024-03-01T00:00:00Z");
  }

  @Test
  void nestedFieldsAndColumnsOfNullsChangeUnderColumnMapping() throws IOException {
    land(
        "1",
        "l list<int>, s struct<a: int, b: float>, m list<struct<x: int>>, e string",
        "{'l':[1],'s':{'a':2,'b':0.5},'m':[{'x':3}],'e':null,'a b':'c'}");
    append();
    retyping("l list<long>, s struct<b: double, a: int>, m.x string, e date").rebalance();

    Table read = Table.read(divvy, table());
    assertThat(read.schema())
        .isEqualTo(
            Schema.parse(
                "l list<long>, s struct<a: int, b: double>, m list<struct<x: string>>, e date, `a b` string"));
    assertThat(valuesOf("l")).containsExactly(List.of(1L));
    assertThat(valuesOf("s").toString()).containsSubsequence("2", "0.5");
    assertThat(valuesOf("m").toString()).contains("3");
    assertThat(valuesOf("a b")).containsExactly("c");
  }

  @ParameterizedTest
  @CsvSource({"long, 9", "string, 10", "timestamp(epoch_s), 1970-01-01T00:00:09Z"})
  void rowsAreOrderedByTheirNewType(String type, String first) throws IOException {
    land("1", "n int", "{'n':10}", "{'n':9}", "{'n':10}");
    append();
    retyping("n " + type).sortBy("n").distinct().rebalance();
    assertThat(valuesOf("n")).hasSize(2).first().hasToString(first);
  }

  @ParameterizedTest
  @CsvSource({"long", "string", "double"})
  void aTableKeepsItsOwnOrder(String type) throws IOException {
    land("1", "n int", "{'n':2}", "{'n':1}");
    landed().sortBy("n").write().append().delta(table());
    retyping("n " + type).rebalance();
    assertThat(valuesOf("n").toString()).containsSubsequence("1", "2");
  }

  @Test
  void aColumnWithoutATypeGetsOne() throws IOException {
    land("1", "e string, n long", "{'e':null,'n':1}");
    append();
    editLog("\\\"string\\\"", "\\\"void\\\"");
    retyping("e int").rebalance();

    assertThat(Table.read(divvy, table()).schema()).isEqualTo(Schema.parse("e int, n long"));
    assertThat(valuesOf("n")).containsExactly(1L);
  }

  @Test
  void aTableWithoutFilesChangesItsSchemaAlone() throws IOException {
    createByDay();
    Files.write(
        log(0),
        Files.readAllLines(log(0)).stream().filter(line -> !line.startsWith("{\"add")).toList());
    retyping("qty long").rebalance();
    assertThat(Table.read(divvy, table()).schema().toString()).contains("qty long");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          qty float  |                            | '16777217' in 'qty'
          day string |                            | partition column
          ts string  |                            | 'day' is computed from it
          other long |                            | no column 'other'
          qty time   |                            | cannot hold
          qty long   | delta.appendOnly           | delta.appendOnly
          qty long   | delta.enableChangeDataFeed | delta.enableChangeDataFeed
          qty long   | delta.enableRowTracking    | delta.enableRowTracking
          qty long   | delta.constraints.small    | CHECK constraint 'small'
          """)
  void whatIsRefusedLeavesNoTrace(ArgumentsAccessor words) throws IOException {
    createByDay();
    if (words.get(1) != null) {
      editLog("\"configuration\":{", "\"configuration\":{\"" + words.get(1) + "\":\"true\"");
    }
    List<String> before = files();

    assertThatThrownBy(retyping(String.valueOf(words.get(0)))::rebalance)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(String.valueOf(words.get(2)));
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aPartOfATableIsRefused() throws IOException {
    createByDay();
    assertThatThrownBy(
            InPlace.of(divvy, table()).options(declaring("qty long").where("day=2024-03-01"))
                ::rebalance)
        .hasMessageContaining("at once");
  }

  @Test
  void aChangeThatWouldBeRefusedIsNotAdvised() throws IOException {
    createByDay();
    editLog("\"configuration\":{", "\"configuration\":{\"delta.appendOnly\":\"true\"");
    land("2", "qty long, ts timestamp", "{'qty':3000000000,'ts':'2024-03-03T10:00:00Z'}");
    assertThatThrownBy(this::append).hasMessageContaining("another engine");
  }

  /** The rival commits as soon as the first new file appears. */
  @Test
  void theRowsOfAWriterThatWasFirstGetTheNewTypeToo() throws IOException {
    land(
        "1",
        "qty int, k int",
        IntStream.range(0, 200).mapToObj(k -> "{'qty':1,'k':" + k + "}").toArray(String[]::new));
    landed().write().partitionBy("k").append().delta(table());
    land("2", "qty int, k int", "{'qty':2,'k':-1}");
    append();
    Path held = Files.move(log(1), folder.resolve("held.json"));
    CompletableFuture<WriteResult> change =
        CompletableFuture.supplyAsync(retyping("qty string")::rebalance);
    while (!change.isDone() && countIn("k=0") < 2) {
      Thread.onSpinWait();
    }
    try {
      Files.createLink(log(1), held);
    } catch (FileAlreadyExistsException e) {
      abort("the rival came too late");
    }

    assertThat(change.join().output().rows()).isEqualTo(201);
    assertThat(valuesOf("qty")).hasSize(201).containsOnly("1", "2");
    assertThat(countIn("k=0")).isEqualTo(2);
  }

  private long countIn(String partition) throws IOException {
    try (Stream<Path> all = Files.list(Path.of(table(), partition))) {
      return all.count();
    }
  }
}
