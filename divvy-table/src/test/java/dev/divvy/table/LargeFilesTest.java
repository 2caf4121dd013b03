package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of many ranges and blocks, whose quoted fields hold lines that look like records. */
class LargeFilesTest extends TableFixture {
  private static final String HEADER = "id,note,size\n";
  private static final List<String> RECORDS = records();

  /** About 5 MB. */
  private static List<String> records() {
    Random random = new Random(1);
    List<String> records = new ArrayList<>();
    for (int id = 0; id < 30_000; id++) {
      String note =
          switch (random.nextInt(4)) {
            case 0 -> '"' + "7,a decoy,8\n".repeat(random.nextInt(100)) + '"';
            case 1 -> "\"a \"\"word\"\",\r\nand more\"";
            case 2 -> "5\" pipe";
            default -> "plain";
          };
      records.add(id + "," + note + "," + random.nextInt(1000) + "\n");
    }
    return records;
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void splittingAndMergingOnlyAddsTheLastLineEnd(String end) throws IOException {
    String whole = file(RECORDS).replace("\r\n", "\n").replace("\n", end);
    String input = folder.write("big.csv", whole.stripTrailing());

    WriteResult split = Table.read(divvy, input).rebalance(7).write().csv(folder.path("parts"));
    WriteResult merged =
        Table.read(divvy, folder.path("parts")).coalesce(1).write().csv(folder.path("all.csv"));

    assertThat(split.output().files())
        .hasSize(7)
        .allMatch(f -> f.rows() == 4285 || f.rows() == 4286);
    assertFiles(merged, List.of(whole));
  }

  @Test
  void aFieldMaySpanSeveralRanges() throws IOException {
    List<String> records =
        List.of("1,x,1\n", "2,\"" + "7,a decoy,8\n".repeat(200_000) + "\",2\n", "3,y,3\n");
    Table table = Table.read(divvy, folder.write("big.csv", file(records)));

    assertFiles(
        table.rebalance(3).write().csv(folder.path("out")),
        records.stream().map(HEADER::concat).toList());
  }

  @Test
  void aCompressedFileHasTheSameRecords() throws IOException {
    Path input = gzipped(file(RECORDS));

    WriteResult result = Table.read(divvy, input.toString()).write().csv(folder.path("all.csv"));

    assertThat(result.output().rows()).isEqualTo(RECORDS.size());
    assertFiles(result, List.of(file(RECORDS)));
  }

  private Path gzipped(String text) throws IOException {
    Path input = folder.root().resolve("big.csv.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(input))) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return input;
  }

  @Test
  void aCompressedFileIsConvertedAsItComesAndToTheSameBytesOnAnyThreads() throws IOException {
    Random random = new Random(1);
    String text =
        file(RECORDS)
            + ("1,\"" + "a long record,\n".repeat(200_000) + "\",2\n")
            + random.longs(100_000).mapToObj(n -> n + ",noise,1\n").collect(Collectors.joining());
    Path input = gzipped(text);
    assertThat(input).binaryContent().hasSizeGreaterThan(1 << 20);

    for (int threads : List.of(1, 2, 16)) {
      try (Divvy engine = Divvy.builder().threads(threads).memoryBudget(1 << 20).build()) {
        Table table = Table.read(engine, input.toString()).rebalance(1);
        table.write().save(folder.path(threads + ".csv.gz"));
        assertThat(engine.lastReport().stages()).allMatch(stage -> stage.spilledRows() == 0);
      }
      assertThat(folder.root().resolve(threads + ".csv.gz"))
          .hasSameBinaryContentAs(folder.root().resolve("1.csv.gz"));
    }
    assertThat(saved(open("16.csv.gz"), ".csv").equals(text)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 16})
  void theFirstFaultOfACompressedFileIsNamedHoweverFarItIsReadAhead(int threads)
      throws IOException {
    String good = file(RECORDS);
    try (Divvy engine = Divvy.builder().threads(threads).build()) {
      for (String middle : List.of("", "1,2,3,4\n")) {
        Path input = gzipped(good + middle + good);
        byte[] whole = Files.readAllBytes(input);
        Files.write(input, Arrays.copyOf(whole, whole.length - 100));

        assertRefused(
            () -> Table.read(engine, input.toString()).count(),
            middle.isEmpty() ? "is truncated" : "line " + (good.lines().count() + 1));
      }
    }
  }

  @Test
  void aFileOverTheSplitSizeIsSeveralPartitions() throws IOException {
    Table table = Table.read(divvy, skewedFiles(), ReadOptions.defaults().splitSize(2 << 20));

    assertThat(table.partitionSizes()).hasSize(6).startsWith(10L, 0L).endsWith(1000L);
    assertFiles(table.write().csv(folder.path("all.csv")), List.of(file(RECORDS)));
  }

  @Test
  void anErrorFarDownNamesItsLine() throws IOException {
    String good = file(RECORDS);
    Table table = Table.read(divvy, folder.write("big.csv", good + "1,2,3,4\n" + good + "\"open"));

    assertThatThrownBy(table::count)
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("big.csv, line " + (good.lines().count() + 1) + ": the row has 4");
  }

  @Test
  void repartitionDealsEveryRecordInTurn() throws IOException {
    List<StringBuilder> dealt = Stream.generate(() -> new StringBuilder(HEADER)).limit(7).toList();
    for (int i = 0; i < RECORDS.size(); i++) {
      dealt.get(i % 7).append(RECORDS.get(i));
    }

    assertFiles(
        Table.read(divvy, skewedFiles()).repartition(7).write().csv(folder.path("out")),
        dealt.stream().map(StringBuilder::toString).toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {50_000, 400_000, 1 << 20, 3 << 20})
  void aSizeIsMetWithTheFewestEvenFiles(int size) throws IOException {
    int fewest = 0;
    int room = 0;
    for (String record : RECORDS) {
      if (record.length() > room) {
        fewest++;
        room = size - HEADER.length();
      }
      room -= record.length();
    }
    Table table = Table.read(divvy, skewedFiles()).rebalance(Target.bytes(size));

    List<String> files = Folder.read(table.write().csv(folder.path("out")));

    int[] sizes = files.stream().mapToInt(String::length).toArray();
    double mean = Arrays.stream(sizes).average().orElseThrow();
    assertThat(Arrays.stream(sizes))
        .hasSize(fewest)
        .allMatch(bytes -> bytes <= size && Math.abs(bytes - mean) <= mean / 10);
    assertSame(
        file(files.stream().map(part -> part.substring(HEADER.length())).toList()), file(RECORDS));
  }

  static Stream<Named<UnaryOperator<Table>>> verbs() {
    return Stream.of(
        named("coalesce", table -> table.coalesce(2)),
        named("repartition", table -> table.repartition(5)),
        named("rebalance to a count", table -> table.rebalance(6)),
        named("rebalance by rows", table -> table.rebalance(Target.rows(7000))),
        named("rebalance by size", table -> table.rebalance(Target.size("700KB"))));
  }

  @ParameterizedTest
  @MethodSource("verbs")
  void threadsAndMemoryChangeNoFile(UnaryOperator<Table> verb) throws IOException {
    String input = skewedFiles();
    // Records with another line end cannot stay in their file, so they are held or spilled.
    folder.write("in/5.csv", file(RECORDS.subList(0, 9000)).replace("\n", "\r\n"));
    List<String> expected = Folder.read(write(input, verb, 1, 1 << 28));

    assertFiles(write(input, verb, 8, 1 << 28), expected);
    assertFiles(write(input, verb, 8, 1), expected);
  }

  private WriteResult write(String input, UnaryOperator<Table> verb, int threads, long memory) {
    try (Divvy engine = Divvy.builder().threads(threads).memoryBudget(memory).build()) {
      return verb.apply(Table.read(engine, input)).write().overwrite().csv(folder.path("out"));
    }
  }

  private String skewedFiles() throws IOException {
    int[] bounds = {0, 10, 10, 29_000, 30_000};
    return folder.writeParts(
        IntStream.range(0, 4)
            .mapToObj(i -> file(RECORDS.subList(bounds[i], bounds[i + 1])))
            .toList());
  }

  private static String file(List<String> records) {
    return HEADER + String.join("", records);
  }

  private static void assertFiles(WriteResult result, List<String> expected) throws IOException {
    List<String> files = Folder.read(result);
    assertThat(result.output().files()).hasSameSizeAs(expected);
    for (int i = 0; i < files.size(); i++) {
      assertSame(files.get(i), expected.get(i));
    }
  }

  /** A failure shows a position, and not megabytes. */
  private static void assertSame(String actual, String expected) {
    assertThat(Arrays.mismatch(actual.toCharArray(), expected.toCharArray()))
        .as("the first byte that differs")
        .isEqualTo(-1);
  }
}
