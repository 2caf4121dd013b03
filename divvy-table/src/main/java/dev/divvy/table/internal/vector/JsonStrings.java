package dev.divvy.table.internal.vector;

import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.type.Type;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;

/** Text in UTF-8 as a JSON string, and back. */
public final class JsonStrings {
  private static final String LETTERS = "btn-fr";

  /** The most bytes that one byte of text becomes. */
  private static final int MAX_ESCAPE = 6;

  private JsonStrings() {}

  /** Whether every value could stand between quotes as it is. */
  public static boolean arePlain(ValueList values) {
    return !values.hasAny(' ', '"', '\\') && values.isUtf8();
  }

  /** Adds the string, with the escapes that {@link JsonValues#toJson} would choose. */
  public static void quote(byte[] text, int from, int to, ValueList out) {
    int at = out.open(2L + to - from);
    out.data[at++] = '"';
    for (int next = from; ; next++) {
      int plain = endOfPlain(text, next, to) - next;
      Swar.copy(text, next, out.data, at, plain);
      at += plain;
      next += plain;
      if (next == to) {
        break;
      }
      out.extend(at, 8L + to - next);
      at = escape(text[next], out.data, at);
    }
    out.data[at] = '"';
    out.close(at + 1);
  }

  /** The most bytes that the strings of one row take once they are quoted. It quotes nothing. */
  public static long longestRow(ColumnBatch batch) {
    long[] bytes = new long[batch.rows()];
    Iterator<Vector> leaves = batch.leaves().iterator();
    batch.fields().forEach(field -> addLengths(field, leaves, bytes));
    return Arrays.stream(bytes).max().orElse(0);
  }

  private static void addLengths(Field field, Iterator<Vector> leaves, long[] bytes) {
    if (!field.isLeaf()) {
      field.children().forEach(child -> addLengths(child, leaves, bytes));
      return;
    }
    Vector leaf = leaves.next();
    boolean isUnquoted =
        field.storedType() == Type.Simple.STRING && !Storage.JSON.equals(field.storage());
    for (int row = 0; isUnquoted && leaf.values.width < 0 && row < bytes.length; row++) {
      for (int value = leaf.firstValue(row); value < leaf.firstValue(row + 1); value++) {
        int slot = leaf.slot(value);
        bytes[row] +=
            quotedLength(leaf.values.data, leaf.values.start(slot), leaf.values.end(slot));
      }
    }
  }

  private static long quotedLength(byte[] text, int from, int to) {
    long length = 2L + to - from;
    for (int at = from; (at = endOfPlain(text, at, to)) < to; at++) {
      length += hasShortEscape(text[at]) ? 1 : MAX_ESCAPE - 1;
    }
    return length;
  }

  private static boolean hasShortEscape(byte b) {
    return b >= ' ' || (b >= '\b' && b <= '\r' && b != 0xB);
  }

  /** The first byte that needs an escape, or else the end. */
  private static int endOfPlain(byte[] text, int from, int to) {
    for (int at = from; at < to; at += 8) {
      long marks = Swar.marks(Swar.padded(text, at), ' ', '"', '\\');
      if (marks != 0) {
        return Math.min(to, at + Swar.first(marks));
      }
      at = to - at < JsonText.LONG ? at : JsonText.pastPlain(text, at + 8, to) - 8;
    }
    return to;
  }

  private static int escape(byte b, byte[] into, int at) {
    into[at] = '\\';
    if (hasShortEscape(b)) {
      into[at + 1] = b >= ' ' ? b : (byte) LETTERS.charAt(b - '\b');
      return at + 2;
    }
    ValueList.LONGS.set(
        into, at + 1, Swar.wordOf("u00" + HexFormat.of().withUpperCase().toHexDigits(b)));
    return at + MAX_ESCAPE;
  }

  /**
   * Adds the text of a valid string, which is given with its quotes. Returns false if it has half
   * of a surrogate pair. The bytes then still sort by code point, but are not UTF-8.
   */
  public static boolean unquote(byte[] json, int from, int to, ValueList out) {
    boolean isText = true;
    int at = out.open(to - from);
    byte[] into = out.data;
    for (int next = from + 1, end = to - 1; next < end; ) {
      int plain = endOfPlain(json, next, end) - next;
      Swar.copy(json, next, into, at, plain);
      at += plain;
      next += plain;
      if (next == end) {
        continue;
      } else if (json[next + 1] != 'u') {
        int letter = LETTERS.indexOf(json[next + 1]);
        into[at++] = letter < 0 ? json[next + 1] : (byte) ('\b' + letter);
        next += 2;
        continue;
      }
      int codePoint = codePointAt(json, next);
      isText &= !isHalfPair(codePoint);
      at = encode(codePoint, into, at);
      next += MAX_ESCAPE * Character.charCount(codePoint);
    }
    out.close(at);
    return isText;
  }

  /** Whether some string or key of valid JSON has half of a surrogate pair. */
  static boolean hasHalfPair(byte[] json, int from, int to) {
    for (int at = from; (at = Swar.indexOf(json, at, to, '\\', '\\')) < to; ) {
      if (json[at + 1] != 'u') {
        at += 2;
        continue;
      }
      int codePoint = codePointAt(json, at);
      if (isHalfPair(codePoint)) {
        return true;
      }
      at += MAX_ESCAPE * Character.charCount(codePoint);
    }
    return false;
  }

  /** Reads the hexadecimal escape at a position, and the next one too if they are a pair. */
  private static int codePointAt(byte[] json, int at) {
    char first = hex(json, at + 2);
    char second =
        Character.isHighSurrogate(first) && json[at + 6] == '\\' && json[at + 7] == 'u'
            ? hex(json, at + 8)
            : 0;
    return Character.isLowSurrogate(second) ? Character.toCodePoint(first, second) : first;
  }

  private static boolean isHalfPair(int codePoint) {
    return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
  }

  private static char hex(byte[] json, int from) {
    int value = 0;
    for (int at = from; at < from + 4; at++) {
      value = 16 * value + (json[at] & 0xF) + 9 * (json[at] >> 6);
    }
    return (char) value;
  }

  private static int encode(int codePoint, byte[] into, int from) {
    int more = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    into[from] = (byte) (more == 0 ? codePoint : 0xFF80 >> more | codePoint >> (6 * more));
    for (int i = 1; i <= more; i++) {
      into[from + i] = (byte) (0x80 | (codePoint >> (6 * (more - i)) & 0x3F));
    }
    return from + more + 1;
  }
}
