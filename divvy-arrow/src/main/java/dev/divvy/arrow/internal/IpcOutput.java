package dev.divvy.arrow.internal;

import static java.util.Objects.requireNonNull;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.divvy.internal.io.Sink;
import dev.divvy.table.internal.format.parquet.ArrowOutput;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.option.Compression;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;

/**
 * Writes the messages of one file or stream. Not every reader takes a dictionary's deltas, so there
 * are none: a stream replaces a dictionary that has grown, and a file has each once, after its
 * batches.
 */
final class IpcOutput {
  private static final int BUFFER_BYTES = 64 << 10;

  /** A message, as a file's footer lists it. */
  private record Listed(long start, int metadataBytes, long bodyBytes) {}

  private final ArrowField schema;
  private final Compression codec;
  private final boolean isStream;
  private final Sink sink;

  /** Gathers small buffers, each of which would cost a call to the system. */
  private final ByteBuffer gathered = ByteBuffer.allocate(BUFFER_BYTES);

  /** By their leaves, in order. */
  private final Map<Integer, OutgoingDictionary> dictionaries = new LinkedHashMap<>();

  private final List<Listed> batches = new ArrayList<>();
  private long position;

  IpcOutput(
      ArrowOutput output,
      List<FieldLayout> columns,
      Compression codec,
      boolean isStream,
      Sink sink) {
    this.schema = output.schema();
    this.codec = codec;
    this.isStream = isStream;
    this.sink = sink;
    for (FieldLayout leaf : FieldLayout.leavesOf(columns)) {
      if (leaf.index() != null) {
        dictionaries.put(leaf.firstLeaf(), new OutgoingDictionary(leaf, output));
      }
    }
    if (!isStream) {
      write(Indexer.MAGIC);
    }
    write(schema.toSchemaMessage());
  }

  private void write(byte[] bytes) {
    write(ByteBuffer.wrap(bytes));
  }

  private void write(ByteBuffer bytes) {
    position += bytes.remaining();
    if (bytes.remaining() > gathered.remaining()) {
      flush();
    }
    if (bytes.remaining() > gathered.remaining()) {
      sink.append(bytes);
    } else {
      gathered.put(bytes);
    }
  }

  private void flush() {
    if (gathered.position() > 0) {
      sink.append(gathered.flip());
      gathered.clear();
    }
  }

  void add(OutgoingBatch batch) {
    for (OutgoingBatch.Indices leaf : batch.indices) {
      batch.fill(
          leaf,
          requireNonNull(dictionaries.get(leaf.layout().firstLeaf()))
              .indicesOf(leaf.values(), leaf.slots()));
    }
    if (isStream) {
      writeNewDictionaries();
      dictionaries.values().forEach(OutgoingDictionary::trim);
    }
    FlatBufferBuilder header = new FlatBufferBuilder();
    Listed written = write(header, MessageHeader.RecordBatch, batch.writeHeader(header), batch);
    if (!isStream) {
      batches.add(written);
    }
  }

  private List<Listed> writeNewDictionaries() {
    List<Listed> written = new ArrayList<>();
    for (OutgoingDictionary dictionary : dictionaries.values()) {
      OutgoingBatch values = dictionary.takeIfNew(codec);
      if (values != null) {
        FlatBufferBuilder header = new FlatBufferBuilder();
        int table =
            DictionaryBatch.createDictionaryBatch(
                header, dictionary.layout.dictionaryId(), values.writeHeader(header), false);
        written.add(write(header, MessageHeader.DictionaryBatch, table, values));
      }
    }
    return written;
  }

  private Listed write(FlatBufferBuilder header, byte kind, int table, OutgoingBatch batch) {
    long bodyBytes = batch.bodyBytes();
    byte[] metadata = ArrowField.message(header, kind, table, bodyBytes);
    Listed listed = new Listed(position, metadata.length, bodyBytes);
    write(metadata);
    batch.writeBody(this::write);
    return listed;
  }

  void finish() {
    List<Listed> lastDictionaries = writeNewDictionaries();
    write(littleEndian(ArrowField.CONTINUATION));
    write(littleEndian(0));
    if (!isStream) {
      FlatBufferBuilder footer = new FlatBufferBuilder();
      footer.finish(
          Footer.createFooter(
              footer,
              MetadataVersion.V5,
              schema.writeSchema(footer),
              vectorOf(lastDictionaries, footer),
              vectorOf(batches, footer),
              0));
      byte[] bytes = footer.sizedByteArray();
      write(bytes);
      write(littleEndian(bytes.length));
      write(Arrays.copyOf(Indexer.MAGIC, Indexer.MAGIC_LETTERS));
    }
    flush();
  }

  private static byte[] littleEndian(int number) {
    return ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(number).array();
  }

  private static int vectorOf(List<Listed> messages, FlatBufferBuilder footer) {
    Footer.startRecordBatchesVector(footer, messages.size());
    for (int i = messages.size() - 1; i >= 0; i--) {
      Listed message = messages.get(i);
      org.apache.arrow.flatbuf.Block.createBlock(
          footer, message.start(), message.metadataBytes(), message.bodyBytes());
    }
    return footer.endVector();
  }
}
