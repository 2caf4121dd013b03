package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.Morsel;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.io.StagedFile;
import dev.divvy.internal.plan.Backlog;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * Writes text files on many threads. Plain text is written by position, into ranges that are
 * reserved in order. Compressed text is deflated in independent members, which are appended.
 */
public final class TextWriter implements FormatWriter.Copying {
  /** Brings rows of any kind into one syntax. */
  public interface Converter extends Serializable {
    Syntax syntax();

    /** Whether records of this syntax can be written as they are. */
    boolean accepts(Syntax syntax);

    TextBatch convert(RowBatch batch, Task task);
  }

  private static final int PIECE_BYTES = 1 << 20;

  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(PIECE_BYTES + PIECE_BYTES / 2));

  private record Reserved(long position, Morsel<RowRef> chunk) {
    long bytes() {
      return chunk.bytes();
    }
  }

  private final Converter converter;
  private final byte[] header;

  /** The header as the records are in memory, and without a mark. */
  private final byte[] headerText;

  private final Encoding encoding;
  private final Compression compression;

  /**
   * Prepares to write files that are all alike.
   *
   * @param header what starts each file after any mark, in the encoding of the records
   */
  public TextWriter(
      Converter converter, byte[] header, Encoding encoding, Compression compression) {
    if (compression == Compression.SNAPPY || compression == Compression.LZ4) {
      throw new BadInputException(
          "text cannot be compressed with " + compression + "; choose gzip, zstd, bzip2 or none");
    }
    requireReadable(header.length);
    this.converter = converter;
    this.headerText = header;
    this.encoding = encoding;
    this.compression = compression;
    ByteArrayOutputStream start = new ByteArrayOutputStream();
    start.writeBytes(encoding.mark());
    start.writeBytes(transcode(header));
    this.header = start.toByteArray();
  }

  @Override
  public OptionalLong exactOverhead() {
    return isPlain() ? OptionalLong.of(header.length) : OptionalLong.empty();
  }

  @Override
  public boolean omitsHeader() {
    return headerText.length == 0 && !converter.syntax().isJson();
  }

  private boolean isPlain() {
    return compression == Compression.NONE && encoding.isScannable();
  }

  @Override
  public Cursor<Block<RowRef>> encode(Cursor<Block<RowRef>> blocks, Task task) {
    return task.mapMorsels(blocks, PIECE_BYTES / 4, chunk -> encode(chunk, task));
  }

  private List<Block<RowRef>> encode(Morsel<RowRef> chunk, Task task) {
    List<Block<RowRef>> encoded = new ArrayList<>();
    for (Block<RowRef> block : chunk.blocks()) {
      if (block instanceof FileRange range && converter.accepts(range.syntax())) {
        encoded.add(block);
      } else {
        RowBatch.load(block).drain(batch -> encoded.add(encode(batch, task)));
      }
    }
    return encoded;
  }

  @Override
  public RowBatch encode(RowBatch batch, Task task) {
    TextBatch records =
        batch instanceof TextBatch text && converter.accepts(text.syntax())
            ? text
            : converter.convert(batch, task);
    for (int row = 0; records.bytes() >= Syntax.MAX_RECORD_BYTES && row < records.rows(); row++) {
      requireReadable(records.end(row) - records.start(row));
    }
    return records;
  }

  /** Refuses a record that is past the limit for reading. */
  public static void requireReadable(long recordBytes) {
    if (recordBytes >= Syntax.MAX_RECORD_BYTES) {
      throw new BadInputException(
          "in the output "
              + ScanState.PAST_LIMIT
              + ", so it could not be read again; raise the heap, or write Parquet");
    }
  }

  @Override
  public Cursor<Block<RowRef>> readBack(InputFile file, Task task) {
    TextFiles files = filesOf(file);
    return files.records(
        Split.whole(0), files.open(0), headerText.length, 1, converter.syntax(), task);
  }

  private TextFiles filesOf(InputFile file) {
    return new TextFiles(List.of(file), encoding.charset(), false, null);
  }

  /** Whether a file begins with this writer's header. */
  public boolean hasHeaderOf(InputFile file) {
    try (TextFile text = filesOf(file).open(0)) {
      byte[] head = text.head(headerText.length);
      return Arrays.equals(
          head, 0, Math.min(head.length, headerText.length), headerText, 0, headerText.length);
    }
  }

  @Override
  public void write(Cursor<Block<RowRef>> encoded, Sink sink, Task task) {
    Cursor<Morsel<RowRef>> chunks = Morsel.gather(encoded, Long.MAX_VALUE, PIECE_BYTES);
    if (isPlain() && sink instanceof StagedFile file && file.isPositional()) {
      file.append(header);
      Cursor<Reserved> reserved =
          chunks.map(chunk -> new Reserved(file.reserve(chunk.bytes()), chunk));
      try (Backlog backlog = new Backlog(task.idleThreads())) {
        // A file takes one write at a time, so only what must first be read is written side by
        // side.
        CompletableFuture<?>[] last = {completedFuture(true)};
        reserved.drain(
            piece -> {
              boolean isLoaded =
                  piece.chunk().blocks().stream().allMatch(TextBatch.class::isInstance);
              CompletableFuture<?> written =
                  (isLoaded ? last[0] : completedFuture(true))
                      .thenRunAsync(() -> fill(piece, file), backlog);
              last[0] = isLoaded ? written : last[0];
              backlog.add(written, piece.bytes());
            });
        backlog.finish();
      }
      return;
    }
    task.mapAhead(chunks, this::member).drain(sink::append);
    if (sink.size() == 0) {
      sink.append(Compressors.deflate(header, compression));
    }
  }

  private static void fill(Reserved piece, StagedFile file) {
    List<Block<RowRef>> blocks = piece.chunk().blocks();
    ByteBuffer buffer = BUFFER.get().clear();
    // Joining the blocks saves calls, but would hold a long record twice.
    if (piece.bytes() <= buffer.capacity()) {
      file.write(piece.position(), copy(blocks, buffer).flip());
      return;
    }
    long position = piece.position();
    for (Block<RowRef> block : blocks) {
      file.write(position, bytesOf(block));
      position += block.bytes();
    }
  }

  private static ByteBuffer bytesOf(Block<RowRef> block) {
    int size = (int) block.bytes();
    return block instanceof TextBatch text
        ? ByteBuffer.wrap(text.data(), 0, size)
        : copy(List.of(block), ByteBuffer.allocate(size)).flip();
  }

  private byte[] member(Morsel<RowRef> chunk) {
    byte[] text = transcode(copy(chunk.blocks(), ByteBuffer.allocate((int) chunk.bytes())).array());
    if (chunk.firstRow() == 0) {
      text = ByteBuffer.allocate(header.length + text.length).put(header).put(text).array();
    }
    return Compressors.deflate(text, compression);
  }

  private static ByteBuffer copy(List<Block<RowRef>> blocks, ByteBuffer into) {
    for (Block<RowRef> block : blocks) {
      if (block instanceof FileRange range) {
        range.copyTo(into);
      } else {
        block
            .load()
            .map(TextBatch.class::cast)
            .drain(text -> into.put(text.data(), 0, (int) text.bytes()));
      }
    }
    return into;
  }

  private byte[] transcode(byte[] bytes) {
    if (encoding.isScannable()) {
      return bytes;
    }
    String text = Transcoding.decode(bytes, 0, bytes.length, UTF_8);
    if (text == null) {
      throw Transcoding.notText("a file that is to join " + encoding.charset() + " text", UTF_8);
    }
    return Transcoding.encode(text, encoding.charset());
  }
}
