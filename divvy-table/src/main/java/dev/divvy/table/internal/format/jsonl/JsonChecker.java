package dev.divvy.table.internal.format.jsonl;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.vector.JsonText;
import java.util.HexFormat;

/**
 * Tells quickly that a line is one JSON value. It accepts nothing that Jackson would not, and
 * leaves to it the verdict on all else, and the words for it.
 */
final class JsonChecker {
  private static final int DOUBT = -1;
  private static final int MAX_NUMBER = 500;
  private static final int MAX_NAME = 10_000;

  private static final long NULL = Swar.wordOf("null");

  private JsonChecker() {}

  /** Returns the position of the line's end, or -1. The line has one. */
  static int endOfLine(byte[] json, int from) {
    // One bit for each open value, which is set for an object; and above them all a 1.
    long open = 1;
    int at = from;
    while (true) {
      at = skipSpaces(json, at);
      if (open > 1 && (open & 1) == 1) {
        int end = json[at] == '"' ? endOfString(json, at) : DOUBT;
        int colon = end < 0 || end - at > MAX_NAME ? DOUBT : skipSpaces(json, end);
        if (colon < 0 || json[colon] != ':') {
          return DOUBT;
        }
        at = skipSpaces(json, colon + 1);
      }
      byte first = json[at];
      if (first == '"') {
        at = endOfString(json, at);
      } else if (first != '{' && first != '[') {
        at = first > '9' ? endOfLiteral(json, at) : endOfNumber(json, at);
      } else {
        at = skipSpaces(json, at + 1);
        if (json[at] != (first == '{' ? '}' : ']')) {
          open = open << 1 | (first == '{' ? 1 : 0);
          if (open < 0) {
            return DOUBT;
          }
          continue;
        }
        at++;
      }
      while (true) {
        if (at < 0) {
          return DOUBT;
        }
        at = skipSpaces(json, at);
        byte next = json[at];
        if (open == 1) {
          return next == '\n' || next == '\r' ? at : DOUBT;
        } else if (next == ',') {
          at++;
          break;
        }
        at = next == ((open & 1) == 1 ? '}' : ']') ? at + 1 : DOUBT;
        open >>>= 1;
      }
    }
  }

  private static int skipSpaces(byte[] json, int from) {
    return json[from] == ' ' ? from + 1 : from;
  }

  private static int endOfString(byte[] json, int from) {
    int at = JsonText.endOfAscii(json, from + 1);
    return json[at] == '"' ? at + 1 : endOfUnusualString(json, at);
  }

  private static int endOfUnusualString(byte[] json, int from) {
    int at = from;
    while (json[at] != '"') {
      int next =
          json[at] == '\\'
              ? endOfEscape(json, at)
              : json[at] < 0 ? Transcoding.endOfNonAscii(json, at, json.length) : DOUBT;
      if (next < 0) {
        return DOUBT;
      }
      at = JsonText.endOfAscii(json, next);
    }
    return at + 1;
  }

  private static int endOfEscape(byte[] json, int from) {
    if (json[from + 1] != 'u') {
      return "\"\\/bfnrt".indexOf(json[from + 1]) < 0 ? DOUBT : from + 2;
    }
    for (int at = from + 2; at < from + 6; at++) {
      if (!HexFormat.isHexDigit(json[at])) {
        return DOUBT;
      }
    }
    return from + 6;
  }

  private static int endOfLiteral(byte[] json, int at) {
    int length = json[at] == 'f' ? 5 : 4;
    long word = Swar.first(json, at, length);
    return word == (json[at] == 'n' ? NULL : Swar.TRUE + (length - 4) * (Swar.FALSE - Swar.TRUE))
        ? at + length
        : DOUBT;
  }

  private static int endOfNumber(byte[] json, int from) {
    int first = json[from] == '-' ? from + 1 : from;
    int at = endOfDigits(json, first);
    if (at < 0 || (json[first] == '0' && at > first + 1)) {
      return DOUBT;
    } else if (json[at] == '.') {
      at = endOfDigits(json, at + 1);
    }
    if (at >= 0 && (json[at] | 0x20) == 'e') {
      at = endOfDigits(json, json[at + 1] == '-' || json[at + 1] == '+' ? at + 2 : at + 1);
    }
    return at - from > MAX_NUMBER ? DOUBT : at;
  }

  /** There must be one. */
  private static int endOfDigits(byte[] json, int from) {
    int at = from;
    for (int count = 8; count == 8; at += count) {
      long digits = Swar.padded(json, at) ^ Swar.pattern((byte) '0');
      count = Swar.first(Swar.aboveNine(digits));
    }
    return at > from ? at : DOUBT;
  }
}
