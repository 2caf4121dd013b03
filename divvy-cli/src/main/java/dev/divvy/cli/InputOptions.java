package dev.divvy.cli;

import dev.divvy.table.ReadOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.option.Format;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read: the command line's side of {@link ReadOptions}. */
final class InputOptions {
  /** Each data file is one partition here, however large it is. */
  private ReadOptions options = ReadOptions.defaults().splitSize(Long.MAX_VALUE);

  private @Nullable Boolean header;
  private @Nullable Format format;

  @Option(
      names = "--format",
      order = 40,
      paramLabel = "FORMAT",
      description = "csv, tsv, jsonl or parquet (default: by suffix).")
  void format(Format format) {
    this.format = format;
  }

  @Option(
      names = "--union-by-name",
      order = 41,
      description = "Keep all files' columns, with nulls for the missing.")
  void unionByName(boolean union) {
    options = options.unionByName(union);
  }

  @Option(
      names = "--delimiter",
      order = 42,
      paramLabel = "CHAR",
      description = "Between CSV fields (default: found among , ; tab |).")
  void delimiter(String text) {
    options = options.delimiter(character("--delimiter", text));
  }

  @Option(
      names = "--header",
      order = 43,
      description = "The first line of each CSV file is its header.")
  void header(boolean given) {
    setHeader(given);
  }

  @Option(names = "--no-header", order = 44, description = "The CSV files have no header.")
  void noHeader(boolean given) {
    setHeader(!given);
  }

  private void setHeader(boolean present) {
    if (header != null && header != present) {
      throw new UsageException("--header and --no-header contradict each other; give one");
    }
    header = present;
    options = options.header(present);
  }

  @Option(
      names = "--columns",
      order = 45,
      paramLabel = "COL,...",
      description = "Names for CSV files that have no header.")
  void columns(String names) {
    options = options.columns(names.split(",", -1));
  }

  @Option(
      names = "--skip-lines",
      order = 46,
      paramLabel = "N",
      description = "Pass over the first N lines of each CSV file.")
  void skipLines(int lines) {
    options = options.skipLines(lines);
  }

  @Option(
      names = "--escape",
      order = 47,
      paramLabel = "CHAR",
      description = "Escapes a quote inside quotes; Spark's is '\\'.")
  void escape(String text) {
    options = options.escape(character("--escape", text));
  }

  @Option(
      names = "--quote",
      order = 47,
      paramLabel = "CHAR",
      description = "Encloses CSV fields: '\"', or '' for none.")
  void quote(String text) {
    if (!text.isEmpty() && !text.equals("\"")) {
      throw new UsageException("--quote takes '\"', or '' for no quoting, and not " + text);
    }
    options = options.quoting(!text.isEmpty());
  }

  @Option(
      names = "--encoding",
      order = 48,
      paramLabel = "NAME",
      description = "Of text with no byte-order mark (default: UTF-8).")
  void encoding(String name) {
    try {
      options = options.encoding(Charset.forName(name));
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "--encoding " + name + " is unknown; try windows-1252, ISO-8859-1 or UTF-16LE", e);
    }
  }

  @Option(
      names = "--rejects",
      order = 49,
      paramLabel = "FILE",
      description = "Set bad records aside in FILE, and go on.")
  void rejects(String file) {
    options = options.rejects(file);
  }

  @Option(
      names = "--schema",
      order = 50,
      paramLabel = "TYPES",
      description = "Such as 'id long, price decimal(10,2), day date'.")
  void schema(String text) {
    options = options.schema(Schema.parse(text));
  }

  @Option(
      names = "--infer-types",
      order = 51,
      description = "Type each CSV column where no value would lose anything.")
  void inferTypes(boolean infer) {
    options = options.inferTypes(infer);
  }

  @Option(
      names = "--skip-footer",
      order = 46,
      paramLabel = "N",
      description = "Pass over the last N lines of each CSV file.")
  void skipFooter(int lines) {
    options = options.skipFooter(lines);
  }

  @Option(
      names = "--null",
      order = 47,
      paramLabel = "TEXT",
      description = "What CSV holds for a null, such as NULL or NA (default: nothing).")
  void nullText(String text) {
    options = options.nullText(text);
  }

  @Option(
      names = "--backslashes",
      order = 47,
      description = "Read the text format of MySQL and Postgres, with \\N and \\t.")
  void backslashes(boolean enabled) {
    options = options.backslashes(enabled);
  }

  @Option(
      names = "--where",
      order = 36,
      paramLabel = "CONDITION",
      description = "Take only these partition folders, as in 'day < 2024-03-11 and city = Oslo'.")
  void where(String condition) {
    options = options.where(condition);
  }

  @Option(
      names = "--catalog",
      order = 36,
      paramLabel = "URI",
      description = "The Iceberg catalog, REST or JDBC, that knows IN as NAMESPACE.TABLE.")
  void catalog(String uri) {
    options = options.catalog(uri);
  }

  @Option(
      names = "--select",
      order = 37,
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Keep only these columns, in this order.")
  private List<String> selected = new ArrayList<>();

  @Option(
      names = "--drop",
      order = 38,
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Leave these columns out.")
  private List<String> dropped = new ArrayList<>();

  @Option(
      names = "--source-column",
      order = 39,
      paramLabel = "NAME",
      description = "Add a column that names each row's file.")
  void sourceColumn(String name) {
    options = options.sourceColumn(name);
  }

  /** A column that is to be dropped need be in only one of the tables. */
  List<Table> chooseColumns(List<Table> tables) {
    if (selected.isEmpty() && dropped.isEmpty()) {
      return tables;
    }
    List<String> all =
        tables.stream().flatMap(table -> table.schema().names().stream()).distinct().toList();
    dropped.stream()
        .filter(name -> tables.stream().noneMatch(table -> has(table, name)))
        .forEach(name -> ColumnNames.find(all, name));
    return tables.stream()
        .map(table -> selected.isEmpty() ? table : table.select(selected.toArray(String[]::new)))
        .map(
            table ->
                table.drop(
                    dropped.stream().filter(name -> has(table, name)).toArray(String[]::new)))
        .toList();
  }

  private static boolean has(Table table, String column) {
    return ColumnNames.indexOf(table.schema().names(), column) >= 0;
  }

  void requireAllColumns() {
    if (!selected.isEmpty() || !dropped.isEmpty()) {
      throw new UsageException(
          "--in-place loses nothing, so it takes no --select or --drop; write a copy with -o");
    }
  }

  ReadOptions options() {
    return format == null ? options : options.format(format);
  }

  /** Where inputs may differ in format, {@code --format} is for one whose suffix does not say. */
  ReadOptions optionsFor(String input) {
    return Suffix.of(input).isPresent() ? options : options();
  }

  static char character(String option, String text) {
    if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
      return '\t';
    } else if (text.length() != 1) {
      throw new UsageException(option + " takes one character or 'tab', not '" + text + "'");
    }
    return text.charAt(0);
  }

  Table read(GeneralOptions.Session session, List<String> inputs) {
    return prepare(Table.read(session.divvy(), inputs, options()), session);
  }

  Table prepare(Table table, GeneralOptions.Session session) {
    table.estimatedBytes().ifPresent(session.progress()::expect);
    return chooseColumns(List.of(table)).get(0);
  }
}
