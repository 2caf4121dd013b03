package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.divvy.Divvy;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.Ranges;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

/** Holds the scanner to FastCSV: the same records and lines, wherever a range begins. */
@PropertyDefaults(tries = 40, shrinking = ShrinkingMode.OFF)
class RecordScannerTest {
  private static final Column TEXT = new Column("text", Type.STRING);
  private static final Map<LineEnd, String> ENDS =
      Map.of(LineEnd.LF, "\n", LineEnd.CRLF, "\r\n", LineEnd.CR, "\r");

  private Divvy divvy;
  private Path path;

  /** Records that each have their line end, and the dialect that a first line would suggest. */
  record Csv(char delimiter, int width, LineEnd lineEnd, String text) {
    Csv withText(String other) {
      return new Csv(delimiter, width, lineEnd, other);
    }

    CsvSyntax syntax() {
      return new CsvSyntax(
          (byte) delimiter, CsvSyntax.QUOTE, "", lineEnd, UTF_8, false, true, width);
    }
  }

  record Line(String place, List<String> fields) {}

  @BeforeProperty
  void open() throws IOException {
    divvy = Divvy.builder().threads(2).build();
    path = Files.createTempFile("scanner", ".csv");
  }

  @AfterProperty
  void close() throws IOException {
    divvy.close();
    Files.delete(path);
  }

  @Property(seed = "1")
  void aRangeMayBeginAtAnyByte(@ForAll("files") Csv csv, @ForAll boolean hasLastLineEnd)
      throws IOException {
    Csv file = hasLastLineEnd ? csv : csv.withText(csv.text().replaceFirst("(\r\n?|\n)\\z", ""));
    InputFile input = save(file);
    List<Line> expected = byFastCsv(file);

    for (int range = 1; range <= input.size(); range++) {
      assertThat(byDivvy(input, file, range)).as("in ranges of %d", range).isEqualTo(expected);
    }
  }

  /** Many more files than the test above can afford, for the 64-byte masks and their carries. */
  @Property(seed = "2", tries = 1500)
  void aRecordMayLieAnywhereInAMask(@ForAll("files") Csv csv) throws IOException {
    assertReadsLikeFastCsv(csv.withText(csv.text().repeat(3)));
  }

  @Property(seed = "3", tries = 25)
  void anErrorNamesItsLineWhereverARangeBegins(
      @ForAll("files") Csv csv, @ForAll("faults") Map.Entry<String, String> fault)
      throws IOException {
    String bad = fault.getKey().replace(',', csv.delimiter());
    Csv file = csv.withText(csv.text() + bad + (ENDS.get(csv.lineEnd()) + "after").repeat(15));
    InputFile input = save(file);
    long line = csv.text().lines().count() + 1;

    for (int range = 1; range <= input.size(); range++) {
      int rangeBytes = range;
      assertThatThrownBy(() -> byDivvy(input, file, rangeBytes), "in ranges of %d", range)
          .isInstanceOf(BadInputException.class)
          .hasMessageStartingWith(path + ", line " + line + ": " + fault.getValue());
    }
  }

  @Property(seed = "4", tries = 1000)
  void lineEndsMayBeMixed(@ForAll("mixedFiles") Csv csv) throws IOException {
    assertReadsLikeFastCsv(csv);
  }

  private void assertReadsLikeFastCsv(Csv csv) throws IOException {
    assertThat(byDivvy(save(csv), csv, 1 << 16)).isEqualTo(byFastCsv(csv));
  }

  private InputFile save(Csv csv) throws IOException {
    Files.writeString(path, csv.text());
    return Listing.of(List.of(path.toString())).files().get(0);
  }

  private List<Line> byDivvy(InputFile input, Csv csv, int rangeBytes) {
    List<Line> lines = new ArrayList<>();
    for (RowRef row : Ranges.read(divvy, input, csv.syntax(), rangeBytes)) {
      List<String> fields = new ArrayList<>();
      for (int i = 0; i < csv.width(); i++) {
        fields.add(
            Objects.toString(
                row.batch().decode(Projection.of(List.of(TEXT), i)).value(row.index(), 0), ""));
      }
      lines.add(new Line(row.batch().places().of(row.index()), fields));
    }
    return lines;
  }

  private List<Line> byFastCsv(Csv csv) throws IOException {
    try (CsvReader<CsvRecord> reader =
        CsvReader.builder()
            .fieldSeparator(csv.delimiter())
            .skipEmptyLines(csv.width() > 1)
            .ofCsvRecord(csv.text())) {
      return reader.stream()
          .map(row -> new Line(path + ", line " + row.getStartingLineNumber(), row.getFields()))
          .toList();
    }
  }

  @Provide
  Arbitrary<Map.Entry<String, String>> faults() {
    return Arbitraries.of(
        Map.entry("\"never closed", "a quote is opened and not closed"),
        Map.entry("\"closed\" early", "text follows a closing quote"),
        Map.entry("1,2,3,4,5,6", "the row has 6 values"));
  }

  @Provide
  Arbitrary<Csv> files() {
    return Arbitraries.of(LineEnd.class)
        .flatMap(end -> filesOf(end, Arbitraries.just(ENDS.get(end))));
  }

  @Provide
  Arbitrary<Csv> mixedFiles() {
    return Arbitraries.of(LineEnd.class)
        .flatMap(end -> filesOf(end, Arbitraries.of("\n", "\r\n", "\r")));
  }

  private static Arbitrary<Csv> filesOf(LineEnd usual, Arbitrary<String> ends) {
    return Combinators.combine(Arbitraries.of(',', ';', '\t'), Arbitraries.integers().between(1, 4))
        .flatAs(
            (delimiter, width) -> {
              Arbitrary<String> record =
                  fields(delimiter, ENDS.get(usual))
                      .list()
                      .ofSize(width)
                      .map(fields -> String.join(delimiter.toString(), fields));
              Arbitrary<String> line = Arbitraries.oneOf(record, record, record.map(row -> ""));
              return joined(Combinators.combine(line, ends).as(String::concat), 12)
                  .map(text -> new Csv(delimiter, width, usual, text));
            });
  }

  private static Arbitrary<String> fields(char delimiter, String end) {
    // The last bytes of these characters are a comma, a quote, CR and LF with the top bit set.
    String lookAlikes = "\u00ac\u00a2\u010d\u010a";
    Arbitrary<String> plain = joined(Arbitraries.of("a", "42", lookAlikes, "long-".repeat(5)), 4);
    Arbitrary<String> inside =
        Arbitraries.of("b", "\"\"", "" + delimiter, end, end + "c" + delimiter, "wide ".repeat(5));
    return Arbitraries.oneOf(
        plain,
        plain,
        joined(inside, 6).map(text -> '"' + text + '"'),
        joined(inside, 2).map(text -> '"' + text + '"'),
        Arbitraries.of("5\" pipe", "6\"", "x\"\"y", "\"\r\"", "\"\n\"", "\"\r\n\""));
  }

  private static Arbitrary<String> joined(Arbitrary<String> pieces, int most) {
    return pieces.list().ofMaxSize(most).map(all -> String.join("", all));
  }
}
