package dev.divvy.table.internal.vector;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.Transcoding;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/**
 * Values of one leaf in Parquet's plain encoding, so that a plain page is one without a copy. Only
 * a boolean differs: it has a byte here. Whoever builds a list stops changing it before sharing it.
 */
public final class ValueList implements Serializable {
  public static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  public static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int[] NO_OFFSETS = {};

  /** Copying so many bytes takes hardly longer than copying fewer. */
  private static final int SHORT = 96;

  private static final int LARGE = 4 << 20;

  private static final int SWEEP_BYTES = 32 << 10;

  /** The bytes of each value, or -1 where each starts with its length. */
  public final int width;

  public byte[] data;
  public int count;

  private boolean mayRepeat;
  private final int base;
  private final boolean isShared;
  private int end;

  private int[] offsets;
  private int longest = -1;

  public ValueList(int width, int expectedCount, int expectedBytes) {
    this.width = width;
    this.data = new byte[width >= 0 ? width * expectedCount : expectedBytes];
    this.base = 0;
    this.isShared = false;
    this.offsets = width >= 0 ? NO_OFFSETS : new int[expectedCount + 1];
  }

  /** Takes {@code count} values from the bytes between two positions. */
  public ValueList(int width, byte[] data, int from, int limit, int count) {
    this.width = width;
    this.data = data;
    this.base = from;
    this.isShared = true;
    this.count = count;
    Objects.checkFromIndexSize(from, Math.multiplyExact(count, width < 0 ? 4 : width), limit);
    this.offsets = width >= 0 ? NO_OFFSETS : new int[count + 1];
    this.end = from + Math.max(0, width) * count;
    if (width < 0) {
      for (int i = 0; i < count; i++) {
        offsets[i] = end;
        int length = (int) INTS.get(data, end);
        end = Objects.checkFromIndexSize(end + 4, length, limit) + length;
      }
      offsets[count] = end;
    }
  }

  private ValueList(ValueList whole, int from, int to) {
    this.width = whole.width;
    this.data = whole.data;
    this.isShared = true;
    this.count = to - from;
    this.mayRepeat = whole.mayRepeat;
    this.offsets = width >= 0 ? NO_OFFSETS : Arrays.copyOfRange(whole.offsets, from, to + 1);
    this.base = width >= 0 ? whole.start(from) : offsets[0];
    this.end = width >= 0 ? whole.start(to) : offsets[count];
  }

  /** Some of the values, in the same bytes. */
  public ValueList slice(int from, int to) {
    return new ValueList(this, from, to);
  }

  public int start(int index) {
    return width >= 0 ? base + index * width : offsets[index] + 4;
  }

  public int end(int index) {
    return width >= 0 ? base + (index + 1) * width : offsets[index + 1];
  }

  /**
   * Where lengths vary: the position of each value's length, and then the end. The caller must not
   * change it.
   */
  public int[] offsets() {
    return offsets;
  }

  /** Where the encoded values start in {@link #data}. */
  public int base() {
    return base;
  }

  public int bytes() {
    return end - base;
  }

  /** Of the values between two positions, with their lengths. */
  public int bytesBetween(int from, int to) {
    return width >= 0 ? width * (to - from) : offsets[to] - offsets[from];
  }

  /** The bytes of the longest value, in a list that is finished. */
  int longest() {
    int most = width >= 0 ? width : longest;
    if (most < 0) {
      most = 0;
      for (int i = 0; i < count; i++) {
        most = Math.max(most, offsets[i + 1] - offsets[i] - 4);
      }
      longest = most;
    }
    return most;
  }

  /** Bytes that it shares with other lists count only as far as they are its own. */
  public long footprint() {
    return 64L + (isShared ? bytes() : data.length) + 4L * offsets.length;
  }

  public byte[] copyOf(int index) {
    return Arrays.copyOfRange(data, start(index), end(index));
  }

  /** A value of one, four or eight bytes, with its sign. */
  public long number(int index) {
    return number(data, base + width * index, width);
  }

  public static long number(byte[] bytes, int at, int width) {
    return width == 8
        ? (long) LONGS.get(bytes, at)
        : width == 4 ? (int) INTS.get(bytes, at) : bytes[at];
  }

  /** Adds a value of one, four or eight bytes. */
  public void addNumber(long number) {
    makeRoom(1, width);
    if (width == 1) {
      data[end] = (byte) number;
    } else if (width == 4) {
      INTS.set(data, end, (int) number);
    } else {
      LONGS.set(data, end, number);
    }
    end += width;
    count++;
  }

  /** Adds the first of some values, as {@link #addNumber} would. */
  public void addNumbers(long[] numbers, int values) {
    makeRoom(values, (long) width * values);
    byte[] into = data;
    int at = end;
    for (int i = 0; width == 8 && i < values; i++) {
      LONGS.set(into, at + 8 * i, numbers[i]);
    }
    for (int i = 0; width == 4 && i < values; i++) {
      INTS.set(into, at + 4 * i, (int) numbers[i]);
    }
    for (int i = 0; width == 1 && i < values; i++) {
      into[at + i] = (byte) numbers[i];
    }
    end += width * values;
    count += values;
  }

  public void add(byte[] bytes, int from, int to) {
    makeRoom(1, to - from + (width < 0 ? 4 : 0));
    if (width < 0) {
      INTS.set(data, end, to - from);
      end += 4;
      offsets[count + 1] = end + to - from;
    }
    Swar.copy(bytes, from, data, end, to - from);
    end += to - from;
    count++;
  }

  /**
   * Makes room for a value whose length varies, and eight bytes more. Returns where it starts in
   * {@link #data}.
   */
  public int open(long mostBytes) {
    makeRoom(1, mostBytes + 12);
    return end + 4;
  }

  /** Makes more room for the value that is open, and written up to a position. */
  void extend(int at, long moreBytes) {
    makeRoom(1, at - end + moreBytes + 8);
  }

  /** Takes the value that was written after {@link #open}, up to a position. */
  public void close(int to) {
    INTS.set(data, end, to - end - 4);
    end = to;
    offsets[++count] = to;
  }

  /** Takes several values that were written after {@link #open}, each with its length before it. */
  public void close(int[] ends, int values) {
    makeRoom(values, 0);
    System.arraycopy(ends, 0, offsets, count + 1, values);
    count += values;
    end = offsets[count];
  }

  /** Copies text that lies between pairs of edges. A negative start stands for no value. */
  static ValueList ofText(byte[] text, int[] edges, int pairs) {
    int bytes = 0;
    for (int at = 0; at < 2 * pairs; at += 2) {
      bytes += (4 + edges[at + 1] - edges[at]) & ~(edges[at] >> 31);
    }
    ValueList list = new ValueList(-1, pairs, bytes + 16);
    byte[] into = list.data;
    int[] ends = list.offsets;
    int size = 0;
    int count = 0;
    for (int at = 0; at < 2 * pairs; at += 2) {
      int length = edges[at + 1] - edges[at];
      if (edges[at] >= 0) {
        INTS.set(into, size, length);
        Swar.copy(text, edges[at], into, size + 4, length);
        size += 4 + length;
        ends[++count] = size;
      }
    }
    list.end = size;
    list.count = count;
    return list;
  }

  public void addRange(ValueList source, int from, int to) {
    int start = width >= 0 ? source.start(from) : source.offsets[from];
    int length = (width >= 0 ? source.start(to) : source.offsets[to]) - start;
    mayRepeat |= source.mayRepeat;
    makeRoom(to - from, length);
    System.arraycopy(source.data, start, data, end, length);
    for (int i = from; width < 0 && i < to; i++) {
      offsets[count + i - from + 1] = source.offsets[i + 1] - start + end;
    }
    end += length;
    count += to - from;
  }

  /** Adds the values that {@code indexes[from]} up to {@code indexes[to]} name. */
  public void addEach(ValueList source, int[] indexes, int from, int to) {
    mayRepeat |= source.mayRepeat;
    if (width < 0) {
      addVarying(source, indexes, from, to);
      return;
    }
    makeRoom(to - from, (long) width * (to - from));
    if (width == 8) {
      addLongs(source.data, source.base, indexes, from, to);
    } else if (width == 4) {
      addInts(source.data, source.base, indexes, from, to);
    } else if (width == 1) {
      addBytes(source.data, source.base, indexes, from, to);
    } else {
      addWide(source.data, source.base, indexes, from, to);
    }
    end += width * (to - from);
    count += to - from;
  }

  private void addLongs(byte[] all, int start, int[] indexes, int from, int to) {
    byte[] into = data;
    for (int i = from, first = end - 8 * from; i < to; i++) {
      LONGS.set(into, first + 8 * i, (long) LONGS.get(all, start + 8 * indexes[i]));
    }
  }

  private void addInts(byte[] all, int start, int[] indexes, int from, int to) {
    byte[] into = data;
    for (int i = from, first = end - 4 * from; i < to; i++) {
      INTS.set(into, first + 4 * i, (int) INTS.get(all, start + 4 * indexes[i]));
    }
  }

  private void addBytes(byte[] all, int start, int[] indexes, int from, int to) {
    byte[] into = data;
    for (int i = from, first = end - from; i < to; i++) {
      into[first + i] = all[start + indexes[i]];
    }
  }

  private void addWide(byte[] all, int start, int[] indexes, int from, int to) {
    byte[] into = data;
    int size = width;
    for (int i = from, at = end; i < to; i++, at += size) {
      int first = start + size * indexes[i];
      if (size > 8 && size <= 16) {
        LONGS.set(into, at, (long) LONGS.get(all, first));
        LONGS.set(into, at + size - 8, (long) LONGS.get(all, first + size - 8));
      } else {
        System.arraycopy(all, first, into, at, size);
      }
    }
  }

  /**
   * Finds all places first, since a load that follows a store must wait until that knows its
   * address. That halves the time. Values of about one length are then all copied as the longest
   * is, which a processor can predict.
   */
  private void addVarying(ValueList source, int[] indexes, int from, int to) {
    makeRoom(to - from, 0);
    int[] ends = offsets;
    int[] starts = source.offsets;
    int[] places = new int[to - from];
    int first = count;
    long size = end;
    int longest = 0;
    for (int i = 0; i < places.length; i++) {
      int index = indexes[from + i];
      int start = starts[index];
      int length = starts[index + 1] - start;
      size += length;
      longest = Math.max(longest, length);
      places[i] = start;
      ends[first + i + 1] = (int) size;
    }
    makeRoom(0, size - end);
    for (int i = 0; i < places.length; i++) {
      i =
          longest <= 16
              ? copyShort(source.data, places, i)
              : longest <= SHORT ? copySpans(source.data, places, i, longest) : i;
      if (i < places.length) {
        System.arraycopy(
            source.data, places[i], data, ends[first + i], ends[first + i + 1] - ends[first + i]);
      }
    }
    end = (int) size;
    count += to - from;
  }

  /** Returns the first value that is too near the end of an array, or else their number. */
  private int copyShort(byte[] all, int[] places, int from) {
    byte[] into = data;
    int[] ends = offsets;
    int i = from;
    for (int first = count, start, at;
        i < places.length
            && (start = places[i]) <= all.length - 16
            && (at = ends[first + i]) <= into.length - 16;
        i++) {
      long second = (long) LONGS.get(all, start + 8);
      LONGS.set(into, at, (long) LONGS.get(all, start));
      LONGS.set(into, at + 8, second);
    }
    return i;
  }

  /** As {@link #copyShort}, with so many bytes for each. */
  private int copySpans(byte[] all, int[] places, int from, int span) {
    byte[] into = data;
    int[] ends = offsets;
    int i = from;
    for (int first = count;
        i < places.length
            && places[i] <= all.length - span
            && ends[first + i] <= into.length - span;
        i++) {
      System.arraycopy(all, places[i], into, ends[first + i], span);
    }
    return i;
  }

  /** Whether every value is text in UTF-8. */
  public boolean isUtf8() {
    boolean isAscii = Transcoding.isAscii(data, base, end); // Short lengths look like ASCII too.
    for (int i = 0; i < count && !isAscii; i++) {
      if (!Transcoding.isUtf8(data, start(i), end(i))) {
        return false;
      }
    }
    return true;
  }

  /** Whether a value has an ASCII byte that is below one, or equals one of two others. */
  public boolean hasAny(int below, int a, int b) {
    int step = (int) (1 + (long) SWEEP_BYTES * count / Math.max(1, bytes()));
    int found = 0;
    for (int from = 0; from < count && found == 0; from += step) {
      // The bytes of many values are counted in one sweep, and those of the lengths taken off
      // again.
      int to = Math.min(count, from + step);
      found = Swar.countAny(data, end(to - 1) - bytesBetween(from, to), end(to - 1), below, a, b);
      for (int i = from; width < 0 && found > 0 && i < to; i++) {
        found -=
            Swar.sumOfBytes(Swar.marks(offsets[i + 1] - offsets[i] - 4, below, a, b) << 32 >>> 7);
      }
    }
    return found > 0;
  }

  public boolean hasEmpty() {
    int shortest = 1;
    for (int i = 0; i < count; i++) {
      shortest = Math.min(shortest, end(i) - start(i));
    }
    return shortest == 0;
  }

  /** What the named values take when they are written out one by one. */
  public long bytesOf(int[] indexes, int from, int to) {
    long bytes = (long) Math.max(0, width) * (to - from);
    for (int i = from; width < 0 && i < to; i++) {
      bytes += offsets[indexes[i] + 1] - offsets[indexes[i]];
    }
    return bytes;
  }

  private void makeRoom(int values, long bytes) {
    if (bytes > data.length - end || (width < 0 && count + values >= offsets.length)) {
      grow(values, bytes);
    }
  }

  private void grow(int values, long bytes) {
    if (bytes > data.length - end) {
      // Large arrays are powers of two, so that a limit on the values is one on the memory too.
      long larger =
          end > LARGE
              ? Long.highestOneBit(2L * data.length)
              : Math.max(2L * end, 5L * data.length / 4);
      data = Arrays.copyOf(data, Math.toIntExact(Math.max(end + bytes, Math.min(1 << 30, larger))));
    }
    if (width < 0 && count + values >= offsets.length) {
      offsets = Arrays.copyOf(offsets, Math.max(count + values + 1, 2 * count));
    }
  }

  /**
   * Whether values came from a dictionary that paid. A writer cannot tell that from the first few
   * of them, once they are shuffled. Slices and copies keep the mark.
   */
  public boolean mayRepeat() {
    return mayRepeat;
  }

  /** Sets the mark of {@link #mayRepeat}, which stays until the list is cleared. */
  public void markRepeatingIf(boolean repeats) {
    mayRepeat |= repeats;
  }

  public void clear() {
    mayRepeat = false;
    count = 0;
    end = base;
  }
}
