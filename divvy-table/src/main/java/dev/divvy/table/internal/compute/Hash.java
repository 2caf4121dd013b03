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
    long[] ofValue = ofValues(vector.values);
    int[] ids = vector.ids;
    if (vector.defs == null && vector.reps == null) {
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = mix(hashes[row] + salt, ofValue[ids == null ? row : ids[row]]);
      }
    } else {
      addLevelled(vector, ofValue, salt, hashes);
    }
  }

  /** A value that fits in a word stands for itself. */
  private static long[] ofValues(ValueList values) {
    long[] words = new long[values.count];
    for (int i = 0; i < words.length; i++) {
      int start = values.start(i);
      int length = values.end(i) - start;
      words[i] =
          length < 8
              ? (Swar.padded(values.data, start) & ~(-1L << (8 * length))) | (long) length << 56
              : values.width == 8
                  ? Swar.at(values.data, start)
                  : ofBytes(values.data, start, length);
    }
    return words;
  }

  private static long ofBytes(byte[] bytes, int from, int length) {
    long hash = length;
    for (int at = from; at < from + length - 8; at += 8) {
      hash = mix(hash, Swar.at(bytes, at));
    }
    return mix(hash, Swar.at(bytes, from + length - 8));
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
