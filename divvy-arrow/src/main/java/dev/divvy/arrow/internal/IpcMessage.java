package dev.divvy.arrow.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.option.Compression;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;

/**
 * The metadata of one message, copied out of its FlatBuffers.
 *
 * @param body where in the file its body starts
 * @param end where the next message starts
 */
record IpcMessage(long start, long body, long end, Header header) {
  /** Enough for the metadata of most messages, and for several small ones. */
  private static final int READ_AHEAD = 8 << 10;

  /** What a message is. */
  sealed interface Header {}

  /** The mark at the end of a stream. */
  record End() implements Header {}

  record OfSchema(FileSchema schema) implements Header {}

  record OfDictionary(long id, boolean isDelta, OfBatch values) implements Header {}

  /**
   * A record batch.
   *
   * @param nodes the length and the nulls of each array, depth first
   * @param buffers the offset and the length of each in the body
   * @param dataBuffers how many each array of views has
   */
  @SuppressWarnings("ArrayRecordComponent")
  record OfBatch(long rows, long[] nodes, long[] buffers, long[] dataBuffers, Compression codec)
      implements Header {}

  static IpcMessage read(Region file, long start) {
    // The length comes first, and since Arrow 0.15 a marker before that.
    long at = intAt(file, start) == ArrowField.CONTINUATION ? start + 8 : start + 4;
    int length = intAt(file, at - 4);
    if (length == 0) {
      return new IpcMessage(start, at, at, new End());
    }
    IpcMessage message =
        parsed(
            file,
            at,
            length,
            bytes -> {
              var root = org.apache.arrow.flatbuf.Message.getRootAsMessage(bytes);
              requireVersion(root.version());
              return new IpcMessage(
                  start, at + length, at + length + root.bodyLength(), headerOf(root, length));
            });
    requireWithin(file, message.body, message.end - message.body);
    return message;
  }

  private static void requireWithin(Region file, long from, long count) {
    DamageException.unless(
        from >= 0 && count >= 0 && count <= file.length - from, "it ends inside a message");
  }

  private static int intAt(Region file, long position) {
    requireWithin(file, position, 4);
    return (int) file.readAhead(position, 4, READ_AHEAD).number(0, 4);
  }

  /** Parses some FlatBuffers. Those check nothing, and fail in any way if they are damaged. */
  static <T> T parsed(Region file, long from, int length, Function<ByteBuffer, T> parser) {
    requireWithin(file, from, length);
    Region.Slice slice = file.readAhead(from, Limits.require(length, "its metadata"), READ_AHEAD);
    try {
      return parser.apply(ByteBuffer.wrap(slice.data(), slice.at(), length).slice());
    } catch (BadInputException | DamageException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new DamageException("its metadata cannot be read", e);
    }
  }

  private static void requireVersion(short version) {
    if (version != MetadataVersion.V4 && version != MetadataVersion.V5) {
      throw new BadInputException(
          "it has version "
              + (version + 1)
              + " of Arrow's metadata, and Divvy reads 4 and 5; write it again with pyarrow");
    }
  }

  private static Header headerOf(org.apache.arrow.flatbuf.Message root, int length) {
    return switch (root.headerType()) {
      case MessageHeader.Schema ->
          new OfSchema(FileSchema.of((Schema) root.header(new Schema()), length));
      case MessageHeader.RecordBatch ->
          batchOf((RecordBatch) root.header(new RecordBatch()), length);
      case MessageHeader.DictionaryBatch -> {
        DictionaryBatch dictionary = (DictionaryBatch) root.header(new DictionaryBatch());
        yield new OfDictionary(
            dictionary.id(), dictionary.isDelta(), batchOf(dictionary.data(), length));
      }
      default -> throw new DamageException("a message is not part of a table");
    };
  }

  private static OfBatch batchOf(RecordBatch batch, int length) {
    BodyCompression compression = batch.compression();
    return new OfBatch(
        batch.length(),
        longs(
            2L * batch.nodesLength(),
            length,
            i -> i % 2 == 0 ? batch.nodes(i / 2).length() : batch.nodes(i / 2).nullCount()),
        longs(
            2L * batch.buffersLength(),
            length,
            i -> i % 2 == 0 ? batch.buffers(i / 2).offset() : batch.buffers(i / 2).length()),
        longs(batch.variadicBufferCountsLength(), length, batch::variadicBufferCounts),
        compression == null
            ? Compression.NONE
            : switch (compression.codec()) {
              case CompressionType.LZ4_FRAME -> Compression.LZ4;
              case CompressionType.ZSTD -> Compression.ZSTD;
              default -> throw new DamageException("its codec is neither LZ4 nor zstd");
            });
  }

  /** Copies a vector out of metadata of so many bytes. */
  static long[] longs(long count, int messageBytes, IntToLongFunction each) {
    DamageException.unless(count >= 0 && count <= messageBytes / 8, "its metadata cannot be read");
    long[] all = new long[(int) count];
    Arrays.setAll(all, each);
    return all;
  }
}
