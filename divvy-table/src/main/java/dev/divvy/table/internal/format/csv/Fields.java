package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.value.Transcoding;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The fields of one checked record at a time, as ranges of its bytes. */
final class Fields {
  private static final byte[] NO_RECORD = {};

  private final byte delimiter;
  private final byte escape;
  private final int quote;
  private final int wanted;

  /** Field {@code i} lies between {@code edges[i]} and {@code edges[i + 1]}, both left out. */
  private final int[] edges;

  private final byte[] nullText;
  private byte[] bytes = NO_RECORD;
  private int count;

  /** Prepares to find the first {@code wanted} fields. */
  Fields(byte delimiter, byte escape, String nullText, int wanted) {
    this.nullText = nullText.getBytes(ISO_8859_1);
    this.delimiter = delimiter;
    this.escape = escape;
    this.quote = CsvSyntax.quoteFor(escape);
    this.wanted = wanted;
    this.edges = new int[wanted + 9];
  }

  Fields(CsvSyntax syntax) {
    this(syntax, syntax.width());
  }

  Fields(CsvSyntax syntax, int wanted) {
    this(syntax.delimiter(), syntax.escape(), syntax.nullText(), wanted);
  }

  Fields split(byte[] record, int from, int to) {
    bytes = record;
    edges[0] = from - 1;
    int found = 0;
    long delimiters = Swar.pattern(delimiter);
    long quotes = Swar.pattern(CsvSyntax.QUOTE);
    // Up to the first quote, every delimiter ends a field.
    for (int at = from; at + 8 <= to && found < wanted; at += 8) {
      long word = Swar.at(record, at);
      if (Swar.matches(word, quotes) != 0) {
        break;
      }
      for (long hits = Swar.matches(word, delimiters); hits != 0; hits &= hits - 1) {
        edges[++found] = at + Swar.first(hits);
      }
    }
    for (int at = edges[found] + 1; found < wanted && at <= to; at++) {
      if (at < to && record[at] == quote) {
        at = afterQuotes(at + 1, to);
      }
      at = Swar.indexOf(record, at, to, delimiter, delimiter);
      edges[++found] = at;
    }
    count = Math.min(found, wanted);
    return this;
  }

  /**
   * As {@link #split}, but only the last of the wanted fields may be asked for afterwards. Counting
   * delimiters a word at a time is several times as fast as noting where each is.
   */
  Fields splitLast(byte[] record, int from, int to) {
    long delimiters = Swar.pattern(delimiter);
    long quotes = Swar.pattern(CsvSyntax.QUOTE);
    int start = from;
    if (wanted > 1) {
      int left = wanted - 1;
      long hits;
      // Most of the way is covered four words at a time, with one sum and one branch for all four.
      for (int found;
          start + 32 <= to && (found = Swar.countIn32(record, start, delimiters, quotes)) < left;
          start += 32) {
        left -= found;
      }
      for (; ; start += 8) {
        long word = start + 8 <= to ? Swar.at(record, start) : quotes;
        if (Swar.matches(word, quotes) != 0) {
          return split(record, from, to);
        }
        hits = Swar.matches(word, delimiters);
        int found = Swar.sumOfBytes(hits >>> 7);
        if (found >= left) {
          break;
        }
        left -= found;
      }
      for (; left > 1; left--) {
        hits &= hits - 1;
      }
      start += Swar.first(hits) + 1;
    }
    bytes = record;
    int end = start < to && record[start] == quote ? afterQuotes(start + 1, to) : start;
    long next = end + 8 <= to ? Swar.matches(Swar.at(record, end), delimiters) : 0;
    end += next == 0 ? 0 : Swar.first(next);
    while (end < to && record[end] != delimiter) {
      end++;
    }
    edges[wanted - 1] = start - 1;
    edges[wanted] = end;
    count = wanted;
    return this;
  }

  private int afterQuotes(int from, int to) {
    for (int at = from; (at = Swar.indexOf(bytes, at, to, CsvSyntax.QUOTE, escape)) < to; at++) {
      if (RecordWalker.isEscapePair(bytes, at, to, escape)) {
        at++;
      } else if (bytes[at] == CsvSyntax.QUOTE) {
        return at + 1;
      }
    }
    return to;
  }

  /** How many of the wanted fields the record has. */
  int count() {
    return count;
  }

  byte[] bytes() {
    return bytes;
  }

  int start(int field) {
    return edges[field] + 1;
  }

  int end(int field) {
    return edges[field + 1];
  }

  boolean isQuoted(int field) {
    return end(field) - start(field) >= 2 && bytes[start(field)] == quote;
  }

  /** Whether some {@code ""} stands for a null. */
  boolean hasQuotedNull(boolean quotesAll) {
    return IntStream.range(0, count).anyMatch(i -> isQuoted(i) && isNull(i, quotesAll));
  }

  boolean areAllQuoted() {
    for (int field = 0; field < count; field++) {
      if (!isQuoted(field)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether a field is missing, or is the text for a null, or as empty as its writer could make it.
   */
  boolean isNull(int field, boolean quotesAll) {
    if (field >= count
        || (end(field) - start(field) == nullText.length
            && Arrays.equals(bytes, start(field), end(field), nullText, 0, nullText.length))) {
      return true;
    }
    return quotesAll && end(field) - start(field) == 2 && isQuoted(field) && areAllQuoted();
  }

  /** Whether some field is {@code ""}, and is not null. */
  boolean hasEmptyString(boolean quotesAll) {
    for (int field = 0; field < count; field++) {
      if (end(field) - start(field) == 2 && isQuoted(field)) {
        return !isNull(field, quotesAll);
      }
    }
    return false;
  }

  /** A field as it is written, quotes and all. */
  byte[] raw(int field) {
    return Arrays.copyOfRange(bytes, start(field), end(field));
  }

  /** The bytes of a field's value, with its quotes and escapes undone. */
  byte[] value(int field) {
    if (!isQuoted(field)) {
      return raw(field);
    }
    int to = end(field) - 1;
    byte[] value = new byte[to - start(field) - 1];
    int size = 0;
    for (int at = start(field) + 1; at < to; at++) {
      if (RecordWalker.isEscapePair(bytes, at, to, escape)) {
        at++;
      }
      value[size++] = bytes[at];
    }
    return size == value.length ? value : Arrays.copyOf(value, size);
  }

  /** A field's value as text, or null if its bytes are not of this charset. */
  @Nullable String text(int field, Charset charset) {
    if (!isQuoted(field)) {
      return Transcoding.decode(bytes, start(field), end(field), charset);
    }
    byte[] value = value(field);
    return Transcoding.decode(value, 0, value.length, charset);
  }

  /** As {@link #text}, but with one character for each byte where that is null. */
  String looseText(int field, Charset charset) {
    String text = text(field, charset);
    return text != null ? text : new String(value(field), ISO_8859_1);
  }
}
