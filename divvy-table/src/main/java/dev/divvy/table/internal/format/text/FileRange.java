package dev.divvy.table.internal.format.text;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.block.StoredBatch;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.RangeInput;
import dev.divvy.table.internal.vector.RowRef;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Records that have been checked and still lie in their file. Writing them is a plain copy, and
 * holding them costs no memory.
 */
final class FileRange implements StoredBatch<RowRef>, Serializable {
  /** The order in which ranges are cheapest to read. */
  static final Comparator<FileRange> AS_STORED =
      Comparator.<FileRange, String>comparing(range -> range.file.name(), Names.NATURAL)
          .thenComparingLong(range -> range.offset);

  /** Lets a scanner that takes many bytes at once take the last record like any other. */
  private static final int PADDING = 64;

  private final InputFile file;
  private final Syntax syntax;
  private final long offset;
  private final int length;
  private final int rows;
  private final long firstLine;

  /** Null once it has been used, or {@link RecentScans} has let go of it. */
  private transient volatile @Nullable Recent recent;

  /** What the scan left, and where to tell the reader whether that was of use. */
  record Recent(ScanResult found, AtomicBoolean wasUsed) {}

  FileRange(InputFile file, Syntax syntax, long offset, long firstLine, Recent recent) {
    Scan scan = recent.found().scan();

    this.file = file;
    this.syntax = syntax;
    this.offset = offset;
    this.length = scan.position() - scan.start();
    this.rows = scan.rows;
    this.firstLine = firstLine;
    this.recent = recent;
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
    ScanResult found = takeRecent(true);
    byte[] data = found == null ? null : found.asRead();
    if (data == null) {
      data = new byte[length + PADDING];
      copyTo(ByteBuffer.wrap(data));
    }
    Scan scan = found == null ? null : found.scan();
    if (scan == null) {

      scan = new Scan(data, 0, length, data.length, true, false);
      syntax.rescan(scan);
      if (scan.rows != rows || scan.position() != length || !scan.verbatim) {

        throw file.changed();
      }
    }
    return TextBatch.asScanned(
        syntax, data, scan, new TextBatch.Lines(file.name(), firstLine, scan.lines), this);
  }

  /** Whether it is cheap to read again, and fits the buffers that threads keep for that. */
  boolean allowsExcerpts() {
    return length <= Excerpt.MAX_BYTES && file.path().isLocal();
  }

  void forgetScan() {
    takeRecent(false);
  }

  private @Nullable ScanResult takeRecent(boolean isUsed) {
    Recent kept = recent;
    if (kept == null) {
      return null;
    }
    recent = null;
    kept.wasUsed().set(isUsed);
    return kept.found();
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
