package dev.divvy.table.internal.vector;

import dev.divvy.table.internal.value.Swar;

/**
 * Finds the parts of JSON that is known to be valid, without making an object of any. Every method
 * takes the position of a token, and returns one.
 */
public final class JsonText {
  /** From so many bytes on, a string is probably long enough to be passed in larger steps. */
  static final int LONG = 48;

  private JsonText() {}

  /**
   * Passes over bytes that a string holds as they are, 32 at a time. It stops within 32 bytes
   * before a quote, a backslash, a control character or the limit. On documents it is three times
   * as fast as a word at a time.
   */
  static int pastPlain(byte[] json, int from, int limit) {
    return past(json, from, limit, false);
  }

  private static int past(byte[] json, int from, int limit, boolean isAscii) {
    long ascii = isAscii ? -1 : 0;
    int at = from;
    for (; at + 32 <= limit; at += 32) {
      long a = Swar.at(json, at);
      long b = Swar.at(json, at + 8);
      long c = Swar.at(json, at + 16);
      long d = Swar.at(json, at + 24);
      if (((special(a) | special(b) | special(c) | special(d) | ((a | b | c | d) & ascii))
              & Swar.HIGH_BITS)
          != 0) {
        break;
      }
    }
    return at;
  }

  /**
   * Sets the top bit of some byte if one is a quote, a backslash or a control character. With its
   * second bit flipped, a quote is the first byte after the control characters.
   */
  private static long special(long word) {
    return (((word ^ Swar.pattern((byte) 2)) - Swar.pattern((byte) '!'))
            | ((word ^ Swar.pattern((byte) '\\')) - Swar.ONES))
        & ~word;
  }

  /** The next token at or after a position. Commas are skipped like spaces. */
  public static int next(byte[] json, int from) {
    int at = from;
    for (byte b; (b = json[at]) <= ' ' || b == ','; ) {
      at++;
    }
    return at;
  }

  /** The position after the value that starts here. */
  public static int end(byte[] json, int from, int limit) {
    byte first = json[from];
    return first == '"'
        ? endOfString(json, from)
        : (first | 0x20) == '{' ? endOfNested(json, from) : endOfWord(json, from, limit);
  }

  private static int endOfNested(byte[] json, int from) {
    int at = from + 1;
    for (int depth = 1; depth > 0; ) {
      // A bracket is a brace but for one bit.
      long word = Swar.padded(json, at);
      long folded = word | Swar.pattern((byte) 0x20);
      long marks = Swar.marks(folded, 0, '{', '}') | Swar.matches(word, Swar.pattern((byte) '"'));
      at += Swar.first(marks);
      if (json[marks == 0 ? at - 1 : at] == '"') {
        at = endOfString(json, at);
      } else if (marks != 0) {
        depth += '|' - (json[at++] | 0x20);
      }
    }
    return at;
  }

  /** Of a number, a truth or a null. */
  public static int endOfWord(byte[] json, int from, int limit) {
    int at = from;
    for (int length = 8; length == 8 && at < limit; at += length) {
      long word = Swar.padded(json, at);
      length =
          Swar.first(
              Swar.marks(word, ' ' + 1, ',', '}') | Swar.matches(word, Swar.pattern((byte) ']')));
    }
    return Math.min(at, limit);
  }

  public static int endOfString(byte[] json, int from) {
    for (int at = from + 1; ; ) {
      long marks = Swar.marks(Swar.padded(json, at), 0, '"', '\\');
      if (marks == 0) {
        at = at - from < LONG ? at + 8 : pastPlain(json, at + 8, json.length);
      } else if (json[at += Swar.first(marks)] == '"') {
        return at + 1;
      } else {
        at += 2;
      }
    }
  }

  /** The first quote, backslash, control character or byte outside ASCII. There is one. */
  public static int endOfAscii(byte[] json, int from) {
    for (int at = from; ; at += 8) {
      long word = Swar.padded(json, at);
      // A borrow can only spoil the bytes after one that is rightly marked.
      long marks =
          (((word ^ Swar.pattern((byte) '"')) - Swar.ONES)
                  | ((word ^ Swar.pattern((byte) '\\')) - Swar.ONES)
                  | (word - Swar.pattern((byte) ' '))
                  | word)
              & Swar.HIGH_BITS;
      if (marks != 0) {
        return at + Swar.first(marks);
      } else if (at - from >= LONG) {
        at = past(json, at + 8, json.length, true) - 8;
      }
    }
  }
}
