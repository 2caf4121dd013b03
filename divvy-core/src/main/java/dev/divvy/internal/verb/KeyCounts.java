package dev.divvy.internal.verb;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The rows of each key, in bounded memory. Keys are known by their hashes. While there are few,
 * each is counted alone; beyond that, those that share the top bits of their hash count as one.
 */
final class KeyCounts implements Serializable {
  /** A key that is counted alone takes ten times the memory of a shared count. */
  private static final int MAX_EXACT_BITS = 16;

  private static final int RECENT_KEYS = 1024;

  private final int bits;
  private Map<Long, Long> exact = new HashMap<>();

  /** By the top bits of the hash. It is empty while keys are counted alone. */
  private long[] shared = {};

  /** Keeps many more counts than there will be partitions. */
  KeyCounts(int partitions) {
    this.bits =
        Math.max(13, Math.min(20, 4 + Integer.SIZE - Integer.numberOfLeadingZeros(partitions)));
  }

  /** Adds one row for each hash. Recent keys are tallied apart, since there may be only a few. */
  void addRows(long[] hashes) {
    long[] recent = new long[RECENT_KEYS];
    int[] rows = new int[RECENT_KEYS];
    for (long hash : hashes) {
      int slot = (int) hash & (RECENT_KEYS - 1);
      if (recent[slot] != hash && rows[slot] > 0) {
        add(recent[slot], rows[slot]);
        rows[slot] = 0;
      }
      recent[slot] = hash;
      rows[slot]++;
    }
    for (int slot = 0; slot < RECENT_KEYS; slot++) {
      if (rows[slot] > 0) {
        add(recent[slot], rows[slot]);
      }
    }
  }

  void add(long hash, long rows) {
    if (isFolded()) {
      shared[slotOf(hash)] += rows;
    } else {
      exact.merge(hash, rows, Long::sum);
      if (exact.size() > 1 << Math.min(bits, MAX_EXACT_BITS)) {
        fold();
      }
    }
  }

  void addAll(KeyCounts other) {
    if (other.isFolded() && !isFolded()) {
      fold();
    }
    other.exact.forEach(this::add);
    for (int slot = 0; slot < other.shared.length; slot++) {
      shared[slot] += other.shared[slot];
    }
  }

  /** The least hash of each count, in ascending order. */
  long[] buckets() {
    LongStream hashes =
        isFolded()
            ? LongStream.range(0, shared.length).map(slot -> slot << (Long.SIZE - bits))
            : exact.keySet().stream().mapToLong(Long::longValue);
    return hashes.filter(hash -> rowsOf(hash) > 0).sorted().toArray();
  }

  long rowsOf(long bucket) {
    return isFolded() ? shared[slotOf(bucket)] : exact.getOrDefault(bucket, 0L);
  }

  private boolean isFolded() {
    return shared.length > 0;
  }

  private int slotOf(long hash) {
    return (int) (hash >>> (Long.SIZE - bits));
  }

  private void fold() {
    shared = new long[1 << bits];
    exact.forEach(this::add);
    exact = Map.of();
  }
}
