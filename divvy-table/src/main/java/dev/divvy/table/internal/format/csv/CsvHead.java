package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.format.text.Encoding;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.option.Compression;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the top of one CSV file says: its dialect, its columns and where its rows begin.
 *
 * @param names for a file without a header, {@code _c0}, {@code _c1} and so on
 * @param header the header's fields as they are written, one character a byte; or none
 * @param top likewise, everything above the first row
 * @param firstLine the number of the line on which the rows begin
 * @param skippedLines how many lines stand above the header
 * @param looksHeaderless whether the header could as well be a row, and the user has not said
 * @param isSurelyHeader whether the user has said so, or it has words above numbers or dates
 * @param showsEmptyStrings whether the first rows have empty strings under a fully quoted header
 * @param mayQuoteNulls whether the header and some of the first rows have no value outside quotes
 */
record CsvHead(
    String file,
    CsvSyntax syntax,
    Encoding encoding,
    Compression compression,
    List<String> names,
    List<String> header,
    String top,
    long firstLine,
    long skippedLines,
    boolean looksHeaderless,
    boolean isSurelyHeader,
    boolean showsEmptyStrings,
    boolean mayQuoteNulls)
    implements Serializable {

  static final int MAX_COLUMNS = 100_000;

  static String tooManyColumns(int count) {
    return Amounts.number(count)
        + " columns are more than the limit of "
        + Amounts.number(MAX_COLUMNS);
  }

  /**
   * Whether its writer seems to quote every field. In a lone column, quotes may be only for nulls.
   */
  boolean quotesEveryField() {
    return syntax.quotesAll() && (names.size() > 1 || mayQuoteNulls);
  }

  /** Whether another file begins with the very same bytes, and so need not be examined. */
  boolean alsoBegins(TextFile text) {
    byte[] other = text.head(top.length() + 1);
    return !header.isEmpty()
        && text.encoding().charset().equals(encoding.charset())
        && other.length > top.length()
        && (top.endsWith("\n") || (top.endsWith("\r") && other[top.length()] != '\n'))
        && top.equals(new String(other, 0, top.length(), ISO_8859_1));
  }

  /**
   * A spreadsheet saves empty columns without names. Several of those are told apart by their
   * places.
   */
  static List<String> withUnnamedNumbered(List<String> names) {
    return names.indexOf("") == names.lastIndexOf("")
        ? names
        : IntStream.range(0, names.size())
            .mapToObj(i -> names.get(i).isEmpty() ? "_c" + i : names.get(i))
            .toList();
  }

  /** The same, for a file in which {@code ""} has turned out to be an empty string. */
  CsvHead withoutQuotedNulls() {
    return new CsvHead(
        file,
        syntax.withQuotesAll(false),
        encoding,
        compression,
        names,
        header,
        top,
        firstLine,
        skippedLines,
        looksHeaderless,
        isSurelyHeader,
        showsEmptyStrings,
        mayQuoteNulls);
  }

  /** The bytes of one of the header's fields. */
  byte[] headerField(int index) {
    return header.get(index).getBytes(ISO_8859_1);
  }

  /** What to throw where the names are needed as text, and are none. */
  BadInputException headerIsNoText() {
    return Transcoding.notText(TextBatch.place(file, skippedLines + 1), syntax.charset());
  }

  /** The first line with text among those that were passed over. */
  String firstSkipped() {
    return new String(top.getBytes(ISO_8859_1), syntax.charset())
        .lines()
        .limit(skippedLines)
        .filter(line -> !line.isBlank())
        .findFirst()
        .map(ValueText::shortened)
        .orElse("");
  }
}
