package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Leaf;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A hash of 128 bits for each row, which stands in for the row's values. Equal values have one
 * digest however they are stored. Its two halves have secret keys of their own, which are new in
 * each job.
 */
public final class RowDigest implements Serializable {
  /** A value of up to so many bytes is its own two words. */
  private static final int MAX_INLINE = 15;

  private final long highKey;
  private final long lowKey;
  private final long highStart;
  private final long lowStart;

  public RowDigest(SplittableRandom secrets) {
    highKey = secrets.nextLong();
    lowKey = secrets.nextLong();
    highStart = secrets.nextLong() | 1;
    lowStart = secrets.nextLong() | 1;
  }

  /** Returns two words for each row. */
  public long[] of(ColumnBatch batch) {
    long[] digests = new long[2 * batch.rows()];
    for (int column = 0; column < batch.fields().size(); column++) {
      for (Vector leaf : canonical(batch.columns(column, column + 1))) {
        add(leaf.values.count > leaf.entries ? leaf.withoutDictionary() : leaf, digests);
      }
    }
    return digests;
  }

  /** The leaves of one column, in a form in which equal values have equal bytes. */
  private static List<Vector> canonical(ColumnBatch column) {
    Column own = column.fields().get(0).column();
    Field lossless = Field.lossless(own);
    if (!lossless.isLeaf()) {
      return Cast.to(lossless, column, 0);
    } else if (own.type() == Type.STRING || own.type() == Type.BINARY) {
      return List.of(PlainLeaf.of(column).vector());
    }
    ValueList keys =
        SortKey.ASCENDING.of(
            own.type() == Type.JSON ? GroupBy.comparable(List.of(own), column) : column);
    return List.of(new Vector(new Leaf(0, 0, keys.width), keys.count, null, null, keys, null));
  }

  private void add(Vector leaf, long[] digests) {
    long[] words = wordsOf(leaf.values);
    if (leaf.defs == null && leaf.reps == null && leaf.ids == null) {
      for (int at = 0; at < digests.length; at += 2) {
        digests[at] = absorb(digests[at] + highStart, highKey, words[at], words[at + 1]);
        digests[at + 1] = absorb(digests[at + 1] + lowStart, lowKey, words[at], words[at + 1]);
      }
      return;
    }
    for (int entry = 0, at = -2, value = 0; entry < leaf.entries; entry++) {
      int rep = leaf.rep(entry);
      int missing = leaf.leaf.maxDef() - leaf.def(entry);
      int slot = missing == 0 ? 2 * leaf.slot(value++) : words.length - 2;
      long levels = 1L + ((rep << 8) | missing);
      at += rep == 0 ? 2 : 0;
      digests[at] = absorb(digests[at] + levels * highStart, highKey, words[slot], words[slot + 1]);
      digests[at + 1] =
          absorb(digests[at + 1] + levels * lowStart, lowKey, words[slot], words[slot + 1]);
    }
  }

  /** Two words for each value, and last two zeros for a null. */
  private long[] wordsOf(ValueList values) {
    long[] words = new long[2 * values.count + 2];
    byte[] data = values.data;
    for (int value = 0, at = 0; value < values.count; value++, at += 2) {
      int start = values.start(value);
      int length = values.end(value) - start;
      if (length < Long.BYTES) {
        words[at] = Swar.withLength(data, start, length);
        words[at + 1] = -1;
      } else if (length <= MAX_INLINE) {
        words[at] = Swar.at(data, start);
        words[at + 1] = Swar.withLength(data, start + Long.BYTES, length - Long.BYTES);
      } else {
        digestLong(data, start, length, words, at);
      }
    }
    return words;
  }

  /** The last two words may overlap those before. */
  private void digestLong(byte[] data, int start, int length, long[] into, int at) {
    long high = highStart * length;
    long low = lowStart * length;
    for (int next = start, last = start + length - 16; next < start + length; next += 16) {
      long first = Swar.at(data, Math.min(next, last));
      long second = Swar.at(data, Math.min(next, last) + Long.BYTES);
      high = absorb(high, highKey, first, second);
      low = absorb(low, lowKey, first, second);
    }
    into[at] = high;
    into[at + 1] = low;
  }

  /** Folds the two halves of a product of 128 bits into one. */
  private static long absorb(long state, long key, long first, long second) {
    long a = first ^ key;
    long b = second ^ state;
    return ((a * b) ^ Math.multiplyHigh(a, b)) + a;
  }
}
