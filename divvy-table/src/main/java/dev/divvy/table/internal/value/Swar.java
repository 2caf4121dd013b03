package dev.divvy.table.internal.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Looks at eight bytes of text at once, inside a {@code long}. */
public final class Swar {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  public static final long ONES = 0x0101010101010101L;
  public static final long HIGH_BITS = 0x8080808080808080L;
  private static final long LOW_BITS = ~HIGH_BITS;

  public static final long TRUE = wordOf("true");
  public static final long FALSE = wordOf("false");

  private Swar() {}

  public static long at(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  /** As {@link #at}, with zeros for the bytes past the array's end. */
  public static long padded(byte[] bytes, int at) {
    return at <= bytes.length - 8 ? at(bytes, at) : nearEnd(bytes, at);
  }

  private static long nearEnd(byte[] bytes, int at) {
    return at(Arrays.copyOfRange(bytes, at, at + 8), 0);
  }

  /** The first eight of some bytes, or else all and then zeros. There is at least one. */
  public static long first(byte[] bytes, int at, int count) {
    return padded(bytes, at) & (-1L >>> (64 - 8 * Math.min(8, count)));
  }

  /** As {@link #at}, with letters in place of the bytes from {@code end} on. */
  public static long before(byte[] bytes, int at, int end) {
    long kept = -1L >>> (64 - 8 * Math.min(8, end - at));
    return (padded(bytes, at) & kept) | (pattern((byte) 'x') & ~kept);
  }

  /** Up to eight characters of ASCII. */
  public static long wordOf(String text) {
    return padded(text.getBytes(UTF_8), 0);
  }

  /**
   * Copies a value to the end of others. Most are moved as two words, which may reach past their
   * end.
   */
  public static void copy(byte[] bytes, int from, byte[] into, int at, int count) {
    if (count <= 16 && from <= bytes.length - 16 && at <= into.length - 16) {
      long second = at(bytes, from + 8);
      LONGS.set(into, at, at(bytes, from));
      LONGS.set(into, at + 8, second);
    } else {
      System.arraycopy(bytes, from, into, at, count);
    }
  }

  /**
   * How many of 32 bytes equal the pattern's; or if a quote is among them, more than any record
   * has.
   */
  public static int countIn32(byte[] bytes, int at, long pattern, long quotes) {
    long a = at(bytes, at);
    long b = at(bytes, at + 8);
    long c = at(bytes, at + 16);
    long d = at(bytes, at + 24);
    long counts =
        (matches(a, pattern) >>> 7)
            + (matches(b, pattern) >>> 7)
            + (matches(c, pattern) >>> 7)
            + (matches(d, pattern) >>> 7);
    long quoted = matches(a, quotes) | matches(b, quotes) | matches(c, quotes) | matches(d, quotes);
    return quoted != 0 ? Integer.MAX_VALUE : sumOfBytes(counts);
  }

  /** The index of the first byte that {@link #matches} has marked, or 8. */
  public static int first(long marks) {
    return Long.numberOfTrailingZeros(marks) >>> 3;
  }

  /** As {@link #matches}, for the ASCII bytes that are below one, or equal one of two others. */
  public static long marks(long word, int below, int a, int b) {
    long low = word & LOW_BITS;
    return ~((((low ^ ONES * a) + LOW_BITS)
            & ((low ^ ONES * b) + LOW_BITS)
            & (low + ONES * (0x80 - below)))
        | word
        | LOW_BITS);
  }

  /** The position of the first of two ASCII bytes, or else {@code to}. */
  public static int indexOf(byte[] bytes, int from, int to, int a, int b) {
    for (int at = from; at < to; at += 8) {
      long marks = marks(padded(bytes, at), 0, a, b);
      if (marks != 0) {
        return Math.min(at + first(marks), to);
      }
    }
    return to;
  }

  /** How many of some bytes {@link #marks} would mark. */
  public static int countAny(byte[] bytes, int from, int to, int below, int a, int b) {
    int count = 0;
    int at = from;
    for (; at + 32 <= to; at += 32) {
      count +=
          sumOfBytes(
              (marks(at(bytes, at), below, a, b) >>> 7)
                  + (marks(at(bytes, at + 8), below, a, b) >>> 7)
                  + (marks(at(bytes, at + 16), below, a, b) >>> 7)
                  + (marks(at(bytes, at + 24), below, a, b) >>> 7));
    }
    for (; at + 8 <= to; at += 8) {
      count += sumOfBytes(marks(at(bytes, at), below, a, b) >>> 7);
    }
    return at == to
        ? count
        : count + sumOfBytes(marks(padded(bytes, at), below, a, b) << (64 - 8 * (to - at)) >>> 7);
  }

  /** How many of some ASCII bytes equal one. */
  public static int count(byte[] bytes, int from, int to, byte wanted) {
    long pattern = pattern(wanted);
    int count = 0;
    int at = from;
    for (; at + 32 <= to; at += 32) {
      count +=
          sumOfBytes(
              (matches(at(bytes, at), pattern) >>> 7)
                  + (matches(at(bytes, at + 8), pattern) >>> 7)
                  + (matches(at(bytes, at + 16), pattern) >>> 7)
                  + (matches(at(bytes, at + 24), pattern) >>> 7));
    }
    for (; at + 8 <= to; at += 8) {
      count += sumOfBytes(matches(at(bytes, at), pattern) >>> 7);
    }
    for (; at < to; at++) {
      count += bytes[at] == wanted ? 1 : 0;
    }
    return count;
  }

  /** Marks the first byte that is above 9, and perhaps some after it. */
  public static long aboveNine(long word) {
    return ((word + ONES * (0x7F - 9)) | word) & HIGH_BITS;
  }

  /** Up to seven bytes with their number, which is the whole value in one word. */
  public static long withLength(byte[] bytes, int at, int length) {
    return (padded(bytes, at) & ~(-1L << (8 * length))) | ((long) length << 56);
  }

  public static int sumOfBytes(long word) {
    return (int) ((word * ONES) >>> 56);
  }

  /** An ASCII byte in each of a word's eight. */
  public static long pattern(byte ascii) {
    return ONES * ascii;
  }

  /** The top bit of each byte of the word that equals the pattern's. */
  public static long matches(long word, long pattern) {
    return ~((((word & LOW_BITS) ^ pattern) + LOW_BITS) | word | LOW_BITS);
  }
}
