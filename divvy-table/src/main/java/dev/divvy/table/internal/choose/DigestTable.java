package dev.divvy.table.internal.choose;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.ValueList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Knows the best row so far for each key of one bucket of {@link Digests}, and gathers the others.
 */
final class DigestTable {
  /** A slot has the two halves of a digest, and one more than a row's number. */
  private static final int SLOT = 3;

  private final boolean keepsLast;
  private final Roaring64NavigableMap dropped = new Roaring64NavigableMap();
  private long[] slots;

  /** The sort key of each slot's row, where the entries have one. */
  private byte @Nullable [][] ranks;

  private int mask;
  private int keys;

  DigestTable(int expectedKeys, boolean keepsLast) {
    this.keepsLast = keepsLast;
    this.mask = 2 * Integer.highestOneBit(expectedKeys + expectedKeys / 2 + 8) - 1;
    this.slots = new long[SLOT * (mask + 1)];
  }

  /** Takes entries in the order of their rows. */
  void add(ColumnBatch batch) {
    ValueList entries = batch.vector(0).values;
    ValueList rank = batch.fields().size() > 1 ? batch.vector(1).values : null;
    if (rank != null && ranks == null) {
      ranks = new byte[mask + 1][];
    }
    while (keys + batch.rows() > mask - mask / 4) {
      grow();
    }
    for (int entry = 0, at = entries.base(); entry < batch.rows(); entry++, at += Digests.ENTRY) {
      int slot = slotOf(Swar.at(entries.data, at), Swar.at(entries.data, at + Digests.LOW));
      long row = Swar.at(entries.data, at + Digests.ROW);
      long rival = slots[SLOT * slot + 2] - 1;
      boolean wins = rank == null ? rival < 0 || keepsLast : outranks(rank, entry, slot);
      if (wins) {
        slots[SLOT * slot + 2] = row + 1;
      }
      if (rival < 0) {
        keys++;
      } else {
        dropped.addLong(wins ? rival : row);
      }
    }
  }

  /** If it does, the slot takes its rank. */
  private boolean outranks(ValueList rank, int entry, int slot) {
    byte[] best = requireNonNull(ranks)[slot];
    if (best != null
        && Arrays.compareUnsigned(
                rank.data, rank.start(entry), rank.end(entry), best, 0, best.length)
            >= 0) {
      return false;
    }
    ranks[slot] = rank.copyOf(entry);
    return true;
  }

  /** Puts a digest that is new into a free slot, which the caller then gives a row. */
  private int slotOf(long high, long low) {
    for (int slot = (int) low & mask; ; slot = (slot + 1) & mask) {
      int at = SLOT * slot;
      if (slots[at + 2] == 0) {
        slots[at] = high;
        slots[at + 1] = low;
        return slot;
      } else if (slots[at] == high && slots[at + 1] == low) {
        return slot;
      }
    }
  }

  private void grow() {
    long[] old = slots;
    byte[][] oldRanks = ranks;
    mask = 2 * mask + 1;
    slots = new long[SLOT * (mask + 1)];
    ranks = oldRanks == null ? null : new byte[mask + 1][];
    for (int at = 0; at < old.length; at += SLOT) {
      if (old[at + 2] != 0) {
        int slot = slotOf(old[at], old[at + 1]);
        slots[SLOT * slot + 2] = old[at + 2];
        if (oldRanks != null) {
          requireNonNull(ranks)[slot] = oldRanks[at / SLOT];
        }
      }
    }
  }

  /** The numbers of the rows that have lost. */
  Roaring64NavigableMap dropped() {
    return dropped;
  }
}
