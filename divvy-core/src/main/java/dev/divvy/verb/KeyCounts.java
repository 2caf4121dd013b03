package dev.divvy.verb;

import java.util.HashMap;
import java.util.Map;

/**
 * The rows of each key, in bounded memory. Keys are known by their hashes. While there are few,
 * each is counted alone; beyond that, those that share the top bits of their hash count as one.
 */
final class KeyCounts {
  private final int bits;
  private Map<Long, Long> counts = new HashMap<>();
  private boolean folded;

  /** Keeps many more counts than there will be partitions. */
  KeyCounts(int partitions) {
    this.bits =
        Math.max(13, Math.min(20, 4 + Integer.SIZE - Integer.numberOfLeadingZeros(partitions)));
  }

  /** What a key is counted under. */
  private long bucketOf(long hash) {
    return folded ? hash & -1L << (Long.SIZE - bits) : hash;
  }

  void add(long hash, long rows) {
    counts.merge(bucketOf(hash), rows, Long::sum);
    if (!folded && counts.size() > 1 << bits) {
      fold();
    }
  }

  void addAll(KeyCounts other) {
    if (other.folded && !folded) {
      fold();
    }
    other.counts.forEach(this::add);
  }

  private void fold() {
    Map<Long, Long> exact = counts;
    counts = new HashMap<>();
    folded = true;
    exact.forEach(this::add);
  }

  /** The least hash of each count, in ascending order. */
  long[] buckets() {
    return counts.keySet().stream().mapToLong(Long::longValue).sorted().toArray();
  }

  long rowsOf(long bucket) {
    return counts.getOrDefault(bucket, 0L);
  }
}
