package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.divvy.Divvy;
import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.layout.Strategy;
import dev.divvy.table.option.Compression;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run in place, or over an old output, may change, and what it must leave. */
class InPlaceTest extends TableFixture {
  private static final String MERGED = "v\na\nb\n";
  private static final String NEW_NAME = "part-\\d{8}T\\d{6}-\\p{XDigit}{8}-\\d{5}\\.csv";

  private String in;

  @BeforeEach
  void writeTwoSmallFiles() throws IOException {
    in = folder.writeParts(List.of("v\na\n", "v\nb\n"));
  }

  private InPlace atAnyAge() {
    return InPlace.of(divvy, in).minAge(Duration.ZERO);
  }

  private WriteResult.Untouched untouched(String name, String reason) {
    return new WriteResult.Untouched(folder.path(name), reason);
  }

  private void assertRefused(ThrowingCallable run, String why) throws IOException {
    Map<String, String> before = folder.files();
    assertThatThrownBy(run).isInstanceOf(BadInputException.class).hasMessageContaining(why);
    assertThat(folder.files()).isEqualTo(before);
  }

  @Test
  void filesFromHalfToElevenTenthsOfTheSizeStay() throws IOException {
    for (int bytes : List.of(98, 100, 220, 222)) {
      folder.write("in/size" + bytes + ".csv", "v\n" + "x\n".repeat(bytes / 2 - 1));
    }

    WriteResult result = atAnyAge().rebalance(Target.bytes(200));

    assertThat(result.untouched())
        .containsExactly(
            untouched("in/size100.csv", "a good size already"),
            untouched("in/size220.csv", "a good size already"));
    assertThat(result.output().rows()).isEqualTo(2 + 48 + 110);
    assertThat(folder.files()).hasSize(4).containsKeys("in/size100.csv", "in/size220.csv");
  }

  @Test
  void filesYoungerThanTenMinutesStay() throws IOException {
    for (int minutes : List.of(9, 11, 12)) {
      Files.setLastModifiedTime(
          Path.of(folder.write("in/age" + minutes + ".csv", "v\n" + minutes + "\n")),
          FileTime.from(Instant.now().minusSeconds(60L * minutes)));
    }

    WriteResult result = InPlace.of(divvy, in).rebalance();

    assertThat(Folder.read(result)).containsExactly("v\n11\n12\n");
    assertThat(result.untouched())
        .hasSize(3)
        .extracting(WriteResult.Untouched::path, WriteResult.Untouched::reason)
        .contains(tuple(folder.path("in/age9.csv"), "younger than InPlace.minAge"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileThatIsOpenForWritingStays() throws IOException {
    Path log = Path.of(folder.write("in/log.csv", "v\n"));

    try (OutputStream writer = Files.newOutputStream(log, APPEND)) {
      assertThat(atAnyAge().rebalance().untouched())
          .containsExactly(untouched("in/log.csv", "open for writing"));
      writer.write('c');
    }

    assertThat(folder.files().values()).containsExactlyInAnyOrder(MERGED, "v\nc");
  }

  @Test
  void linksAndWhatTheyPointAtStay() throws IOException {
    folder.write("far/1.csv", "v\nc\n");
    folder.write("far/2.csv", "v\nd\n");
    folder.write("in/3.csv", "v\ne\n");
    Files.createSymbolicLink(Path.of(in, "sub"), Path.of("../far"));
    Files.createSymbolicLink(Path.of(in, "latest.csv"), Path.of("3.csv"));

    WriteResult result = atAnyAge().rebalance();

    assertThat(Folder.read(result)).containsExactly(MERGED);
    assertThat(result.untouched())
        .containsExactlyInAnyOrder(
            untouched("in/3.csv", "the target of a link"),
            untouched("in/latest.csv", "a link"),
            untouched("in/sub/1.csv", "a link"),
            untouched("in/sub/2.csv", "a link"));
    assertThat(folder.files()).containsKeys("far/1.csv", "far/2.csv", "in/latest.csv");
  }

  @Test
  void onlyTheFilesThatWereReadAndTheirChecksumsGo() throws IOException {
    for (String name : List.of(".1.csv.crc", ".9.csv.crc", "_SUCCESS", "README.md", "_tmp/3.csv")) {
      folder.write("in/" + name, name);
    }

    atAnyAge().rebalance();

    assertThat(folder.files().values())
        .containsExactlyInAnyOrder(MERGED, ".9.csv.crc", "_SUCCESS", "README.md", "_tmp/3.csv");
  }

  @Test
  void newFilesAllowOnlyWhatAllOldOnesDid() throws IOException {
    Files.setPosixFilePermissions(Path.of(in), PosixFilePermissions.fromString("rwxr-x---"));
    Files.setPosixFilePermissions(
        Path.of(in, "1.csv"), PosixFilePermissions.fromString("r--r-----"));
    Files.setPosixFilePermissions(
        Path.of(in, "2.csv"), PosixFilePermissions.fromString("rw-rw-r--"));

    Path merged = Path.of(atAnyAge().rebalance().output().files().get(0).path());

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(merged)))
        .isEqualTo("r--r-----");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of(in))))
        .isEqualTo("rwxr-x---");
  }

  @Test
  void noNameIsUsedTwice() throws IOException {
    Set<String> names = new HashSet<>();
    for (int count : List.of(1, 2, 1, 2)) {
      atAnyAge().rebalance(Target.partitions(count));
      names.addAll(folder.files().keySet());
    }

    assertThat(names).hasSize(6).allMatch(name -> name.matches("in/" + NEW_NAME));
  }

  @Test
  void countsAndRowsApplyInsideEachKeyFolder() throws IOException {
    folder.write("keyed/k=1/a.csv", "v\n1\n2\n3\n4\n");
    folder.write("keyed/k=2/a.csv", "v\n5\n6\n");
    InPlace keyed = InPlace.of(divvy, folder.path("keyed")).minAge(Duration.ZERO);

    assertThat(Folder.read(keyed.rebalance(Target.partitions(2))))
        .containsExactly("v\n1\n2\n", "v\n3\n4\n", "v\n5\n", "v\n6\n");
    WriteResult result = keyed.rebalance(Target.rows(4));

    assertThat(Folder.read(result)).containsExactly("v\n1\n2\n3\n4\n", "v\n5\n6\n");
    assertThat(result.output().files().get(1).path()).matches(".*/keyed/k=2/" + NEW_NAME);
    assertThat(folder.files()).hasSize(4);
  }

  @Test
  void aFolderWithNoRowsKeepsOneHeader() throws IOException {
    folder.writeParts(List.of("v,w\n", "", "v,w\n"));

    atAnyAge().rebalance();

    assertThat(folder.files().values()).containsExactly("v,w\n");
  }

  @Test
  void aDryRunChangesNothing() throws IOException {
    Map<String, String> before = folder.files();

    WriteResult result = atAnyAge().dryRun(true).rebalance();

    assertThat(result.strategy()).isEqualTo(Strategy.MERGE);
    assertThat(result.output().files()).extracting(FileSet.Entry::rows).containsExactly(2L);
    assertThat(folder.files()).isEqualTo(before);
  }

  @Test
  void aFileThatArrivesDuringTheRunStays() throws IOException {
    compactWhile(() -> folder.write("in/3.csv", "v\nc\n"));

    assertThat(folder.files()).hasSize(2).containsEntry("in/3.csv", "v\nc\n").containsValue(MERGED);
  }

  @Test
  void aFileThatGrowsDuringTheRunKeepsItsFolderAsItIs() throws IOException {
    assertThatThrownBy(
            () -> compactWhile(() -> Files.writeString(Path.of(in, "2.csv"), "c\n", APPEND)))
        .hasMessageContaining("2.csv changed");

    assertThat(folder.files()).isEqualTo(Map.of("in/1.csv", "v\na\n", "in/2.csv", "v\nb\nc\n"));
  }

  /** The other writer acts at the first sign of progress, when the files have been listed. */
  private void compactWhile(Callable<?> writer) {
    AtomicBoolean acted = new AtomicBoolean();
    try (Divvy watched =
        Divvy.builder()
            .threads(1)
            .progressListener(
                progress -> {
                  try {
                    if (!acted.getAndSet(true)) {
                      writer.call();
                    }
                  } catch (Exception e) {
                    throw new IllegalStateException(e);
                  }
                })
            .build()) {
      InPlace.of(watched, in).minAge(Duration.ZERO).rebalance();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"_delta_log/0.json", ".hoodie/x", "_spark_metadata/0", "metadata/1.metadata.json"})
  void managedTablesAreRefused(String marker) throws IOException {
    folder.write("in/" + marker, "{}");
    Table other = Table.read(divvy, folder.write("other.csv", MERGED));

    assertRefused(() -> atAnyAge().rebalance(), in);
    assertRefused(() -> other.write().overwrite().csv(in), in);
    assertRefused(() -> other.write().csv(in + "/k=1"), in);
  }

  @ParameterizedTest
  @ValueSource(strings = {"part-00000-ab12_00003.c000.csv", "bucket_00001.csv"})
  void bucketedFilesAreRefused(String name) throws IOException {
    folder.write("in/" + name, MERGED);

    assertRefused(() -> atAnyAge().rebalance(), "bucket");
  }

  @Test
  void linesThatWouldBeSkippedAreRefused() throws IOException {
    folder.write("in/later/1.csv", "sep=;\nv;w\na;b\n");

    folder.write("in/later/2.csv", "v;w\nc;d\n");
    Map<String, String> before = folder.data("in/later");

    assertThatThrownBy(() -> atAnyAge().rebalance()).hasMessageContaining("would be lost");
    assertThat(folder.data("in/later")).isEqualTo(before);
    assertRefused(
        () -> atAnyAge().options(ReadOptions.defaults().skipLines(1)), "ReadOptions.skipLines");
  }

  private void writeGzip(String name, String bytes) throws IOException {
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(Path.of(folder.write(name, ""))))) {
      out.write(bytes.getBytes(ISO_8859_1));
    }
  }

  /** Finding the columns reads a compressed file once and for all, before the write begins. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "csv | sep=;\\nv;w\\n1;2\\n | v;w\\n3;4\\n | would be lost",
        "csv | v,w\\n1,caf\u00e9\\n | v,w\\n2,caf\u00c3\u00a9\\n | is not UTF-8",
        "json | [{\"v\":1}] | [{\"v\":2}] | would change its form"
      })
  void whatASurveyHasSeenIsRefusedToo(String suffix, String first, String second, String why)
      throws IOException {
    writeGzip("packed/1." + suffix + ".gz", first.translateEscapes());
    writeGzip("packed/2." + suffix + ".gz", second.translateEscapes());
    ReadOptions typed = ReadOptions.defaults().inferTypes(true).schema(Schema.parse("v long"));
    InPlace job = InPlace.of(divvy, folder.path("packed")).minAge(Duration.ZERO).options(typed);

    assertRefused(job::rebalance, why);
  }

  @Test
  void foldersOfOneBatchMayDifferInTheirEncoding() throws IOException {
    for (String name : List.of("1.csv", "2.csv")) {
      folder.write("in/old/" + name, "v\ncaf\u00e9\n");
      folder.write("in/new/" + name, "v\ncaf\u00c3\u00a9\n");
    }

    WriteResult result = atAnyAge().rebalance();

    assertThat(result.plan().lines()).containsOnlyOnce("replace files of " + in);
    assertThat(folder.data("in/old").values()).containsExactly("v\ncaf\u00e9\ncaf\u00e9\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"in", "in/sub", "in/1.csv", "link", "link/new.csv", "none/../in", "."})
  void anOutputThatOverlapsTheInputIsRefused(String output) throws IOException {
    Files.createSymbolicLink(folder.root().resolve("link"), Path.of("in"));

    assertRefused(
        () -> Table.read(divvy, in).write().overwrite().csv(folder.path(output)), "the input");
  }

  @Test
  void aFolderThatIsNoDatasetIsNotOverwritten() throws IOException {
    folder.write("out/part-00000.csv", MERGED);
    folder.write("out/thesis.tex", "years of work");

    assertRefused(
        () -> Table.read(divvy, in).write().overwrite().csv(folder.path("out")),
        "thesis.tex is not part of a dataset");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "parquet"})
  void aLoneFileGetsTheCompressionThatIsAskedForOnce(String suffix) throws IOException {
    open("in").write().save(folder.path("lone/a." + suffix));
    InPlace job =
        InPlace.of(divvy, folder.path("lone")).minAge(Duration.ZERO).compression(Compression.GZIP);

    assertThat(job.rebalance().reason()).isEqualTo("only the compression changes, to gzip");
    Map<String, String> once = folder.data("lone");
    job.rebalance();

    assertThat(folder.data("lone")).hasSize(1).isEqualTo(once).doesNotContainKey("a." + suffix);
    assertThat(saved(open("lone"), ".csv")).isEqualTo(MERGED);
  }

  @Test
  void filesThatAreEvenAlreadyGetTheCompressionToo() throws IOException {
    atAnyAge().compression(Compression.GZIP).rebalance(Target.partitions(2));

    assertThat(folder.data("in").keySet()).hasSize(2).allMatch(name -> name.endsWith(".csv.gz"));
  }

  @Test
  void settingRecordsAsideIsSaidToNeedACopy() throws IOException {
    folder.write("in/3.csv", "v\n\"c\n");

    assertRefused(() -> atAnyAge().rebalance(), "write a copy with Table.write to use that option");
  }
}
