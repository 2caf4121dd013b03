package dev.divvy.cli;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.value.ColumnNames;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read: the command line's side of {@link ReadOptions}. */
final class InputOptions {
  /** Each data file is one partition here, however large it is. */
  private ReadOptions options = ReadOptions.defaults().splitSize(Long.MAX_VALUE);

  private @Nullable Boolean header;
  private @Nullable String format;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "Read the input as csv, tsv, jsonl, parquet, arrow or avro (default: by the files' suffix).")
  void format(String name) {
    format = FileFormats.named(name).toString();
  }

  @Option(
      names = "--union-by-name",
      description =
          "Join files with different columns: fill missing ones with nulls, and widen types.")
  void unionByName(boolean union) {
    options = options.unionByName(union);
  }

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "The character between fields (default: detected among , ; tab |).")
  void delimiter(String text) {
    options = options.delimiter(character("--delimiter", text));
  }

  @Option(names = "--header", description = "The first line of each CSV file is its header.")
  void header(boolean given) {
    setHeader(given);
  }

  @Option(names = "--no-header", description = "The CSV files have no header.")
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
      paramLabel = "COL,...",
      description = "Name the columns of files that have no header.")
  void columns(String names) {
    options = options.columns(names.split(",", -1));
  }

  @Option(
      names = "--skip-lines",
      paramLabel = "N",
      description = "Skip the first N lines of each CSV file.")
  void skipLines(int lines) {
    options = options.skipLines(lines);
  }

  @Option(
      names = "--escape",
      paramLabel = "CHAR",
      description = "The character that escapes a quote inside quotes; Spark writes '\\'.")
  void escape(String text) {
    options = options.escape(character("--escape", text));
  }

  @Option(
      names = "--quote",
      paramLabel = "CHAR",
      description = "The character that encloses fields: '\"', or '' for none.")
  void quote(String text) {
    if (!text.isEmpty() && !text.equals("\"")) {
      throw new UsageException("--quote takes '\"', or '' for no quoting, and not " + text);
    }
    options = options.quoting(!text.isEmpty());
  }

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of text that has no byte-order mark (default: UTF-8).")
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
      paramLabel = "FILE",
      description = "Write bad records to FILE, and go on with the others.")
  void rejects(String file) {
    options = options.rejects(file);
  }

  @Option(
      names = "--max-rejects",
      paramLabel = "N",
      description = "Fail if more than N records, or N%%, are bad (default: both 100 and 10%%).")
  void maxRejects(String limit) {
    options = options.maxRejects(limit);
  }

  @Option(names = "--decimal-comma", description = "Read numbers such as 10,50 and 1.234,5.")
  void decimalComma(boolean comma) {
    options = options.decimalComma(comma);
  }

  @Option(
      names = "--schema",
      paramLabel = "TYPES",
      description =
          "Give columns and fields these types, as in 'id long, p.ms double, day date(MM/dd/yyyy)'. Absent ones are added as null.")
  void schema(String text) {
    options = options.schema(Schema.parse(text));
  }

  @Option(
      names = "--infer-types",
      description =
          "Give CSV columns the types that their values have, where no value would change.")
  void inferTypes(boolean infer) {
    options = options.inferTypes(infer);
  }

  @Option(
      names = "--skip-footer",
      paramLabel = "N",
      description = "Skip the last N lines of each CSV file.")
  void skipFooter(int lines) {
    options = options.skipFooter(lines);
  }

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "The text that stands for null, such as NULL or NA (default: an empty field).")
  void nullText(String text) {
    options = options.nullText(text);
  }

  @Option(
      names = "--backslashes",
      description = "Read the text format of MySQL and Postgres, with \\N and \\t.")
  void backslashes(boolean enabled) {
    options = options.backslashes(enabled);
  }

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description =
          "Read only the partition folders that match, as in 'day < 2024-03-11 and city = Oslo'.")
  void where(String condition) {
    options = options.where(condition);
  }

  @Option(
      names = "--catalog",
      paramLabel = "URI",
      description = "An Iceberg catalog, REST or JDBC. A table is then named NAMESPACE.TABLE.")
  void catalog(String uri) {
    options = options.catalog(uri);
    catalog = uri;
  }

  private @Nullable String catalog;

  @Nullable String catalog() {
    return catalog;
  }

  /** Whether an input is a table of the catalog. */
  boolean namesTable(String input) {
    return ReadSpec.plain(catalog).isInCatalog(input);
  }

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description =
          "The time zone of day(ts) and its like, and of a Delta table's timestamp partitions, such as Europe/Paris (default: UTC).")
  void timeZone(String name) {
    try {
      options = options.timeZone(ZoneId.of(name));
    } catch (DateTimeException e) {
      throw new UsageException(
          "--time-zone is '" + name + "'; give a zone such as UTC, Europe/Paris or +05:30", e);
    }
  }

  @Option(
      names = "--select",
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Keep only these columns, in this order.")
  private List<String> selected = new ArrayList<>();

  @Option(
      names = "--drop",
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Leave these columns out.")
  private List<String> dropped = new ArrayList<>();

  @Option(
      names = "--source-column",
      paramLabel = "NAME",
      description = "Add a column that names each row's file.")
  void sourceColumn(String name) {
    options = options.sourceColumn(name);
  }

  private Table chooseColumns(Table table) {
    return chooseColumns(table, dropped);
  }

  private Table chooseColumns(Table table, List<String> leftOut) {
    Table rest = leftOut.isEmpty() ? table : table.drop(leftOut.toArray(String[]::new));
    return selected.isEmpty()
        ? rest
        : rest.select(ColumnNames.without(selected, dropped).toArray(String[]::new));
  }

  /** A column that is to be dropped need be in only one of the tables. */
  List<Table> chooseColumns(List<Table> tables) {
    if (selected.isEmpty() && dropped.isEmpty()) {
      return tables;
    }
    List<Table> chosen = new ArrayList<>();
    List<Table> lacking = new ArrayList<>();
    for (Table table : tables) {
      try {
        Table rest = chooseColumns(table, dropped);
        rest.schema();
        chosen.add(rest);
      } catch (BadFileException e) {
        throw e;
      } catch (BadInputException e) {
        lacking.add(table);
        chosen.add(
            chooseColumns(table, dropped.stream().filter(name -> has(table, name)).toList()));
      }
    }
    if (lacking.size() == tables.size()) {
      List<String> all =
          tables.stream().flatMap(table -> table.schema().names().stream()).distinct().toList();
      dropped.stream()
          .filter(name -> tables.stream().noneMatch(table -> has(table, name)))
          .forEach(name -> ColumnNames.find(all, name));
    }
    return chosen;
  }

  private static boolean has(Table table, String column) {
    return ColumnNames.indexOf(table.schema().names(), column) >= 0;
  }

  void requireAllColumns() {
    if (!selected.isEmpty() || !dropped.isEmpty()) {
      throw new UsageException(
          "--in-place never drops a column, so it takes no --select or --drop; write a copy with -o");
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
    return expected(readLazily(session, inputs), session);
  }

  /** For an append, which opens only the files that are new. */
  Table readLazily(GeneralOptions.Session session, List<String> inputs) {
    return chooseColumns(Table.readLazily(session.divvy(), inputs, options()));
  }

  Table prepare(Table table, GeneralOptions.Session session) {
    return expected(chooseColumns(table), session);
  }

  private static Table expected(Table table, GeneralOptions.Session session) {
    table.estimatedBytes().ifPresent(session.progress()::expect);
    return table;
  }
}
