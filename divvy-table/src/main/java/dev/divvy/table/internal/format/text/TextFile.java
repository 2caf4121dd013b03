package dev.divvy.table.internal.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.option.Compression;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/**
 * An open text file. A format looks at its head, and then asks for the records.
 *
 * <p>A plain file is read by position, so that threads can share it. A pipe, or text that has to be
 * decompressed or transcoded first, is a stream and is read once from front to back.
 */
public final class TextFile implements AutoCloseable {
  private static final int FIRST_READ = 1024;

  private final InputFile file;
  private @Nullable RangeInput opened;
  private @Nullable InputStream stream;
  private Compression compression = Compression.NONE;
  private Encoding encoding = Encoding.PLAIN_UTF_8;
  private byte[] head = new byte[0];
  private boolean headIsAll;
  private boolean isRewritten;

  /** The bytes of a plain file that come before its head: the mark. */
  private int skipped;

  private TextFile(InputFile file) {
    this.file = file;
  }

  /**
   * Opens a file.
   *
   * @param declared its encoding, unless it has a mark, or is a pipe that proves to be UTF-8
   */
  static TextFile open(InputFile file, Charset declared, boolean asUtf8) {
    TextFile text = new TextFile(file);
    try {
      text.start(declared, asUtf8);
      return text;
    } catch (IOException e) {
      text.release();
      throw text.failure(e);
    } catch (RuntimeException e) {
      text.release();
      throw e;
    }
  }

  private void start(Charset declared, boolean asUtf8) throws IOException {
    if (file.isStream()) {
      stream = file.openStream();
    } else {
      opened = file.open();
    }
    compression = Compressors.recognise(head(FIRST_READ));
    if (compression == Compression.NONE) {
      compression = Suffix.compressionOf(file.name());
    }
    if (compression != Compression.NONE && head.length > 0) {
      restart(Compressors.decompress(fromHead(), compression));
    }
    encoding = Encoding.of(head(FIRST_READ), declared);
    skipped = encoding.mark().length;
    head = Arrays.copyOfRange(head, skipped, head.length);
    if (file.isStream() && Utf8Evidence.isNeededFor(encoding.charset())) {
      lookForUtf8InPipe();
    }
    if (!encoding.isScannable() || (asUtf8 && !encoding.charset().equals(UTF_8))) {
      Reader chars = new InputStreamReader(fromHead(), encoding.charset().newDecoder());
      restart(ReaderInputStream.builder().setReader(chars).setCharset(UTF_8).get());
    }
  }

  /** A pipe cannot be read twice, so its start decides, and the rest is only checked. */
  private void lookForUtf8InPipe() {
    Utf8Evidence evidence = new Utf8Evidence(encoding.charset());
    evidence.add(head, 0, head.length);
    while (!evidence.isRefuted() && !headIsAll && head.length < Syntax.MAX_LOOK_BYTES) {
      int seen = head.length;
      byte[] more = head(4 * seen);
      evidence.add(more, seen, more.length);
    }
    if (evidence.suggestsUtf8(headIsAll)) {
      encoding = Encoding.PLAIN_UTF_8;
    } else if (!headIsAll) {
      stream =
          evidence.watching(
              requireNonNull(stream),
              file.name().equals(InputFile.STANDARD) ? "standard input" : file.name());
    }
  }

  /**
   * The encoding of a file that has no mark: UTF-8 if all of it is that and more than ASCII, and
   * otherwise the declared one. It reads up to the first byte that is not UTF-8.
   */
  static Charset charsetOf(InputFile file, Charset declared) {
    Utf8Evidence evidence = new Utf8Evidence(declared);
    try (TextFile text = open(file, UTF_8, false)) {
      if (text.encoding.marked()) {
        return declared;
      }
      text.rewrite(UnaryOperator.identity());
      byte[] buffer = new byte[64 << 10];
      for (int count = buffer.length; count == buffer.length && !evidence.isRefuted(); ) {
        count = text.read(buffer, 0, buffer.length);
        evidence.add(buffer, 0, count);
      }
    }
    return evidence.suggestsUtf8(true) ? UTF_8 : declared;
  }

  private InputStream fromHead() throws IOException {
    InputStream rest =
        stream != null ? stream : requireNonNull(opened).stream((long) skipped + head.length);
    return new SequenceInputStream(new ByteArrayInputStream(head), rest);
  }

  private void restart(InputStream decoded) {
    stream = decoded;
    head = new byte[0];
    headIsAll = false;
  }

  /** From now on reads the text through a filter, as a stream. */
  public void rewrite(UnaryOperator<InputStream> filter) {
    try {
      restart(filter.apply(fromHead()));
      isRewritten = true;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public boolean isRewritten() {
    return isRewritten;
  }

  public InputFile file() {
    return file;
  }

  public Compression compression() {
    return compression;
  }

  public Encoding encoding() {
    return encoding;
  }

  /** The start of the text, after any mark: at least {@code wanted} bytes, or else all. */
  public byte[] head(int wanted) {
    if (head.length < wanted && !headIsAll) {
      int had = head.length;
      int room = stream != null ? wanted : (int) Math.min(wanted, file.size() - skipped);
      byte[] more = Arrays.copyOf(head, room);
      int size = had + (stream != null ? read(more, had, room) : readAt(had, more, had, room));
      head = size == room ? more : Arrays.copyOf(more, size);
      headIsAll = size < wanted;
    }
    return head;
  }

  /** Whether the head that was last returned is the whole text. */
  public boolean headIsAll() {
    return headIsAll;
  }

  boolean isPlain() {
    return stream == null;
  }

  /** The size of a plain file's text. */
  long size() {
    return file.size() - skipped;
  }

  /** The text of a plain file. */
  TextSource byPosition() {
    return new TextSource() {
      @Override
      public boolean endsBy(long position) {
        return size() <= position;
      }

      @Override
      public long sizeUpTo(long position) {
        return Math.min(position, size());
      }

      @Override
      public void read(long position, byte[] into, int length) {
        readAt(position, into, 0, length);
      }

      @Override
      public long offsetOf(long position) {
        return skipped + position;
      }
    };
  }

  private int readAt(long position, byte[] into, int from, int to) {
    file.readFully(
        requireNonNull(opened), skipped + position, ByteBuffer.wrap(into, from, to - from));
    return to - from;
  }

  /** Reads on in a stream, and returns less than was asked for only at its end. */
  int read(byte[] into, int from, int to) {
    try {
      return requireNonNull(stream).readNBytes(into, from, to - from);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private RuntimeException failure(IOException cause) {
    if (cause instanceof CharacterCodingException) {
      return Transcoding.notText(file.name(), encoding.charset());
    } else if (compression != Compression.NONE && !(cause instanceof ClosedByInterruptException)) {
      String detail = cause.getMessage() == null ? "" : " (" + cause.getMessage() + ")";
      return new BadFileException(
          BadFileException.Kind.CORRUPT_FILE,
          file.name(),
          file.name()
              + " is truncated, or is not "
              + compression
              + detail
              + "; fetch or write it again",
          cause);
    }
    return file.cannotRead(cause);
  }

  /** Does nothing to a pipe, which could not be opened again for its records. */
  @Override
  public void close() {
    if (!file.isStream()) {
      release();
    }
  }

  void release() {
    try {
      if (stream != null) {
        stream.close();
      }
      if (opened != null) {
        opened.close();
      }
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }
}
