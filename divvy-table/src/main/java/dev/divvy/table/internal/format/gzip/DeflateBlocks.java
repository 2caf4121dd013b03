package dev.divvy.table.internal.format.gzip;

import java.util.Arrays;

/**
 * Writes the few blocks of DEFLATE (RFC 1951) that make a whole stream of a part of one. Bits are
 * numbered from the lowest of the first byte, and are spelled here in that order.
 */
final class DeflateBlocks {
  /** How far back a block can refer. */
  static final int WINDOW = 32 << 10;

  /** The most bytes that {@link #resume} writes. */
  static final int MAX_PREFIX = WINDOW + 32;

  /** The most bytes that a block's header can take, with room to read a word at its end. */
  static final int MAX_HEADER = 1024;

  /** An empty block with the fixed codes. Its 10 bits move what follows by 2. */
  private static final String EVEN_FILLER = "0" + "10" + "0000000";

  /** An empty block of 95 bits. It needs codes of its own, each of which has two words. */
  private static final String ODD_FILLER =
      String.join(
          "",
          "0" + "01", // It is not the last, and has its own codes.
          "00000" + "10000" + "1111", // They have 257, 2 and 19 symbols.
          "000000" + "100" + "000".repeat(14) + "100" + "000", // A 0 is length 1, and a 1 is a gap.
          "0" + "11111111" + "10101011" + "0", // Literal 0, gaps of 138 and 117, and the end.
          "00", // Two distances.
          "1"); // The block's only symbol is its end.

  private static final byte[] MARKER = {1, 2, 3, 4, 5};

  /** A last block with the fixed codes, which holds the marker. */
  private static final String MARKER_BLOCK =
      "1" + "10" + "00110001" + "00110010" + "00110011" + "00110100" + "00110101" + "0000000";

  private DeflateBlocks() {}

  /**
   * Writes blocks that end just before a bit, and hold some text.
   *
   * @return the byte at which they start
   */
  static int resume(byte[] bytes, int bit, byte[] text, int from, int length) {
    int start = bit;
    while (start % 8 != 0) {
      String filler = start % 2 == 0 ? EVEN_FILLER : ODD_FILLER;
      start -= filler.length();
      put(filler, bytes, start);
    }
    int stored = start / 8 - length;
    System.arraycopy(text, from, bytes, stored, length);
    byte[] header = {0, (byte) length, (byte) (length >> 8), (byte) ~length, (byte) (~length >> 8)};
    System.arraycopy(header, 0, bytes, stored - header.length, header.length);
    return stored - header.length;
  }

  /** Ends a stream at a bit, within eight bytes. Returns the byte after its end. */
  static int endWithMarker(byte[] bytes, int bit) {
    put(MARKER_BLOCK, bytes, bit);
    return (bit + MARKER_BLOCK.length() + 7) / 8;
  }

  /** Where the marker starts with which some text ends, or -1 if it ends otherwise. */
  static int markerIn(byte[] text, int end) {
    int start = end - MARKER.length;
    return start >= 0 && Arrays.equals(text, start, end, MARKER, 0, MARKER.length) ? start : -1;
  }

  private static void put(String bits, byte[] bytes, int first) {
    for (int i = 0; i < bits.length(); i++) {
      int at = (first + i) / 8;
      int mask = 1 << ((first + i) % 8);
      bytes[at] = (byte) (bits.charAt(i) == '1' ? bytes[at] | mask : bytes[at] & ~mask);
    }
  }
}
