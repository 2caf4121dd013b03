package dev.divvy.avro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.table.internal.value.ValueText;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * What a file says before its sync marker.
 *
 * @param entries its writer's own, with a character for each byte
 */
record Header(AvroSchema schema, Codec codec, Map<String, String> entries) implements Serializable {
  /** The start of the keys that tell Spark which calendar a file has. */
  static final String SPARK = "org.apache.spark.";

  /** A schema takes many times its size once it is parsed. */
  private static final int MAX_BYTES = Refusals.MAX_BYTES / 4;

  /** What an entry is counted as, beside its bytes. */
  private static final int ENTRY_BYTES = 64;

  /** Reads no more of the stream than the header. */
  static Header read(InputStream stream, InputFile file) throws IOException {
    if (!Arrays.equals(
        stream.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
      throw Refusals.damaged(file, file.size() == 0 ? "it is empty" : "it does not start like one");
    }
    Map<String, String> entries = new TreeMap<>();
    try {
      Decoder in = DecoderFactory.get().directBinaryDecoder(stream, null);
      long left = MAX_BYTES;
      for (long count = in.readMapStart();
          count > 0;
          count = count == 1 ? in.mapNext() : count - 1) {
        String key = readBytes(in, left, file);
        String value = readBytes(in, left - key.length(), file);
        left -= ENTRY_BYTES + key.length() + value.length();
        entries.put(key, value);
      }
    } catch (EOFException
        | InvalidNumberEncodingException
        | AvroRuntimeException
        | UnsupportedOperationException e) {
      throw Refusals.damaged(file, "its header is cut short or damaged");
    }
    String schema = entries.remove(DataFileConstants.SCHEMA);
    if (schema == null) {
      throw Refusals.damaged(file, "its header has no schema");
    }
    Codec codec =
        codecOf(Objects.requireNonNullElse(entries.remove(DataFileConstants.CODEC), "null"), file);
    return new Header(
        AvroSchema.of(new String(schema.getBytes(ISO_8859_1), UTF_8), file), codec, entries);
  }

  private static String readBytes(Decoder in, long most, InputFile file) throws IOException {
    long length = in.readLong();
    if (length < 0 || length > file.size()) {
      throw new EOFException();
    } else if (length > most) {
      throw Refusals.tooLarge(file, "a header", MAX_BYTES);
    }
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return new String(bytes, ISO_8859_1);
  }

  private static Codec codecOf(String name, InputFile file) {
    for (Codec codec : Codec.values()) {
      if (codec.toString().equals(name)) {
        return codec;
      }
    }
    throw Refusals.unreadable(
        file,
        "its codec is '"
            + ValueText.shortened(name)
            + "', and Divvy reads only "
            + Arrays.toString(Codec.values()));
  }

  /** Whether Spark wrote it in the calendar that is Julian before 1582. */
  boolean hasHybridCalendar() {
    return entries.containsKey(SPARK + "legacyDateTime")
        || entries.getOrDefault(SPARK + "version", "").startsWith("2.");
  }

  byte[] toBytes() {
    Map<String, String> all = new TreeMap<>(entries);
    all.put(DataFileConstants.SCHEMA, new String(schema.text().getBytes(UTF_8), ISO_8859_1));
    all.put(DataFileConstants.CODEC, codec.toString());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
      out.writeFixed(DataFileConstants.MAGIC);
      out.writeMapStart();
      out.setItemCount(all.size());
      for (Map.Entry<String, String> entry : all.entrySet()) {
        out.startItem();
        out.writeBytes(entry.getKey().getBytes(ISO_8859_1));
        out.writeBytes(entry.getValue().getBytes(ISO_8859_1));
      }
      out.writeMapEnd();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (bytes.size() + (long) ENTRY_BYTES * all.size() > MAX_BYTES) {
      throw new BadInputException(
          "the Avro schema would take more than "
              + (MAX_BYTES >> 20)
              + " MB, and could not be read again; drop some columns");
    }
    return bytes.toByteArray();
  }
}
