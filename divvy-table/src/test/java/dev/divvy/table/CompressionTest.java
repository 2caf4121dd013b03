package dev.divvy.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import dev.divvy.Target;
import dev.divvy.table.option.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compressed text, held to each format's own streams. */
class CompressionTest extends TableFixture {
  private static String deflate(String text, String suffix) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        switch (suffix) {
          case ".gz" -> new GZIPOutputStream(bytes);
          case ".zst" -> new ZstdOutputStream(bytes);
          default -> new BZip2CompressorOutputStream(bytes);
        }) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return bytes.toString(ISO_8859_1);
  }

  private static String decompress(String path) throws IOException {
    try (InputStream file = Files.newInputStream(Path.of(path));
        InputStream in =
            path.endsWith(".gz")
                ? new GZIPInputStream(file)
                : path.endsWith(".zst")
                    ? new ZstdInputStream(file)
                    : new BZip2CompressorInputStream(file, true)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".gz", ".zst", ".bz2"})
  void everyMemberIsReadAndTheOutputIsCompressedAlike(String suffix) throws IOException {
    Table table =
        table("in.csv" + suffix, deflate("k,v\na,\"1", suffix) + deflate("\n\"\nb,2\n", suffix));

    table.rebalance(2).write().csv(folder.path("out"));

    assertThat(decompress(folder.path("out/part-00000.csv" + suffix)))
        .isEqualTo("k,v\na,\"1\n\"\n");
    assertThat(decompress(folder.path("out/part-00001.csv" + suffix))).isEqualTo("k,v\nb,2\n");
    assertThat(saved(table, ".csv")).isEqualTo("k,v\na,\"1\n\"\nb,2\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {".gz", ".zst", ".bz2"})
  void aFileCutAnywhereIsRefused(String suffix) throws IOException {
    String whole = deflate("{\"a\":1}\n{\"a\":2}\n", suffix);

    for (int length = 1; length < whole.length(); length++) {
      String cut = whole.substring(0, length);
      assertRefused(
          () -> table("in.jsonl" + suffix, cut).count(), "in.jsonl" + suffix, "truncated");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".gz", ".zst", ".bz2"})
  void noRowsAreStillAValidFile(String suffix) throws IOException {
    saved(table("in.csv", "k,v\n"), ".csv" + suffix);
    saved(table("in.jsonl", ""), ".jsonl" + suffix);

    assertThat(decompress(folder.path("saved.csv" + suffix))).isEqualTo("k,v\n");
    assertThat(decompress(folder.path("saved.jsonl" + suffix))).isEmpty();
    assertThat(open("saved.jsonl" + suffix).count()).isZero();
  }

  /** The second half compresses far worse than the first, so no one ratio would do. */
  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZSTD", "BZIP2"})
  void aSizeHoldsWithinTheTolerance(Compression codec) throws IOException {
    Random random = new Random(1);
    String rows =
        IntStream.range(0, 60_000)
            .mapToObj(
                i ->
                    i
                        + ","
                        + (i < 30_000 ? "the same old words" : Long.toHexString(random.nextLong()))
                        + "\n")
            .collect(joining());
    long size = 64 << 10;

    FileSet output =
        table("in.csv", "id,v\n" + rows)
            .rebalance(Target.bytes(size))
            .write()
            .compression(codec)
            .csv(folder.path("out"))
            .output();

    StringBuilder written = new StringBuilder();
    for (FileSet.Entry file : output.files()) {
      assertThat(Files.size(Path.of(file.path()))).isBetween(size * 7 / 10, size * 11 / 10);
      written.append(decompress(file.path()).substring("id,v\n".length()));
    }
    assertThat(rows.contentEquals(written)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void aSizeThatJustFitsGivesNoFileTooMany(int files) throws IOException {
    Random random = new Random(1);
    Table table =
        table(
            "in.csv",
            IntStream.range(0, 20_000)
                .mapToObj(i -> "name" + random.nextInt(1000) + "," + random.nextInt(10_000) + "\n")
                .collect(joining("", "k,v\n", "")));
    long largest =
        asBzip2(table.rebalance(files)).stream()
            .mapToLong(file -> file.bytes().orElseThrow())
            .max()
            .orElseThrow();

    assertThat(asBzip2(table.rebalance(Target.bytes(largest + largest / 200)))).hasSize(files);
  }

  private List<FileSet.Entry> asBzip2(Table table) {
    return table
        .write()
        .overwrite()
        .compression(Compression.BZIP2)
        .csv(folder.path("out"))
        .output()
        .files();
  }
}
