package dev.divvy.table.text;

import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Lets the latest ranges of an input keep their scans. A range that is loaded at all is mostly
 * loaded at once, and then need not be scanned twice. Weak references would not do: a collector
 * that promotes the reference keeps the scan too.
 */
final class RecentScans implements Serializable {
  /** About what the threads can have read ahead. A scan takes a quarter of its range's bytes. */
  private static final long MOST_BYTES =
      Math.min(
          Runtime.getRuntime().maxMemory() / 8,
          (12L << 20) * Runtime.getRuntime().availableProcessors());

  /** What a scan of few bytes takes anyway, in the same measure. */
  private static final long OVERHEAD = 2 << 10;

  private final transient Deque<FileRange> ranges = new ArrayDeque<>();
  private transient long bytes;

  synchronized FileRange add(FileRange range) {
    ranges.add(range);
    bytes += range.bytes() + OVERHEAD;
    while (bytes > MOST_BYTES) {
      FileRange oldest = ranges.remove();
      oldest.forgetScan();
      bytes -= oldest.bytes() + OVERHEAD;
    }
    return range;
  }

  private Object readResolve() {
    return new RecentScans();
  }
}
