package dev.divvy.table.csv;

import dev.divvy.table.text.LineEnd;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Marks the bytes that matter to CSV among 64, one bit a byte. Java 17 has no stable vector API, so
 * this compares eight bytes at once inside a {@code long}.
 */
final class ByteMasks {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final long ONES = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7F7F7F7F7F7F7F7FL;
  private static final long QUOTES = ONES * CsvSyntax.QUOTE;

  private final long delimiter;
  private final long end;
  private final long otherEnd;
  private final long escape;

  long delimiters;
  long quotes;
  long escapes;

  /** The last byte of the dialect's line end. */
  long ends;

  /** Whichever of CR and LF that is not. */
  long otherEnds;

  ByteMasks(CsvSyntax syntax) {
    boolean endsInReturn = syntax.lineEnd() == LineEnd.CR;
    this.delimiter = ONES * syntax.delimiter();
    this.end = ONES * (endsInReturn ? '\r' : '\n');
    this.otherEnd = ONES * (endsInReturn ? '\n' : '\r');
    this.escape = ONES * syntax.escape();
  }

  void read(byte[] bytes, int at) {
    long d = 0;
    long e = 0;
    long q = 0;
    long o = 0;
    for (int i = 0; i < 8; i++) {
      long word = word(bytes, at + 8 * i);
      long low = word & LOW_BITS;
      long ascii = ~(word | LOW_BITS);
      d = d >>> 1 | (ascii & ~((low ^ delimiter) + LOW_BITS));
      e = e >>> 1 | (ascii & ~((low ^ end) + LOW_BITS));
      q = q >>> 1 | (ascii & ~((low ^ QUOTES) + LOW_BITS));
      o = o >>> 1 | (ascii & ~((low ^ otherEnd) + LOW_BITS));
    }
    delimiters = transpose(d);
    ends = transpose(e);
    quotes = q == 0 ? 0 : transpose(q);
    otherEnds = o == 0 ? 0 : transpose(o);
    if (escape != QUOTES) {
      escapes = find(bytes, at, escape);
    }
  }

  private static long find(byte[] bytes, int at, long pattern) {
    long found = 0;
    for (int i = 0; i < 8; i++) {
      found = found >>> 1 | matches(word(bytes, at + 8 * i), pattern);
    }
    return transpose(found);
  }

  static long word(byte[] bytes, int at) {
    return (long) WORDS.get(bytes, at);
  }

  /** A word with zeros for the bytes from {@code end} on. */
  static long wordBefore(byte[] bytes, int at, int end) {
    long word =
        at + 8 <= bytes.length ? word(bytes, at) : word(Arrays.copyOfRange(bytes, at, at + 8), 0);
    return word & (-1L >>> (64 - 8 * Math.min(8, end - at)));
  }

  static boolean isAscii(byte[] bytes, int from, int to) {
    long all = 0;
    int at = from;
    for (; at < to && at + 8 <= bytes.length; at += 8) {
      all |= word(bytes, at); // What follows the end can only cause a needless no.
    }
    for (; at < to; at++) {
      all |= bytes[at];
    }
    return (all & ~LOW_BITS) == 0;
  }

  /**
   * How many of 32 bytes equal the pattern's; or if a quote is among them, more than any record
   * has.
   */
  static int countIn32(byte[] bytes, int at, long pattern) {
    long counts = 0;
    long quotes = 0;
    for (int i = 0; i < 4; i++) {
      long word = word(bytes, at + 8 * i);
      counts += matches(word, pattern) >>> 7;
      quotes |= matches(word, QUOTES);
    }
    return quotes != 0 ? Integer.MAX_VALUE : sumOfBytes(counts);
  }

  /**
   * The index of the first byte that {@link #matches} has marked, with no branch on any compiler.
   */
  static int first(long marks) {
    return sumOfBytes((((marks & -marks) - 1) >>> 7) & ONES);
  }

  static int sumOfBytes(long word) {
    return (int) ((word * ONES) >>> 56);
  }

  /** An ASCII byte in each of a word's eight. */
  static long pattern(byte ascii) {
    return ONES * ascii;
  }

  /** The top bit of each byte of the word that equals the pattern's. */
  static long matches(long word, long pattern) {
    return ~((((word & LOW_BITS) ^ pattern) + LOW_BITS) | word | LOW_BITS);
  }

  /**
   * Byte {@code j} of word {@code i} has left its bit at {@code 8j + i}, and it belongs at {@code
   * 8i + j}. One transposition of the 8 by 8 matrix is cheaper than gathering each word's bits.
   */
  private static long transpose(long matrix) {
    long x = matrix;
    long t = (x ^ x >>> 7) & 0x00AA00AA00AA00AAL;
    x ^= t ^ t << 7;
    t = (x ^ x >>> 14) & 0x0000CCCC0000CCCCL;
    x ^= t ^ t << 14;
    t = (x ^ x >>> 28) & 0x00000000F0F0F0F0L;
    return x ^ t ^ t << 28;
  }
}
