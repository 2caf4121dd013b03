package dev.divvy.table.internal.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.format.text.FirstLines;
import dev.divvy.table.internal.format.text.TextFile;
import dev.divvy.table.internal.format.text.TextFiles;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.spi.TargetSchema;
import dev.divvy.table.internal.value.ColumnNames;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Comma-separated values, in whatever dialect the files have. */
public class CsvFormat extends FileFormat {
  private static final int COMPARED_LINES = 5;

  /** The same, where the usual delimiter is a tab. */
  public static final class Tsv extends CsvFormat {
    public Tsv() {
      super("tsv", List.of(".tsv", ".tab"), '\t');
    }
  }

  private final char usualDelimiter;

  public CsvFormat() {
    this("csv", List.of(".csv"), ',');
  }

  private CsvFormat(String name, List<String> suffixes, char usualDelimiter) {
    super(name, suffixes, new Traits(true, false, false, null));
    this.usualDelimiter = usualDelimiter;
  }

  @Override
  public FormatReader reader(ReadRequest request) {
    return new CsvReader(filesOf(request), optionsOf(request.options()), request);
  }

  @Override
  public List<List<InputFile>> bySchema(
      ReadRequest request, BiConsumer<InputFile, BadInputException> damaged) {
    TextFiles files = filesOf(request);
    CsvOptions options = optionsOf(request.options());
    List<List<String>> headers = new ArrayList<>();
    List<List<InputFile>> sets = new ArrayList<>();
    for (int index = 0; index < files.files().size(); index++) {
      try (TextFile text = options.open(files, index)) {
        CsvHead head = CsvSniffer.read(text, options, null);
        List<String> names =
            head == null || head.header().isEmpty() || options.unionByName()
                ? List.of()
                : head.names();
        int set =
            IntStream.range(0, headers.size())
                .filter(
                    i ->
                        names.isEmpty()
                            || headers.get(i).isEmpty()
                            || (names.size() == headers.get(i).size()
                                && ColumnNames.without(names, headers.get(i)).isEmpty()))
                .findFirst()
                .orElse(headers.size());
        if (set == headers.size()) {
          if (head != null
              && !head.isSurelyHeader()
              && headers.stream().anyMatch(other -> mayBeTwoRows(names, other))) {
            throw new BadFileException(
                BadFileException.Kind.SCHEMA_MISMATCH,
                head.file(),
                Message.of(
                    head.file(),
                    " has another first line than the files beside it, so they may have no header; say which with ",
                    Option.NO_HEADER,
                    " or ",
                    Option.HEADER));
          }
          headers.add(names);
          sets.add(new ArrayList<>());
        } else if (headers.get(set).isEmpty()) {
          headers.set(set, names);
        }
        sets.get(set).add(text.file());
      } catch (BadInputException e) {
        damaged.accept(files.files().get(index), e);
      }
    }
    return sets;
  }

  /** Two versions of a header share most of their names, or differ in their number. */
  private static boolean mayBeTwoRows(List<String> a, List<String> b) {
    return a.size() == b.size() && 2 * ColumnNames.without(a, b).size() >= a.size();
  }

  private static TextFiles filesOf(ReadRequest request) {
    Charset encoding =
        Charset.forName(request.options().formatOptions().get("encoding", String.class, "UTF-8"));
    return new TextFiles(request.inputs(), encoding, false, request.rejects());
  }

  private CsvOptions optionsOf(ReadSpec spec) {
    FormatOptions asked = spec.formatOptions();
    List<String> names = asked.has("columns") ? asked.names("columns") : null;
    if (names == null && spec.schema() != null && !asked.get("header", Boolean.class, true)) {
      names = spec.schema().stream().map(TargetSchema::nameOf).toList();
    }
    return new CsvOptions(
        usualDelimiter,
        asked.get("delimiter", Character.class),
        asked.get("header", Boolean.class),
        names,
        asked.get("skipLines", Integer.class),
        asked.get("escape", Character.class),
        asked.get("quoting", Boolean.class),
        asked.get("nullText", String.class, ""),
        asked.get("backslashes", Boolean.class, false),
        asked.get("skipFooter", Integer.class, 0),
        asked.has("encoding"),
        spec.unionByName());
  }

  /** The option for a header is not among them, since formats without one pass over it. */
  @Override
  public List<String> writeOptions() {
    return List.of("excel", "delimiter", "escape");
  }

  @Override
  public FormatWriter writer(WriteRequest request) {
    FormatOptions asked = request.options().formatOptions();
    Precedent old = request.options().precedent();
    CsvReader input =
        (old != null ? old.files() : request.firstInput()) instanceof CsvReader csv ? csv : null;
    if (old != null && input != null) {
      input.requireDialect(asked);
    }
    Character delimiter = asked.get("delimiter", Character.class);
    if (delimiter == null
        && (input == null || input.options().usualDelimiter() != usualDelimiter)) {
      delimiter = usualDelimiter;
    }
    Boolean header = asked.get("header", Boolean.class);
    if (header == null) {
      header =
          input == null
              || input.options().hasHeader()
              || (input.options().names() != null && !request.options().inPlace());
    }
    return CsvWriter.create(
        request.columns().get(),
        input,
        request.keepsColumns() && old == null,
        new CsvWriter.Options(
            delimiter, asked.get("escape", Character.class), header, asked.has("excel")),
        request.compression());
  }

  /** Tries standard quoting, then Spark's, and then none. */
  @Override
  public OptionalLong countRows(InputFile file, boolean hasHeader, Task task) {
    TextFiles files = new TextFiles(List.of(file), UTF_8, false, null);
    for (byte escape : new byte[] {CsvSyntax.QUOTE, '\\', CsvSyntax.NO_QUOTING}) {
      try (TextFile text = files.open(0)) {
        CsvHead head =
            CsvSniffer.read(
                text, CsvOptions.stating(usualDelimiter, null, hasHeader, escape, ""), null);
        return OptionalLong.of(
            head == null
                ? 0
                : TextFiles.count(
                    files.records(
                        Split.whole(0),
                        text,
                        head.top().length(),
                        head.firstLine(),
                        head.syntax(),
                        task)));
      } catch (BadInputException e) {
        // The next dialect may fit.
      }
    }
    return OptionalLong.empty();
  }

  /** It does if it has the same first line, or as many fields. */
  @Override
  public boolean resembles(InputFile file, InputFile model) {
    List<String> lines = FirstLines.of(file, COMPARED_LINES);
    List<String> known = FirstLines.of(model, COMPARED_LINES);
    if (lines.isEmpty() || known.isEmpty() || lines.get(0).indexOf(0) >= 0) {
      return false;
    }
    boolean hasNoSuffix = !file.fileName().contains(".");
    boolean hasOneColumn =
        CsvSyntax.USUAL_DELIMITERS.chars().allMatch(delimiter -> fewest(known, delimiter) == 0);
    return lines.get(0).equals(known.get(0))
        || (hasOneColumn && hasNoSuffix)
        || CsvSyntax.USUAL_DELIMITERS
            .chars()
            .anyMatch(
                delimiter ->
                    fewest(known, delimiter) > 0
                        && (lines.size() > 1 || hasNoSuffix)
                        && fewest(lines, delimiter) == fewest(known, delimiter));
  }

  private static long fewest(List<String> lines, int delimiter) {
    return lines.stream()
        .mapToLong(line -> line.chars().filter(c -> c == delimiter).count())
        .min()
        .orElse(0);
  }
}
