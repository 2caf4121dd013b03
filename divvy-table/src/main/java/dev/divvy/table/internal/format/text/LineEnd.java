package dev.divvy.table.internal.format.text;

import dev.divvy.table.internal.value.Swar;
import java.util.Arrays;

/** What ends a record. */
public enum LineEnd {
  LF,
  CRLF,
  CR;

  public int length() {
    return this == CRLF ? 2 : 1;
  }

  String text() {
    return this == LF ? "\n" : this == CR ? "\r" : "\r\n";
  }

  /** Writes this line end, and returns the position after it. */
  public int put(byte[] into, int at) {
    into[at] = this == LF ? (byte) '\n' : (byte) '\r';
    if (this == CRLF) {
      into[at + 1] = '\n';
    }
    return at + length();
  }

  /** The line end that lies between two positions. Where there is none, it is LF. */
  public static LineEnd between(byte[] bytes, int from, int to) {
    return to - from == 2 ? CRLF : to > from && bytes[from] == '\r' ? CR : LF;
  }

  /** The first CR or LF at or after {@code from}, or else {@code limit}. */
  public static int next(byte[] bytes, int from, int limit) {
    return Math.max(from, Swar.indexOf(bytes, from, limit, '\n', '\r'));
  }

  /** The start of the line after the one that holds {@code from}, or else {@code limit}. */
  public static int nextLine(byte[] bytes, int from, int limit) {
    int at = next(bytes, from, limit);
    return at + 1 < limit && bytes[at] == '\r' && bytes[at + 1] == '\n'
        ? at + 2
        : Math.min(at + 1, limit);
  }

  /** A line, with this at its end unless it has a line end. */
  byte[] ending(byte[] line) {
    if (next(line, line.length - 1, line.length) < line.length) {
      return line;
    }
    byte[] ended = Arrays.copyOf(line, line.length + length());
    put(ended, line.length);
    return ended;
  }
}
