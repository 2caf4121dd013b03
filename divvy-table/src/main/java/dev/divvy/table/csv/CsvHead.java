package dev.divvy.table.csv;

import dev.divvy.table.option.Compression;
import dev.divvy.table.text.Encoding;
import dev.divvy.table.text.TextFile;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * What the top of one CSV file says: its dialect, its columns and where its rows begin.
 *
 * @param names for a file without a header, {@code _c0}, {@code _c1} and so on
 * @param header the header's fields as they are written, or none
 * @param top every byte above the first row
 * @param firstLine the number of the line on which the rows begin
 * @param skippedLines how many lines stand above the header
 * @param looksHeaderless whether the header could as well be a row
 */
record CsvHead(
    String file,
    CsvSyntax syntax,
    Encoding encoding,
    Compression compression,
    List<String> names,
    List<ByteBuffer> header,
    ByteBuffer top,
    long firstLine,
    long skippedLines,
    BooleanSupplier looksHeaderless) {

  static final int MAX_COLUMNS = 100_000;

  /** Whether another file begins with the very same bytes, and so need not be examined. */
  boolean alsoBegins(TextFile text) {
    int size = top.remaining();
    byte[] other = text.head(size + 1);
    return !header.isEmpty()
        && text.encoding().charset().equals(encoding.charset())
        && other.length > size
        && (top.get(size - 1) == '\n' || (top.get(size - 1) == '\r' && other[size] != '\n'))
        && top.equals(ByteBuffer.wrap(other, 0, size));
  }
}
