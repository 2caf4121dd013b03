package dev.divvy.table.internal.vector;

import dev.divvy.table.internal.value.Swar;

/**
 * Finds the parts of JSON that is known to be valid, without making an object of any. Every method
 * takes the position of a token, and returns one.
 */
public final class JsonText {
  private JsonText() {}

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
      int plain = Swar.first(Swar.marks(Swar.padded(json, at), 0, '"', '\\'));
      at += plain;
      if (plain < 8 && json[at] == '"') {
        return at + 1;
      }
      at += plain < 8 ? 2 : 0;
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
      }
    }
  }
}
