package dev.divvy.table.internal.format.gzip;

import dev.divvy.table.internal.value.Swar;

/**
 * Guesses where a block of DEFLATE starts, without inflating what comes before it. Most blocks
 * begin with codes of their own (RFC 1951, 3.2.7), and other bits hardly ever spell complete codes.
 *
 * <p>A code is complete if the shares of its words add up to 1, where a word of n bits has 2^-n.
 */
final class BlockFinder {
  /** The bits that one read of a word can try. */
  private static final int STRIDE = 48;

  /** The lengths of the words are written in a code too. Its own lengths come in this order. */
  private static final int[] ORDER = {
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15
  };

  private static final int MAX_SHORT_BITS = 7;
  private static final int MAX_BITS = 15;
  private static final int END_OF_BLOCK = 256;

  /** For any four lengths of three bits, their shares in 128ths. */
  private static final short[] SHARES = new short[1 << 12];

  static {
    for (int lengths = 1; lengths < SHARES.length; lengths++) {
      SHARES[lengths] = (short) (SHARES[lengths >> 3] + shareOf(lengths & 7, MAX_SHORT_BITS));
    }
  }

  private BlockFinder() {}

  /** The first likely bit between two, or -1. It reads up to a header's length beyond them. */
  static int find(byte[] bytes, int from, int to) {
    for (int base = from & ~7; base < to; base += STRIDE) {
      int found = findInWord(bytes, base);
      if (found >= 0) {
        return found < to ? found : -1;
      }
    }
    return -1;
  }

  private static int findInWord(byte[] bytes, int base) {
    long word = Swar.at(bytes, base / 8);
    // It is not the last block, its type is 2, and neither of its first two counts is above 29.
    long fours = word & (word >>> 1) & (word >>> 2) & (word >>> 3);
    long likely = ~(word | (word >>> 1)) & (word >>> 2) & ~(fours >>> 4) & ~(fours >>> 9);
    for (likely &= (1L << STRIDE) - 1; likely != 0; likely &= likely - 1) {
      int offset = Long.numberOfTrailingZeros(likely);
      int start = base + offset;
      int count = 4 + (int) (bitsAt(bytes, start + 13) & 15);
      long lengths = bitsAt(bytes, start + 17) & ((1L << (3 * count)) - 1);
      if (isComplete(lengths) && hasCompleteCodes(bytes, start, lengths, count)) {
        return start;
      }
    }
    return -1;
  }

  /** At least 57 bits. */
  private static long bitsAt(byte[] bytes, int bit) {
    return Swar.at(bytes, bit >>> 3) >>> (bit & 7);
  }

  private static int shareOf(int length, int maxBits) {
    return length == 0 ? 0 : 1 << (maxBits - length);
  }

  private static boolean isComplete(long lengths) {
    return SHARES[(int) lengths & 0xFFF]
            + SHARES[(int) (lengths >>> 12) & 0xFFF]
            + SHARES[(int) (lengths >>> 24) & 0xFFF]
            + SHARES[(int) (lengths >>> 36) & 0xFFF]
            + SHARES[(int) (lengths >>> 48)]
        == 1 << MAX_SHORT_BITS;
  }

  /** Reads the lengths of the code for literals, and of that for distances. */
  private static boolean hasCompleteCodes(byte[] bytes, int start, long shortLengths, int count) {
    byte[] words = wordsOf(shortLengths);
    int literals = 257 + (int) (bitsAt(bytes, start + 3) & 31);
    int symbols = literals + 1 + (int) (bitsAt(bytes, start + 8) & 31);
    int literalsLeft = 1 << MAX_BITS;
    int distancesLeft = 1 << MAX_BITS;
    int bit = start + 17 + 3 * count;
    int symbol = 0;
    for (int length = 0; symbol < symbols && literalsLeft >= 0; ) {
      int word = words[Integer.reverse((int) bitsAt(bytes, bit)) >>> (32 - MAX_SHORT_BITS)] & 0xFF;
      int meaning = word >> 3;
      bit += word & 7;
      // 16 repeats the last length, and 17 and 18 are runs of symbols that have no word.
      int extraBits = meaning < 16 ? 0 : meaning == 18 ? 7 : meaning - 14;
      int least = meaning < 16 ? 1 : meaning == 18 ? 11 : 3;
      int end = symbol + least + (int) (bitsAt(bytes, bit) & ((1 << extraBits) - 1));
      bit += extraBits;
      length = meaning < 16 ? meaning : meaning == 16 ? length : 0;
      if (length == 0 && symbol <= END_OF_BLOCK && END_OF_BLOCK < end) {
        return false;
      }
      int ofLiterals = Math.max(0, Math.min(end, literals) - symbol);
      literalsLeft -= ofLiterals * shareOf(length, MAX_BITS);
      distancesLeft -= (end - symbol - ofLiterals) * shareOf(length, MAX_BITS);
      symbol = end;
    }
    return symbol == symbols && literalsLeft == 0 && distancesLeft == 0;
  }

  /** For any seven bits, the meaning of the word that they start with, and then its length. */
  private static byte[] wordsOf(long lengthsInOrder) {
    int[] lengths = new int[ORDER.length];
    int[] next = new int[MAX_SHORT_BITS + 2];
    for (int i = 0; i < ORDER.length; i++) {
      int length = (int) (lengthsInOrder >>> (3 * i)) & 7;
      lengths[ORDER[i]] = length;
      next[length + 1] += shareOf(length, MAX_SHORT_BITS);
    }
    for (int length = 1; length < next.length; length++) {
      next[length] += next[length - 1];
    }
    byte[] words = new byte[1 << MAX_SHORT_BITS];
    for (int meaning = 0; meaning < lengths.length; meaning++) {
      int length = lengths[meaning];
      for (int i = shareOf(length, MAX_SHORT_BITS); i > 0; i--) {
        words[next[length]++] = (byte) (meaning << 3 | length);
      }
    }
    return words;
  }
}
