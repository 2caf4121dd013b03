package dev.divvy.table.internal.format.text;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Lets the latest ranges keep what was found in them. A range that is loaded at all is mostly
 * loaded at once, and then need not be scanned twice. Weak references would not do: a collector
 * that promotes the reference keeps the scan too.
 */
final class RecentScans {
  /** One for all inputs, so that many tables keep no more than one does. */
  static final RecentScans SHARED = new RecentScans();

  /** Enough for what the threads can have read ahead, if rows are of a usual length. */
  private static final long MAX_BYTES =
      Math.min(
          Runtime.getRuntime().maxMemory() / 32,
          (16L << 20) * Runtime.getRuntime().availableProcessors());

  private record Kept(FileRange range, long bytes) {}

  private final Deque<Kept> ranges = new ArrayDeque<>();
  private long bytes;

  private RecentScans() {}

  synchronized void add(FileRange range, long footprint) {
    ranges.add(new Kept(range, footprint));
    bytes += footprint;
    while (bytes > MAX_BYTES) {
      Kept oldest = ranges.remove();
      oldest.range().forgetScan();
      bytes -= oldest.bytes();
    }
  }
}
