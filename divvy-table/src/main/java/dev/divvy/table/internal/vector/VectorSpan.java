package dev.divvy.table.internal.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Some entries of a vector, to be joined with others. A shuffle makes millions, and slicing each
 * first would copy its levels, ids and offsets twice.
 *
 * @param keepsIds whether it has a dictionary that is worth keeping
 */
record VectorSpan(Vector vector, int entry, int entries, int value, int values, boolean keepsIds) {
  static VectorSpan of(Vector all) {
    return new VectorSpan(all, 0, all.entries, 0, all.valueCount(), all.ids != null);
  }

  /** The rows between two positions. */
  static VectorSpan of(Vector vector, int from, int to) {
    int entry = vector.firstEntry(from);
    int value = vector.firstValue(from);
    int end = vector.firstValue(to);
    return new VectorSpan(
        vector,
        entry,
        vector.firstEntry(to) - entry,
        value,
        end - value,
        vector.ids != null && vector.dictionaryPays(vector.ids, value, end));
  }

  static Vector concat(Leaf leaf, VectorSpan[] parts) {
    int entries = 0;
    int count = 0;
    int withIds = 0;
    long known = 0;
    boolean hasLongValues = false;
    ValueList last = null;
    for (VectorSpan part : parts) {
      entries += part.entries;
      count += part.values;
      withIds += part.keepsIds ? part.values : 0;
      known +=
          !part.keepsIds ? part.values : part.hasDictionary(last) ? 0 : part.vector.values.count;
      last = part.keepsIds ? part.vector.values : null;
      hasLongValues |= part.keepsIds && part.vector.standsForLongValues();
    }
    byte[] reps = leaf.maxRep() == 0 ? null : new byte[entries];
    byte[] defs = count == entries ? null : new byte[entries];
    int entry = 0;
    for (VectorSpan part : parts) {
      if (reps != null && part.vector.reps != null) {
        System.arraycopy(part.vector.reps, part.entry, reps, entry, part.entries);
      }
      if (defs != null && part.vector.defs != null) {
        System.arraycopy(part.vector.defs, part.entry, defs, entry, part.entries);
      } else if (defs != null) {
        Arrays.fill(defs, entry, entry + part.entries, (byte) leaf.maxDef());
      }
      entry += part.entries;
    }
    int[] ids = 2L * withIds > count || hasLongValues ? new int[count] : null;
    ValueList values =
        ids == null
            ? joinValues(leaf, parts, count)
            : 4 * known <= count
                ? mergeDictionaries(leaf, parts, ids)
                : chainDictionaries(leaf, parts, ids);
    return new Vector(leaf, entries, reps, defs, values, ids);
  }

  private static ValueList joinValues(Leaf leaf, VectorSpan[] parts, int count) {
    long bytes = 0;
    for (int i = 0; leaf.width() < 0 && i < parts.length; i++) {
      bytes += parts[i].plainBytes();
    }
    ValueList all = new ValueList(leaf.width(), count, Math.toIntExact(bytes));
    for (VectorSpan part : parts) {
      part.addValuesTo(all);
    }
    return all;
  }

  /** It goes by the values, since a batch that was spilled has a copy. */
  private boolean hasDictionary(@Nullable ValueList other) {
    ValueList own = vector.values;
    return own == other
        || (other != null
            && Arrays.equals(
                own.data,
                own.base(),
                own.base() + own.bytes(),
                other.data,
                other.base(),
                other.base() + other.bytes()));
  }

  private long plainBytes() {
    return vector.ids == null
        ? vector.values.bytesBetween(value, value + values)
        : vector.values.bytesOf(vector.ids, value, value + values);
  }

  private void addValuesTo(ValueList all) {
    if (vector.ids != null) {
      all.addEach(vector.values, vector.ids, value, value + values);
    } else {
      all.addRange(vector.values, value, value + values);
    }
  }

  private static ValueList mergeDictionaries(Leaf leaf, VectorSpan[] parts, int[] ids) {
    Dictionary all = new Dictionary(leaf.width());
    int at = 0;
    for (VectorSpan part : parts) {
      all.addAll(part.vector, part.value, part.value + part.values, ids, at);
      at += part.values;
    }
    return all.values;
  }

  /** Large dictionaries are laid end to end. Repeats in one do no harm. */
  private static ValueList chainDictionaries(Leaf leaf, VectorSpan[] parts, int[] ids) {
    ValueList all = new ValueList(leaf.width(), 0, 0);
    ValueList last = null;
    int at = 0;
    for (VectorSpan part : parts) {
      ValueList own = part.vector.values;
      if (!part.keepsIds) {
        part.addValuesTo(all);
      } else if (!part.hasDictionary(last)) {
        all.addRange(own, 0, own.count);
      }
      last = part.keepsIds ? own : null;
      int shift = all.count - (part.keepsIds ? own.count : part.values);
      for (int i = 0; i < part.values; i++) {
        ids[at++] = shift + (part.keepsIds ? part.vector.slot(part.value + i) : i);
      }
    }
    return all;
  }
}
