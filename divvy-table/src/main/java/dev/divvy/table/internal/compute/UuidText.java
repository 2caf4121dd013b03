package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;

/** A UUID's 16 bytes as its usual 36 characters, and back. */
final class UuidText {
  static final int BYTES = 16;

  private static final int LENGTH = 36;

  /** Where the two digits of each byte stand. */
  private static final int[] PLACES = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};

  private static final int[] DASHES = {8, 13, 18, 23};
  private static final byte[] DIGITS = "0123456789abcdef".getBytes(ISO_8859_1);

  private UuidText() {}

  /** Returns where the text ends. */
  static int print(byte[] id, int from, byte[] into, int at) {
    for (int i = 0; i < PLACES.length; i++) {
      into[at + PLACES[i]] = DIGITS[id[from + i] >> 4 & 0xF];
      into[at + PLACES[i] + 1] = DIGITS[id[from + i] & 0xF];
    }
    for (int dash : DASHES) {
      into[at + dash] = '-';
    }
    return at + LENGTH;
  }

  /** Fills 16 bytes, or returns false for any other spelling. */
  static boolean parse(byte[] text, int from, int to, byte[] id) {
    if (to - from != LENGTH) {
      return false;
    }
    for (int dash : DASHES) {
      if (text[from + dash] != '-') {
        return false;
      }
    }
    for (int i = 0; i < PLACES.length; i++) {
      byte first = text[from + PLACES[i]];
      byte second = text[from + PLACES[i] + 1];
      if (!HexFormat.isHexDigit(first) || !HexFormat.isHexDigit(second)) {
        return false;
      }
      id[i] = (byte) (HexFormat.fromHexDigit(first) << 4 | HexFormat.fromHexDigit(second));
    }
    return true;
  }
}
