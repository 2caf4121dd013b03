package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.FieldModifier;
import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Row;
import dev.divvy.table.Table;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.Ranges;
import dev.divvy.table.internal.format.text.TextFiles;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RejectLimit;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Checks that any bytes at all end in the right rows or in a refusal. A character is a byte. */
final class CsvOracle {
  private static final Column TEXT = new Column("text", Type.STRING);

  /** A file that is valid UTF-8 is read as that, whichever encoding was named. */
  private static final Pattern MAY_BE_UTF_8 = Pattern.compile("[\\xC2-\\xF4][\\x80-\\xBF]");

  private static final ReadOptions BYTES = ReadOptions.defaults().encoding(ISO_8859_1);

  private final Divvy divvy;
  private final Path folder;

  CsvOracle(Divvy divvy, Path folder) {
    this.divvy = divvy;
    this.folder = folder;
  }

  /** In a known dialect, the scanner refuses just what FastCSV does, and otherwise agrees. */
  void checkScanner(String text, char delimiter, int width, LineEnd lineEnd, int rangeBytes)
      throws IOException {
    // The first line keeps the text from being taken for a mark or for compression.
    String file = "top\n" + text;
    CsvSyntax syntax =
        new CsvSyntax(
            (byte) delimiter, CsvSyntax.QUOTE, "", lineEnd, ISO_8859_1, false, true, width);
    Optional<List<List<String>>> actual;
    try {
      actual =
          Optional.of(
              Ranges.read(divvy, save(file), syntax, rangeBytes).stream()
                  .map(
                      row ->
                          texts(
                              row.batch()
                                  .decode(Projection.all(Collections.nCopies(width, TEXT)))
                                  .values(row.index())))
                  .toList());
    } catch (BadInputException refusal) {
      actual = Optional.empty();
    }
    assertThat(actual).isEqualTo(byFastCsv(file, delimiter, width));
  }

  /** Whatever dialect is guessed, the rows are FastCSV's in it, and survive a split and a merge. */
  void checkGuess(String text, boolean hasHeader) throws IOException {
    InputFile file = save(text);
    CsvHead head;
    Table table;
    List<Row> rows;
    try {
      CsvOptions options =
          new CsvOptions(
              ',',
              null,
              hasHeader ? null : false,
              null,
              null,
              null,
              null,
              "",
              false,
              0,
              false,
              false);
      head =
          new dev.divvy.table.internal.format.csv.CsvReader(
                  new TextFiles(List.of(file), ISO_8859_1, false, null),
                  options,
                  new FileFormat.ReadRequest(
                      List.of(),
                      new ReadSpec(
                          null,
                          false,
                          FormatOptions.NONE,
                          null,
                          null,
                          null,
                          null,
                          null,
                          RejectLimit.DEFAULT,
                          false,
                          null,
                          false,
                          ColumnChoice.ALL,
                          null),
                      null,
                      List.of(),
                      Internals.runner(divvy)))
              .first();
      table = Table.read(divvy, file.name(), hasHeader ? BYTES : BYTES.header(false));
      if (table.count() == 0
          || head.encoding().marked()
          || MAY_BE_UTF_8.matcher(text).find()
          || head.compression() != Compression.NONE) {
        return;
      }
      rows = table.rows().collect();
    } catch (BadInputException refusal) {
      assertThat(refusal).hasMessageNotContaining("Exception");
      return;
    }
    char delimiter = (char) head.syntax().delimiter();
    assertThat(byFastCsv(text.substring(head.top().length()), delimiter, head.names().size()))
        .hasValue(rows.stream().map(row -> texts(row.values())).toList());
    if (head.skippedLines() > 0) {
      assertThat(table.inspect().findings())
          .extracting(found -> found.kind().toString())
          .contains("skipped-lines");
    }
    // Moved to the top of a file, some headers would be a mark, a signature or a sep= line.
    if (hasHeader
        && String.join("", head.header()).matches("(?i)(?!\"?sep=|BZh)[\\p{Print}\\s]*")) {
      checkRoundTrip(table, rows, BYTES.header(true).skipLines(0).delimiter(delimiter));
    }
  }

  private void checkRoundTrip(Table table, List<Row> rows, ReadOptions dialect) {
    String parts = folder.resolve("parts").toString();
    String merged = folder.resolve("merged.csv").toString();
    table.rebalance(2).write().overwrite().csv(parts);
    Table.read(divvy, parts, dialect).write().overwrite().csv(merged);

    Table result = Table.read(divvy, merged, dialect);
    assertThat(result.schema()).isEqualTo(table.schema());
    assertThat(result.rows().collect()).isEqualTo(rows);
  }

  private InputFile save(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("in.csv"), text, ISO_8859_1);
    return Listing.of(List.of(file.toString())).files().get(0);
  }

  /** FastCSV has no nulls. */
  private static List<String> texts(List<Object> values) {
    return values.stream().map(value -> Objects.toString(value, "")).toList();
  }

  /** Returns nothing for text that must be refused. */
  private static Optional<List<List<String>>> byFastCsv(String text, char delimiter, int width)
      throws IOException {
    boolean[] lastWasQuoted = {false};
    CsvRecordHandler handler =
        CsvRecordHandler.builder()
            .fieldModifier(
                new FieldModifier() {
                  @Override
                  public String modify(long line, int index, boolean quoted, String field) {
                    lastWasQuoted[0] = quoted;
                    return field;
                  }
                })
            .build();
    List<List<String>> rows = new ArrayList<>();
    try (CsvReader<CsvRecord> reader =
        CsvReader.builder()
            .fieldSeparator(delimiter)
            .skipEmptyLines(false)
            .allowUnclosedQuote(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .build(handler, text)) {
      for (CsvRecord record : reader) {
        List<String> fields = record.getFields();
        boolean isBlank =
            fields.size() == 1 && !lastWasQuoted[0] && fields.get(0).matches("[ \t]*");
        lastWasQuoted[0] = false;
        if (fields.stream().skip(width).anyMatch(field -> !field.isEmpty())) {
          return Optional.empty();
        } else if (width == 1 || !isBlank) {
          rows.add(
              IntStream.range(0, width)
                  .mapToObj(i -> i < fields.size() ? fields.get(i) : "")
                  .toList());
        }
      }
    } catch (CsvParseException malformed) {
      return Optional.empty();
    }
    return Optional.of(rows);
  }
}
