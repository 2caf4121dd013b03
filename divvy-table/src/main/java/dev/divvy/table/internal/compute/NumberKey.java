package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Spells a number of any length or exponent as bytes that compare as the numbers do. */
final class NumberKey {
  /** What a key takes beyond the length of its text. */
  static final int OVERHEAD = 5;

  static final int NO_NUMBER = -1;

  private static final byte MINUS_INFINITY = 1;
  private static final byte NEGATIVE = 2;
  private static final byte ZERO = 3;
  private static final byte POSITIVE = 4;
  private static final byte INFINITY = 5;
  private static final byte NAN = 6;

  private NumberKey() {}

  /**
   * Writes the sign, the exponent, and the digits in pairs. It takes padding, a plus, leading zeros
   * and an exponent, and returns where the key ends, or {@link #NO_NUMBER}.
   */
  static int write(byte[] text, int start, int end, byte[] into, int at) {
    int from = afterBlanks(text, start, end);
    int to = beforeBlanks(text, from, end);
    boolean isNegative = from < to && text[from] == '-';
    from += isNegative || (from < to && text[from] == '+') ? 1 : 0;

    int point = afterDigits(text, from, to);
    int last = point < to && text[point] == '.' ? afterDigits(text, point + 1, to) : point;
    if (last - from == (last > point ? 1 : 0)) {
      return to - from > "infinity".length()
          ? NO_NUMBER
          : writeSpecial(new String(text, from, to - from, ISO_8859_1), isNegative, into, at);
    }
    long exponent = last == to ? 0 : exponent(text, last, to);
    if (exponent == Long.MIN_VALUE) {
      return NO_NUMBER;
    }
    while (from < last && text[from] <= '0') {
      from++;
    }
    while (last > from && text[last - 1] <= '0') {
      last--;
    }
    if (from == last) {
      into[at] = ZERO;
      return at + 1;
    }
    exponent += point - from + (from > point ? 1 : 0);
    int flip = isNegative ? 0xFF : 0;
    int biased = (int) Math.max(0, Math.min(0xFFFF, exponent + 0x8000));
    into[at] = isNegative ? NEGATIVE : POSITIVE;
    into[at + 1] = (byte) (biased >>> 8 ^ flip);
    into[at + 2] = (byte) (biased ^ flip);
    return writeDigits(text, from, last, flip, into, at + 3);
  }

  private static int writeDigits(byte[] text, int from, int to, int flip, byte[] into, int start) {
    int at = start;
    for (int next = from; next < to; ) {
      next += text[next] == '.' ? 1 : 0;
      int pair = 10 * (text[next++] - '0');
      next += next < to && text[next] == '.' ? 1 : 0;
      pair += next < to ? text[next++] - '0' : 0;
      into[at++] = (byte) ((pair + 1) ^ flip);
    }
    into[at] = (byte) flip;
    return at + 1;
  }

  private static int writeSpecial(String word, boolean isNegative, byte[] into, int at) {
    boolean isInfinity = word.equalsIgnoreCase("inf") || word.equalsIgnoreCase("infinity");
    into[at] = !isInfinity ? NAN : isNegative ? MINUS_INFINITY : INFINITY;
    return isInfinity || word.equalsIgnoreCase("nan") ? at + 1 : NO_NUMBER;
  }

  /** Reads such as {@code e-7}. Returns the least long for anything else. */
  private static long exponent(byte[] text, int from, int to) {
    boolean hasSign = from + 1 < to && (text[from + 1] == '-' || text[from + 1] == '+');
    int first = from + (hasSign ? 2 : 1);
    if ((text[from] | 0x20) != 'e' || first == to || afterDigits(text, first, to) < to) {
      return Long.MIN_VALUE;
    }
    long size = 0;
    for (int at = first; at < to; at++) {
      size = Math.min(Integer.MAX_VALUE, 10 * size + text[at] - '0');
    }
    return text[from + 1] == '-' ? -size : size;
  }

  static int afterDigits(byte[] text, int from, int to) {
    int at = from;
    while (at < to && text[at] >= '0' && text[at] <= '9') {
      at++;
    }
    return at;
  }

  static int afterBlanks(byte[] text, int from, int to) {
    int at = from;
    while (at < to && isBlank(text[at])) {
      at++;
    }
    return at;
  }

  static int beforeBlanks(byte[] text, int from, int to) {
    int at = to;
    while (at > from && isBlank(text[at - 1])) {
      at--;
    }
    return at;
  }

  /** Takes the first byte of a key. */
  static boolean isFinite(byte sign) {
    return sign > MINUS_INFINITY && sign < INFINITY;
  }

  private static boolean isBlank(byte character) {
    return character == ' ' || character == '\t';
  }
}
