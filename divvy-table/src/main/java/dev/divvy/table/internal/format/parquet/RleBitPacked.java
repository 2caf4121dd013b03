package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ValueList;
import java.util.Arrays;
import java.util.Objects;

/**
 * Parquet's mix of run-length encoding and bit packing, for levels and dictionary ids. parquet-java
 * reads and writes it a value at a time, and remapping ids is most of the work of joining files.
 */
final class RleBitPacked {
  /** Four values of up to this many bits are moved with one word. */
  private static final int MAX_BITS_IN_FOURS = 14;

  private RleBitPacked() {}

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

  /** Takes the runs of some values as they are found. */
  private interface Runs {
    void repeated(int value, int from, int to);

    void packed(int position, int from, int count);
  }

  /** Throws if a value is not below {@code limit}. */
  static int[] decode(byte[] bytes, int from, int to, int width, int count, int limit) {
    int[] values = new int[count];
    walk(
        bytes,
        from,
        to,
        width,
        count,
        limit,
        new Runs() {
          @Override
          public void repeated(int value, int first, int end) {
            Arrays.fill(values, first, end, value);
          }

          @Override
          public void packed(int position, int first, int some) {
            unpack(bytes, position, width, values, first, some, limit);
          }
        });
    return values;
  }

  /** Throws if a level is above {@code most}. */
  static byte[] decodeLevels(byte[] bytes, int from, int to, int count, int most) {
    byte[] levels = new byte[count];
    walk(
        bytes,
        from,
        to,
        widthFor(most),
        count,
        most + 1,
        new Runs() {
          @Override
          public void repeated(int value, int first, int end) {
            Arrays.fill(levels, first, end, (byte) value);
          }

          @Override
          public void packed(int position, int first, int some) {
            if (most == 1) {
              unpackBits(bytes, position, levels, first, some);
              return;
            }
            int[] wide = new int[some];
            unpack(bytes, position, widthFor(most), wide, 0, some, most + 1);
            for (int i = 0; i < some; i++) {
              levels[first + i] = (byte) wide[i];
            }
          }
        });
    return levels;
  }

  private static void walk(
      byte[] bytes, int from, int to, int width, int count, int limit, Runs runs) {
    Objects.checkIndex(0, count == 0 ? 1 : limit);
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
        runs.repeated(done == end ? 0 : Objects.checkIndex(value, limit), done, end);
        done = end;
      } else {
        int packed = (int) Math.min(count - done, 8L * (header >>> 1));
        Objects.checkFromIndexSize(at, (int) (((long) packed * width + 7) / 8), to);
        runs.packed(at, done, packed);
        at += (header >>> 1) * width;
        done += packed;
      }
    }
  }

  private static void unpack(
      byte[] bytes, int from, int width, int[] into, int at, int count, int limit) {
    int mask = (int) ((1L << width) - 1);
    int most = limit - 1;
    int outside = 0;
    int i = at;
    int end = at + count;
    long bit = 8L * from;
    // A word that starts anywhere in a byte has 57 whole bits. It is read as long as eight bytes
    // can be.
    for (long last = 8L * (bytes.length - 8);
        width <= MAX_BITS_IN_FOURS && i + 4 <= end && bit <= last;
        i += 4, bit += 4L * width) {
      long word = (long) ValueList.LONGS.get(bytes, (int) (bit >>> 3)) >>> (bit & 7);
      int a = (int) word & mask;
      int b = (int) (word >>>= width) & mask;
      int c = (int) (word >>>= width) & mask;
      int d = (int) (word >>> width) & mask;
      into[i + 3] = d;
      into[i] = a;
      into[i + 1] = b;
      into[i + 2] = c;
      outside |= (most - a) | (most - b) | (most - c) | (most - d);
    }
    for (; i < end; i++, bit += width) {
      int value = (int) (Swar.padded(bytes, (int) (bit >>> 3)) >>> (bit & 7)) & mask;

      into[i] = value;
      outside |= value | (most - value);
    }
    if (outside < 0) {
      throw new IndexOutOfBoundsException("an id or a level is out of range");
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

  /** As {@link #encode}. Nulls that come and go are packed eight at a time. */
  static int encodeLevels(byte[] levels, int count, int width, byte[] into, int from) {
    int ones = width == 1 ? Swar.count(levels, 0, count, (byte) 1) : 0;
    if (Math.min(ones, count - ones) > count / 16) {
      return packLevels(levels, 0, count, width, into, from);
    }
    int at = from;
    int packedFrom = 0;
    for (int i = 0; i + 8 <= count; ) {
      long run = Swar.pattern(levels[i]);
      int end = i;
      while (end + 8 <= count && Swar.at(levels, end) == run) {
        end += 8;
      }
      while (end > i && end < count && levels[end] == levels[i]) {
        end++;
      }
      if ((end - i) * width >= 24) {
        at =
            writeRun(
                levels[i],
                end - i,
                width,
                into,
                packLevels(levels, packedFrom, i, width, into, at));
        packedFrom = end;
        i = end;
      } else {
        i += 8;
      }
    }
    return packLevels(levels, packedFrom, count, width, into, at);
  }

  private static int packLevels(
      byte[] levels, int from, int to, int width, byte[] into, int start) {
    int at = from == to ? start : writeHeader(((to - from + 7) / 8) << 1 | 1, into, start);
    for (int i = from; i < to; i += 8, at += width) {
      // Neighbours are pushed together: first in twos, then in fours, and then all eight.
      long word = Swar.first(levels, i, to - i);
      word = (word & 0x00FF00FF00FF00FFL) | (word >>> 8 & 0x00FF00FF00FF00FFL) << width;
      word = (word & 0x0000FFFF0000FFFFL) | (word >>> 16 & 0x0000FFFF0000FFFFL) << (2 * width);
      ValueList.LONGS.set(into, at, (word & 0xFFFFFFFFL) | (word >>> 32) << (4 * width));
    }
    return at;
  }

  /** Writes one bit for each of some bytes that are 0 or 1, and returns the position after them. */
  static int packBits(byte[] bytes, int count, byte[] into, int from) {
    int at = from;
    for (int i = 0; i < count; i += 8) {
      into[at++] = (byte) ((Swar.first(bytes, i, count - i) * 0x0102040810204080L) >>> 56);
    }
    return at;
  }

  /** The reverse of {@link #packBits}. */
  static void unpackBits(byte[] bits, int from, byte[] into, int at, int count) {
    int i = 0;
    for (; i + 8 <= count; i += 8) {
      long spread = (bits[from + (i >>> 3)] & 0xFFL) * Swar.ONES & 0x8040201008040201L;
      ValueList.LONGS.set(into, at + i, ((spread + ~Swar.HIGH_BITS) & Swar.HIGH_BITS) >>> 7);
    }
    for (; i < count; i++) {
      into[at + i] = (byte) (bits[from + (i >>> 3)] >>> (i & 7) & 1);
    }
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
    for (int i = from; i < to; ) {
      if (width <= MAX_BITS_IN_FOURS && i + 4 <= to) {
        long low = values[i] | values[i + 1] << width;
        long high = values[i + 2] | values[i + 3] << width;
        word |= (low | high << (2 * width)) << bits;
        bits += 4 * width;
        i += 4;
      } else {
        word |= (long) values[i++] << bits;
        bits += width;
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
