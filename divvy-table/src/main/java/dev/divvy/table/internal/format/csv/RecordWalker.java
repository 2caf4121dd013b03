package dev.divvy.table.internal.format.csv;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.Syntax;

/**
 * Reads one record a byte at a time. This is the grammar of CSV as Divvy understands it; {@link
 * RecordScanner} only takes a short cut where the result is plain to see.
 *
 * <p>A quote opens a quoted field only at the start of a field. Anywhere else it is a character
 * like any other, as in {@code 5" pipe}, which is why counting quotes cannot find the records.
 */
final class RecordWalker {
  enum Outcome {
    WHOLE,
    /** It runs past the bytes at hand. */
    UNFINISHED,
    UNCLOSED_QUOTE,
    TEXT_AFTER_QUOTE,
    TOO_LONG
  }

  /**
   * One record, good or bad.
   *
   * @param breaks the line breaks that it spans, with its own
   * @param filled how many of its fields are not empty
   * @param reach how many fields it has up to the last that is not empty
   * @param strayQuote whether an unquoted field holds a quote
   */
  record Walk(
      Outcome outcome,
      int start,
      int contentEnd,
      int end,
      int breaks,
      int fields,
      int filled,
      int reach,
      boolean strayQuote) {}

  private final byte delimiter;
  private final byte escape;
  private final int quote;
  private final byte[] bytes;
  private final int limit;
  private final boolean atEnd;
  private int breaks;

  RecordWalker(byte delimiter, byte escape, byte[] bytes, int limit, boolean atEnd) {
    this.delimiter = delimiter;
    this.escape = escape;
    this.quote = CsvSyntax.quoteFor(escape);
    this.bytes = bytes;
    this.limit = limit;
    this.atEnd = atEnd;
  }

  Walk walk(int start) {
    int bound = (int) Math.min(limit, (long) start + Syntax.MAX_RECORD_BYTES);
    Outcome outcome = Outcome.WHOLE;
    boolean strayQuote = false;
    int fields = 0;
    int filled = 0;
    int reach = 0;
    int at = start;
    breaks = 0;
    while (true) {
      int fieldStart = at;
      boolean quoted = at < bound && bytes[at] == quote;
      if (quoted && (at = afterQuotes(at + 1, bound)) < 0) {
        boolean hopeless = outcome != Outcome.WHOLE || atEnd || bound < limit;
        return broken(
            !hopeless
                ? Outcome.UNFINISHED
                : outcome == Outcome.WHOLE ? Outcome.UNCLOSED_QUOTE : outcome,
            start,
            bound);
      }
      int closed = at;
      for (byte b; at < bound && (b = bytes[at]) != delimiter && b != '\n' && b != '\r'; at++) {
        strayQuote |= b == quote;
      }
      if (quoted && at > closed) {
        outcome = Outcome.TEXT_AFTER_QUOTE;
      }
      fields++;
      if (at - fieldStart > (quoted ? 2 : 0)) {
        filled++;
        reach = fields;
      }
      if (at == bound || bytes[at] != delimiter) {
        break;
      }
      at++;
    }
    if (at == bound && bound < limit) {
      return broken(Outcome.TOO_LONG, start, bound);
    } else if (!atEnd && (at == limit || (at == limit - 1 && bytes[at] == '\r'))) {
      return broken(Outcome.UNFINISHED, start, bound);
    }
    return new Walk(
        outcome,
        start,
        at,
        LineEnd.nextLine(bytes, at, limit),
        breaks + 1,
        fields,
        filled,
        reach,
        strayQuote);
  }

  /** Returns the position after the closing quote, or -1 if there is none. */
  private int afterQuotes(int from, int bound) {
    for (int at = from; at < bound; at++) {
      byte b = bytes[at];
      if (b == escape || b == CsvSyntax.QUOTE) {
        if (isEscapePair(bytes, at, bound, escape)) {
          at++;
        } else if (b == CsvSyntax.QUOTE) {
          return at + 1;
        }
      } else if (b == '\r' || (b == '\n' && bytes[at - 1] != '\r')) {
        breaks++;
      }
    }
    return -1;
  }

  /** Whether, inside quotes, the two bytes at this position stand for the second of them. */
  static boolean isEscapePair(byte[] bytes, int at, int limit, byte escape) {
    return at + 1 < limit
        && (bytes[at] == CsvSyntax.QUOTE
            ? bytes[at + 1] == CsvSyntax.QUOTE
            : bytes[at] == escape && (bytes[at + 1] == CsvSyntax.QUOTE || bytes[at + 1] == escape));
  }

  /** A record whose end cannot be found is taken to be its first line. */
  private Walk broken(Outcome outcome, int start, int bound) {
    int contentEnd = outcome == Outcome.UNFINISHED ? start : LineEnd.next(bytes, start, bound);
    Outcome result = outcome;
    if (contentEnd == bound && bound < limit) {
      result = Outcome.TOO_LONG;
    } else if (!atEnd && contentEnd >= limit - 1) {
      result = Outcome.UNFINISHED;
    }
    return new Walk(
        result, start, contentEnd, LineEnd.nextLine(bytes, contentEnd, limit), 1, 0, 1, 1, false);
  }

  /** Whether a record is empty, or has only spaces and tabs that separate nothing. */
  boolean isBlank(Walk record) {
    for (int at = record.start(); at < record.contentEnd(); at++) {
      if (bytes[at] == delimiter || (bytes[at] != ' ' && bytes[at] != '\t')) {
        return false;
      }
    }
    return true;
  }

  /** What is wrong with a bad record, and the way out. */
  Message cause(Walk record, int width) {
    String what =
        switch (record.outcome()) {
          case UNCLOSED_QUOTE ->
              "a quote is opened and not closed"
                  + (limit - record.start() > Syntax.MAX_RECORD_BYTES
                      ? " within "
                          + Amounts.bytes(Syntax.MAX_RECORD_BYTES)
                          + ", the limit for a record"
                      : "");
          case TEXT_AFTER_QUOTE ->
              record.breaks() > 1
                  ? "a quote is opened, and lines later text follows its closing quote"
                  : "text follows a closing quote";
          default ->
              "the row has " + record.reach() + " values for " + Amounts.count(width, "column");
        };
    for (int at = record.start(); escape == CsvSyntax.QUOTE && at + 1 < record.contentEnd(); at++) {
      if (bytes[at] == '\\' && bytes[at + 1] == CsvSyntax.QUOTE) {
        return Message.of(
            what,
            "; if quotes are written as \\\" (as Spark does), give ",
            Option.ESCAPE.with("'\\'"));
      }
    }
    return Message.of(
        what,
        record.outcome() == Outcome.WHOLE
            ? Message.of(
                "; fix it, check ",
                Option.DELIMITER,
                ", give ",
                Option.SKIP_LINES.with("N"),
                " if other lines stand above the header")
            : Message.of("; fix it, give ", Option.NO_QUOTING, " if quotes are only text"));
  }
}
