package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The first records of a file as one delimiter would read them, and where its table begins. */
final class DialectSample {
  private static final int MAX_RECORDS = 100;
  private static final int MAX_TITLES = 5;

  /** Empty lines do not count as records, but they take memory too. */
  private static final int MAX_LINES = 100_000;

  private static final Pattern NUMBER =
      Pattern.compile("[+-]?\\$?(\\d[\\d,]*\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?%?");
  private static final Pattern DATE =
      Pattern.compile("\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4}([T ]\\d{1,2}:\\d\\d.{0,24})?");

  private static final Pattern TIME = Pattern.compile("\\d{1,2}:\\d\\d(:[\\d.]+)?");
  private static final Pattern ID =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|[\\w.+-]+@[\\w-]+\\.[\\w.-]+|https?://\\S+");
  private static final Pattern USUAL_NAME =
      Pattern.compile(
          "(?i)(^|[ _])(id|name|code|type|status|date|description|category|e-?mail|address|country)$|^city$");
  private static final Pattern LOWER_CASE_NAME = Pattern.compile("[a-z][a-z\\d_]*");
  private static final Pattern CAPITAL = Pattern.compile("^[A-Z]");
  private static final Set<String> MISSING =
      Set.of(
          "null", "\\n", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "nil", "-", "?", ".");

  private enum Cell {
    EMPTY,
    /** What some writer puts for a null. */
    MISSING,
    NUMBER,
    DATE,
    TIME,
    BOOLEAN,
    ID,
    TEXT
  }

  final byte delimiter;
  final RecordWalker walker;

  /** Records from the start on, empty ones too. */
  final List<RecordWalker.Walk> records = new ArrayList<>();

  /** The header, or the first row if there is none. It is past the end in a file with neither. */
  int first;

  int titles;

  /** Whether the first title could as well be the header of a single column. */
  boolean mayHaveOneColumn;

  private final byte[] bytes;
  private final byte escape;
  private boolean ranOut;

  DialectSample(byte[] bytes, int start, boolean atEnd, byte delimiter, byte escape) {
    this.bytes = bytes;
    this.delimiter = delimiter;
    this.escape = escape;
    this.walker = new RecordWalker(delimiter, escape, bytes, bytes.length, atEnd);
    ranOut = !atEnd;
    for (int at = start, filled = 0; at < bytes.length; ) {
      RecordWalker.Walk record = walker.walk(at);
      if (record.outcome() == RecordWalker.Outcome.UNFINISHED) {
        break;
      }
      records.add(record);
      at = record.end();
      filled += walker.isBlank(record) ? 0 : 1;
      if (filled == MAX_RECORDS || record.outcome() == RecordWalker.Outcome.TOO_LONG) {
        ranOut = false;
        break;
      } else if (records.size() == MAX_LINES) {
        ranOut = true;
        break;
      }
    }
    while (first < records.size() && walker.isBlank(records.get(first))) {
      first++;
    }
  }

  /** Whether the bytes ended before enough records were seen. */
  boolean wantsMoreBytes() {
    return ranOut && records.size() - first < MAX_TITLES + 3;
  }

  boolean isEmpty() {
    return first == records.size();
  }

  RecordWalker.Walk firstRecord() {
    return records.get(first);
  }

  int width() {
    return isEmpty() ? 0 : firstRecord().fields();
  }

  Fields fields(int record) {
    RecordWalker.Walk walk = records.get(record);
    return new Fields(delimiter, escape, "", walk.fields())
        .split(bytes, walk.start(), walk.contentEnd());
  }

  /** The share of the rows that are as wide as the first record. */
  double fit() {
    return fit(first);
  }

  private double fit(int header) {
    List<Integer> rows = rowsAfter(header);
    int width = records.get(header).fields();
    long fitting =
        rows.stream()
            .map(records::get)
            .filter(row -> row.fields() >= width && row.reach() <= width)
            .count();
    return rows.isEmpty() ? 1 : (double) fitting / rows.size();
  }

  private List<Integer> rowsAfter(int header) {
    return IntStream.range(header + 1, records.size())
        .filter(i -> !walker.isBlank(records.get(i)))
        .boxed()
        .toList();
  }

  /** Passes over lines of nothing but delimiters, which is how a spreadsheet saves an empty row. */
  void skipEmptyCells() {
    int next = first;
    while (next < records.size()
        && (records.get(next).filled() == 0 || walker.isBlank(records.get(next)))) {
      next++;
    }
    first = next < records.size() ? next : first;
  }

  /**
   * Passes over titles: lines of one cell above a wider table. A column whose values happen to hold
   * the delimiter looks much the same, and so does a header with unnamed columns. So unless the
   * case is plain, a title needs something to speak for it: a space in it, an empty line after it,
   * or a header of text over numbers below it.
   *
   * @param trusting whether a plain case needs nothing more
   * @param isExpected recognises the header that the other files have
   */
  void skipTitles(boolean trusting, Predicate<Fields> isExpected) {
    int header = first;
    int count = 0;
    boolean setOff = false;
    boolean padded = false;
    boolean plain = true;
    for (; header < records.size() && records.get(header).filled() <= 1; header++) {
      RecordWalker.Walk line = records.get(header);
      if (line.outcome() != RecordWalker.Outcome.WHOLE) {
        return;
      }
      boolean isTitle = line.filled() == 1 && !walker.isBlank(line);
      count += isTitle ? 1 : 0;
      padded |= isTitle && line.fields() > 1;
      String cell = isTitle ? fields(header).looseText(line.reach() - 1, ISO_8859_1).strip() : "";
      setOff = !isTitle || cell.contains(" ");
      plain &=
          !isTitle
              || (line.reach() == 1
                  && cell.chars().noneMatch(c -> CsvSyntax.USUAL_DELIMITERS.indexOf(c) >= 0));
    }
    if (count == 0
        || count > MAX_TITLES
        || header == records.size()
        || isExpected.test(fields(first))) {
      return;
    }
    if (header == first + 1 && firstRecord().reach() > 1 && isTyped(kinds(header).get(0))) {
      return; // The header of an unnamed index and one column, as pandas writes it.
    }
    boolean allText = kinds(header).stream().noneMatch(DialectSample::isTyped);
    boolean convincing = setOff || headsTypedColumns(header);
    boolean plausible =
        convincing
            || (trusting
                && plain
                && count == 1
                && (!padded || (allText && records.get(header).fields() > 2)));
    boolean enough = rowsAfter(header).size() >= count || (setOff && allText);
    if (isExpected.test(fields(header)) || (plausible && enough && fit(header) >= 0.5)) {
      mayHaveOneColumn =
          !isExpected.test(fields(header))
              && !(padded && records.get(header).fields() > 2)
              && !looksLikeHeader(header);
      first = header;
      titles = count;
    }
  }

  /**
   * Whether a record has words above numbers or dates, or else reads like names of columns: some
   * are common ones, or all are in lower case above values that are not.
   */
  private boolean looksLikeHeader(int record) {
    if (headsTypedColumns(record)) {
      return true;
    }
    List<String> cells = texts(record);
    List<Integer> rows = rowsAfter(record);
    boolean areUsual =
        2 * cells.stream().filter(USUAL_NAME.asPredicate()).count() >= cells.size()
            && cells.stream().noneMatch(cell -> cell.startsWith(" "));
    boolean standOut =
        cells.stream().allMatch(LOWER_CASE_NAME.asMatchPredicate())
            && rows.size() > 1
            && rows.stream().allMatch(row -> texts(row).stream().anyMatch(CAPITAL.asPredicate()));
    return kinds(record).stream().allMatch(Cell.TEXT::equals) && (areUsual || standOut);
  }

  private List<String> texts(int record) {
    Fields fields = fields(record);
    return IntStream.range(0, Math.min(fields.count(), CsvHead.MAX_COLUMNS))
        .mapToObj(i -> new String(fields.value(i), ISO_8859_1))
        .toList();
  }

  /** Whether the first record has, in a column of numbers or dates, something else. */
  boolean hasTextAboveTypedColumn() {
    List<Cell> top = kinds(first);
    List<Cell> columns = rowsAfter(first).isEmpty() ? top : columnKinds(first);
    return IntStream.range(0, top.size())
        .anyMatch(
            i ->
                top.get(i) != Cell.MISSING
                    && top.get(i) != Cell.EMPTY
                    && isTyped(columns.get(i))
                    && top.get(i) != columns.get(i));
  }

  /**
   * Whether the first record could be a row: it has a number or a date where its column mostly
   * does, or a word that its column has again, and no text where its column never does.
   */
  boolean looksHeaderless() {
    if (hasTextAboveTypedColumn()) {
      return false;
    }
    List<Cell> top = kinds(first);
    List<Integer> rows = rowsAfter(first);
    List<Cell> columns = rows.isEmpty() ? top : columnKinds(first);
    List<List<Cell>> cells = rows.stream().map(this::kinds).toList();
    boolean fitsOne = false;
    for (int i = 0; i < top.size(); i++) {
      int column = i;
      Cell cell = top.get(i);
      if (cell == Cell.MISSING || cell == Cell.EMPTY) {
        fitsOne |= cell == Cell.MISSING && isTyped(columns.get(i));
      } else if (isTyped(cell)) {
        fitsOne |=
            cell == columns.get(i)
                || columns.get(i) == Cell.EMPTY
                || 2
                        * cells.stream()
                            .filter(row -> column < row.size() && row.get(column) == cell)
                            .count()
                    >= cells.size();
      }
    }
    return fitsOne || rows.stream().anyMatch(this::repeatsPartOfFirst);
  }

  /** A header that was joined into the middle of a file repeats all of it. */
  private boolean repeatsPartOfFirst(int row) {
    Fields top = fields(first);
    Fields other = fields(row);
    long named = IntStream.range(0, top.count()).filter(i -> top.value(i).length > 0).count();
    long same =
        IntStream.range(0, Math.min(top.count(), other.count()))
            .filter(i -> top.value(i).length > 1 && Arrays.equals(top.value(i), other.value(i)))
            .count();
    return same > 0
        && same < named
        && !Arrays.equals(
            bytes,
            firstRecord().start(),
            firstRecord().contentEnd(),
            bytes,
            records.get(row).start(),
            records.get(row).contentEnd());
  }

  /**
   * Whether every row has a value that is not in quotes. Of a single column, one such row is
   * enough.
   */
  boolean leavesFieldsUnquoted() {
    List<Integer> rows = rowsAfter(first);
    long unquoted =
        rows.stream()
            .map(this::fields)
            .filter(
                row ->
                    IntStream.range(0, row.count())
                        .anyMatch(i -> !row.isQuoted(i) && !row.isNull(i, false)))
            .count();
    return unquoted > 0 && (unquoted == rows.size() || width() == 1);
  }

  /**
   * Whether a row has a {@code ""} that is no null, even under a header that quotes every field.
   */
  boolean showsEmptyStrings() {
    return rowsAfter(first).stream().anyMatch(row -> fields(row).hasEmptyString(true));
  }

  /**
   * Where the first record is wider than all others, or less filled: a later one that looks like
   * the header.
   */
  Optional<Integer> headerFurtherDown() {
    boolean tooWide = fit() == 0;
    return rowsAfter(first).stream()
        .limit(tooWide || firstRecord().reach() < width() ? MAX_TITLES : 0)
        .filter(
            row ->
                (tooWide || records.get(row).reach() == width())
                    && headsTypedColumns(row)
                    && fit(row) == 1)
        .findFirst();
  }

  long linesBefore(int record) {
    return records.subList(0, record).stream().mapToLong(RecordWalker.Walk::breaks).sum();
  }

  private boolean headsTypedColumns(int header) {
    List<Cell> top = kinds(header);
    List<Cell> columns = columnKinds(header);
    return top.stream().noneMatch(DialectSample::isTyped)
        && IntStream.range(0, top.size())
            .anyMatch(i -> top.get(i) == Cell.TEXT && isTyped(columns.get(i)));
  }

  private static boolean isTyped(Cell cell) {
    return cell != Cell.EMPTY && cell != Cell.MISSING && cell != Cell.TEXT;
  }

  /** For each column below a header, the one kind of cell that it holds, or else text. */
  private List<Cell> columnKinds(int header) {
    List<Cell> columns =
        new ArrayList<>(Collections.nCopies(records.get(header).fields(), Cell.EMPTY));
    for (int row : rowsAfter(header)) {
      List<Cell> cells = kinds(row);
      for (int i = 0; i < Math.min(cells.size(), columns.size()); i++) {
        if (cells.get(i) != Cell.EMPTY
            && cells.get(i) != Cell.MISSING
            && cells.get(i) != columns.get(i)) {
          columns.set(i, columns.get(i) == Cell.EMPTY ? cells.get(i) : Cell.TEXT);
        }
      }
    }
    return columns;
  }

  private List<Cell> kinds(int record) {
    return texts(record).stream().map(text -> kindOf(text.strip())).toList();
  }

  private static Cell kindOf(String text) {
    if (text.isEmpty()) {
      return Cell.EMPTY;
    } else if (text.length() > 64) {
      return Cell.TEXT;
    } else if (text.length() <= 4 && MISSING.contains(text.toLowerCase(Locale.ROOT))) {
      return Cell.MISSING;
    } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Cell.BOOLEAN;
    } else if ((text.length() == 36 || text.contains("@") || text.startsWith("http"))
        && ID.matcher(text).matches()) {
      return Cell.ID;
    } else if (Character.isLetter(text.charAt(0))) {
      return Cell.TEXT;
    }
    return NUMBER.matcher(text).matches()
        ? Cell.NUMBER
        : DATE.matcher(text).matches()
            ? Cell.DATE
            : TIME.matcher(text).matches() ? Cell.TIME : Cell.TEXT;
  }
}
