package dev.divvy.table;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.spi.ColumnChoice;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.PartitionFilter;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.RejectLimit;
import dev.divvy.table.option.Format;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How to read files. Everything has a default that is found from the files, or else refused. An
 * instance is immutable: each method returns a changed copy.
 */
public final class ReadOptions implements Cloneable, Serializable {
  private @Nullable String format;
  private FormatOptions formatOptions = FormatOptions.NONE;
  private @Nullable Long splitSize;
  private boolean unionByName;
  private @Nullable String where;
  private @Nullable String catalog;
  private @Nullable ZoneId timeZone;
  private @Nullable String sourceColumn;
  private @Nullable String rejects;
  private @Nullable RejectLimit maxRejects;
  private boolean decimalComma;
  private @Nullable Schema schema;
  private boolean inferTypes;

  private ReadOptions() {}

  public static ReadOptions defaults() {
    return new ReadOptions();
  }

  /** The format, for files whose suffix does not say, and for standard input. */
  public ReadOptions format(Format format) {
    return format(format.toString());
  }

  /** The same for the name of any installed format, such as {@code parquet}. */
  public ReadOptions format(String name) {
    String known = FileFormats.named(name).toString();
    return with(copy -> copy.format = known);
  }

  /** The size of the partitions into which a large file is split. The default is the engine's. */
  public ReadOptions splitSize(long bytes) {
    if (bytes < 1) {
      throw new BadInputException("the split size must be at least 1 byte, not " + bytes);
    }
    return with(copy -> copy.splitSize = bytes);
  }

  /** Takes the columns of all files, and fills those that a file lacks with nulls. */
  public ReadOptions unionByName(boolean union) {
    return with(copy -> copy.unionByName = union);
  }

  /** What separates CSV fields. By default it is found among comma, semicolon, tab and bar. */
  public ReadOptions delimiter(char delimiter) {
    return with("delimiter", delimiter);
  }

  /** Whether CSV files start with a header. */
  public ReadOptions header(boolean header) {
    return with("header", header);
  }

  /** Names for CSV files that have no header. With {@code header(true)}, they replace its names. */
  public ReadOptions columns(String... names) {
    return with("columns", List.of(names));
  }

  /** How many lines to pass over at the top of each CSV file. */
  public ReadOptions skipLines(int lines) {
    if (lines < 0) {
      throw new BadInputException("the number of lines to skip must be 0 or more, not " + lines);
    }
    return with("skipLines", lines);
  }

  /** What escapes a quote inside quotes. Spark writes a backslash. */
  public ReadOptions escape(char escape) {
    return with("escape", escape);
  }

  /**
   * Whether double quotes enclose CSV fields, or are only text. By default they do, but a file that
   * is also a table in another dialect is refused until this is said.
   */
  public ReadOptions quoting(boolean enabled) {
    return with("quoting", enabled);
  }

  /** How many lines to pass over at the end of each CSV file. Blank ones do not count. */
  public ReadOptions skipFooter(int lines) {
    if (lines < 0) {
      throw new BadInputException("the number of lines to skip must be 0 or more, not " + lines);
    }
    return with("skipFooter", lines);
  }

  /**
   * What a CSV field without quotes holds for a null, such as {@code NULL}. An empty field is then
   * an empty string.
   */
  public ReadOptions nullText(String text) {
    return with("nullText", text);
  }

  /**
   * Whether the files are text as MySQL and Postgres export it, where a backslash escapes the next
   * character and marks a null.
   */
  public ReadOptions backslashes(boolean enabled) {
    return with("backslashes", enabled);
  }

  /**
   * Reads only the partition folders whose keys meet a condition such as {@code day < 2024-03-11
   * and country = DE}. Others are not even listed.
   */
  public ReadOptions where(String condition) {
    PartitionFilter.parse(condition, ZoneOffset.UTC); // So that a bad one is refused at once.
    return with(copy -> copy.where = condition);
  }

  /**
   * The Iceberg catalog that knows the inputs named {@code NAMESPACE.TABLE}: a REST catalog's URL,
   * or a JDBC one.
   */
  public ReadOptions catalog(String uri) {
    return with(copy -> copy.catalog = uri);
  }

  /**
   * The time zone of timestamps that name none: in text, in {@link #where}, and in the partitions
   * of a Delta table. Days and hours of derived keys begin in it too, unless {@link
   * TableWriter#timeZone} gives another. The default is UTC.
   */
  public ReadOptions timeZone(ZoneId zone) {
    return with(copy -> copy.timeZone = zone);
  }

  /** Adds a last column of this name, which holds the path of each row's file below its input. */
  public ReadOptions sourceColumn(String name) {
    return with(copy -> copy.sourceColumn = name);
  }

  /** The encoding of files that have no byte-order mark. The default is UTF-8. */
  public ReadOptions encoding(Charset encoding) {
    return with("encoding", encoding.name());
  }

  /**
   * Sets the records that would fail a write aside instead of refusing them. Writing the table also
   * writes this file. A write still fails if all records are bad, or more than both 100 and 10%.
   */
  public ReadOptions rejects(String file) {
    return with(copy -> copy.rejects = file);
  }

  /** Another limit for {@link #rejects}: a number of records such as {@code 500}, or {@code 2%}. */
  public ReadOptions maxRejects(String limit) {
    RejectLimit parsed = RejectLimit.parse(limit);
    return with(copy -> copy.maxRejects = parsed);
  }

  /**
   * Types for the columns that it names, and for fields such as {@code p.ms}. A value that would
   * change is refused, and what the input lacks is added as null. For CSV with {@code
   * header(false)} and no {@link #columns}, it also names the columns.
   */
  public ReadOptions schema(Schema types) {
    return with(copy -> copy.schema = types);
  }

  /** Gives a type to each column of CSV where no value would lose anything. */
  public ReadOptions inferTypes(boolean infer) {
    return with(copy -> copy.inferTypes = infer);
  }

  /** Whether the numbers of CSV are written as {@code 10,50} and {@code 1.234,5}. */
  public ReadOptions decimalComma(boolean comma) {
    return with(copy -> copy.decimalComma = comma);
  }

  ReadSpec toSpec() {
    if (maxRejects != null && rejects == null) {
      throw new BadInputException(
          Message.of(
              Option.MAX_REJECTS,
              " limits the records that are set aside; name their file with ",
              Option.REJECTS));
    }
    return new ReadSpec(
        format,
        unionByName,
        formatOptions,
        where == null
            ? null
            : PartitionFilter.parse(where, timeZone == null ? ZoneOffset.UTC : timeZone),
        catalog,
        timeZone,
        sourceColumn,
        rejects,
        maxRejects == null ? RejectLimit.DEFAULT : maxRejects,
        decimalComma,
        schema == null ? null : schema.columns(),
        inferTypes,
        ColumnChoice.ALL,
        null);
  }

  long splitSizeOr(long otherwise) {
    return splitSize == null ? otherwise : splitSize;
  }

  private ReadOptions with(String formatOption, Object value) {
    return with(copy -> copy.formatOptions = formatOptions.with(formatOption, value));
  }

  private ReadOptions with(Consumer<ReadOptions> change) {
    try {
      ReadOptions copy = (ReadOptions) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}
