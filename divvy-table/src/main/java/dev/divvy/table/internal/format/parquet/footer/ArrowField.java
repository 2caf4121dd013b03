package dev.divvy.table.internal.format.parquet.footer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.google.flatbuffers.FlatBufferBuilder;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.apache.arrow.flatbuf.DictionaryEncoding;
import org.apache.arrow.flatbuf.DictionaryKind;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;

/**
 * A field of an Arrow schema, and its form as an IPC message. A whole schema is a struct without a
 * name. Arrow's own classes for this would bring its memory management along.
 */
public record ArrowField(
    String name,
    boolean isNullable,
    ArrowType type,
    @Nullable Dictionary dictionary,
    List<ArrowField> children,
    Map<String, String> metadata)
    implements Serializable {
  /** What each message has started with since Arrow 0.15. */
  public static final int CONTINUATION = -1;

  /** The key of the metadata that names an extension type. */
  public static final String EXTENSION = "ARROW:extension:name";

  /** The key of the parameters of that type. */
  public static final String PARAMETERS = "ARROW:extension:metadata";

  private static final int MAX_DEPTH = 200;

  /** How a field is dictionary-encoded. */
  public record Dictionary(ArrowType index, boolean isOrdered) implements Serializable {
    public int bits() {
      return index.parameter(0);
    }
  }

  /**
   * What may still be read of a schema. Its tables may point to one another, so that a few bytes
   * could stand for any number of fields.
   */
  private static final class Allowance {
    private long left;

    Allowance(int bytes) {
      left = (1 << 20) + 8L * bytes;
    }

    void take(long bytes) {
      left -= 16 + bytes;
      if (left < 0) {
        throw new IllegalArgumentException("its schema repeats itself");
      }
    }
  }

  public ArrowField withChildren(List<ArrowField> others) {
    return new ArrowField(name, isNullable, type, dictionary, others, metadata);
  }

  static ArrowField readSchema(byte[] message) {
    ByteBuffer bytes = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    // The length comes first, and since Arrow 0.15 a marker before that.
    bytes.position(bytes.getInt(0) == CONTINUATION ? 8 : 4);
    Message root = Message.getRootAsMessage(bytes);
    if (root.headerType() != MessageHeader.Schema) {
      throw new IllegalArgumentException("it is not a schema");
    }
    return of((Schema) root.header(new Schema()), message.length);
  }

  /** Reads a schema that lies among so many bytes. If they are damaged, it may throw anything. */
  public static ArrowField of(Schema schema, int bytes) {
    Allowance allowance = new Allowance(bytes);
    return new ArrowField(
        "",
        false,
        ArrowType.of(Type.Struct_),
        null,
        readFields(schema.fieldsLength(), schema::fields, 0, allowance),
        readMetadata(schema.customMetadataLength(), schema::customMetadata, allowance));
  }

  private static List<ArrowField> readFields(
      int count, IntFunction<Field> fields, int depth, Allowance allowance) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("it nests too deeply");
    }
    List<ArrowField> read = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Field field = fields.apply(i);
      String name = Objects.requireNonNullElse(field.name(), "");
      ArrowType type = ArrowType.read(field);
      allowance.take(name.length() + Objects.toString(type.zone(), "").length());
      DictionaryEncoding encoding = field.dictionary();
      read.add(
          new ArrowField(
              name,
              field.nullable(),
              type,
              encoding == null
                  ? null
                  : new Dictionary(
                      encoding.indexType() == null
                          ? ArrowType.integer(32, true)
                          : ArrowType.read(encoding.indexType()),
                      encoding.isOrdered()),
              readFields(field.childrenLength(), field::children, depth + 1, allowance),
              readMetadata(field.customMetadataLength(), field::customMetadata, allowance)));
    }
    return read;
  }

  /** Values are bytes, of which pickled extension types are no text, so each gets one character. */
  private static Map<String, String> readMetadata(
      int count, IntFunction<KeyValue> entries, Allowance allowance) {
    Map<String, String> metadata = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      KeyValue entry = entries.apply(i);
      ByteBuffer value = entry.valueAsByteBuffer();
      String key = requireNonNull(entry.key());
      allowance.take((long) key.length() + (value == null ? 0 : value.remaining()));
      metadata.put(key, value == null ? "" : ISO_8859_1.decode(value).toString());
    }
    return metadata;
  }

  /** Returns the offset of its table. The dictionaries are numbered from 0, depth first. */
  public int writeSchema(FlatBufferBuilder out) {
    int fields = writeChildren(out, new AtomicLong());
    return Schema.createSchema(out, Endianness.Little, fields, writeMetadata(out), 0);
  }

  public byte[] toSchemaMessage() {
    FlatBufferBuilder out = new FlatBufferBuilder();
    return message(out, MessageHeader.Schema, writeSchema(out), 0);
  }

  /** Finishes a message whose header has been built, and frames it. Its body is to follow. */
  public static byte[] message(FlatBufferBuilder out, byte kind, int header, long bodyBytes) {
    out.finish(Message.createMessage(out, MetadataVersion.V5, kind, header, bodyBytes, 0));
    byte[] body = out.sizedByteArray();
    int padded = (body.length + 7) & ~7;
    return ByteBuffer.allocate(8 + padded)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(CONTINUATION)
        .putInt(padded)
        .put(body)
        .array();
  }

  private int writeChildren(FlatBufferBuilder out, AtomicLong dictionaryIds) {
    return out.createVectorOfTables(
        children.stream().mapToInt(child -> child.write(out, dictionaryIds)).toArray());
  }

  private int write(FlatBufferBuilder out, AtomicLong dictionaryIds) {
    int encoding =
        dictionary == null
            ? 0
            : DictionaryEncoding.createDictionaryEncoding(
                out,
                dictionaryIds.getAndIncrement(),
                dictionary.index().write(out),
                dictionary.isOrdered(),
                DictionaryKind.DenseArray);
    return Field.createField(
        out,
        out.createString(name),
        isNullable,
        type.id(),
        type.write(out),
        encoding,
        writeChildren(out, dictionaryIds),
        writeMetadata(out));
  }

  private int writeMetadata(FlatBufferBuilder out) {
    return metadata.isEmpty()
        ? 0
        : out.createVectorOfTables(
            metadata.entrySet().stream()
                .mapToInt(
                    entry ->
                        KeyValue.createKeyValue(
                            out,
                            out.createString(entry.getKey()),
                            out.createString(ISO_8859_1.encode(entry.getValue()))))
                .toArray());
  }
}
