package dev.divvy.table.internal.format.text;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.RowRef;
import org.jspecify.annotations.Nullable;

/**
 * Scans one text on many threads.
 *
 * <p>The text is divided into fixed ranges, and a record belongs to the range in which it starts.
 * From the middle of a file nobody can tell whether a line break is inside quotes, so each range
 * guesses where its first record starts. The range before it then proves the guess by ending just
 * there. A range whose guess was wrong is scanned again, and nothing it found is believed.
 */
final class RangeReader {
  /** Small enough to stay in a core's cache between being read and being scanned. */
  static final int RANGE_BYTES = 512 << 10;

  /** What is read beyond a range, for the record that runs over its end. */
  private static final int OVERLAP = 16 << 10;

  private static final int BUFFER_BYTES = RANGE_BYTES + OVERLAP + 1;

  private static final ThreadLocal<byte[]> BUFFER =
      ThreadLocal.withInitial(() -> new byte[BUFFER_BYTES]);

  /** A scan of the range that ends at {@code stop}, from {@code start}; null if it gave up. */
  private record Attempt(long start, long stop, @Nullable ScanResult found) {}

  private final TextSource text;
  private final long first;
  private final Syntax syntax;
  private final ScanCollector collector;
  private final int rangeBytes;
  private long proven;

  RangeReader(TextSource text, long first, Syntax syntax, ScanCollector collector, int rangeBytes) {
    this.text = text;
    this.first = first;
    this.syntax = syntax;
    this.collector = collector;
    this.rangeBytes = rangeBytes;
    this.proven = first;
  }

  /** The ranges are the same however the file is split, and so are the blocks. */
  Cursor<Block<RowRef>> blocks(Split split, Task task) {
    proven = Math.max(first, split.from());
    long[] next = {proven - (proven - first) % rangeBytes};
    Cursor<Long> ranges =
        () -> {
          long start = next[0];
          next[0] += rangeBytes;
          text.load(next[0] + OVERLAP + 1);
          return start >= split.to() || text.endsBy(start) ? null : start;
        };
    return task.mapAhead(ranges, start -> guess(start, split.to())).flatMap(this::prove);
  }

  /** Where the record after those that have been read starts. */
  long position() {
    return proven;
  }

  /** Where the first record of a range probably starts. */
  long guessStart(long rangeStart) {
    return guess(rangeStart, Long.MAX_VALUE).start();
  }

  private Attempt guess(long rangeStart, long end) {
    long stop = text.sizeUpTo(Math.min(rangeStart + rangeBytes, end));
    long base = rangeStart == first ? first : rangeStart - 1;
    byte[] buffer = BUFFER.get();
    int limit = fill(buffer, base, stop - base + OVERLAP);
    int start = rangeStart == first ? 0 : syntax.guessStart(buffer, 0, limit);
    return new Attempt(base + start, stop, scan(buffer, base, start, stop, limit));
  }

  private Cursor<Block<RowRef>> prove(Attempt attempt) {
    text.release(Math.min(proven, attempt.stop() - 1));
    if (proven >= attempt.stop()) {
      return Cursor.empty();
    }
    ScanResult found = attempt.start() == proven ? attempt.found() : null;
    for (long overlap = OVERLAP;
        found == null;
        overlap = Math.min(8 * overlap, Syntax.MAX_RECORD_BYTES + 2)) {
      long wanted = attempt.stop() - proven + overlap;
      text.load(proven + wanted + 1);
      byte[] buffer = overlap == OVERLAP ? BUFFER.get() : new byte[available(proven, wanted)];
      found = scan(buffer, proven, 0, attempt.stop(), fill(buffer, proven, wanted));
    }
    Block<RowRef> block = collector.take(found, text.offsetOf(proven));
    proven += found.scan().position() - found.scan().start();
    return block == null ? Cursor.empty() : Cursor.of(block);
  }

  private int available(long base, long wanted) {
    return (int) (text.sizeUpTo(base + wanted) - base);
  }

  private int fill(byte[] buffer, long base, long wanted) {
    int length = available(base, wanted);
    text.read(base, buffer, length);
    return length;
  }

  /** Returns null if the last record runs past the buffer. */
  private @Nullable ScanResult scan(byte[] buffer, long base, int start, long stop, int limit) {
    ScanState scan =
        new ScanState(
            buffer,
            start,
            (int) (stop - base),
            limit,
            available(base, limit + 1L) == limit,
            collector.passesFaults());
    syntax.scan(scan);
    boolean staysInFile = text.offsetOf(base) >= 0 && !collector.expectsReading();
    return scan.wantsMore() ? null : ScanResult.of(scan, syntax, staysInFile);
  }
}
