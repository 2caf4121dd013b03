package dev.divvy.table.internal.vector;

import dev.divvy.table.internal.value.Swar;
import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Distinct values, numbered in the order of their arrival. */
public final class Dictionary {

  private static final long ODD = 0x9E3779B97F4A7C15L;

  /** Numbers are dense if at least one in so many of their range is among them. */
  private static final int DENSE = 16;

  public final ValueList values;
  private final boolean isNumeric;

  /** For each value, its {@link #numberOf}. */
  private long[] numbers = new long[33];

  /** Open addressing: an id plus one. */
  private int[] slots = new int[64];

  /** Leaves as many of a hash's top bits as number the slots. */
  private int shift = Long.SIZE - 6;

  /**
   * Where numbers are dense, as dates and small keys are: the id plus one of each, from the least
   * on.
   */
  private int[] dense = {};

  private long least;

  /** How many values there will be when their density is next looked at. */
  private int nextLook = 1;

  /** The dictionary that ids last came from, and this one's id for each of its entries, or -1. */
  private @Nullable ValueList source;

  private int[] translation = new int[0];

  public Dictionary(int width) {
    this.values = new ValueList(width, 16, 256);
    this.isNumeric = width == 4 || width == 8;
  }

  /** Tells from a sample whether hardly any of some values occurs twice. */
  public static boolean areMostlyDistinct(ValueList values) {
    // If each occurs k times, then about 18 (k - 1) of so many are repeats.
    int size = (int) (6 * Math.sqrt(values.count));
    Dictionary sample = new Dictionary(values.width);
    BitSet taken = new BitSet(values.count);
    SplittableRandom dice = new SplittableRandom(0);
    for (int tries = 0, drawn = 0; tries < size && drawn - sample.values.count <= 2; tries++) {
      int index = dice.nextInt(values.count);
      if (!taken.get(index)) {
        taken.set(index);
        sample.idOf(values, index);
        drawn++;
      }
    }
    return taken.cardinality() - sample.values.count <= 2;
  }

  /** Writes the id of each of some values of a vector. */
  public void addAll(Vector vector, int from, int to, int[] into, int at) {
    values.markRepeatingIf(vector.values.mayRepeat());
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

  /**
   * Writes each number's id where one look finds it, and otherwise -1. With no branch, the looks
   * overlap.
   */
  private void guess(ValueList list, int from, int to, int[] into, int at) {
    if (values.count >= nextLook) {
      lookAtDensity();
    }
    if (dense.length > 0) {
      guessDense(list, from, to, into, at);
      return;
    }
    int[] all = slots;
    long[] known = numbers;
    for (int i = from; i < to; i++) {
      long number = list.number(i);
      int id = all[home(number)] - 1;
      long apart = known[id & ~(id >> 31)] ^ number;
      into[at + i - from] = id | (int) ((apart | -apart) >> 63);
    }
  }

  private void guessDense(ValueList list, int from, int to, int[] into, int at) {
    int[] ids = dense;
    long first = least;
    for (int i = from; i < to; i++) {
      long place = list.number(i) - first;
      into[at + i - from] = place >= 0 && place < ids.length ? ids[(int) place] - 1 : -1;
    }
  }

  private void lookAtDensity() {
    nextLook = 2 * values.count;
    least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int id = 0; id < values.count; id++) {
      least = Math.min(least, numbers[id]);
      greatest = Math.max(greatest, numbers[id]);
    }
    long range = greatest - least;
    dense =
        new int
            [range >= 0 && range < Math.min(1 << 26, (long) DENSE * values.count)
                ? (int) (range + range / 16 + 1)
                : 0];
    for (int id = 0; dense.length > 0 && id < values.count; id++) {
      dense[(int) (numbers[id] - least)] = id + 1;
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
        return found - 1;
      }
    }
    return add(bytes, from, to, number, slot);
  }

  private int add(byte[] bytes, int from, int to, long number, int slot) {

    numbers[values.count] = number;
    if (isNumeric) {
      values.addNumber(number);
    } else {
      values.add(bytes, from, to);
    }
    slots[slot] = values.count;
    if (number - least >= 0 && number - least < dense.length) {
      dense[(int) (number - least)] = values.count;
    }
    if (2 * values.count > slots.length) {
      grow();
    }
    return values.count - 1;
  }

  private void grow() {
    slots = new int[4 * slots.length];
    numbers = Arrays.copyOf(numbers, slots.length / 2 + 1);
    shift -= 2;

    for (int id = 0; id < values.count; id++) {
      int free = home(numbers[id]);
      while (slots[free] != 0) {
        free = (free + 1) & (slots.length - 1);
      }
      slots[free] = id + 1;
    }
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
      return Swar.withLength(data, from, length);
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
    return values.footprint() + 4L * (slots.length + dense.length) + 8L * numbers.length;
  }
}
