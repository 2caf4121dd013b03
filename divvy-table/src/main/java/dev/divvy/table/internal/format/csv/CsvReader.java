package dev.divvy.table.internal.format.csv;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.format.text.SplitFinder;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.format.text.TextFiles;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.Transcoding;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.option.Compression;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads CSV files under the first one's header. Each file is scanned in its own dialect, and one
 * whose columns stand in another order is aligned by name.
 */
final class CsvReader
    implements FormatReader, FormatReader.Joined, FormatReader.Text, FormatReader.Splits {
  private static final int MAX_TASKS = 64;

  private final TextFiles files;
  private final CsvOptions options;

  /** The first file that holds anything. */
  private final @Nullable CsvHead first;

  /** The names by which files are aligned, which the user may have replaced in {@link #columns}. */
  private final List<String> names = new ArrayList<>();

  private final List<Column> columns;

  /** The names in {@link #names} that the user has declared, and those that no file has. */
  private final List<String> declared = new ArrayList<>();

  private final List<String> absent;
  private final ColumnChoice choice;

  /** The names of all files of a dataset. */
  private record Common(List<String> names) implements Serializable {}

  /** What a search of the files has found, if one was needed. */
  private final EmptyFields emptyFields;

  /**
   * Reads the top of the first file, or of every file for a union by name, or until it has met the
   * columns that the user has named. Where every field seems to be in quotes, it has to read on to
   * learn what {@code ""} means.
   */
  CsvReader(TextFiles files, CsvOptions options, FileFormat.ReadRequest request) {
    this.files = files;
    this.options = options;
    this.choice = request.options().choice();
    if (request.options().commonSchema() instanceof Common common) {
      names.addAll(common.names());
    }
    List<String> given = options.names();
    List<String> sought = new ArrayList<>();
    if (given == null && options.hasHeader()) {
      sought.addAll(TargetSchema.of(request, List.of(), false).absent());
      sought.addAll(ColumnNames.without(choice.dropped(), sought));
    }
    CsvHead found = null;
    for (int i = 0;
        i < files.files().size() && (found == null || options.unionByName() || !sought.isEmpty());
        i++) {
      try (TextFile text = options.open(files, i)) {
        CsvHead head = CsvSniffer.read(text, options, found);
        if (head != null) {
          if (head.looksHeaderless() && (found == null || !head.names().equals(found.names()))) {
            throw mayLackHeader(head);
          }
          List<String> added = new ArrayList<>(ColumnNames.without(head.names(), names));
          if (found != null && !options.unionByName()) {
            added.removeAll(ColumnNames.without(added, sought));
          }
          found = found == null ? head : found;
          names.addAll(added);
          sought.retainAll(ColumnNames.without(sought, CsvHead.withUnnamedNumbered(names)));
        }
      }
    }
    this.emptyFields =
        found != null && found.mayQuoteNulls()
            ? emptyFields(found, request.runner())
            : EmptyFields.NONE;
    this.first = found != null && emptyFields.hasBoth() ? found.withoutQuotedNulls() : found;
    if (given != null && found != null && given.size() != names.size()) {
      throw new BadInputException(
          Message.of(
              Option.COLUMNS,
              " gives ",
              Amounts.count(given.size(), "name"),
              ", but ",
              found.file(),
              " has ",
              Amounts.count(names.size(), "column")));
    }
    List<Column> own =
        (given != null ? given : CsvHead.withUnnamedNumbered(names))
            .stream().map(name -> new Column(name, Type.STRING)).toList();
    TargetSchema target = TargetSchema.of(request, List.of(own), false);
    this.absent = target.absent().stream().distinct().toList();
    this.columns =
        Stream.concat(own.stream(), absent.stream().map(name -> new Column(name, Type.STRING)))
            .toList();
    names.addAll(absent);
    for (int i = 0; i < names.size(); i++) {
      if (target.touches(columns.get(i).name()) && (given == null || i >= own.size())) {
        declared.add(names.get(i));
      }
    }
  }

  @Override
  public List<String> absent() {
    return absent;
  }

  @Override
  public Serializable commonSchema() {
    return new Common(List.copyOf(names.subList(0, names.size() - absent.size())));
  }

  @Override
  public List<InputFile> filesUnlikeDeclared() {
    return filesWhose(own -> !ColumnNames.without(declared, own).isEmpty());
  }

  @Override
  public List<InputFile> filesUnlikeTable() {
    return filesWhose(own -> ColumnNames.differenceInOrder(own, names).isPresent());
  }

  private List<InputFile> filesWhose(Predicate<List<String>> header) {
    List<InputFile> found = new ArrayList<>();
    for (int index = 0; index < files.files().size(); index++) {
      try (TextFile text = options.open(files, index)) {
        CsvHead head = CsvSniffer.read(text, options, first);
        if (head != null && header.test(head.names())) {
          found.add(text.file());
        }
      }
    }
    return found;
  }

  private static BadInputException mayLackHeader(CsvHead head) {
    return new BadFileException(
        BadFileException.Kind.BAD_RECORD,
        head.file(),
        Message.of(
            TextBatch.place(head.file(), head.skippedLines() + 1),
            " looks like a row, with values like those below it;" + " say whether it is one with ",
            Option.NO_HEADER,
            ", or the header with ",
            Option.HEADER));
  }

  private EmptyFields emptyFields(CsvHead model, Runner runner) {
    TextFiles all = files;
    CsvOptions asked = options;
    int count = all.files().size();
    int tasks = Math.min(count, MAX_TASKS);
    Action<RowRef, EmptyFields> looking =
        (part, none, task) -> {
          EmptyFields found = EmptyFields.NONE;
          for (int index = part; index < count && !found.hasBoth(); index += tasks) {
            found = found.in(all, index, text -> CsvSniffer.read(text, asked, model), task);
          }
          return found;
        };
    try (Job job = runner.startJob("look for nulls").withoutAdvice()) {
      return job.run("look for nulls", Plan.empty("files", tasks), looking).stream()
          .reduce(EmptyFields.NONE, EmptyFields::plus);
    }
  }

  @Override
  public List<Column> knownColumns() {
    return columns;
  }

  @Override
  public void requireTextNames() {
    for (int i = 0; first != null && options.names() == null && i < first.header().size(); i++) {
      byte[] name = first.headerField(i);
      if (Transcoding.decode(name, 0, name.length, first.syntax().charset()) == null) {
        throw first.headerIsNoText();
      }
    }
  }

  @Override
  public Compression compression() {
    return first == null ? Suffix.compressionOf(files.files().get(0).name()) : first.compression();
  }

  /** The first file's top, whose dialect an output takes. */
  @Nullable CsvHead first() {
    return first;
  }

  /**
   * Whether the files have one column, and their lines mean the same in an output that begins like
   * the first file. They can then be copied as they are.
   */
  boolean hasLinesOfOneColumn(boolean underHeader) {
    if (first == null || columns.size() != 1 || underHeader != options.hasHeader()) {
      return false;
    } else if (!underHeader) {
      return first.syntax().quotesAll() || first.syntax().escape() == CsvSyntax.NO_QUOTING;
    }
    for (int index = 1; index < files.files().size(); index++) {
      try (TextFile text = options.open(files, index)) {
        CsvHead head = CsvSniffer.read(text, options, first);
        if (head != null && head.syntax().quotesAll() != first.syntax().quotesAll()) {
          return false;
        }
      }
    }
    return first.syntax().nullText().isEmpty();
  }

  CsvOptions options() {
    return options;
  }

  /** Refuses the options of a writer that would make files in another dialect than these. */
  void requireDialect(FormatOptions asked) {
    if (first == null) {
      return;
    }
    char delimiter = (char) first.syntax().delimiter();
    char escape = (char) first.syntax().escape();
    boolean hasHeader = options.hasHeader();
    String own =
        asked.get("delimiter", Character.class, delimiter) != delimiter
            ? "the delimiter '" + delimiter + "'"
            : asked.get("escape", Character.class, escape) != escape
                ? "another escape"
                : asked.get("header", Boolean.class, hasHeader) != hasHeader
                    ? (hasHeader ? "a header" : "no header")
                    : null;
    if (own != null) {
      throw new BadInputException(
          first.file()
              + " has "
              + own
              + ", and new files must be like it; leave that option out, or choose another output");
    }
  }

  @Override
  public boolean isHeaderCertain() {
    return first != null && options.hasHeader() && first.isSurelyHeader();
  }

  @Override
  public List<String> header() {
    return options.hasHeader() ? ColumnNames.of(columns) : List.of();
  }

  @Override
  public Map<Integer, List<Split>> split(List<Integer> large, long bytes, Runner runner) {
    return SplitFinder.splitAll(large, this::splitFinderOf, bytes, runner);
  }

  private Optional<SplitFinder> splitFinderOf(int index) {
    try (TextFile text = options.open(files, index)) {
      CsvHead head = CsvSniffer.read(text, options, first);
      return head == null || isJudgedAlone(head)
          ? Optional.empty()
          : SplitFinder.of(files, index, text, head.top().length(), head.syntax());
    }
  }

  /**
   * Whether a file quotes every field among others that do not. Reading it then begins with a
   * search of all of it.
   */
  private boolean isJudgedAlone(CsvHead head) {
    return head.mayQuoteNulls()
        && first != null
        && !first.mayQuoteNulls()
        && !emptyFields.hasBoth();
  }

  @Override
  public Cursor<Block<RowRef>> read(Split split, Task task) {
    int index = split.file();
    TextFile text = options.open(files, index);
    try {
      CsvHead head = headOf(index, text, task);
      String name = text.file().name();
      if (options.skipFooter() > 0) {
        task.note(
            index,
            new Finding(
                Finding.Kind.SKIPPED_LINES,
                name + ": skipped " + Amounts.count(options.skipFooter(), "line") + " at the end"));
      }
      if (options.backslashes()) {
        task.note(
            index,
            new Finding(
                Finding.Kind.RE_ENCODED,
                name + ": backslashes became standard quoting; the values are the same"));
      }
      if (head == null) {
        if (Objects.requireNonNullElse(options.skipLines(), 0) > 0 && text.head(1).length > 0) {
          task.note(
              index,
              new Finding(
                  Finding.Kind.SKIPPED_LINES,
                  Message.of(name, ": ", Option.SKIP_LINES, " skipped all of it")));
        }
        text.close();
        return Cursor.empty();
      } else if (first == null) {
        throw text.file().changed();
      } else if (head.skippedLines() > 0) {
        task.note(
            index,
            new Finding(
                Finding.Kind.SKIPPED_LINES,
                name
                    + ": skipped "
                    + Amounts.count(head.skippedLines(), "line")
                    + " at the top: '"
                    + head.firstSkipped()
                    + "'"));
      }
      if (!head.encoding().charset().equals(first.encoding().charset())) {
        task.note(
            index,
            new Finding(
                Finding.Kind.RE_ENCODED,
                name
                    + " is "
                    + head.encoding().charset()
                    + ", and "
                    + first.file()
                    + " is "
                    + first.encoding().charset()));
      }
      Projection alignment = alignment(head, first, name);
      CsvSyntax syntax =
          alignment == null ? head.syntax().withWidth(columns.size()) : head.syntax();
      boolean isSearchOpen =
          text.file().isStream()
              && syntax.quotesAll()
              && (first.mayQuoteNulls() || isJudgedAlone(head));
      Cursor<Block<RowRef>> blocks =
          files.records(split, text, head.top().length(), head.firstLine(), syntax, task);
      if (isSearchOpen) {
        blocks = emptyFields.watching(blocks, head.syntax(), name);
      }
      if (alignment == null) {
        return blocks;
      }
      task.note(
          index,
          new Finding(
              Finding.Kind.RE_ENCODED,
              name + ": its columns were aligned by name; the values are the same"));
      return alignment.apply(blocks, task);
    } catch (RuntimeException e) {
      text.close();
      throw e;
    }
  }

  private @Nullable CsvHead headOf(int index, TextFile text, Task task) {
    CsvHead head = CsvSniffer.read(text, options, first);
    if (head == null || first == null || !head.syntax().quotesAll()) {
      return head;
    }

    return searchFor(head, index, task).hasBoth() ? head.withoutQuotedNulls() : head;
  }

  private EmptyFields searchFor(CsvHead head, int index, Task task) {
    return isJudgedAlone(head)
        ? EmptyFields.NONE.in(files, index, same -> head, task)
        : emptyFields;
  }

  /** Returns null where a file's columns are already the table's. */
  private @Nullable Projection alignment(CsvHead head, CsvHead model, String name) {
    if (head.names().equals(names)
        || (head.header().isEmpty() && !options.unionByName() && absent.isEmpty())) {
      return null;
    }
    int[] sources = ColumnNames.align(names, head.names());
    List<String> theirs = thatMustAgree(head.names());
    List<String> ours = thatMustAgree(names);
    if (!ColumnNames.without(theirs, ours).isEmpty()
        || (!options.unionByName() && !ColumnNames.without(ours, theirs).isEmpty())) {
      throw new BadFileException(
          BadFileException.Kind.SCHEMA_MISMATCH,
          name,
          Message.of(
              name,
              " has other columns than ",
              model.file(),
              ": ",
              ColumnNames.difference(theirs, ours),
              "\ngive ",
              Option.UNION_BY_NAME,
              " to keep them all, or ",
              Option.NO_HEADER,
              " if the files have no header"));
    }
    Projection projection = Projection.of(columns, sources);
    if (projection.keepsAll(head.names().size())) {
      return null;
    } else if (head.looksHeaderless()) {
      throw mayLackHeader(head);
    }
    return projection;
  }

  /** Files need not agree on a column that is declared, or left out. */
  private List<String> thatMustAgree(List<String> all) {
    boolean isNamedByHeader = options.names() == null && options.hasHeader();
    return ColumnNames.without(all, declared).stream()
        .filter(name -> !(isNamedByHeader && !name.isBlank() && choice.leavesOut(name, all)))
        .toList();
  }
}
