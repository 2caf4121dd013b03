package dev.divvy.table.internal.format.text;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DroppableLinesException;
import dev.divvy.table.internal.spi.EncodingSeen;
import dev.divvy.table.internal.spi.Rejects;
import dev.divvy.table.internal.vector.RowRef;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Takes the scans of one file in order, once each is known to have started at a real record. Only
 * here are line numbers known, so only here are faults reported.
 */
final class ScanCollector implements AutoCloseable {
  /** After so many ranges that nobody has read, the next are probably only counted or copied. */
  static final int MAX_UNREAD = 64;

  private final int index;
  private final InputFile file;
  private final Syntax syntax;
  private final Rejects.@Nullable OfFile rejects;

  private final AtomicInteger unread;
  private final Task task;
  private final Set<Finding.Kind> noted = EnumSet.noneOf(Finding.Kind.class);
  private final Set<Boolean> encodings = new HashSet<>();
  private boolean isUtf8ByDefault;
  private boolean onlyCounts;
  private long line;

  ScanCollector(
      int index,
      InputFile file,
      Syntax syntax,
      long line,
      @Nullable Rejects rejects,
      AtomicInteger unread,
      Task task) {
    this.unread = unread;
    this.index = index;
    this.file = file;
    this.syntax = syntax;
    this.line = line;
    this.rejects = rejects == null ? null : rejects.of(index);
    this.task = task;
  }

  /** One that counts the lines of records which were loaded before, and says nothing of them. */
  static ScanCollector ofLoaded(InputFile file, Syntax syntax, Task task) {
    ScanCollector collector =
        new ScanCollector(0, file, syntax, 0, null, new AtomicInteger(MAX_UNREAD), task);
    collector.onlyCounts = true;
    return collector;
  }

  /** Has it note what the file's encoding seems to be, since nobody has named one. */
  void watchEncoding(Encoding stated) {
    isUtf8ByDefault = true;
    if (stated.marked() && encodings.add(true)) {
      task.note(index, new EncodingSeen(file.name(), true));
    }
  }

  boolean expectsReading() {
    return unread.get() < MAX_UNREAD;
  }

  boolean passesFaults() {
    return rejects != null || onlyCounts;
  }

  /**
   * Returns the rows of a scan that began at {@code offset} of the file, or null if it has none. In
   * a stream the offset is -1.
   */
  @Nullable Block<RowRef> take(ScanResult found, long offset) {
    task.checkCancelled();
    ScanState scan = found.scan();
    if (onlyCounts && scan.faults.stream().noneMatch(ScanState.Fault::isFatal)) {
      line += scan.line();
      return null;
    }
    for (int i = 0; i < scan.faults.size(); i++) {
      ScanState.Fault fault = scan.faults.get(i);
      Message message = Message.of(place(fault.line()), ": ", fault.cause());
      if (fault.isFatal()) {
        throw new BadFileException(BadFileException.Kind.BAD_RECORD, file.name(), message);
      } else if (rejects == null) {
        throw new DroppableLinesException(
            file.name(),
            Message.of(message, ", or set bad records aside with ", Option.REJECTS.with("FILE")));
      }
      rejects.add(
          syntax.lineEnd().ending(found.rejected().get(i)), "that cannot be parsed", message);
    }
    note(
        scan.firstShortRow,
        Finding.Kind.SHORT_ROWS,
        "the row has fewer fields than the header, or extra empty ones; such rows are kept");
    note(
        scan.firstOtherLineEnd,
        Finding.Kind.RE_ENCODED,
        "the line end differs from the file's first, and was changed to match");
    if (scan.isUtf8 != null && isUtf8ByDefault && encodings.add(scan.isUtf8)) {
      task.note(index, new EncodingSeen(file.name(), scan.isUtf8));
    }
    long first = line;
    line += scan.line();
    if (scan.rows == 0) {
      return null;
    }
    TextBuilder copy = found.copy();
    if (copy != null) {
      return copy.build(new TextBatch.Lines(file.name(), first, scan.lines));
    }
    if (offset < 0) {
      return TextBatch.asScanned(
          syntax,
          requireNonNull(found.asRead()),
          scan,
          new TextBatch.Lines(file.name(), first, scan.lines));
    }
    unread.updateAndGet(count -> Math.min(MAX_UNREAD, count + 1));
    return new FileRange(file, syntax, offset, first, found, unread);
  }

  private void note(int lineOfScan, Finding.Kind kind, String what) {
    if (lineOfScan >= 0 && noted.add(kind)) {
      task.note(index, new Finding(kind, place(lineOfScan) + ": " + what));
    }
  }

  private String place(int lineOfScan) {
    return TextBatch.place(file.name(), line + lineOfScan);
  }

  @Override
  public void close() {
    if (rejects != null) {
      rejects.close();
    }
  }

  /** The number of the next line. */
  long line() {
    return line;
  }
}
