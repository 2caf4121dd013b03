package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.format.text.TextFiles;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about CSV input. What is null is found from the files.
 *
 * @param usualDelimiter what the files' suffix suggests
 * @param names for the columns, in place of a header's
 * @param escape what makes the next quote inside quotes literal, besides doubling it
 * @param quoting whether quotes enclose fields, or are only text
 * @param nullText what an unquoted field holds for a null
 * @param isEncodingStated whether zero bytes are known to be no sign of UTF-16
 */
record CsvOptions(
    char usualDelimiter,
    @Nullable Character delimiter,
    @Nullable Boolean header,
    @Nullable List<String> names,
    @Nullable Integer skipLines,
    @Nullable Character escape,
    @Nullable Boolean quoting,
    String nullText,
    boolean backslashes,
    int skipFooter,
    boolean isEncodingStated,
    boolean unionByName)
    implements Serializable {

  private static final int FIRST_LOOK = 32 << 10;

  CsvOptions {
    if (nullText
        .chars()
        .anyMatch(
            c ->
                c > 0x7E
                    || c == '"'
                    || c == '\n'
                    || c == '\r'
                    || c == (delimiter == null ? usualDelimiter : delimiter))) {
      throw new BadInputException(
          Message.of(
              Option.NULL, " takes ASCII text without a quote, a delimiter or a line break"));
    } else if (backslashes && (escape != null || !nullText.isEmpty())) {
      throw new BadInputException(
          Message.of(
              Option.BACKSLASHES,
              " has its own escapes and nulls; leave out ",
              Option.ESCAPE,
              " and ",
              Option.NULL));
    }
  }

  /** For a file that is no input, and whose dialect is known or is being tried. */
  static CsvOptions stating(
      char usualDelimiter,
      @Nullable Character delimiter,
      boolean hasHeader,
      byte escape,
      String nullText) {
    boolean quotes = escape != CsvSyntax.NO_QUOTING;
    return new CsvOptions(
        usualDelimiter,
        delimiter,
        hasHeader,
        null,
        null,
        quotes ? (char) escape : null,
        quotes,
        nullText,
        false,
        0,
        true,
        false);
  }

  /** Opens a file, as standard CSV and without its footer. */
  TextFile open(TextFiles files, int index) {
    TextFile text = files.open(index);
    if (!text.isRewritten()) {
      if (skipFooter > 0) {
        text.rewrite(source -> new WithoutFooter(source, skipFooter));
      }
      if (backslashes) {
        if (delimiter == null) {
          requireTabs(text);
        }
        text.rewrite(
            source ->
                new BackslashText(
                    source,
                    text.file().name(),
                    asByte(requireNonNull(statedDelimiter()), "delimiter"),
                    quoting));
      }
    }
    return text;
  }

  private static void requireTabs(TextFile text) {
    String top = new String(text.head(FIRST_LOOK), ISO_8859_1);
    if (top.indexOf('\t') < 0
        && top.lines()
            .limit(1)
            .anyMatch(
                line -> line.chars().anyMatch(c -> CsvSyntax.USUAL_DELIMITERS.indexOf(c) >= 0))) {
      text.close();
      throw new BadInputException(
          Message.of(
              text.file().name(),
              " has no tabs between its fields; say what it has, as in ",
              Option.DELIMITER.with("','"),
              ", or give ",
              Option.DELIMITER.with("'\\t'"),
              " if it is one column"));
    }
  }

  /** Both databases put tabs between fields, unless they are told otherwise. */
  @Nullable Character statedDelimiter() {
    return delimiter == null && backslashes ? Character.valueOf('\t') : delimiter;
  }

  boolean hasHeader() {
    return header != null ? header : names == null;
  }

  /** Returns a character as the one byte that the scanner needs it to be. */
  static byte asByte(char character, String role) {
    if (character == 0
        || character > 0x7E
        || character == '"'
        || character == '\n'
        || character == '\r') {
      throw new BadInputException(
          "the " + role + " must be one ASCII character other than a quote or a line break");
    }
    return (byte) character;
  }
}
