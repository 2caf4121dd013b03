package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partition folders of plain text that is large enough to come in several pieces. */
class LargeKeyFoldersTest extends TableFixture {
  private static final int ROWS = 30_000;
  private static final int WIDTH = 6;
  private static final List<String> KEYS =
      List.of("a", "\"a\"", "seven77", "eight888", "\"x,y\"", "", "k".repeat(150));
  private static final List<String> VALUES =
      List.of(
          "1", "", "\"p,q\"", "\"two\nlines\"", "\"5\"\" pipe\"", "caf\303\251", "v".repeat(70));

  /** An input, and the rows that each folder should get, worked out field by field. */
  private record Data(String text, String header, Map<String, String> rowsByFolder) {}

  private static Data data(int column, String lineEnd, IntFunction<String> keyOfRow, int oddRow) {
    SplittableRandom random = new SplittableRandom(column);
    List<String> names = new ArrayList<>(List.of("c0", "c1", "c2", "c3", "c4"));
    String header = String.join(",", names) + lineEnd;
    names.add(column, "k");
    StringBuilder text = new StringBuilder(String.join(",", names) + lineEnd);
    Map<String, StringBuilder> folders = new TreeMap<>();
    for (int row = 0; row < ROWS; row++) {
      List<String> fields = new ArrayList<>(List.of(row == oddRow ? "5\" stray" : "r" + row));
      while (fields.size() < WIDTH - 1) {
        fields.add(VALUES.get(random.nextInt(VALUES.size())));
      }
      String key = keyOfRow.apply(row);
      String name = key.isEmpty() ? "__HIVE_DEFAULT_PARTITION__" : key.replace("\"", "");
      folders
          .computeIfAbsent("k=" + name, first -> new StringBuilder())
          .append(String.join(",", fields))
          .append(lineEnd);
      fields.add(column, key);
      text.append(String.join(",", fields)).append(lineEnd);
    }
    Map<String, String> rows = new TreeMap<>();
    folders.forEach((name, joined) -> rows.put(name, joined.toString()));
    return new Data(text.toString(), header, rows);
  }

  private static String anyKey(int row) {
    return KEYS.get(new SplittableRandom(row).nextInt(KEYS.size()));
  }

  private void assertWritten(Data data, String output) throws IOException {
    Map<String, String> rows = new TreeMap<>();
    folder
        .data(output)
        .forEach(
            (path, text) -> {
              assertThat(text).startsWith(data.header());
              rows.merge(
                  path.substring(0, path.indexOf('/')),
                  text.substring(data.header().length()),
                  String::concat);
            });
    assertThat(rows.keySet()).isEqualTo(data.rowsByFolder().keySet());
    assertThat(rows.keySet())
        .filteredOn(key -> !rows.get(key).equals(data.rowsByFolder().get(key)))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "0,false,-1",
    "1,true,-1",
    "3,false,15000",
    "4,true,-1",
    "5,false,-1",
    "5,true,15000"
  })
  void everyRowReachesItsFolderInOrder(int column, boolean crlf, int oddRow) throws IOException {
    Data data = data(column, crlf ? "\r\n" : "\n", LargeKeyFoldersTest::anyKey, oddRow);

    table("in.csv", data.text()).write().partitionBy("k").save(folder.path("out"));

    assertWritten(data, "out");
  }

  @Test
  void filesAreCutAndSpilledAlikeOnAnyEngine() throws IOException {
    Data data = data(2, "\n", LargeKeyFoldersTest::anyKey, -1);
    String in = folder.write("in.csv", data.text());

    Table.read(divvy, in)
        .rebalance(Target.size("50KB"))
        .write()
        .partitionBy("k")
        .save(folder.path("roomy"));
    try (Divvy cramped = Divvy.builder().threads(1).memoryBudget(1).build()) {
      Table.read(cramped, in)
          .rebalance(Target.size("50KB"))
          .write()
          .partitionBy("k")
          .save(folder.path("cramped"));
    }

    assertWritten(data, "roomy");
    assertThat(folder.data("roomy").values()).allMatch(text -> text.length() <= 50 << 10);
    assertThat(folder.data("cramped").equals(folder.data("roomy"))).isTrue();
  }

  @Test
  void rowsOfFewKeysSurviveAShuffleOfManyLateOnes() throws IOException {
    Data data = data(2, "\n", row -> row < ROWS - 4500 ? anyKey(row) : "late" + row, -1);

    table("in.csv", data.text()).write().partitionBy("k").save(folder.path("out"));

    assertThat(divvy.lastReport().shuffledRows()).isPositive();
    assertWritten(data, "out");
  }

  @Test
  void aDryRunKnowsTheSizesAndARealOneCanReplaceAnOutput() throws IOException {
    Data data = data(2, "\n", LargeKeyFoldersTest::anyKey, -1);
    Table table = table("in.csv", data.text()).rebalance(3);
    table.write().partitionBy("k").save(folder.path("out"));

    WriteResult planned =
        table.write().partitionBy("k").overwrite().dryRun(true).save(folder.path("out"));
    WriteResult written = table.write().partitionBy("k").overwrite().save(folder.path("out"));

    assertThat(planned.output()).isEqualTo(written.output());
    assertWritten(data, "out");
  }

  @Test
  void rowsThatMustBeRewrittenOrDealtAreCopied() throws IOException {
    Table table = table("in.csv", data(2, "\n", LargeKeyFoldersTest::anyKey, -1).text());

    table.write().partitionBy("k").delimiter(';').save(folder.path("other"));
    table.write().partitionBy("k").compression(Compression.ZSTD).save(folder.path("packed"));
    table.repartition(2).write().partitionBy("k").save(folder.path("dealt"));

    assertThat(List.of("other", "packed", "dealt"))
        .allSatisfy(name -> assertThat(open(name).compare(table, false).difference()).isEmpty());
  }

  @Test
  void jsonRecordsStayWhole() throws IOException {
    IntFunction<String> record = row -> "{\"v\":" + row + ", \"k\":" + row % 2 + "}\n";

    table("in.jsonl", IntStream.range(0, ROWS).mapToObj(record).collect(Collectors.joining()))
        .write()
        .partitionBy("k")
        .save(folder.path("out"));

    assertThat(folder.text("out/k=1/part-00000.jsonl"))
        .isEqualTo(
            IntStream.range(0, ROWS / 2)
                .mapToObj(i -> record.apply(2 * i + 1))
                .collect(Collectors.joining()));
  }

  @Test
  void aFileThatWasSplitAndReadSeveralTimesIsWrittenAsOften() throws IOException {
    Data data = data(2, "\n", row -> row < ROWS / 2 ? "early" : "late", -1);
    Table table = table("in.csv", data.text(), ReadOptions.defaults().splitSize(1 << 20));

    table.union(table).union(table).write().partitionBy("k").save(folder.path("out"));

    data.rowsByFolder().replaceAll((key, rows) -> rows.repeat(3));
    assertWritten(data, "out");
  }
}
