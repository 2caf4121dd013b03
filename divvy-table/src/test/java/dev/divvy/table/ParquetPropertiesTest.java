package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the verbs to parquet-java's reader, on files of random schemas and settings. */
class ParquetPropertiesTest extends TableFixture {
  private MessageType schema;
  private int writes;

  /** For a longer search, give {@code -Dseeds=500}. */
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 18));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void onlyTheLayoutChanges(int seed) throws IOException {
    RandomParquet files = new RandomParquet(seed);
    List<String> rows = files.writeTo(folder.path("in"));
    schema = ParquetJava.schemaOf(folder.path("in/1.parquet"));
    Table table = Table.read(divvy, folder.path("in"));

    assertThat(written(table.coalesce(1))).containsExactly(rows);

    List<List<String>> cut = written(table.rebalance(3));
    assertThat(cut).hasSize(3);
    assertThat(cut.stream().flatMap(List::stream).toList()).isEqualTo(rows);

    try (Divvy small = Divvy.builder().threads(2).memoryBudget(1).build()) {
      Divvy engine = seed % 2 == 0 ? small : divvy;
      assertThat(written(Table.read(engine, folder.path("in")).repartition(2)))
          .containsExactly(dealt(rows, 0), dealt(rows, 1));
      assertThat(engine.lastReport().spilledRows() > 0).isEqualTo(seed % 2 == 0);
    }

    List<List<String>> byKey = written(table.repartition(2, "k"));
    assertThat(
            byKey.stream()
                .flatMap(file -> file.stream().map(ParquetPropertiesTest::key).distinct()))
        .doesNotHaveDuplicates();
    Comparator<String> keyOrder = Comparator.comparing(ParquetPropertiesTest::key);
    assertThat(byKey.stream().flatMap(List::stream).sorted(keyOrder).toList())
        .isEqualTo(rows.stream().sorted(keyOrder).toList());
  }

  @Test
  void chunksOfManyPagesOutgrowTheirDictionaries() throws IOException {
    List<String> rows = new ArrayList<>();
    for (int file = 0; file < 3; file++) {
      List<List<Object>> values =
          IntStream.range(file * 22_000, (file + 1) * 22_000)
              .mapToObj(
                  i ->
                      ParquetJava.list(
                          "the same start, and then %030d".formatted(i / 2),
                          i > 3 && i < 50_000 ? null : i % 5,
                          Collections.nCopies(i % 3, (long) -i)))
              .toList();
      rows.addAll(
          ParquetJava.rows(
              ParquetJava.write(
                  folder.path("in/" + file + ".parquet"),
                  "required binary s (STRING); optional int32 rare; repeated int64 r;",
                  values,
                  writer -> writer)));
    }
    schema = ParquetJava.schemaOf(folder.path("in/0.parquet"));

    assertThat(written(Table.read(divvy, folder.path("in")).coalesce(1))).containsExactly(rows);
  }

  @Test
  void threadsChangeNoByte() throws IOException {
    RandomParquet files = new RandomParquet(3);
    for (int i = 0; i < 8; i++) {
      files.write(folder.path("in/" + i + ".parquet"), 800);
    }

    assertThat(bytesOn(8)).isEqualTo(bytesOn(1));
  }

  private List<String> bytesOn(int threads) throws IOException {
    List<String> files = new ArrayList<>();
    try (Divvy engine = Divvy.builder().threads(threads).build()) {
      Table table = Table.read(engine, folder.path("in"));
      for (Table laidOut :
          List.of(
              table.coalesce(2),
              table.rebalance(3),
              table.repartition(3),
              table.repartition(3, "k"))) {
        files.addAll(Folder.read(laidOut.write().parquet(folder.path("out" + writes++))));
      }
    }
    return files;
  }

  private List<List<String>> written(Table table) throws IOException {
    WriteResult result = table.write().parquet(folder.path("out" + writes++));
    ParquetAudit.check(result);
    List<List<String>> files = new ArrayList<>();
    for (String path : ParquetJava.paths(result)) {
      assertThat(ParquetJava.schemaOf(path).toString()).isEqualTo(schema.toString());
      files.add(ParquetJava.rows(path));
    }
    return files;
  }

  private static List<String> dealt(List<String> rows, int file) {
    return IntStream.range(0, rows.size()).filter(i -> i % 2 == file).mapToObj(rows::get).toList();
  }

  private static String key(String row) {
    return row.substring(0, "{k=0".length());
  }
}
