package dev.divvy.table.parquet;

import java.util.Arrays;
import java.util.Objects;

/**
 * Parquet's mix of run-length encoding and bit packing, for levels and dictionary ids. parquet-java
 * reads and writes it a value at a time, and remapping ids is most of the work of joining files.
 */
final class Hybrid {
  private Hybrid() {}

  static int widthFor(int largest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(largest);
  }

  /** Whether the bytes start with one run of at least {@code count} times {@code value}. */
  static boolean isRunOf(byte[] bytes, int from, int to, int count, int value) {
    long header = 0;
    int at = from;
    for (int shift = 0; at < to && shift < 35; shift += 7) {
      header |= (bytes[at] & 0x7FL) << shift;
      if (bytes[at++] >= 0) {
        return (header & 1) == 0 && header >>> 1 >= count && at < to && bytes[at] == value;
      }
    }
    return false;
  }

  static int[] decode(byte[] bytes, int from, int to, int width, int count) {
    int[] values = new int[count];
    Objects.checkIndex(width, Integer.SIZE + 1);
    for (int at = from, done = 0; done < count && width > 0; ) {
      int header = 0;
      for (int shift = 0; ; shift += 7) {
        header |= (bytes[Objects.checkIndex(at, to)] & 0x7F) << shift;
        if (bytes[at++] >= 0) {
          break;
        }
      }
      if ((header & 1) == 0) {
        int value = 0;
        for (int shift = 0; shift < width; shift += 8) {
          value |= (bytes[Objects.checkIndex(at++, to)] & 0xFF) << shift;
        }
        int end = (int) Math.min(count, (long) done + (header >>> 1));
        Arrays.fill(values, done, end, value);
        done = end;
      } else {
        int packed = (int) Math.min(count - done, 8L * (header >>> 1));
        Objects.checkFromIndexSize(at, (int) (((long) packed * width + 7) / 8), to);
        unpack(bytes, at, width, values, done, packed);
        at += (header >>> 1) * width;
        done += packed;
      }
    }
    return values;
  }

  static void unpack(byte[] bytes, int from, int width, int[] into, int at, int count) {
    long mask = (1L << width) - 1;
    // As long as eight bytes can be read at once.
    int quick = (int) Math.max(0, Math.min(count, (bytes.length - 8L - from) * 8 / width));
    long bit = 0;
    // A word that starts anywhere in a byte has 56 whole bits, which may be many values.
    for (int i = 0, perWord = Math.max(1, 56 / width); i < quick; ) {
      long word = (long) ValueList.LONGS.get(bytes, from + (int) (bit >>> 3)) >>> (bit & 7);
      int end = Math.min(quick, i + perWord);
      bit += (long) (end - i) * width;
      for (; i < end; i++, word >>>= width) {
        into[at + i] = (int) (word & mask);
      }
    }

    for (int i = quick; i < count; i++, bit += width) {
      long word = 0;
      for (int b = 0, first = from + (int) (bit >>> 3); b < 5 && first + b < bytes.length; b++) {
        word |= (bytes[first + b] & 0xFFL) << (8 * b);
      }
      into[at + i] = (int) (word >>> (bit & 7) & mask);
    }
  }

  /** The most bytes that {@link #encode} can take, with room for its last word. */
  static int mostBytes(int count, int width) {
    return (count / 8 + 1) * (width + 2) + 32;
  }

  /** Returns the position after what it wrote. */
  static int encode(int[] values, int count, int width, byte[] into, int from) {
    int at = from;
    int packedFrom = 0;
    // A packed run must be a multiple of eight long, so runs are looked for only at those places.
    for (int i = 0; i < count; ) {
      int end = i + 1;
      if (i + 8 > count || values[i + 7] == values[i]) {
        while (end < count && values[end] == values[i]) {
          end++;
        }
      }
      if (end - i >= 8 && (end - i) * width >= 24) {
        at =
            writeRun(
                values[i],
                end - i,
                width,
                into,
                writePacked(values, packedFrom, i, width, into, at));
        packedFrom = end;
        i = end;
      } else {
        i += 8;
      }
    }
    return writePacked(values, packedFrom, count, width, into, at);
  }

  static int writeRun(int value, int count, int width, byte[] into, int from) {
    int at = writeHeader(count << 1, into, from);
    for (int shift = 0; shift < width; shift += 8) {
      into[at++] = (byte) (value >>> shift);
    }
    return at;
  }

  private static int writePacked(
      int[] values, int from, int to, int width, byte[] into, int start) {
    if (from == to) {
      return start;
    }
    int groups = (to - from + 7) / 8;
    int at = writeHeader(groups << 1 | 1, into, start);
    int end = at + groups * width;
    long word = 0;
    int bits = 0;
    for (int i = from, perWord = Math.max(1, 56 / width); i < to; ) {
      for (int last = Math.min(to, i + perWord); i < last; i++, bits += width) {
        word |= (long) values[i] << bits;
      }
      ValueList.LONGS.set(into, at, word);

      at += bits >>> 3;
      word >>>= bits & ~7;
      bits &= 7;
    }
    Arrays.fill(into, Math.min(end, at + (bits > 0 ? 1 : 0)), end, (byte) 0);
    return end;
  }

  private static int writeHeader(int header, byte[] into, int from) {
    int at = from;
    int rest = header;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      into[at++] = (byte) (rest | 0x80);
    }
    into[at] = (byte) rest;
    return at + 1;
  }
}
