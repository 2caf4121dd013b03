package dev.divvy.table.parquet;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The distinct values of an output chunk, numbered in the order of their arrival. */
final class Dictionary {
  private static final Hasher64 HASHER = Hashing.komihash5_0();
  private static final long ODD = 0x9E3779B97F4A7C15L;

  final ValueList values;
  private final boolean isNumeric;

  /** Open addressing: an id plus one. */
  private int[] slots = new int[64];

  /**
   * Beside each slot, its value if that is a number, so that a look-up need not go to the values.
   */
  private long[] numbers;

  /** The dictionary that ids last came from, and this one's id plus one for each of its entries. */
  private @Nullable ValueList source;

  private int[] translation = new int[0];

  Dictionary(int width) {
    this.values = new ValueList(width, 16, 256);
    this.isNumeric = width == 4 || width == 8;
    this.numbers = new long[isNumeric ? slots.length : 0];
  }

  /**
   * Writes the id of each of some values of a vector. An entry of its dictionary is looked up once.
   */
  void addAll(Vector vector, int from, int to, int[] into, int at) {
    int[] ids = vector.ids;
    if (ids == null) {
      for (int i = from; i < to; i++) {
        into[at + i - from] = idOf(vector.values, i);
      }
      return;
    }
    if (source != vector.values) {
      source = vector.values;
      translation = new int[vector.values.count];
    }
    int[] known = translation;
    for (int i = from; i < to; i++) {
      int id = known[ids[i]];
      if (id == 0) {
        id = idOf(vector.values, ids[i]) + 1;
        known[ids[i]] = id;
      }
      into[at + i - from] = id - 1;
    }
  }

  private int idOf(ValueList list, int index) {
    int slot = slotOf(list, index);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    } else if (isNumeric) {
      values.addNumber(list.number(index));
    } else {
      values.add(list.data, list.start(index), list.end(index));
    }
    place(slot, values.count - 1);
    if (2 * values.count > slots.length) {
      slots = new int[slots.length < 1 << 16 ? 4 * slots.length : 2 * slots.length];
      numbers = new long[isNumeric ? slots.length : 0];
      for (int id = 0; id < values.count; id++) {
        place(slotOf(values, id), id);
      }
    }
    return values.count - 1;
  }

  private void place(int slot, int id) {
    slots[slot] = id + 1;
    if (isNumeric) {
      numbers[slot] = values.number(id);
    }
  }

  private int slotOf(ValueList list, int index) {
    int mask = slots.length - 1;
    int slot;
    if (isNumeric) {
      long number = list.number(index);
      // The top bits of this product spread neighbouring numbers, such as dates, without
      // collisions.
      slot = (int) (((number ^ number >>> 32) * ODD) >>> Long.numberOfLeadingZeros(mask));
      while (numbers[slot] != number && slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
    } else {
      int from = list.start(index);
      int to = list.end(index);
      slot = (int) HASHER.hashBytesToLong(list.data, from, to - from) & mask;
      while (slots[slot] != 0
          && !Arrays.equals(
              list.data,
              from,
              to,
              values.data,
              values.start(slots[slot] - 1),
              values.end(slots[slot] - 1))) {
        slot = (slot + 1) & mask;
      }
    }
    return slot;
  }

  long footprint() {
    return values.footprint() + 4L * slots.length + 8L * numbers.length;
  }
}
