package dev.divvy.table.internal.format.gzip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import org.apache.commons.compress.compressors.gzip.ExtraField;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The way through libdeflate and that through zlib, each held to the JDK's own streams. */
class GzipTest {
  private static byte[] words(Random random, int size) {
    StringBuilder text = new StringBuilder();
    while (text.length() < size) {
      text.append("word").append(random.nextInt(1 << random.nextInt(20))).append(',');
    }
    return Arrays.copyOf(text.toString().getBytes(UTF_8), size);
  }

  /** Text, noise, one byte over and over, or gzip itself, whose blocks are not the file's. */
  private static byte[] anything(Random random) {
    int size = random.nextInt(1 << (12 + random.nextInt(10)));
    return switch (random.nextInt(8)) {
      case 0 -> {
        byte[] noise = new byte[size];
        random.nextBytes(noise);
        yield noise;
      }
      case 1 -> new byte[8 * size];
      case 2 -> Gzip.member(words(random, size), 0, size);
      default -> words(random, size);
    };
  }

  /** A member whose level changes as it goes, and which is sometimes flushed. */
  private static final class Varying extends GZIPOutputStream {
    Varying(ByteArrayOutputStream out) throws IOException {
      super(out, true);
    }

    void add(byte[] bytes, Random random) throws IOException {
      def.setLevel(random.nextInt(7));
      def.setStrategy(random.nextInt(5) == 0 ? Deflater.HUFFMAN_ONLY : Deflater.DEFAULT_STRATEGY);
      write(bytes);
      if (random.nextBoolean()) {
        flush();
      }
    }
  }

  private static byte[] read(byte[] packed, boolean usesLibdeflate) throws IOException {
    try (InputStream in = new GzipMembers(new ByteArrayInputStream(packed), usesLibdeflate)) {
      return in.readAllBytes();
    }
  }

  private static void assertReads(byte[] packed, byte[] plain) throws IOException {
    assertThat(Arrays.mismatch(read(packed, Gzip.HAS_LIBDEFLATE), plain)).isEqualTo(-1);
    assertThat(Arrays.mismatch(read(packed, false), plain)).isEqualTo(-1);
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyMembersAreRead(int seed) throws IOException {
    Random random = new Random(seed);
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    while (packed.size() < 1 << 20) {
      try (Varying member = new Varying(packed)) {
        for (int parts = random.nextInt(12); parts > 0; parts--) {
          byte[] part = anything(random);
          plain.write(part);
          member.add(part, random);
        }
      }
      packed.write(new byte[random.nextInt(3)]);
      byte[] ours = anything(random);
      plain.write(ours);
      packed.write(Gzip.member(ours, 0, ours.length));
    }

    assertReads(packed.toByteArray(), plain.toByteArray());
  }

  /** zlib would hide a finder or a splice that never works, so this does without it. */
  @Test
  void aStreamCanBeCutAtEveryBlockAndAtAnyBit() throws Exception {
    byte[] plain = words(new Random(1), 4 << 20);
    byte[] member = Gzip.memberByZlib(plain, 0, plain.length);
    byte[] bytes = new byte[DeflateBlocks.MAX_PREFIX + member.length + DeflateBlocks.MAX_HEADER];
    System.arraycopy(member, 0, bytes, DeflateBlocks.MAX_PREFIX, member.length);
    int last = 8 * (DeflateBlocks.MAX_PREFIX + member.length);
    int first = 8 * (DeflateBlocks.MAX_PREFIX + 10);
    int done = 0;
    Set<Integer> offsets = new HashSet<>();

    for (int cut; (cut = BlockFinder.find(bytes, first + 64, last)) >= 0; first = cut) {
      byte[] piece = bytes.clone();
      int known = Math.min(done, DeflateBlocks.WINDOW);
      int start = DeflateBlocks.resume(piece, first, plain, done - known, known);
      Inflater zlib = new Inflater(true);
      zlib.setInput(piece, start, DeflateBlocks.endWithMarker(piece, cut) - start);
      byte[] text = new byte[1 << 20];
      int end = DeflateBlocks.markerIn(text, zlib.inflate(text));
      zlib.end();

      assertThat(Arrays.mismatch(text, known, end, plain, done, done + end - known)).isEqualTo(-1);
      done += end - known;
      offsets.add(cut % 8);
    }

    assertThat(offsets).hasSize(8);
    assertThat(plain.length - done).isLessThan(512 << 10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLargeFileThatIsCutOrDamagedAnywhereIsRefused(boolean isCut) {
    Random random = new Random(1);
    byte[] plain = words(random, 4 << 20);
    byte[] whole = Gzip.memberByZlib(plain, 0, plain.length);

    for (int i = 1; i <= 40; i++) {
      int at = i <= 8 ? whole.length - i : 10 + random.nextInt(whole.length - 20);
      byte[] bad = Arrays.copyOf(whole, isCut ? at : whole.length);
      if (!isCut) {
        bad[at] = (byte) ~bad[at];
      }
      assertThatThrownBy(() -> read(bad, Gzip.HAS_LIBDEFLATE))
          .isInstanceOf(isCut ? EOFException.class : IOException.class);
    }
  }

  @Test
  void namesCommentsAndExtraFieldsAreSkipped() throws IOException {
    GzipParameters header = new GzipParameters();
    header.setFileName("orders.csv");
    header.setComment("of today");
    header.setExtraField(new ExtraField().addSubField("BC", new byte[300]));
    header.setHeaderCRC(true);
    byte[] plain = words(new Random(1), 100);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GzipCompressorOutputStream out = new GzipCompressorOutputStream(packed, header)) {
      out.write(plain);
    }

    assertReads(packed.toByteArray(), plain);
    packed.write('x');
    assertThatThrownBy(() -> read(packed.toByteArray(), false))
        .hasMessage("other bytes follow its end");
  }

  @Test
  void textOfFewWordsIsAboutAsSmallAsByZlib() {
    String[] words =
        "red green yellow purple north south left right table chair window garden open shut slow fast"
            .split(" ", -1);
    byte[] plain =
        new Random(1)
            .ints(150_000, 0, words.length)
            .mapToObj(word -> words[word])
            .collect(Collectors.joining(" "))
            .getBytes(UTF_8);

    assertThat(Gzip.member(plain, 0, plain.length))
        .hasSizeLessThan(Gzip.memberByZlib(plain, 0, plain.length).length * 103 / 100);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1 << 20, 3 << 20})
  void theJdkReadsWhatIsWrittenEitherWay(int size) throws IOException {
    byte[] plain = words(new Random(1), size + 7);

    for (byte[] member : List.of(Gzip.member(plain, 7, size), Gzip.memberByZlib(plain, 7, size))) {
      try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(member))) {
        assertThat(Arrays.mismatch(in.readAllBytes(), Arrays.copyOfRange(plain, 7, size + 7)))
            .isEqualTo(-1);
      }
    }
  }
}
