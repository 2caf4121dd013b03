package dev.divvy.table.internal.compute;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;

/**
 * A 64-bit hash for each row of a batch. Values have equal hashes if they are stored alike, so
 * batches that are compared are first cast to the same fields.
 */
public final class Hash {

  private static final long ODD = 0x9E3779B97F4A7C15L;

  private Hash() {}

  public static long[] ofRows(ColumnBatch batch) {
    long[] hashes = new long[batch.rows()];
    batch.leaves().forEach(leaf -> add(leaf, 0, hashes));
    return hashes;
  }

  /** Not linear, so that values which change places between rows or columns change the sum. */
  public static long mix(long hash, long value) {
    long mixed = (hash + ODD) * 0xBF58476D1CE4E5B9L ^ value;
    mixed = (mixed ^ mixed >>> 32) * 0x94D049BB133111EBL;
    return mixed ^ mixed >>> 29;
  }

  /** Mixes a leaf's entries into the hashes of their rows. Another salt gives unrelated hashes. */
  public static void add(Vector vector, long salt, long[] hashes) {
    if (vector.defs != null || vector.reps != null) {
      addLevelled(vector, ofValues(vector.values), salt, hashes);
    } else if (vector.ids != null) {
      addIds(vector.ids, ofValues(vector.values), salt, hashes);
    } else if (vector.values.width == 4 || vector.values.width == 8) {
      addNumbers(vector.values, salt, hashes);
    } else {
      addPlain(vector.values, salt, hashes);
    }
  }

  private static void addNumbers(ValueList values, long salt, long[] hashes) {
    byte[] data = values.data;
    int width = values.width;
    for (int row = 0, at = values.base(); row < hashes.length; row++, at += width) {
      hashes[row] =
          mix(
              hashes[row] + salt,
              width == 8
                  ? Swar.at(data, at)
                  : 4L << 56 | Integer.toUnsignedLong((int) ValueList.INTS.get(data, at)));
    }
  }

  private static void addIds(int[] ids, long[] ofValue, long salt, long[] hashes) {
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = mix(hashes[row] + salt, ofValue[ids[row]]);
    }
  }

  private static void addPlain(ValueList values, long salt, long[] hashes) {
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = mix(hashes[row] + salt, of(values, row));
    }
  }

  private static long[] ofValues(ValueList values) {
    long[] words = new long[values.count];
    for (int i = 0; i < words.length; i++) {
      words[i] = of(values, i);
    }
    return words;
  }

  /** A value that fits in a word stands for itself. */
  private static long of(ValueList values, int index) {
    int start = values.start(index);
    int length = values.end(index) - start;
    return length > 7 && values.width != 8
        ? ofBytes(values.data, start, length)
        : length == 8 ? Swar.at(values.data, start) : Swar.withLength(values.data, start, length);
  }

  /**
   * Takes four words at a time, which may overlap, so that few lengths take another turn of the
   * loop.
   */
  private static long ofBytes(byte[] bytes, int from, int length) {
    long hash = length;
    int last = from + length - 8;
    for (int at = from; at < from + length; at += 32) {
      long first =
          mix(
              mix(hash, Swar.at(bytes, Math.min(at, last))),
              Swar.at(bytes, Math.min(at + 8, last)));
      hash =
          mix(
              mix(first, Swar.at(bytes, Math.min(at + 16, last))),
              Swar.at(bytes, Math.min(at + 24, last)));
    }
    return hash;
  }

  private static void addLevelled(Vector vector, long[] ofValue, long salt, long[] hashes) {
    for (int entry = 0, row = -1, value = 0; entry < vector.entries; entry++) {
      row += vector.startsRow(entry) ? 1 : 0;
      long hash =
          vector.reps == null ? hashes[row] + salt : mix(hashes[row] + salt, vector.reps[entry]);
      int def = vector.def(entry);
      hashes[row] =
          def == vector.leaf.maxDef()
              ? mix(hash, ofValue[vector.slot(value++)])
              : mix(mix(hash, def), ODD);
    }
  }
}
