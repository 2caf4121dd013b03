package dev.divvy.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.Divvy;
import dev.divvy.Partitioned;
import dev.divvy.error.BadInputException;
import dev.divvy.error.StepFailedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextFilesTest extends LibraryTest {
  @TempDir Path folder;

  private String write(String name, byte[] bytes) throws IOException {
    return Files.write(folder.resolve(name), bytes).toString();
  }

  private static byte[] gzip(String... members) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String member : members) {
      try (OutputStream out = new GZIPOutputStream(bytes)) {
        out.write(member.getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "one\ntwo\n\nthree\n",
        "a\r\n\r\nbc\rd\r\r\n\n\rlast",
        "\uFEFFgr\u00fc\u00df\n\ud83d\ude00\uFFFD\n",
        "\n",
        "no end"
      })
  void everyLineIsReadOnceWhereverTheSplitsFall(String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    String file = write("in.txt", bytes);
    for (int size = 1; size <= bytes.length; size++) {
      try (Divvy splitting = Divvy.builder().splitSize(size).build()) {
        Partitioned<String> lines = splitting.textFile(file);
        assertThat(lines.getNumPartitions()).isEqualTo((bytes.length + size - 1) / size);
        assertThat(lines.collect()).isEqualTo(text.replace("\uFEFF", "").lines().toList());
      }
    }
  }

  @Test
  void linesAndLineEndsMayCrossBuffers() throws IOException {
    List<String> lines = List.of("x".repeat(65_535), "y".repeat(200_000), "z");
    String file = write("long.txt", String.join("\r\n", lines).getBytes(UTF_8));
    assertThat(divvy.textFile(file).collect()).isEqualTo(lines);
    assertThat(divvy.textFile(file, 7).collect()).isEqualTo(lines);
    assertThat(divvy.textFile(file, 7).getNumPartitions()).isGreaterThanOrEqualTo(7);
  }

  @Test
  void aFolderOrAGlobHasAPartitionForEachFileAndGzipIsNotSplit() throws IOException {
    write("a.txt", "1\n2\n".getBytes(UTF_8));
    write("b.txt", new byte[0]);
    String packed = write("c.txt.gz", gzip("3\n4", "4\n5\n"));
    write("_SUCCESS", new byte[0]);
    assertThat(divvy.textFile(folder.toString()).glom().collect())
        .hasToString("[[1, 2], [], [3, 44, 5]]");
    assertThat(divvy.textFile(folder + "/*.txt").collect()).containsExactly("1", "2");
    assertThat(divvy.textFile(packed, 4).partitionSizes()).containsExactly(3L);
  }

  @Test
  void badFilesAreNamed() throws IOException {
    byte[] packed = gzip("some\nlines\n");
    assertRefused(write("cut.gz", Arrays.copyOf(packed, packed.length - 9)), "truncated");
    assertRefused(write("plain.gz", "not gzip".getBytes(UTF_8)), "corrupt");
    assertRefused(write("latin.txt", new byte[] {'a', '\n', (byte) 0xfc}), "byte 2 is not UTF-8");
    assertRefused(write("other.bz2", packed), "neither plain text nor gzip");
    assertRefused(folder.resolve("missing.txt").toString(), "missing.txt");
  }

  private void assertRefused(String file, String reason) {
    assertThatThrownBy(() -> divvy.textFile(file).mapPartitions(lines -> lines).count())
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(Path.of(file).getFileName().toString(), reason);
  }

  @Test
  void eachPartitionIsSavedAsOneFile() throws IOException {
    Path out = folder.resolve("out");
    divvy.parallelize(Arrays.asList("\u00e9", null), 3).saveAsTextFile(out.toString());
    assertThat(list(out))
        .map(file -> file.getFileName() + "=" + Files.readString(file))
        .containsExactly("_SUCCESS=", "part-00000=", "part-00001=\u00e9\n", "part-00002=null\n");
    assertThat(divvy.textFile(out.toString()).collect()).containsExactly("\u00e9", "null");
    assertThatThrownBy(() -> divvy.range(0, 1).saveAsTextFile(out.toString()))
        .hasMessageContaining("already exists");
  }

  @Test
  void aFailedSaveLeavesNothing() {
    Partitioned<Long> failing = divvy.range(-9_000, 1, 3).map(x -> 1 / x);
    assertThatThrownBy(() -> failing.saveAsTextFile(folder.resolve("out").toString()))
        .isInstanceOf(StepFailedException.class);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void linesCanBeMeasuredAsTheyAreRead(@TempDir Path input) throws IOException {
    Partitioned<String> lines =
        divvy.textFile(Files.writeString(input.resolve("a.txt"), "a\nb\nc\n").toString());

    assertThat(lines.rebalance(3).partitionSizes()).containsExactly(1L, 1L, 1L);
    assertThat(lines.zipWithIndex().values().collect()).containsExactly(0L, 1L, 2L);
    assertThat(lines.toLocalIterator()).toIterable().containsExactly("a", "b", "c");
  }
}
