package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.Omission;
import dev.divvy.table.internal.format.text.ScanState;
import dev.divvy.table.internal.format.text.Syntax;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.value.Swar;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import java.nio.charset.Charset;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A dialect of CSV with a number of columns.
 *
 * @param escape what escapes a quote inside quotes; the quote itself where they are only doubled
 * @param nullText what an unquoted field holds for a null
 * @param quotesAll whether the header has every field quoted. In a record that has too, {@code ""}
 *     is null, since its writer had no other way to say so.
 * @param isStated whether the user has named the quoting, which settles all {@link DialectDoubts}
 */
record CsvSyntax(
    byte delimiter,
    byte escape,
    String nullText,
    LineEnd lineEnd,
    Charset charset,
    boolean quotesAll,
    boolean isStated,
    int width)
    implements Syntax {
  static final byte QUOTE = '"';

  /** Stands for the escape where a quote is a character like any other. */
  static final byte NO_QUOTING = 0;

  /** The delimiters that are found without being named. */
  static final String USUAL_DELIMITERS = ",;\t|";

  /** How many line starts a guess tries, and how many clean records convince it. */
  private static final int GUESSES = 8;

  private static final int CLEAN_RECORDS = 3;

  /** What opens a quoted field. Without quoting, it equals no byte. */
  static int quoteFor(byte escape) {
    return escape == NO_QUOTING ? Integer.MAX_VALUE : QUOTE;
  }

  CsvSyntax withWidth(int columns) {
    return new CsvSyntax(
        delimiter, escape, nullText, lineEnd, charset, quotesAll, isStated, columns);
  }

  CsvSyntax withQuotesAll(boolean wanted) {
    return new CsvSyntax(delimiter, escape, nullText, lineEnd, charset, wanted, isStated, width);
  }

  /** Whether fields of the other syntax can be copied into this one as they are. */
  boolean spellsFieldsLike(CsvSyntax other) {
    return delimiter == other.delimiter
        && escape == other.escape
        && nullText.equals(other.nullText)
        && charset.equals(other.charset);
  }

  /** Whether a null that the other syntax writes as {@code ""} is a null in this one too. */
  boolean readsNullsOf(CsvSyntax other) {
    return quotesAll || !other.quotesAll;
  }

  /** Whether a value needs quotes. */
  boolean mustQuote(byte[] bytes, int from, int to) {
    if (to - from == nullText.length()
        && nullText.equals(new String(bytes, from, to - from, ISO_8859_1))) {
      return true;
    }
    long found = 0;
    for (int at = from; at < to && found == 0; at += 8) {
      long word = Swar.before(bytes, at, to);
      found =
          (Swar.matches(word, Swar.pattern(delimiter)) & (-1L >>> (64 - 8 * Math.min(8, to - at))))
              | Swar.matches(word, Swar.pattern(QUOTE))
              | Swar.marks(word, 0, '\n', '\r');
      // A lone column shows no delimiter, so a reader would take any of the usual ones for it.
      for (int i = 0; width == 1 && i < USUAL_DELIMITERS.length(); i++) {
        found |= Swar.matches(word, Swar.pattern((byte) USUAL_DELIMITERS.charAt(i)));
      }
    }
    return found != 0 || (width == 1 && misleadsAlone(bytes, from, to));
  }

  /**
   * Readers pass over a line of spaces, and a backslash at its end seems to join it to the next.
   */
  private static boolean misleadsAlone(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] == ' ') {
      at++;
    }
    return from < to && (at == to || bytes[to - 1] == '\\');
  }

  @Override
  public void scan(ScanState scan) {
    new RecordScanner(this, scan).run();
  }

  @Override
  public void rescan(ScanState scan) {
    new CsvSyntax(delimiter, escape, nullText, lineEnd, charset, quotesAll, true, width).scan(scan);
  }

  @Override
  public int guessStart(byte[] bytes, int from, int limit) {
    int first = LineEnd.nextLine(bytes, from, limit);
    RecordWalker walker = new RecordWalker(delimiter, escape, bytes, limit, false);
    for (int start = first, tries = 0; tries < GUESSES && start < limit; tries++) {
      if (startsCleanRecords(walker, start)) {
        return start;
      }
      start = LineEnd.nextLine(bytes, start, limit);
    }
    return first;
  }

  private boolean startsCleanRecords(RecordWalker walker, int start) {
    for (int at = start, i = 0; i < CLEAN_RECORDS; i++) {
      RecordWalker.Walk record = walker.walk(at);
      if (record.outcome() == RecordWalker.Outcome.UNFINISHED) {
        return i > 0;
      } else if (record.outcome() != RecordWalker.Outcome.WHOLE
          || record.fields() != width
          || record.strayQuote()) {
        return false;
      }
      at = record.end();
    }
    return true;
  }

  @Override
  public ColumnBatch decode(TextBatch batch, Projection projection) {
    return CsvColumns.decode(this, batch, projection);
  }

  @Override
  public @Nullable Omission omission(TextBatch batch, Projection projection) {
    return CsvColumns.omission(this, batch, projection);
  }

  @Override
  public TextBatch project(TextBatch batch, Projection projection) {
    // An empty string may lose the unquoted field that tells it from a null.
    CsvSyntax projected =
        withWidth(projection.picks().size()).withQuotesAll(quotesAll && !hasEmptyString(batch));
    return new Rewriter(this, projected, projection.picks(), false).rewrite(batch);
  }

  private boolean hasEmptyString(TextBatch batch) {
    Fields fields = new Fields(this);
    return IntStream.range(0, batch.rows())
        .anyMatch(
            row ->
                fields
                    .split(batch.data(), batch.start(row), batch.end(row))
                    .hasEmptyString(quotesAll));
  }
}
