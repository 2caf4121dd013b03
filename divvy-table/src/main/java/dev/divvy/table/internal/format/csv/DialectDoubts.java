package dev.divvy.table.internal.format.csv;

import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.format.text.ScanState;
import dev.divvy.table.internal.format.text.Syntax;
import org.jspecify.annotations.Nullable;

/**
 * Finds records that another common dialect would cut in another way, and that would make as good a
 * table then. Which is meant is for the user to say.
 */
final class DialectDoubts {
  /** More bytes are needed to tell. */
  static final Message UNDECIDED = Message.of();

  /** In a single column of folders' paths, every line may end in a backslash. */
  private static final int MAX_LINES = 8;

  private DialectDoubts() {}

  /** Returns the doubt and the way out, or null if there is none. */
  static @Nullable Message about(
      RecordWalker.Walk record, RecordWalker walker, CsvSyntax syntax, ScanState scan) {
    if (syntax.delimiter() == '\t'
        && (record.breaks() > 1 || record.fields() != syntax.width())
        && isTableWithoutQuoting(record, syntax, scan.bytes())) {
      return Message.of(
          "a quote hides tabs or line breaks, but the lines are also whole rows as they stand;"
              + " give ",
          Option.NO_QUOTING,
          " if quotes are only text, as in most TSV, or ",
          Option.QUOTING,
          " if they enclose fields");
    }
    int fields = record.fields();
    RecordWalker.Walk line = record;
    for (int lines = 1;
        (lines < MAX_LINES || syntax.width() > 1)
            && fields <= syntax.width()
            && endsInEscape(line, scan.bytes())
            && !(scan.atEnd() && line.end() == scan.limit());
        lines++) {
      line = walker.walk(line.end());
      if (line.outcome() == RecordWalker.Outcome.UNFINISHED) {
        return scan.limit() - record.start() < Syntax.MAX_RECORD_BYTES ? UNDECIDED : null;
      }
      fields += Math.max(0, line.fields() - 1);
    }
    return line.start() != record.start()
            && fields == syntax.width()
            && !endsInEscape(line, scan.bytes())
        ? Message.of(
            "the line ends in a backslash and the next would complete its row, which is how MySQL writes a line break;"
                + " give ",
            Option.BACKSLASHES,
            " to read it so, or give ",
            Option.QUOTING,
            " if backslashes are only text")
        : null;
  }

  private static boolean isTableWithoutQuoting(
      RecordWalker.Walk record, CsvSyntax syntax, byte[] bytes) {
    RecordWalker plain =
        new RecordWalker(
            syntax.delimiter(), CsvSyntax.NO_QUOTING, bytes, record.contentEnd(), true);
    for (int at = record.start(); at < record.contentEnd(); ) {
      RecordWalker.Walk line = plain.walk(at);
      if (line.fields() != syntax.width() && !plain.isBlank(line)) {
        return false;
      }
      at = line.end();
    }
    return syntax.width() > 1 && !plain.isBlank(record);
  }

  /** Two backslashes stand for one. */
  private static boolean endsInEscape(RecordWalker.Walk line, byte[] bytes) {
    int at = line.contentEnd();
    while (at > line.start() && bytes[at - 1] == '\\') {
      at--;
    }
    return (line.contentEnd() - at) % 2 == 1;
  }
}
