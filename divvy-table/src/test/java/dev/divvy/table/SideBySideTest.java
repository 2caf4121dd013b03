package dev.divvy.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadFileException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One large file is encoded by many threads, and has the same bytes as if by one. */
class SideBySideTest {
  private static final int ROWS = 60_000;
  private static final int ROWS_THAT_SHRINK = 20_000;
  private static final long MB = 1 << 20;

  @TempDir static Path inputs;
  @TempDir Path outputs;

  /** The texts of the first rows compress to nearly nothing, and the others not at all. */
  @BeforeAll
  static void writeInputs() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    byte[] noise = new byte[1500];
    try (Writer out = Files.newBufferedWriter(inputs.resolve("in.jsonl"))) {
      for (int row = 0; row < ROWS; row++) {
        random.nextBytes(noise);
        String text =
            row < ROWS_THAT_SHRINK
                ? row + "-".repeat(2000)
                : Base64.getEncoder().encodeToString(noise);
        out.write("{\"id\":" + row + ",\"kind\":\"k" + row % 7 + "\",");
        out.write("\"text\":" + (row % 50 == 0 ? null : '"' + text + '"'));
        out.write(",\"numbers\":" + random.ints(row % 20, 0, 1 << 30).boxed().toList() + "}\n");
      }
    }
    try (Divvy divvy = Divvy.builder().threads(2).build()) {
      read(divvy, "in.jsonl")
          .rebalance(40)
          .write()
          .name("{n}.parquet")
          .save(inputs.resolve("small").toString());
    }
  }

  private static Table read(Divvy divvy, String name) {
    return Table.read(divvy, inputs.resolve(name).toString());
  }

  /** Writes on several engines, and returns one of the files, which are all the same. */
  private Path writtenAlike(String suffix, Function<Divvy, TableWriter> writer) throws IOException {
    Path alone = write("alone" + suffix, Divvy.builder().threads(1), writer);
    for (Divvy.Builder engine :
        List.of(Divvy.builder().threads(5), Divvy.builder().threads(3).memoryBudget(1))) {
      Path other = write("other" + suffix, engine, writer);
      assertThat(Files.mismatch(alone, other)).as("the first byte that differs").isEqualTo(-1);
      Files.delete(other);
    }
    return alone;
  }

  private Path write(String name, Divvy.Builder engine, Function<Divvy, TableWriter> writer) {
    try (Divvy divvy = engine.build()) {
      writer.apply(divvy).save(outputs.resolve(name).toString());
    }
    return outputs.resolve(name);
  }

  private static void assertHasTheRows(Path file) {
    try (Divvy divvy = Divvy.builder().threads(2).build()) {
      assertThat(
              Table.read(divvy, file.toString()).compare(read(divvy, "small"), true).difference())
          .isEmpty();
    }
  }

  private static List<Long> rowGroupBytes(Path file) throws IOException {
    try (ParquetFileReader reader = ParquetJava.open(file.toString())) {
      assertThat(reader.getRecordCount()).isEqualTo(ROWS);
      return reader.getRowGroups().stream().map(BlockMetaData::getCompressedSize).toList();
    }
  }

  @Test
  void aRowGroupStaysBoundedWhenItsRowsStopShrinking() throws IOException {
    Path file = writtenAlike(".parquet", divvy -> read(divvy, "in.jsonl").write());

    assertThat(rowGroupBytes(file))
        .hasSize(2)
        .allSatisfy(bytes -> assertThat(bytes).isLessThan(68 * MB));
    assertHasTheRows(file);
  }

  @Test
  void smallFilesAreJoinedAlike() throws IOException {
    Path file = writtenAlike(".parquet", divvy -> read(divvy, "small").write());

    assertThat(rowGroupBytes(file)).hasSize(2);
    assertHasTheRows(file);
  }

  @Test
  void rowGroupsHaveTheSizeThatWasAskedFor() throws IOException {
    Path file =
        writtenAlike(
            ".parquet",
            divvy ->
                read(divvy, "small").write().rowGroupSize(Target.size("4MB")).bloomFilter("text"));

    List<Long> sizes = rowGroupBytes(file);
    assertThat(sizes.subList(0, sizes.size() - 1))
        .isNotEmpty()
        .allSatisfy(bytes -> assertThat(bytes).isBetween(3 * MB, 8 * MB));
    assertHasTheRows(file);
  }

  @Test
  void manySmallRowGroupsKeepTheirOrder() throws IOException {
    Path file =
        writtenAlike(
            ".parquet", divvy -> read(divvy, "small").write().rowGroupSize(Target.rows(200)));

    assertThat(rowGroupBytes(file)).hasSize(ROWS / 200);
    assertHasTheRows(file);
  }

  @Test
  void compressedTextIsWrittenAlike() throws IOException {
    assertHasTheRows(writtenAlike(".jsonl.zst", divvy -> read(divvy, "small").write()));
  }

  /** With this budget, idle threads may decode a row group of 20 MB whole. */
  @ParameterizedTest
  @ValueSource(strings = {".jsonl.zst", ".parquet"})
  void aLargeRowGroupIsReadAheadAlike(String suffix) throws IOException {
    Path input =
        write(
            "large.parquet",
            Divvy.builder().threads(2),
            divvy ->
                Table.read(divvy, inputs.resolve("small/0003[0-6].parquet").toString()).write());
    Function<Divvy, TableWriter> writer =
        divvy -> {
          Table table = Table.read(divvy, input.toString());
          return (suffix.equals(".parquet") ? table.sortBy("kind") : table).write();
        };

    Path alone = write("alone" + suffix, Divvy.builder().threads(1), writer);
    Path ahead = write("ahead" + suffix, Divvy.builder().threads(4).memoryBudget(200 * MB), writer);

    assertThat(Files.size(input)).isBetween(17 * MB, 23 * MB);
    assertThat(Files.mismatch(alone, ahead)).isEqualTo(-1);
  }

  @Test
  void aDamagedPageStopsTheWriteWhoeverMeetsIt() throws IOException {
    Path folder = Files.createDirectory(outputs.resolve("damaged"));
    for (int copy = 0; copy < 9; copy++) {
      Files.copy(inputs.resolve("small/00030.parquet"), folder.resolve(copy + ".parquet"));
    }
    try (RandomAccessFile file = new RandomAccessFile(folder.resolve("5.parquet").toFile(), "rw")) {
      file.seek(file.length() / 2);
      file.writeLong(0);
    }

    for (int threads : new int[] {1, 2, 5}) {
      assertThatThrownBy(
              () ->
                  write(
                      "out.parquet",
                      Divvy.builder().threads(threads),
                      divvy -> Table.read(divvy, folder.toString()).write()))
          .isInstanceOf(BadFileException.class)
          .hasMessageContainingAll("5.parquet", "in column 'text', a page has the wrong checksum");
      assertThat(outputs.resolve("out.parquet")).doesNotExist();
    }
  }

  private void assertPartsAreAlike(Function<Divvy, Table> rows, List<String> wanted)
      throws IOException {
    List<List<String>> files = new ArrayList<>();
    for (Divvy.Builder engine :
        List.of(
            Divvy.builder().threads(1),
            Divvy.builder().threads(16),
            Divvy.builder().threads(2).memoryBudget(1))) {
      try (Divvy divvy = engine.build()) {
        WriteResult written =
            rows.apply(divvy).write().parquet(outputs.resolve("out" + files.size()).toString());
        assertThat(ParquetJava.rows(written).equals(wanted)).as("the rows are the same").isTrue();
        files.add(ParquetJava.paths(written));
      }
    }
    for (List<String> other : files) {
      for (int file = 0; file < other.size(); file++) {
        assertThat(Files.mismatch(Path.of(files.get(0).get(file)), Path.of(other.get(file))))
            .isEqualTo(-1);
      }
    }
  }

  @Test
  void smallSlicesOfALargeChunk() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    String in = outputs.resolve("in.parquet").toString();
    ParquetJava.write(
        in,
        "required binary s;",
        ParquetFixture.numbered(
            40_000, i -> ParquetJava.list(random.ints(100).boxed().toList().toString())),
        writer -> writer);

    assertPartsAreAlike(divvy -> Table.read(divvy, in).rebalance(4), ParquetJava.rows(in));
  }

  @Test
  void longValuesOfADictionaryAreSorted() throws IOException {
    String in = outputs.resolve("in.parquet").toString();
    ParquetJava.write(
        in,
        "required int32 id; required binary s;",
        ParquetFixture.numbered(
            60_000, i -> ParquetJava.list(-i, (i * 7 % 1000 + " ").repeat(100))),
        writer -> writer);
    List<String> rows = ParquetJava.rows(in);
    Collections.reverse(rows);

    assertPartsAreAlike(divvy -> Table.read(divvy, in).sortBy("id").rebalance(2), rows);
  }
}
