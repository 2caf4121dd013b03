package dev.divvy.spark.internal.extension;

import java.io.Serializable;
import java.util.stream.Stream;

/**
 * What it takes to find where the records of Spark's text end, and so to join and cut its files
 * without reading a value.
 *
 * @param quote the byte between two of which a line break is part of a value
 * @param escape the byte that, inside quotes, makes the next one part of the value
 */
record TextDialect(boolean hasHeader, int quote, int escape) implements Serializable {
  /** No byte has this value. */
  private static final int NONE = 256;

  /** Spark escapes the line breaks in JSON's strings. */
  static TextDialect ofJson(FileWrite write) {
    requireLines(write);
    StandAside.when(write.flag("pretty", false), "its JSON is indented");
    return new TextDialect(false, NONE, NONE);
  }

  static TextDialect ofCsv(FileWrite write) {
    requireLines(write);
    String quote = write.option("quote", "\"");
    String escape = write.option("escape", "\\");
    boolean hasStrayQuotes =
        Stream.of("sep", "delimiter", "nullValue", "emptyValue")
            .map(name -> write.option(name, ""))
            .anyMatch(
                raw -> raw.contains("\n") || (raw.contains(quote) && !raw.equals(quote + quote)));
    StandAside.when(
        !(quote + escape).matches("\\p{Punct}{2}")
            || quote.length() != 1
            || hasStrayQuotes
            || !write.flag("escapeQuotes", true)
            || !write.option("charToEscapeQuoteEscaping", escape).equals(escape),
        "its quoting does not show where a record ends");
    return new TextDialect(
        write.flag("header", false),
        quote.charAt(0),
        escape.equals(quote) ? NONE : escape.charAt(0));
  }

  private static void requireLines(FileWrite write) {
    StandAside.when(
        !write.option("lineSep", "\n").matches("\r?\n"), "its records do not end in line breaks");
    String encoding = write.option("encoding", write.option("charset", "UTF-8"));
    StandAside.when(
        !encoding.matches("(?i)UTF-?8|US-ASCII|ISO-8859-\\d+|(windows-|cp)125\\d"),
        "its encoding is " + encoding);
  }

  /** Starts at the top of a file. */
  Scanner scanner() {
    return new Scanner();
  }

  /** Follows the quotes of one file, from one buffer to the next. */
  final class Scanner {
    private boolean isQuoted;
    private boolean isEscaped;

    /** The position after the record that is under way, or -1 if it goes on past the end. */
    int endOfRecord(byte[] bytes, int from, int to) {
      for (int at = from; at < to; at++) {
        if (isEscaped) {
          isEscaped = false;
        } else if (bytes[at] == quote) {
          isQuoted = !isQuoted;
        } else if (isQuoted) {
          isEscaped = bytes[at] == escape;
        } else if (bytes[at] == '\n') {
          return at + 1;
        }
      }
      return -1;
    }
  }
}
