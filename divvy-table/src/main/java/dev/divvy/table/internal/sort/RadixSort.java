package dev.divvy.table.internal.sort;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import java.util.Arrays;

/**
 * A stable sort of keys, of which none is the start of another. It keeps eight bytes of each key in
 * a word, and divides the rows by the first bits in which those words differ. So what all keys of a
 * range share costs one look, however long it is.
 */
final class RadixSort {
  private static final int FEW = 24;
  private static final int MAX_BITS = 11;

  private final ValueList keys;
  private final int[] rows;
  private final long[] words;
  private final int[] spareRows;
  private final long[] spareWords;
  private final int[] counts = new int[1 << MAX_BITS];

  /** The ranges that are left to do: each start, end, and where in the keys its words come from. */
  private int[] pending = new int[3 << MAX_BITS];

  private int size;

  private RadixSort(ValueList keys) {
    this.keys = keys;
    this.rows = new int[keys.count];
    this.words = new long[keys.count];
    this.spareRows = new int[keys.count];
    this.spareWords = new long[keys.count];
  }

  /** The positions of the keys, from the least to the greatest. */
  static int[] order(ValueList keys) {
    RadixSort sort = new RadixSort(keys);
    Arrays.setAll(sort.rows, row -> row);
    sort.load(0, keys.count, 0);
    sort.push(0, keys.count, 0);
    while (sort.size > 0) {
      sort.size -= 3;
      sort.sort(sort.pending[sort.size], sort.pending[sort.size + 1], sort.pending[sort.size + 2]);
    }
    return sort.rows;
  }

  /** Eight bytes of a key from some depth on, with zeros after its end, as a signed number. */
  static long word(byte[] key, int from, int to) {
    return (from < to ? Long.reverseBytes(Swar.first(key, from, to - from)) : 0) ^ Long.MIN_VALUE;
  }

  static int compare(ValueList keys, int a, int b) {
    return Arrays.compareUnsigned(
        keys.data, keys.start(a), keys.end(a), keys.data, keys.start(b), keys.end(b));
  }

  private void push(int from, int to, int depth) {
    if (to - from > 1) {
      pending = size < pending.length ? pending : Arrays.copyOf(pending, 2 * size);
      pending[size++] = from;
      pending[size++] = to;
      pending[size++] = depth;
    }
  }

  private void load(int from, int to, int depth) {
    for (int i = from; i < to; i++) {
      words[i] = word(keys.data, keys.start(rows[i]) + depth, keys.end(rows[i]));
    }
  }

  private void sort(int from, int to, int depth) {
    long differing = 0;
    for (int i = from + 1; i < to; i++) {
      differing |= words[i] ^ words[from];
    }
    if (differing == 0) {
      goDeeper(from, to, depth);
    } else if (to - from <= FEW) {
      insertEach(from, to);
      for (int first = from, end = from + 1; first < to; first = end++) {
        while (end < to && words[end] == words[first]) {
          end++;
        }
        if (end - first > 1) {
          goDeeper(first, end, depth);
        }
      }
    } else {
      divide(from, to, depth, differing);
    }
  }

  /** Takes rows whose words are equal. If one key ends there, they all do. */
  private void goDeeper(int from, int to, int depth) {
    if (keys.end(rows[from]) - keys.start(rows[from]) > depth + 8) {
      load(from, to, depth + 8);
      push(from, to, depth + 8);
    }
  }

  private void insertEach(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int row = rows[i];
      int at = i;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
        rows[at] = rows[at - 1];
      }
      words[at] = word;
      rows[at] = row;
    }
  }

  private void divide(int from, int to, int depth, long differing) {
    int bits = Math.min(MAX_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(differing) - bits);
    int mask = (1 << bits) - 1;
    Arrays.fill(counts, 0, mask + 1, 0);
    for (int i = from; i < to; i++) {
      counts[(int) ((words[i] ^ Long.MIN_VALUE) >>> shift) & mask]++;
    }
    for (int digit = 0, start = from; digit <= mask; digit++) {
      int count = counts[digit];
      counts[digit] = start;
      push(start, start + count, depth);
      start += count;
    }
    for (int i = from; i < to; i++) {
      int at = counts[(int) ((words[i] ^ Long.MIN_VALUE) >>> shift) & mask]++;
      spareWords[at] = words[i];
      spareRows[at] = rows[i];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareRows, from, rows, from, to - from);
  }
}
