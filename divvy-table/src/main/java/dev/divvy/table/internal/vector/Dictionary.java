package dev.divvy.table.internal.vector;

import dev.divvy.table.internal.value.Swar;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Distinct values, numbered in the order of their arrival. */
public final class Dictionary {

  private static final long ODD = 0x9E3779B97F4A7C15L;

  public final ValueList values;
  private final boolean isNumeric;

  /** For each value, its {@link #numberOf}. */
  private long[] numbers = new long[16];

  /** Open addressing: an id plus one. */
  private int[] slots = new int[64];

  /** Leaves as many of a hash's top bits as number the slots. */
  private int shift = Long.SIZE - 6;

  /**
   * A guess at each number's id, by its lowest bits. Dates and small keys are dense, so for them it
   * is always right, takes no probing, and stays in the processor's cache.
   */
  private int[] guesses = new int[32];

  /** The dictionary that ids last came from, and this one's id for each of its entries, or -1. */
  private @Nullable ValueList source;

  private int[] translation = new int[0];

  public Dictionary(int width) {
    this.values = new ValueList(width, 16, 256);
    this.isNumeric = width == 4 || width == 8;
  }

  /** Writes the id of each of some values of a vector. */
  public void addAll(Vector vector, int from, int to, int[] into, int at) {
    int[] ids = vector.ids;
    if (ids != null) {
      translate(vector.values, ids, from, to, into, at);
      return;
    }
    if (isNumeric) {
      guess(vector.values, from, to, into, at);
    }
    for (int i = from; i < to; i++) {
      if (!isNumeric || into[at + i - from] < 0) {
        into[at + i - from] = idOf(vector.values, i);
      }
    }
  }

  /**
   * Looks each entry up once, and adds it only if it is used: no file gets a value of rows that it
   * lacks.
   */
  private void translate(ValueList dictionary, int[] ids, int from, int to, int[] into, int at) {
    if (source != dictionary) {
      source = dictionary;
      translation = new int[dictionary.count];
      if (isNumeric) {
        guess(dictionary, 0, dictionary.count, translation, 0);
      } else {
        Arrays.fill(translation, -1);
      }
    }
    System.arraycopy(ids, from, into, at, to - from);
    for (int i = at, end = at + to - from; (i = replaceKnown(translation, into, i, end)) < end; ) {
      translation[into[i]] = idOf(dictionary, into[i]);
    }
  }

  /**
   * Returns where it met an id that has no translation yet. A loop without a call keeps all in
   * registers.
   */
  public static int replaceKnown(int[] translation, int[] ids, int from, int to) {
    int i = from;
    for (; i + 4 <= to; i += 4) {
      int a = translation[ids[i]];
      int b = translation[ids[i + 1]];
      int c = translation[ids[i + 2]];
      int d = translation[ids[i + 3]];
      if ((a | b | c | d) < 0) {
        break;
      }
      ids[i] = a;
      ids[i + 1] = b;
      ids[i + 2] = c;
      ids[i + 3] = d;
    }
    for (int id; i < to && (id = translation[ids[i]]) >= 0; i++) {
      ids[i] = id;
    }
    return i;
  }

  /** Writes each number's id where the guess is right, and otherwise -1. */
  private void guess(ValueList list, int from, int to, int[] into, int at) {
    int[] guessed = guesses;
    long[] known = numbers;
    byte[] data = list.data;
    int width = list.width;
    int mask = guessed.length - 1;
    int none = values.count == 0 ? -1 : 0;
    for (int i = at, end = at + to - from, position = list.start(from);
        i < end;
        i++, position += width) {
      long number =
          width == 4
              ? (int) ValueList.INTS.get(data, position)
              : (long) ValueList.LONGS.get(data, position);
      int id = guessed[lowBits(number) & mask];
      into[i] = known[id] == number ? id | none : -1;
    }
  }

  private int idOf(ValueList list, int index) {
    return idOf(list.data, list.start(index), list.end(index));
  }

  /** The id of a value, which is added if it is new. */
  public int idOf(byte[] bytes, int from, int to) {
    long number =
        isNumeric ? ValueList.number(bytes, from, values.width) : numberOf(bytes, from, to);
    int mask = slots.length - 1;
    int slot = home(number);
    for (int found; (found = slots[slot]) != 0; slot = (slot + 1) & mask) {
      if (numbers[found - 1] == number
          && (isNumeric || number >= 0 || isSame(bytes, from, to, found - 1))) {
        return guessed(number, found - 1);
      }
    }
    return guessed(number, add(bytes, from, to, number, slot));
  }

  private int guessed(long number, int id) {
    guesses[lowBits(number) & (guesses.length - 1)] = id;
    return id;
  }

  private static int lowBits(long number) {
    return (int) (number ^ number >>> 40);
  }

  private int add(byte[] bytes, int from, int to, long number, int slot) {
    numbers = values.count < numbers.length ? numbers : Arrays.copyOf(numbers, 2 * numbers.length);
    numbers[values.count] = number;
    if (isNumeric) {
      values.addNumber(number);
    } else {
      values.add(bytes, from, to);
    }
    slots[slot] = values.count;
    if (2 * values.count > slots.length) {
      slots = new int[4 * slots.length];
      shift -= 2;
      guesses = isNumeric ? new int[slots.length / 2] : guesses;
      for (int id = 0; id < values.count; id++) {
        int free = home(numbers[id]);
        while (slots[free] != 0) {
          free = (free + 1) & (slots.length - 1);
        }
        slots[free] = guessed(numbers[id], id) + 1;
      }
    }
    return values.count - 1;
  }

  private int home(long number) {
    return (int) (((number ^ number >>> 32) * ODD) >>> shift);
  }

  /**
   * Up to seven bytes with their length, which is the whole value. For more, a hash, which is
   * negative.
   */
  private static long numberOf(byte[] data, int from, int to) {
    int length = to - from;
    if (length < 8) {
      return (Swar.padded(data, from) & ((1L << (8 * length)) - 1)) | ((long) length << 56);
    }
    long hash = length;
    for (int at = from; at < to - 8; at += 8) {
      hash = (hash ^ Swar.at(data, at)) * ODD;
      hash ^= hash >>> 29;
    }
    hash = (hash ^ Swar.at(data, to - 8)) * ODD;
    return (hash ^ (hash >>> 29)) | Long.MIN_VALUE;
  }

  /** Takes a value of eight bytes or more. */
  private boolean isSame(byte[] bytes, int from, int to, int id) {
    int last = to - 8;
    int apart = values.start(id) - from;
    if (values.end(id) - 8 != last + apart) {
      return false;
    }
    for (int at = from; at < last; at += 8) {
      if (Swar.at(bytes, at) != Swar.at(values.data, at + apart)) {
        return false;
      }
    }
    return Swar.at(bytes, last) == Swar.at(values.data, last + apart);
  }

  public long footprint() {
    return values.footprint() + 4L * (slots.length + guesses.length) + 8L * numbers.length;
  }
}
