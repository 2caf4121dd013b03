package dev.divvy.table.parquet;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The distinct values of an output chunk, numbered in the order of their arrival. */
final class Dictionary {
  private static final Hasher64 HASHER = Hashing.komihash5_0();
  private static final long ODD = 0x9E3779B97F4A7C15L;

  /** A dictionary of numbers is translated if each entry is used this often, on average. */
  private static final int USES_WORTH_TRANSLATING = 8;

  final ValueList values;
  private final boolean isNumeric;

  /** The values again, where they are numbers, in the form that is quickest to compare. */
  private long[] numbers = new long[16];

  /** Open addressing: an id plus one. */
  private int[] slots = new int[64];

  /**
   * A guess at each number's id, by its lowest bits. Dates and small keys are dense, so for them it
   * is always right, takes no probing, and stays in the processor's cache.
   */
  private int[] guesses = new int[1];

  /** The dictionary that ids last came from, and this one's id plus one for each of its entries. */
  private @Nullable ValueList source;

  private int[] translation = new int[0];

  Dictionary(int width) {
    this.values = new ValueList(width, 16, 256);
    this.isNumeric = width == 4 || width == 8;
  }

  /** Writes the id of each of some values of a vector. */
  void addAll(Vector vector, int from, int to, int[] into, int at) {
    int[] ids = vector.ids;
    if (ids != null && (!isNumeric || ids.length / USES_WORTH_TRANSLATING >= vector.values.count)) {
      translate(vector.values, ids, from, to, into, at);
    } else if (isNumeric) {
      addNumbers(vector.values, ids, from, to, into, at);
    } else {
      for (int i = from; i < to; i++) {
        into[at + i - from] = idOf(vector.values, i);
      }
    }
  }

  /**
   * Looks each entry up once, and only if it is used: no file gets a value of rows that it lacks.
   */
  private void translate(ValueList dictionary, int[] ids, int from, int to, int[] into, int at) {
    if (source != dictionary) {
      source = dictionary;
      translation = new int[dictionary.count];
    }
    int[] known = translation;
    for (int i = from; i < to; i++) {
      int id = known[ids[i]];
      if (id == 0) {
        id = idOf(dictionary, ids[i]) + 1;
        known[ids[i]] = id;
      }
      into[at + i - from] = id - 1;
    }
  }

  private void addNumbers(
      ValueList list, int @Nullable [] ids, int from, int to, int[] into, int at) {
    if (guesses.length < slots.length / 2) {
      guesses = new int[slots.length / 2];
    }
    int[] guessed = guesses;
    long[] numbers = this.numbers;

    for (int i = from; i < to; i++) {
      int index = ids == null ? i : ids[i];
      long number = list.number(index);
      int place = (int) (number ^ number >>> 40) & (guessed.length - 1);
      int id = guessed[place];
      if (numbers[id] != number || id >= values.count) {
        id = idOf(list, index);
        guessed[place] = id;
        numbers = this.numbers;
      }
      into[at + i - from] = id;
    }
  }

  private int idOf(ValueList list, int index) {
    int slot = slotOf(list, index);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    } else if (isNumeric) {
      numbers =
          values.count < numbers.length ? numbers : Arrays.copyOf(numbers, 2 * numbers.length);
      numbers[values.count] = list.number(index);
      values.addNumber(list.number(index));
    } else {
      values.add(list.data, list.start(index), list.end(index));
    }
    slots[slot] = values.count;
    if (2 * values.count > slots.length) {
      slots = new int[4 * slots.length];
      for (int id = 0; id < values.count; id++) {
        slots[slotOf(values, id)] = id + 1;
      }
    }
    return values.count - 1;
  }

  private int slotOf(ValueList list, int index) {
    int mask = slots.length - 1;
    int slot;
    if (isNumeric) {
      long number = list.number(index);
      slot = (int) (((number ^ number >>> 32) * ODD) >>> Long.numberOfLeadingZeros(mask));
      while (slots[slot] != 0 && numbers[slots[slot] - 1] != number) {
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
    return values.footprint() + 4L * (slots.length + guesses.length) + 8L * numbers.length;
  }
}
