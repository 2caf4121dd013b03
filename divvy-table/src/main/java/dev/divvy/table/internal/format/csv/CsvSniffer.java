package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.ScanState;
import dev.divvy.table.internal.format.text.Syntax;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.spi.DroppableLinesException;
import dev.divvy.table.internal.value.ColumnNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out a file's dialect and header from its first records. It refuses what it would guess. */
final class CsvSniffer {
  private static final int FIRST_LOOK = 32 << 10;

  /** How a file tells Excel its delimiter. */
  private static final Pattern SEP_LINE =
      Pattern.compile("\"?sep=([^\"])\"?\\1*", Pattern.CASE_INSENSITIVE);

  /** A better reading is greater. A table right at the top beats one under supposed titles. */
  private static final Comparator<DialectSample> BY_FIT =
      Comparator.<DialectSample, Boolean>comparing(sample -> sample.fit() >= 0.5)
          .thenComparing(sample -> -sample.titles)
          .thenComparing(DialectSample::fit)
          .thenComparing(DialectSample::width);

  private final TextFile text;
  private final String name;
  private final CsvOptions options;
  private final @Nullable CsvHead model;
  private final byte escape;

  private CsvSniffer(TextFile text, CsvOptions options, @Nullable CsvHead model) {
    this.text = text;
    this.name = text.file().name();
    this.options = options;
    this.model = model;
    Character given = options.escape();
    boolean quotes = options.backslashes() || !Objects.equals(options.quoting(), false);
    if (!quotes && given != null) {
      throw new BadInputException(
          Message.of(
              Option.ESCAPE,
              " is for quotes inside quotes, and ",
              Option.NO_QUOTING,
              " allows none; give one"));
    }
    this.escape =
        !quotes
            ? CsvSyntax.NO_QUOTING
            : given == null || given == CsvSyntax.QUOTE
                ? CsvSyntax.QUOTE
                : CsvOptions.asByte(given, "escape");
  }

  /**
   * Returns null for a file that holds nothing.
   *
   * @param model the first file of the same input, which settles doubts
   */
  static @Nullable CsvHead read(TextFile text, CsvOptions options, @Nullable CsvHead model) {
    return model != null && model.alsoBegins(text)
        ? model
        : new CsvSniffer(text, options, model).read();
  }

  private @Nullable CsvHead read() {
    for (int size = FIRST_LOOK; ; size = (int) Math.min(8L * size, limitAfter(size) + FIRST_LOOK)) {
      byte[] bytes = text.head(size);
      refuseBinary(bytes);
      int start = 0;
      int lines = 0;
      for (;
          lines < Objects.requireNonNullElse(options.skipLines(), 0) && start < bytes.length;
          lines++) {
        start = LineEnd.nextLine(bytes, start, bytes.length);
      }
      Character delimiter = options.statedDelimiter();
      String line =
          new String(
              bytes,
              start,
              LineEnd.next(bytes, start, Math.min(bytes.length, start + 64)) - start,
              ISO_8859_1);
      Matcher hint = SEP_LINE.matcher(line);
      if (hint.matches()) {
        delimiter = delimiter != null ? delimiter : Character.valueOf(hint.group(1).charAt(0));
        start = LineEnd.nextLine(bytes, start, bytes.length);
        lines++;
      }
      DialectSample sample =
          delimiter != null ? sample(bytes, start, delimiter) : bestSample(bytes, start);
      if (!sample.wantsMoreBytes() || (size > Syntax.MAX_LOOK_BYTES && !sample.isEmpty())) {
        return head(bytes, start, lines, sample);
      } else if (size > Syntax.MAX_RECORD_BYTES) {
        throw new BadInputException(
            Message.of(
                name,
                " has no header or row near its top; check the file and ",
                Option.SKIP_LINES));
      }
    }
  }

  /** Only a first record that has not ended yet is followed beyond the usual look. */
  private static int limitAfter(int size) {
    return size > Syntax.MAX_LOOK_BYTES ? Syntax.MAX_RECORD_BYTES : Syntax.MAX_LOOK_BYTES;
  }

  private void refuseBinary(byte[] bytes) {
    String start =
        new String(bytes, 0, LineEnd.next(bytes, 0, Math.min(bytes.length, 256)), ISO_8859_1);
    if (start.startsWith("PK\3\4") || start.startsWith("\320\317\21\340")) {
      throw new BadFileException(
          BadFileException.Kind.CORRUPT_FILE,
          name,
          name + " is a workbook or a zip archive, not text; save or unpack it as CSV");
    } else if (start.startsWith("\3757zXZ")) {
      throw new BadInputException(name + " is xz, which Divvy does not read; unpack it");
    } else if (start.startsWith("Obj\1")) {
      throw new BadInputException(
          Message.of(name, " is Avro, not text; give ", Option.FORMAT.with("avro")));
    } else if (start.startsWith("PAR1\25")) {
      throw new BadInputException(
          Message.of(name, " is Parquet, not text; give ", Option.FORMAT.with("parquet")));
    } else if (start.indexOf(0) >= 0 && !options.isEncodingStated()) {
      throw new BadFileException(
          BadFileException.Kind.CORRUPT_FILE,
          name,
          Message.of(
              name,
              ", line 1: zero bytes, so this is either not text, or UTF-16 without a byte-order mark; give ",
              Option.ENCODING.with("UTF-16LE or UTF-16BE"),
              ", or ",
              Option.ENCODING.with("UTF-8"),
              " if the zeros are data"));
    }
  }

  private char usualDelimiter() {
    return model != null ? (char) model.syntax().delimiter() : options.usualDelimiter();
  }

  private DialectSample sample(byte[] bytes, int start, char delimiter) {
    DialectSample sample =
        new DialectSample(
            bytes, start, text.headIsAll(), CsvOptions.asByte(delimiter, "delimiter"), escape);
    if (options.hasHeader() && !sample.isEmpty()) {
      sample.skipEmptyCells();
      if (options.skipLines() == null) {
        sample.skipTitles(
            options.header() == null
                && (delimiter == usualDelimiter() || options.statedDelimiter() != null),
            this::isModelHeader);
      }
    }
    return sample;
  }

  private boolean isModelHeader(Fields fields) {
    return model != null
        && fields.count() == model.names().size()
        && ColumnNames.without(names(fields), model.names()).isEmpty();
  }

  private List<String> names(Fields fields) {
    return IntStream.range(0, fields.count())
        .mapToObj(i -> fields.looseText(i, text.encoding().inMemory()))
        .toList();
  }

  private DialectSample bestSample(byte[] bytes, int start) {
    DialectSample usual = sample(bytes, start, usualDelimiter());
    if (usual.isEmpty()
        || isModelHeader(usual.fields(usual.first))
        || (!options.hasHeader() && model != null)) {
      return usual;
    }
    List<DialectSample> tables = new ArrayList<>();
    for (char delimiter : CsvSyntax.USUAL_DELIMITERS.toCharArray()) {
      DialectSample sample = delimiter == usual.delimiter ? usual : sample(bytes, start, delimiter);
      if (sample.width() > 1
          && (sample.firstRecord().outcome() == RecordWalker.Outcome.WHOLE
              || sample.delimiter == usual.delimiter)
          && (options.hasHeader() || sample.delimiter == usual.delimiter || sample.fit() >= 0.5)) {
        tables.add(sample);
      }
    }
    tables.sort(BY_FIT.reversed());
    if (tables.isEmpty() || (usual.delimiter == '\t' && usual.width() > 1 && usual.titles == 0)) {
      return usual;
    } else if (tables.size() > 1 && BY_FIT.compare(tables.get(0), tables.get(1)) == 0) {
      throw new BadInputException(
          Message.of(
              name,
              " reads equally well with ",
              describe(tables.get(0)),
              " and with ",
              describe(tables.get(1)),
              " between its fields; say which with ",
              Option.DELIMITER));
    }
    return tables.get(0);
  }

  private static String describe(DialectSample sample) {
    return sample.delimiter == '\t' ? "a tab" : "'" + (char) sample.delimiter + "'";
  }

  private @Nullable CsvHead head(byte[] bytes, int start, int linesAbove, DialectSample sample) {
    if (sample.isEmpty()) {
      // Without a header, empty lines may be the nulls of a single column.
      boolean hasNulls =
          !options.hasHeader()
              && !sample.records.isEmpty()
              && (model == null || model.names().size() == 1);
      return hasNulls
          ? headerless(bytes, start, linesAbove, sample, sample.records.get(0), false)
          : null;
    }
    RecordWalker.Walk first = sample.firstRecord();
    long line = 1L + linesAbove + sample.linesBefore(sample.first);
    check(sample, linesAbove, line);
    Fields fields = sample.fields(sample.first);

    boolean quotesAll = fields.areAllQuoted() && mayQuoteNulls();
    if (!options.hasHeader()) {
      return headerless(bytes, start, linesAbove, sample, first, quotesAll);
    }
    return new CsvHead(
        name,
        syntax(bytes, sample, first, quotesAll, first.fields()),
        text.encoding(),
        text.compression(),
        names(fields),
        IntStream.range(0, fields.count())
            .mapToObj(i -> new String(fields.raw(i), ISO_8859_1))
            .toList(),
        new String(bytes, 0, first.end(), ISO_8859_1),
        line + first.breaks(),
        line - 1,
        options.header() == null && sample.looksHeaderless(),
        options.header() != null || sample.hasTextAboveTypedColumn(),
        quotesAll && sample.showsEmptyStrings(),
        quotesAll && !sample.leavesFieldsUnquoted());
  }

  /** Quotes say nothing about nulls where those have a mark. */
  private boolean mayQuoteNulls() {
    return options.nullText().isEmpty() && !options.backslashes() && escape != CsvSyntax.NO_QUOTING;
  }

  private void check(DialectSample sample, int linesAbove, long line) {
    String place = TextBatch.place(name, line);
    RecordWalker.Walk first = sample.firstRecord();
    if (first.outcome() == RecordWalker.Outcome.TOO_LONG) {
      throw new BadFileException(
          BadFileException.Kind.BAD_RECORD, name, place + ": " + ScanState.TOO_LONG);
    } else if (first.outcome() != RecordWalker.Outcome.WHOLE && options.hasHeader()) {
      throw new DroppableLinesException(
          name,
          Message.of(
              place,
              ": ",
              sample.walker.cause(first, 0),
              ", or skip the line with ",
              Option.SKIP_LINES.with(line)));
    } else if (first.fields() > CsvHead.MAX_COLUMNS) {
      throw new BadInputException(
          Message.of(
              place,
              ": ",
              CsvHead.tooManyColumns(first.fields()),
              "; check the line ends and ",
              Option.DELIMITER));
    } else if (sample.mayHaveOneColumn) {
      throw new DroppableLinesException(
          name,
          Message.of(
              place,
              " does not look like a header, so what stands above it may be a title, or the header of one column;"
                  + " skip a title with ",
              Option.SKIP_LINES.with(line - 1),
              ", or read each line as one value with ",
              Option.DELIMITER.with(sample.delimiter == '\t' ? "','" : "'\\t'")));
    } else if (options.header() == null
        && options.hasHeader()
        && options.skipLines() == null
        && sample.headerFurtherDown().isPresent()) {
      long above = linesAbove + sample.linesBefore(sample.headerFurtherDown().get());
      throw new DroppableLinesException(
          name,
          Message.of(
              place,
              " does not fit the table below it, and line ",
              above + 1,
              " looks like the header;" + " skip the lines above it with ",
              Option.SKIP_LINES.with(above),
              ", or confirm it with ",
              Option.HEADER));
    }
  }

  private CsvHead headerless(
      byte[] bytes,
      int start,
      int linesAbove,
      DialectSample sample,
      RecordWalker.Walk first,
      boolean quotesAll) {
    // The commonest width, so that a short or bad first row does not set it.
    Map<Integer, Integer> widths = new TreeMap<>(Comparator.reverseOrder());
    sample.records.stream()
        .filter(row -> !sample.walker.isBlank(row))
        .forEach(row -> widths.merge(row.fields(), 1, Integer::sum));
    int width =
        Math.max(
            1,
            widths.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(1));
    return new CsvHead(
        name,
        // Writers put "" for a null that is alone on its line, and no header says otherwise.
        syntax(bytes, sample, first, width > 1 ? quotesAll : mayQuoteNulls(), width),
        text.encoding(),
        text.compression(),
        IntStream.range(0, width).mapToObj(i -> "_c" + i).toList(),
        List.of(),
        new String(bytes, 0, start, ISO_8859_1),
        1L + linesAbove,
        linesAbove,
        false,
        false,
        false,
        quotesAll && width > 1);
  }

  private CsvSyntax syntax(
      byte[] bytes, DialectSample sample, RecordWalker.Walk first, boolean quotesAll, int width) {
    if (sample.delimiter == escape) {
      throw new BadInputException("the delimiter and the escape must differ");
    }
    LineEnd lineEnd = LineEnd.between(bytes, first.contentEnd(), first.end());
    return new CsvSyntax(
        sample.delimiter,
        escape,
        options.nullText(),
        lineEnd,
        text.encoding().inMemory(),
        quotesAll,
        options.quoting() != null || options.escape() != null || options.backslashes(),
        width);
  }
}
