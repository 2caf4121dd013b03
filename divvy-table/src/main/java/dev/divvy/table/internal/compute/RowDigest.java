package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.type.Type;
import java.io.Serializable;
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
      add(batch.columns(column, column + 1), digests);
    }
    return digests;
  }

  /**
   * Takes one column in a form in which equal values have equal bytes. A variant stays as it is
   * stored, since JSON would not tell its dates from its strings.
   */
  private void add(ColumnBatch column, long[] digests) {
    Field own = column.fields().get(0);
    Field lossless = Field.lossless(own.column());
    if (own.anyMatch(Field::isConvertedGroup)
        || (own.type() == Type.JSON && own.isStoredAs(Storage.Physical.BYTES))) {
      column.column(0).forEach(leaf -> add(leaf, digests));
    } else if (!lossless.isLeaf()) {
      Cast.to(lossless, column, 0).forEach(leaf -> add(leaf, digests));
    } else if (own.type() == Type.JSON) {
      Field text = own.spelled(Storage.JSON);
      add(CanonicalJson.of(column.with(0, text, Cast.to(text, column, 0))), digests);
    } else if (own.type() == Type.STRING || own.type() == Type.BINARY) {
      add(PlainLeaf.of(column).vector(), digests);
    } else {
      ValueList keys = SortKey.ASCENDING.of(column);
      if (keys.width <= 2 * Long.BYTES) {
        addShort(keys, digests);
      } else {
        add(Vector.required(keys), digests);
      }
    }
  }

  /**
   * The key of a number or a time is two words, which overlap. That saves 6% of finding duplicate
   * events.
   */
  private void addShort(ValueList keys, long[] digests) {
    byte[] data = keys.data;
    int width = keys.width;
    for (int at = 0, start = keys.base(); at < digests.length; at += 2, start += width) {
      long first = Swar.at(data, start);
      long second = Swar.at(data, start + width - Long.BYTES);
      digests[at] = absorb(digests[at] + highStart, highKey, first, second);
      digests[at + 1] = absorb(digests[at + 1] + lowStart, lowKey, first, second);
    }
  }

  private void add(Vector any, long[] digests) {
    Vector leaf = any.values.count > any.entries ? any.withoutDictionary() : any;
    long[] words = wordsOf(leaf.values);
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
