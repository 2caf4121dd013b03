package dev.divvy.arrow.internal;

import com.github.luben.zstd.Zstd;
import com.google.flatbuffers.FlatBufferBuilder;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.option.Compression;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;

/**
 * The arrays of a record batch that is being written. Any thread may make it, but for the indices
 * of dictionaries, which depend on the batches before it.
 */
final class OutgoingBatch {
  /** Arrow's own default, which is three times as fast as zstd's. */
  private static final int ZSTD_LEVEL = 1;

  private static final byte[] PADDING = new byte[8];

  /** A leaf whose indices are still to be put into one of the buffers. */
  record Indices(FieldLayout layout, Vector values, Slots slots, int buffer) {}

  private record Node(int length, int nulls) {}

  final List<Indices> indices = new ArrayList<>();

  private final int rows;
  private final Compression codec;
  private final List<Node> nodes = new ArrayList<>();
  private final List<ByteBuffer> buffers = new ArrayList<>();

  /** For each array of views, how many buffers they point into. */
  private final List<Long> dataBuffers = new ArrayList<>();

  OutgoingBatch(int rows, Compression codec) {
    this.rows = rows;
    this.codec = codec;
  }

  void addNode(int length, int nulls) {
    nodes.add(new Node(length, nulls));
  }

  /** The bytes must stay as they are until the batch has been written. */
  void addBuffer(byte[] bytes, int from, int length) {
    buffers.add(packed(bytes, from, length));
  }

  /**
   * Adds the one buffer that an array's views point into. Polars cannot inflate an empty one, so
   * that is left out.
   */
  void addDataBuffer(byte[] bytes, int length) {
    dataBuffers.add(length == 0 ? 0L : 1L);
    if (length > 0) {
      addBuffer(bytes, 0, length);
    }
  }

  void addIndices(FieldLayout layout, Vector values, Slots slots) {
    indices.add(new Indices(layout, values, slots, buffers.size()));
    addBuffer(PADDING, 0, 0);
  }

  void fill(Indices leaf, byte[] bytes) {
    buffers.set(leaf.buffer(), packed(bytes, 0, bytes.length));
  }

  private ByteBuffer packed(byte[] bytes, int from, int length) {
    if (codec == Compression.NONE || length == 0) {
      return ByteBuffer.wrap(bytes, from, length);
    }
    int bound =
        codec == Compression.LZ4 ? Lz4Frame.bound(length) : (int) Zstd.compressBound(length);
    ByteBuffer out = ByteBuffer.allocate(8 + bound).order(ByteOrder.LITTLE_ENDIAN).putLong(length);
    if (codec == Compression.LZ4) {
      Lz4Frame.write(bytes, from, length, out);
    } else {
      out.position(
          8 + (int) Zstd.compressByteArray(out.array(), 8, bound, bytes, from, length, ZSTD_LEVEL));
    }
    return out.flip();
  }

  private static int paddingOf(ByteBuffer buffer) {
    return -buffer.remaining() & 7;
  }

  long bodyBytes() {
    return buffers.stream()
        .mapToLong(buffer -> (long) buffer.remaining() + paddingOf(buffer))
        .sum();
  }

  /** Returns the offset of its table. FlatBuffers are built from their ends. */
  int writeHeader(FlatBufferBuilder out) {
    RecordBatch.startNodesVector(out, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(out, nodes.get(i).length(), nodes.get(i).nulls());
    }
    int nodeVector = out.endVector();
    long start = bodyBytes();
    RecordBatch.startBuffersVector(out, buffers.size());
    for (int i = buffers.size() - 1; i >= 0; i--) {
      ByteBuffer buffer = buffers.get(i);
      start -= buffer.remaining() + paddingOf(buffer);
      Buffer.createBuffer(out, start, buffer.remaining());
    }
    int bufferVector = out.endVector();
    long[] each = dataBuffers.stream().mapToLong(Long::longValue).toArray();
    int counts = each.length == 0 ? 0 : RecordBatch.createVariadicBufferCountsVector(out, each);
    int compression =
        codec == Compression.NONE
            ? 0
            : BodyCompression.createBodyCompression(
                out,
                codec == Compression.LZ4 ? CompressionType.LZ4_FRAME : CompressionType.ZSTD,
                BodyCompressionMethod.BUFFER);
    return RecordBatch.createRecordBatch(out, rows, nodeVector, bufferVector, compression, counts);
  }

  void writeBody(Consumer<ByteBuffer> out) {
    for (ByteBuffer buffer : buffers) {
      out.accept(buffer.duplicate());
      out.accept(ByteBuffer.wrap(PADDING, 0, paddingOf(buffer)));
    }
  }

  /** About the heap that it keeps alive. */
  long footprint() {
    return buffers.stream()
            .mapToLong(buffer -> codec == Compression.NONE ? buffer.remaining() : buffer.capacity())
            .sum()
        + indices.stream().mapToLong(leaf -> leaf.values().bytes()).sum();
  }
}
