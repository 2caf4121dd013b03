package dev.divvy.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadInputException;
import dev.divvy.table.InPlace;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are cut short, damaged or too large. The heap has 256 MB. */
class AvroDamageTest extends AvroFixture {
  private static final byte[] SYNC = "0123456789abcdef".getBytes(UTF_8);

  /** Encodes numbers as longs and strings with their length, and takes bytes as they are. */
  private static byte[] encoded(Object... parts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
    for (Object part : parts) {
      if (part instanceof Number number) {
        out.writeLong(number.longValue());
      } else if (part instanceof String text) {
        out.writeString(text.replace('\'', '"'));
      } else {
        out.writeFixed((byte[]) part);
      }
    }
    return bytes.toByteArray();
  }

  private void putBytes(Object... parts) throws IOException {
    Files.createDirectories(root.resolve("in"));
    Files.write(root.resolve("in/bad.avro"), encoded("Obj\1".getBytes(UTF_8), encoded(parts)));
  }

  private void putBlock(String type, String codec, long rows, byte[] data) throws IOException {
    putBytes(2, "avro.schema", type, "avro.codec", codec, 0, SYNC, rows, data.length, data, SYNC);
  }

  private void assertUnreadable(String fault) {
    assertRefused(() -> json(open("in")), "bad.avro", fault);
  }

  @Test
  void lengthsAreNotBelieved() throws IOException {
    putBytes(1, "avro.schema", Integer.MAX_VALUE - 9);
    assertUnreadable("header");
    putBytes(1, "avro.schema", "'int'", 0, SYNC, 1, 1L << 40, SYNC);
    assertUnreadable("ends inside a block");
    putBlock("'int'", "null", 1L << 40, encoded(1));
    assertUnreadable("claims");
    putBlock("'string'", "null", 1, encoded(Integer.MAX_VALUE - 9));
    assertUnreadable("longer than its block");
    putBlock("{'type':'array','items':'int'}", "null", 1, encoded(1L << 40, 0));
    assertUnreadable("claims more items");
    putBlock("{'type':'array','items':'null'}", "null", 1, encoded(1L << 40, 0));
    assertUnreadable("a row of more than");
    putBlock("'int'", "snappy", 1, new byte[] {-1, -1, -1, -1, 7, 0, 0, 0, 0});
    assertUnreadable("not valid snappy");
  }

  @Test
  void aBlockMayNotHaveMoreRowsThanItSays() throws IOException {
    putBlock("'int'", "null", 1, encoded(1, 2));
    assertUnreadable("more bytes than its rows");
    putBlock("'int'", "null", 0, encoded(1));
    assertUnreadable("more bytes than its rows");
  }

  @Test
  void aBlockIsInflatedOnlySoFar() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(packed, new Deflater(1, true))) {
      for (int i = 0; i < 40; i++) {
        out.write(new byte[1 << 20]);
      }
    }
    putBlock("'int'", "deflate", 1, packed.toByteArray());

    assertUnreadable("a block of more than");
  }

  @Test
  void schemasAreLimited() throws IOException {
    putBlock(
        "{'type':'array','items':".repeat(60) + "'int'" + "}".repeat(60), "null", 1, encoded(0));
    assertUnreadable("nests more than 100");
    putBlock("[".repeat(100_000), "null", 1, encoded(0));
    assertUnreadable("schema is not valid");
    String doubling = "{'type':'record','name':'R0','fields':[{'name':'a','type':'int'}]}";
    for (int i = 1; i < 45; i++) {
      doubling =
          "{'type':'record','name':'R%d','fields':[{'name':'a','type':%s},{'name':'b','type':'R%d'}]}"
              .formatted(i, doubling, i - 1);
    }
    putBlock(doubling, "null", 1, encoded(0));
    assertUnreadable("fields");
    putBlock("'int'", "lzo", 1, encoded(0));
    assertUnreadable("its codec is 'lzo'");
  }

  @Test
  void arraysMayComeInBlocksWithTheirSizes() throws IOException {
    putBlock("{'type':'array','items':'int'}", "null", 1, encoded(-2, 2, 7, 8, 1, 9, 0));

    assertThat(json(open("in"))).containsExactly("{'value':[7,8,9]}");
  }

  @Test
  void daysOfSparksOldCalendarAreRefused() throws IOException {
    String date = "{'type':'int','logicalType':'date'}";
    byte[] day = encoded(-719_164);
    putBytes(
        2,
        "avro.schema",
        date,
        "org.apache.spark.legacyDateTime",
        "",
        0,
        SYNC,
        1,
        day.length,
        day,
        SYNC);

    assertUnreadable("old calendar");
    assertRefused(() -> open("in").write().save(path("out")), "old calendar");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void aDamagedBlockReplacesNothing(String codec) throws IOException {
    RandomAvro random = new RandomAvro(5);
    Schema schema = random.schema();
    put("in/a.avro", schema, codec, random.rows(schema, 0, 10));
    put("in/bad.avro", schema, codec, random.rows(schema, 10, 20));
    put("old/a.avro", schema, codec, random.rows(schema, 20, 30));
    List<String> old = rows("old");
    byte[] bytes = Files.readAllBytes(root.resolve("in/bad.avro"));
    Arrays.fill(bytes, bytes.length - 60, bytes.length - 16, (byte) 0xFF);
    Files.write(root.resolve("in/bad.avro"), bytes);

    assertThatThrownBy(() -> InPlace.of(divvy, path("in")).minAge(Duration.ZERO).rebalance())
        .hasMessageContaining("bad.avro");
    assertRefused(() -> open("in").write().overwrite().save(path("old")), "bad.avro");
    assertRefused(() -> open("in").write().append().save(path("old")), "bad.avro");

    assertThat(files("in")).hasSize(2);
    assertThat(rows("old")).isEqualTo(old);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void anyDamageIsRefusedOrLeavesAllRows(String codec) throws IOException {
    RandomAvro values = new RandomAvro(7);
    Schema schema = values.schema();
    put("in/bad.avro", schema, codec, values.rows(schema, 0, 20));
    byte[] good = Files.readAllBytes(root.resolve("in/bad.avro"));
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 24; i++) {
      byte[] bytes =
          Arrays.copyOf(good, i % 6 == 0 ? 1 + random.nextInt(good.length - 1) : good.length);
      bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
      Files.write(root.resolve("in/bad.avro"), bytes);
      try {
        assertThat(open("in").filter(row -> true).count()).isEqualTo(20);
      } catch (BadInputException e) {
        assertThat(e).hasMessageContaining("bad.avro");
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(8);
  }
}
