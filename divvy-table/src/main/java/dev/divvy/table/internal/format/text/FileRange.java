package dev.divvy.table.internal.format.text;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.StoredBatch;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.table.internal.vector.RowRef;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Records that have been checked and still lie in their file. Writing them is a plain copy, and
 * holding them costs no memory.
 */
final class FileRange implements StoredBatch<RowRef>, Serializable {
  /** Lets a scanner that takes many bytes at once take the last record like any other. */
  private static final int PADDING = 64;

  private final InputFile file;
  private final Syntax syntax;
  private final long offset;
  private final int length;
  private final int rows;
  private final long firstLine;

  /** Counts the input's ranges that were scanned since one was last read. */
  private final transient @Nullable AtomicInteger unread;

  /**
   * The scan with its bytes, which spares a range that is read at once a second one. It is weak so
   * that a range which is held instead costs no memory.
   */
  private final transient @Nullable WeakReference<ScanResult> recent;

  FileRange(
      InputFile file,
      Syntax syntax,
      long offset,
      long firstLine,
      ScanResult found,
      AtomicInteger unread) {
    ScanState scan = found.scan();
    this.unread = unread;
    this.recent = found.asRead() == null ? null : new WeakReference<>(found);
    this.file = file;
    this.syntax = syntax;
    this.offset = offset;
    this.length = scan.position() - scan.start();
    this.rows = scan.rows;
    this.firstLine = firstLine;
  }

  Syntax syntax() {
    return syntax;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public long bytes() {
    return length;
  }

  /** It is large only where a single record is. */
  @Override
  public Cursor<Block<RowRef>> inPieces() {
    return Cursor.of(this);
  }

  @Override
  public TextBatch read() {
    if (unread != null) {
      unread.set(0);
    }
    ScanResult found = recent == null ? null : recent.get();
    if (found != null) {
      return batchOf(requireNonNull(found.asRead()), found.scan());
    }
    byte[] data = new byte[length + PADDING];
    copyTo(ByteBuffer.wrap(data));
    ScanState scan = new ScanState(data, 0, length, data.length, true, false);
    syntax.rescan(scan);
    if (scan.rows != rows || scan.position() != length || !scan.verbatim) {
      throw file.changed();
    }
    return batchOf(data, scan);
  }

  private TextBatch batchOf(byte[] data, ScanState scan) {
    return TextBatch.asScanned(
        syntax, data, scan, new TextBatch.Lines(file.name(), firstLine, scan.lines));
  }

  /** Appends the records to a buffer that has room for them. */
  void copyTo(ByteBuffer buffer) {
    try (RangeInput opened = file.open()) {
      file.readFully(opened, offset, buffer.slice(buffer.position(), length));
      buffer.position(buffer.position() + length);
    } catch (IOException e) {
      throw file.cannotRead(e);
    }
  }
}
