package dev.divvy.table.internal.format.csv;

import dev.divvy.error.Message;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.ScanState;
import dev.divvy.table.internal.format.text.Syntax;

/**
 * Finds records and counts their fields, 64 bytes at a time and without decoding anything.
 *
 * <p>For each 64 bytes it makes one bit mask each of the delimiters, the quotes and the line
 * breaks. A running XOR of the quotes marks what is inside them. That is right only while every
 * quote stands at the edge of a field, which the masks also show. At anything else unusual (a stray
 * quote, an escape, another line end, a wrong number of fields) it hands that one record to {@link
 * RecordWalker}, and carries on after it.
 */
final class RecordScanner {
  private final CsvSyntax syntax;
  private final ScanState scan;
  private final RecordWalker walker;
  private final Fields fields;
  private boolean hasAllFields = true;

  RecordScanner(CsvSyntax syntax, ScanState scan) {
    this.syntax = syntax;
    this.scan = scan;
    this.fields = new Fields(syntax);
    this.walker =
        new RecordWalker(
            syntax.delimiter(), syntax.escape(), scan.bytes(), scan.limit(), scan.atEnd());
  }

  void run() {
    ByteMasks masks = new ByteMasks(syntax);
    long[] separators = new long[(scan.limit() - scan.position()) / 64 + 2];
    int start = scan.position();
    takeRegular(masks, separators, start);
    // What follows an unusual record starts anywhere in a word, so its bits are shifted into place.
    while (scan.wantsMore() && takeOne(separators, start)) {
      takeRegular(masks, separators, start);
    }
    if (hasAllFields) {
      scan.noteSeparators(separators);
    }
  }

  /** Replaces the bits from a position on. */
  private static void put(long[] separators, int position, long bits) {
    separators[position >>> 6] =
        (separators[position >>> 6] & ~(-1L << position)) | (bits << position);
    separators[(position >>> 6) + 1] = bits >>> 1 >>> ~position;
  }

  private void takeRegular(ByteMasks masks, long[] separators, int start) {
    ScanState scan = this.scan;
    byte[] bytes = scan.bytes();
    boolean crlf = syntax.lineEnd() == LineEnd.CRLF;
    int endLength = syntax.lineEnd().length();
    int expected = syntax.width() - 1;
    boolean doubtsBreaks = syntax.delimiter() == '\t' && !syntax.isStated();
    int delimitersSoFar = 0;
    int breaksSoFar = 0;
    // Each of these carries the last byte of one block over to the next.
    long inside = 0;
    long mayOpen = 1;
    long afterClose = 0;
    long afterReturn = 0;
    for (int at = scan.position(), last = scan.limit() - 64;
        at <= last && scan.wantsMore();
        at += 64) {
      masks.read(bytes, at);
      if (masks.highBits != 0) {
        scan.noteNonAscii(at, at + 64);
      }
      long delimiters = masks.delimiters;
      long ends = masks.ends;
      long quotes = masks.quotes;
      long innerBreaks = 0;
      long closing = 0;
      long unusual = masks.escapes;
      if ((quotes | inside | afterClose) != 0) {
        long quoted = runningXor(quotes) ^ inside;
        inside = quoted >> 63;
        closing = quotes & ~quoted;
        innerBreaks = ends & quoted;
        unusual |= doubtsBreaks ? innerBreaks : 0;
        delimiters &= ~quoted;
        ends &= ~quoted;
        unusual |= quotes & quoted & ~((delimiters | ends | closing) << 1 | mayOpen);
        unusual |= (closing << 1 | afterClose) & ~(delimiters | ends | quotes | masks.otherEnds);
      }
      if (crlf) {
        long followsReturn = masks.otherEnds << 1 | afterReturn;
        unusual |= (ends & ~followsReturn) | (followsReturn & ~masks.ends);
        afterReturn = masks.otherEnds >>> 63;
      } else {
        unusual |= masks.otherEnds;
      }
      mayOpen = (delimiters | ends | closing) >>> 63;
      afterClose = closing >>> 63;
      put(separators, at - start, delimiters);

      ends &= (unusual & -unusual) - 1; // Only those before the first unusual byte.
      while (ends != 0) {
        long before = (ends & -ends) - 1;
        if (delimitersSoFar + Long.bitCount(delimiters & before) != expected || !scan.wantsMore()) {
          return;
        }
        int end = at + Long.bitCount(before) + 1;
        if (syntax.lineEnd() == LineEnd.CR && (end == scan.limit() || bytes[end] == '\n')) {
          return;
        }
        if (end > endLength && bytes[end - endLength - 1] == '\\') {
          return;
        }
        if (innerBreaks != 0) {
          breaksSoFar += Long.bitCount(innerBreaks & before);
          innerBreaks &= ~before;
        }
        scan.take(end - endLength, end, breaksSoFar + 1);
        delimiters &= ~before;
        delimitersSoFar = 0;
        breaksSoFar = 0;
        ends &= ends - 1;
      }
      if (unusual != 0 || at - scan.position() > Syntax.MAX_RECORD_BYTES - 128) {
        return;
      }
      delimitersSoFar += Long.bitCount(delimiters);
      if (innerBreaks != 0) {
        breaksSoFar += Long.bitCount(innerBreaks);
      }
    }
  }

  /** Bit {@code i} of the result is the XOR of bits 0 to {@code i}. */
  private static long runningXor(long bits) {
    long x = bits ^ bits << 1;
    x ^= x << 2;
    x ^= x << 4;
    x ^= x << 8;
    x ^= x << 16;
    return x ^ x << 32;
  }

  /** Returns false if the record runs past the bytes at hand. */
  private boolean takeOne(long[] separators, int start) {
    RecordWalker.Walk record = walker.walk(scan.position());
    int width = syntax.width();
    Message doubt =
        syntax.isStated() || record.outcome() != RecordWalker.Outcome.WHOLE
            ? null
            : DialectDoubts.about(record, walker, syntax, scan);
    if (doubt != null) {
      if (!doubt.equals(DialectDoubts.UNDECIDED)) {
        scan.refuse(doubt);
      }
      return false;
    }
    scan.noteNonAscii(record.start(), record.contentEnd());
    switch (record.outcome()) {
      case UNFINISHED -> {
        return false;
      }
      case TOO_LONG -> scan.rejectTooLong();
      case UNCLOSED_QUOTE -> scan.reject(record.end(), 1, walker.cause(record, width));
      case TEXT_AFTER_QUOTE -> rejectMisquoted(record);
      case WHOLE -> {
        if (width > 1 && walker.isBlank(record)) {
          scan.skipLine(record.end());
        } else if (record.reach() > width) {
          scan.reject(record.end(), record.breaks(), walker.cause(record, width));
        } else {
          if (record.fields() != width) {
            scan.noteShortRow();
            hasAllFields = false;
          } else {
            putSeparators(record, separators, start);
          }
          scan.take(record.contentEnd(), record.end(), record.breaks(), syntax.lineEnd());
        }
      }
    }
    return true;
  }

  private void putSeparators(RecordWalker.Walk record, long[] separators, int start) {
    for (int at = record.start(); at < record.end(); at += 64) {
      put(separators, at - start, 0);
    }
    fields.split(scan.bytes(), record.start(), record.contentEnd());
    for (int field = 0; field < fields.count() - 1; field++) {
      int at = fields.end(field) - start;
      separators[at >>> 6] |= 1L << at;
    }
  }

  /**
   * A quote that was never closed swallows lines up to the next quoted field. If the second line is
   * a good record by itself, only the first is bad.
   */
  private void rejectMisquoted(RecordWalker.Walk record) {
    int second = LineEnd.nextLine(scan.bytes(), record.start(), scan.limit());
    if (record.breaks() > 1) {
      RecordWalker.Walk next = walker.walk(second);
      if (next.outcome() == RecordWalker.Outcome.WHOLE
          && next.fields() == syntax.width()
          && !next.strayQuote()) {
        scan.reject(second, 1, walker.cause(record, syntax.width()));
        return;
      }
    }
    scan.reject(record.end(), record.breaks(), walker.cause(record, syntax.width()));
  }
}
