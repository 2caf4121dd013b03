package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.table.option.Append;
import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Overwrite;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each file is loaded once. The rows are counted in the output's own text. */
class AppendTest extends TableFixture {
  private ReadOptions options = ReadOptions.defaults();

  private TableWriter writer(String... inputs) {
    return Table.readLazily(divvy, Stream.of(inputs).map(folder::path).toList(), options)
        .write()
        .append();
  }

  private WriteResult load() {
    return writer("in").save(folder.path("out"));
  }

  private Path at(String name) {
    return Path.of(folder.path(name));
  }

  private void grow(String name, String text) throws IOException {
    Files.writeString(at(name), text, APPEND);
  }

  /** The lines of all data files, but for the header {@code id}. */
  private List<String> lines() throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.walk(at("out"))) {
      for (Path file :
          files
              .filter(path -> path.getFileName().toString().startsWith("part-"))
              .sorted()
              .toList()) {
        Files.readAllLines(file).stream()
            .filter(line -> !line.matches("\uFEFF?id"))
            .forEach(lines::add);
      }
    }
    return lines;
  }

  @Test
  void onlyNewFilesAreLoadedAndInTheirOrder() throws IOException {
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      folder.write("in/" + i + ".csv", "id\n" + i + "\n");
      expected.add("" + i);
      assertThat(load().loadedBefore()).isEqualTo(i);
    }

    assertThat(load().output().files()).isEmpty();
    assertThat(lines()).isEqualTo(expected);
    assertThat(at("out/_divvy_log").toFile().list()).hasSizeLessThan(7);
  }

  @Test
  void anUnchangedFileIsNotReadAgain() throws IOException {
    folder.write("in/a.csv", "id\n1\n");
    load();
    FileTime time = Files.getLastModifiedTime(at("in/a.csv"));
    folder.write("in/a.csv", "\"\"\"\"\"");
    Files.setLastModifiedTime(at("in/a.csv"), time);
    folder.write("in/b.csv", "id\n2\n");

    load();

    assertThat(lines()).containsExactly("1", "2");
  }

  @Test
  void aTouchedFileIsNotNewButOtherContentAndCopiesAre() throws IOException {
    folder.write("in/a.csv", "id\n1\n");
    load();
    Files.setLastModifiedTime(at("in/a.csv"), FileTime.fromMillis(1000));
    assertThat(load().loadedBefore()).isEqualTo(1);
    Files.createDirectory(at("in/sub"));
    Files.copy(at("in/a.csv"), at("in/sub/a.csv"), StandardCopyOption.COPY_ATTRIBUTES);
    load();
    folder.write("in/a.csv", "id\n2\n");
    assertThat(load().input().findings())
        .anyMatch(found -> found.toString().matches("loaded-again: .*a.csv.*"));
    folder.write("in/a.csv", "id\n1\n");
    assertThat(load().input().findings()).isEmpty();

    assertThat(lines()).containsExactly("1", "1", "2");
  }

  @Test
  void aMovedFileIsNotNewAndMovesOnlyOnce() throws IOException {
    folder.write("in/a.csv", "id\n1\n");
    load();
    Files.move(at("in/a.csv"), Files.createDirectory(at("in/done")).resolve("a.csv"));
    load();
    folder.write("in/a.csv", "id\n1\n");
    load();
    assertThat(lines()).containsExactly("1");

    Files.move(at("in"), at("elsewhere"));
    Files.createSymbolicLink(at("in"), at("elsewhere"));
    load();
    writer("elsewhere").save(folder.path("out"));
    assertThat(lines()).containsExactly("1");

    Files.copy(
        at("in/done/a.csv"),
        Files.createDirectory(at("in/copy")).resolve("a.csv"),
        StandardCopyOption.COPY_ATTRIBUTES);
    load();
    assertThat(lines()).containsExactly("1", "1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id\n1\n|2\n3\n",
        "id\n1|\n2\n3",
        "id\r\n1\r|\n2\r\n3\r\n",
        "id\r\n1|\r\n2\r\n3",
        "id\n|1\n2\n3\n",
        "\u00EF\u00BB\u00BFid\n1\n|2\n|3\n"
      })
  void aGrownFileGivesItsNewRecords(String pieces) throws IOException {
    String text = "";
    for (String piece : pieces.split("\\|", -1)) {
      text += piece;
      folder.write("in/a.csv", text);
      load();
    }

    assertThat(lines()).containsExactly("1", "2", "3");
  }

  @Test
  void aLargeFileGrowsAnywhereInARange() throws IOException {
    Random random = new Random(28);
    List<String> expected = new ArrayList<>();
    folder.write("in/a.csv", "id\n");
    for (int round = 0; round < 5; round++) {
      StringBuilder more = new StringBuilder();
      for (int i = random.nextInt(50_000); i > 0; i--) {
        more.append("\"")
            .append(expected.size())
            .append("\n")
            .append("x".repeat(120))
            .append("\"\n");
        expected.addAll(List.of("\"" + expected.size(), "x".repeat(120) + "\""));
      }
      grow("in/a.csv", more.toString());
      load();
    }

    assertThat(lines().equals(expected)).isTrue();
  }

  @Test
  void aBadRecordInTheNewPartIsNamedByItsLine() throws IOException {
    folder.write("in/a.jsonl", "{\"id\":1}\n\n{\"id\":2}\n");
    load();
    grow("in/a.jsonl", "{\"id\":3}\n{oops\n");

    assertRefused(this::load, "a.jsonl", "line 5");
  }

  @Test
  void halfARecordOfJsonIsLoadedOnceItIsWhole() throws IOException {
    options = options.rejects(folder.path("bad.jsonl"));
    folder.write("in/a.jsonl", "{\"id\":1}\n{\"id\":{\"a\":2}");
    load();
    grow("in/a.jsonl", "}\nx\n");
    load();

    assertThat(lines()).containsExactly("{\"id\":1}", "{\"id\":{\"a\":2}}");
    assertThat(folder.text("bad.jsonl")).isEqualTo("{\"id\":{\"a\":2}\nx\n");
  }

  @Test
  void aRowThatWasLoadedInPartIsRefused() throws IOException {
    folder.write("in/a.csv", "id\n1");
    load();
    grow("in/a.csv", "2\n");

    assertRefused(this::load, "a.csv", "was not whole");
    assertThat(lines()).containsExactly("1");
  }

  @Test
  void aLineEndInsideQuotesEndsNoRecord() throws IOException {
    options = options.rejects(folder.path("bad.csv"));
    folder.write("in/a.csv", "id,text\n1,a\n2,\"b\n");
    load();
    grow("in/a.csv", "3,c\"\n4,d\n");

    assertRefused(this::load, "a.csv", "was not whole");
    assertThat(lines()).containsExactly("id,text", "1,a");
  }

  @Test
  void anOlderCopyThatGrowsGivesNoRowTwice() throws IOException {
    for (String text :
        List.of(
            "id\n1\n", "id\n1\n2\n", "id\n1\n", "id\n1\n2\n3\n", "id\n4\n", "id\n4\n5\n6\n7\n")) {
      folder.write("in/a.csv", text);
      load();
    }

    assertThat(lines()).containsExactly("1", "2", "3", "4", "5", "6", "7");
  }

  @Test
  void aBatchOfAllFilesIsAddedWholeOrNotAtAll() throws IOException {
    options = options.rejects(folder.path("bad.jsonl"));
    folder.write("in/a.jsonl", "{}\n");
    folder.write("in/b.jsonl.gz", "oops");
    Runnable batch = () -> writer("in").append(Append.ALL).batchId("x").save(folder.path("out"));

    assertRefused(batch::run, "b.jsonl.gz");
    Files.delete(at("in/b.jsonl.gz"));
    batch.run();
    batch.run();

    assertThat(lines()).containsExactly("{}");
  }

  @Test
  void filesThatAreTooBadTogetherBlockNoOther() throws IOException {
    options = options.rejects(folder.path("bad.jsonl")).maxRejects("3");
    folder.write("in/a.jsonl", "{\"a\":1}\nx\nx\nx\n");
    folder.write("in/b.jsonl", "{\"b\":1}\nx\n");

    assertRefused(this::load, "a.jsonl");
    assertThat(lines()).containsExactly("{\"b\":1}");
    load();
    assertThat(lines()).hasSize(2);
  }

  @Test
  void damagedFilesOfAnotherFormatBlockNoGoodOne() throws IOException {
    options = options.rejects(folder.path("bad.csv"));
    folder.write("in/1.parquet", "oops");
    folder.write("in/2.parquet", "oops");
    folder.write("in/3.csv", "id\n1\n");

    assertRefused(this::load, "1.parquet");
    assertThat(lines()).containsExactly("1");
  }

  @Test
  void aCompressedFileThatHasGrownIsRefused() throws IOException {
    table("one.csv", "id\n1\n").write().save(folder.path("in/a.csv.gz"));
    writer("in").compression(Compression.NONE).save(folder.path("out"));
    Files.write(at("in/a.csv.gz"), Files.readAllBytes(at("in/a.csv.gz")), APPEND);

    assertRefused(
        () -> writer("in").compression(Compression.NONE).save(folder.path("out")),
        "a.csv.gz",
        "has grown");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileThatIsOpenForWritingWaits() throws IOException {
    folder.write("in/a.csv", "id\n1\n");
    try (OutputStream open = Files.newOutputStream(at("in/b.csv"))) {
      open.write("id\n2".getBytes(UTF_8));
      assertThat(load().untouched())
          .extracting(WriteResult.Untouched::reason)
          .containsExactly("open for writing");
      open.write("3\n".getBytes(UTF_8));
    }
    load();

    assertThat(lines()).containsExactly("1", "23");
  }

  @Test
  void nothingToLoadIsASuccessThatMakesNothing() throws IOException {
    Files.createDirectory(at("in"));
    load();
    folder.write("in/README", "text");
    folder.write("in/a.csv.tmp", "id\n1\n");
    folder.write("in/b.parquet", "");
    load();
    writer("in/*.csv").save(folder.path("out"));

    assertThat(at("out")).doesNotExist();
    assertRefused(() -> writer("typo").save(folder.path("out")), "typo");
    assertRefused(() -> writer("typo/*.csv").save(folder.path("out")), "typo");
  }

  @Test
  void oneGlobWithoutAMatchHidesNoOther() throws IOException {
    folder.write("in/a.csv", "id\n1\n");

    writer("in/x*.csv", "in/a*.csv", "in/a.csv").save(folder.path("out"));

    assertThat(lines()).containsExactly("1");
  }

  @Test
  void aDocumentBesideLoadedFilesIsStillNoData() throws IOException {
    folder.write("in/1.csv", "id\n1\n");
    folder.write("in/about.json", "{\"owner\":\"sales\"}\n");
    load();

    assertThat(load().output().files()).isEmpty();
  }

  @Test
  void aDamagedFileAddsNothingOrIsLeftOutUnderRejects() throws IOException {
    List<String> good = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      folder.write(
          "in/" + i + (i % 3 == 0 ? ".jsonl.gz" : ".jsonl"),
          i == 4 ? "oops\n" : "{\"id\":" + i + "}\n");
      good.addAll(i % 3 == 0 || i == 4 ? List.of() : List.of("{\"id\":" + i + "}"));
    }
    assertRefused(this::load, "0.jsonl.gz");
    assertThat(at("out")).doesNotExist();

    options = options.rejects(folder.path("bad.jsonl"));
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(this::load)
          .isInstanceOfSatisfying(
              PartialFailureException.class,
              e ->
                  assertThat(e.result().input().failures())
                      .extracting(failure -> Path.of(failure.path()).getFileName().toString())
                      .containsExactly(
                          "0.jsonl.gz", "3.jsonl.gz", "4.jsonl", "6.jsonl.gz", "9.jsonl.gz"));
      assertThat(lines()).isEqualTo(good);
    }
  }

  @Test
  void functionsAndOrdersApplyToTheNewFilesAlone() throws IOException {
    for (String name : List.of("a", "b")) {
      folder.write(
          "in/" + name + ".csv", "id,x\n" + name + "1,1\n" + name + "2,0\n" + name + "3,1\n");
      open("in")
          .filter(row -> "1".equals(row.getString("x")))
          .select("id")
          .sortBy("id desc")
          .write()
          .append()
          .save(folder.path("out"));
    }

    assertThat(lines()).containsExactly("a3", "a1", "b3", "b1");
  }

  @Test
  void theRowsOfAProgramAreAddedUnlessTheirBatchWas() throws IOException {
    Table rows = Table.of(divvy, Schema.parse("id int"), List.of(Row.of(1)));
    for (String id : List.of("x", "x", "y")) {
      rows.write().append().batchId(id).csv(folder.path("out"));
    }
    rows.write().append().csv(folder.path("out"));

    assertThat(lines()).containsExactly("1", "1", "1");
  }

  @Test
  void allLoadsAgainAndStillRecords() throws IOException {
    folder.write("in/a.csv", "id\n1\n");
    for (Append files : List.of(Append.ALL, Append.ALL, Append.NEW)) {
      writer("in").append(files).save(folder.path("out"));
    }

    assertThat(lines()).containsExactly("1", "1");
  }

  @Test
  void theRecordOutlivesCompactionAndPartitionsButNotAnOverwrite() throws IOException {
    folder.write("in/a.csv", "k,id\na,1\n");
    writer("in").partitionBy("k").save(folder.path("out"));
    folder.write("in/b.csv", "k,id\na,2\n");
    writer("in").partitionBy("k").save(folder.path("out"));
    InPlace.of(divvy, folder.path("out")).minAge(Duration.ZERO).rebalance();
    Table other = table("other.csv", "k,id\nb,3\n");
    other.write().partitionBy("k").overwrite(Overwrite.PARTITIONS).save(folder.path("out"));
    writer("in").partitionBy("k").save(folder.path("out"));
    assertThat(lines()).containsExactly("1", "2", "3");

    other.write().partitionBy("k").overwrite(Overwrite.ALL).save(folder.path("out"));
    assertThat(at("out/_divvy_log")).doesNotExist();
    writer("in").partitionBy("k").save(folder.path("out"));
    assertThat(lines()).containsExactly("1", "2", "3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "long | csv | 02134",
        "long | csv | +4930123",
        "long | jsonl | \"007\"",
        "float | csv | 1234567.89",
        "double | jsonl | 0.12345678901234567890123"
      })
  void textThatTheDatasetsTypeWouldChangeIsRefusedOrSetAside(
      String type, String format, String value) throws IOException {
    table("first.csv", "id,v\n1,5\n", options.schema(Schema.parse("v " + type)))
        .write()
        .parquet(folder.path("out"));
    folder.write(
        "in/a." + format,
        (format.equals("csv")
                ? "id,v\n2,6\n3,%s\n"
                : "{\"id\":\"2\",\"v\":6}\n{\"id\":\"3\",\"v\":%s}\n")
            .formatted(value));

    assertRefused(this::load, "a." + format, "would change");
    options = options.rejects(folder.path("bad.txt"));
    load();

    assertThat(open("out").rows().map(row -> row.getString("id")).collect())
        .containsExactly("1", "2");
    assertThat(folder.text("bad.txt")).contains(value);
  }

  @Test
  void anInputsEncodingAndNullAreNotTheDatasets() throws IOException {
    folder.write("out/part-0.csv", "id,v\n1,\n");
    folder.write("in/a.csv", "id,v\n\u00E9,NA\n");
    options = options.encoding(ISO_8859_1).nullText("NA");

    load();

    assertThat(lines()).containsExactly("id,v", "1,", "id,v", "\u00E9,");
  }

  @Test
  void aHeaderOfNumbersStaysAHeader() throws IOException {
    folder.write("out/part-0.csv", "region,2023,2024\nnorth,5,7\n");
    folder.write("in/a.csv", "region,2024,2023\nsouth,2,1\n");
    options = options.header(true);

    load();

    assertThat(lines()).endsWith("region,2023,2024", "south,1,2");
  }

  @Test
  void anOddFileThatComesFirstMakesNoDataset() throws IOException {
    options = options.rejects(folder.path("bad.csv"));
    folder.write("in/0.csv", "foo,bar\nx,y\n");
    folder.write("in/1.csv", "id\n1\n");
    folder.write("in/2.csv", "id\n2\n");

    assertRefused(this::load, "0.csv", "other columns");
    assertThat(at("out")).doesNotExist();
  }

  @Test
  void theWayToTypeAnEmptyListWorks() throws IOException {
    folder.write("in/1.jsonl", "{\"l\":[]}\n");
    writer("in").parquet(folder.path("out"));
    folder.write("in/2.jsonl", "{\"l\":[1]}\n");

    assertRefused(this::load, "'l list<long>'");
    InPlace.of(divvy, folder.path("out"))
        .minAge(Duration.ZERO)
        .options(options.schema(Schema.parse("l list<long>")))
        .rebalance();
    load();

    assertThat(open("out").rows().map(row -> row.get("l")).collect())
        .containsExactlyInAnyOrder(List.of(), List.of(1L));
  }

  @Test
  void aDryRunChangesNothing() throws IOException {
    folder.write("in/a.csv", "id\n1\n");
    load();
    folder.write("in/b.csv", "id\n2\n3\n");

    assertThat(writer("in").dryRun(true).save(folder.path("out")).output().rows()).isEqualTo(2);
    assertThat(load().output().rows()).isEqualTo(2);
  }

  /**
   * Version 1 of both formats, written as the manual describes them. Every release must pass this.
   */
  @Test
  void anUnfinishedAppendOfVersion1IsFinished() throws IOException {
    byte[] loaded = "id\n1\n".getBytes(UTF_8);
    folder.write("in/a.csv", "id\n1\n2\n");
    folder.write("out/_divvy_log/ab12.staged", "id\n1\n");
    folder.write(
        "out/_divvy_log/000000000001",
        """
        divvy-append 1
        record 000000000001.loaded-2-0f
        add part-0%20a.csv ab12.staged
        add _divvy_log%2F000000000001.loaded-2-0f cd34.staged
        end
        """);
    CRC32C high = new CRC32C();
    CRC32 low = new CRC32();
    high.update(loaded);
    low.update(loaded);
    try (DataOutputStream record =
        new DataOutputStream(
            new GZIPOutputStream(Files.newOutputStream(at("out/_divvy_log/cd34.staged"))))) {
      record.writeUTF("divvy-loaded 1");
      record.writeByte(0);
      record.writeUTF(at("in/a.csv").toRealPath().toString());
      for (long field : new long[] {loaded.length, 7, high.getValue() << 32 | low.getValue(), 9}) {
        record.writeLong(field);
      }
      record.writeByte(2);
      record.writeUTF("monday");
      record.write(new byte[4 * Long.BYTES]);
      record.writeByte(255);
    }

    assertThat(writer("in").batchId("monday").save(folder.path("out")).output().files()).isEmpty();
    load();

    assertThat(lines()).containsExactly("1", "2");
  }

  @Test
  void aDamagedRecordIsRefused() throws IOException {
    folder.write("in/a.csv", "id\n1\n");
    load();
    for (File file : at("out/_divvy_log").toFile().listFiles()) {
      byte[] whole = Files.readAllBytes(file.toPath());
      Files.write(file.toPath(), Arrays.copyOf(whole, whole.length - 3));
      assertRefused(this::load, file.getName(), "damaged");
      Files.write(file.toPath(), whole);
    }

    assertThat(lines()).containsExactly("1");
  }

  @Test
  void whatCannotBeAppendedIsRefused() throws IOException {
    Table table = table("in/a.csv", "id\n1\n");

    assertRefused(() -> table.write().append().save(folder.path("one.csv")), "is one file");
    assertRefused(
        () -> table.write().append().overwrite().save(folder.path("out")), "cannot go with");
    assertRefused(() -> table.write().append().name("all.csv").save(folder.path("out")), "{n}");
    assertRefused(() -> table.write().batchId("x").save(folder.path("out")), "TableWriter.append");
    assertRefused(
        () -> table.union(table).write().append().save(folder.path("out")), "TableWriter.batchId");
    assertRefused(
        () -> open("in").write().append().save(folder.path("in/out")), "is inside the input");
  }
}
