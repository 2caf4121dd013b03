package dev.divvy.table.internal.choose;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.ValueList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Knows the best row so far for each key of one bucket of {@link Digests}, and gathers the others.
 */
final class DigestTable {
  /** A key has the two halves of its digest, and the number of its row. */
  private static final int WORDS = 3;

  private final boolean keepsLast;
  private final Roaring64NavigableMap dropped = new Roaring64NavigableMap();

  /** One more than the place of a key, or zero. Most look-ups read nothing else. */
  private int[] slots;

  private long[] keys;
  private int count;

  /** The sort key of each key's row, where the entries have one. */
  private final List<byte[]> ranks = new ArrayList<>();

  DigestTable(int expectedKeys, boolean keepsLast) {
    this.keepsLast = keepsLast;
    this.slots = new int[8 * Integer.highestOneBit(expectedKeys + 1)];
    this.keys = new long[WORDS * (expectedKeys + expectedKeys / 16 + 1)];
  }

  /** Takes entries in the order of their rows. */
  void add(ColumnBatch batch) {
    ValueList entries = batch.vector(0).values;
    ValueList rank = batch.fields().size() > 1 ? batch.vector(1).values : null;
    for (int entry = 0, at = entries.base(); entry < batch.rows(); entry++, at += Digests.ENTRY) {
      long high = Swar.at(entries.data, at);
      long low = Swar.at(entries.data, at + Digests.LOW);
      long row = Swar.at(entries.data, at + Digests.ROW);
      int slot = slotOf(high, low);
      int key = slots[slot] - 1;
      if (key < 0) {
        insert(slot, high, low, row);
        if (rank != null) {
          ranks.add(rank.copyOf(entry));
        }
      } else if (rank == null ? keepsLast : outranks(rank, entry, key)) {
        dropped.addLong(keys[WORDS * key + 2]);
        keys[WORDS * key + 2] = row;
      } else {
        dropped.addLong(row);
      }
    }
  }

  /** If it does, the key takes its rank. */
  private boolean outranks(ValueList rank, int entry, int key) {
    byte[] best = ranks.get(key);
    if (Arrays.compareUnsigned(rank.data, rank.start(entry), rank.end(entry), best, 0, best.length)
        >= 0) {
      return false;
    }
    ranks.set(key, rank.copyOf(entry));
    return true;
  }

  /** The slot that has a digest, or else the free one that it belongs in. */
  private int slotOf(long high, long low) {
    int mask = slots.length - 1;
    for (int slot = (int) low & mask; ; slot = (slot + 1) & mask) {
      int at = WORDS * (slots[slot] - 1);
      if (at < 0 || (keys[at] == high && keys[at + 1] == low)) {
        return slot;
      }
    }
  }

  private void insert(int slot, long high, long low, long row) {
    int at = WORDS * count;
    if (at == keys.length) {
      keys = Arrays.copyOf(keys, 2 * at);
    }
    keys[at] = high;
    keys[at + 1] = low;
    keys[at + 2] = row;
    slots[slot] = ++count;
    if (count > slots.length / 2) {
      slots = new int[2 * slots.length];
      for (int key = 0; key < count; key++) {
        slots[slotOf(keys[WORDS * key], keys[WORDS * key + 1])] = key + 1;
      }
    }
  }

  /** The numbers of the rows that have lost. */
  Roaring64NavigableMap dropped() {
    return dropped;
  }
}
