package dev.divvy.table;

import dev.divvy.Target;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.pipe.Pipe;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.SplitWeights;
import dev.divvy.table.internal.spi.AppendSpec;
import dev.divvy.table.internal.spi.CommitSpec;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.NamePattern;
import dev.divvy.table.internal.spi.Output;
import dev.divvy.table.internal.spi.SplitSpec;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.write.AppendWrite;
import dev.divvy.table.internal.write.OutputWrite;
import dev.divvy.table.internal.write.WriteReport;
import dev.divvy.table.option.Append;
import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Format;
import dev.divvy.table.option.Overwrite;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table, all at once or not at all. Set options, and then name the output.
 *
 * <p>An output that ends in a data suffix, such as {@code all.csv} or {@code all.csv.gz}, is one
 * file, and so is {@code -}, which is standard output. Any other is a folder of {@code
 * part-00000.csv} and so on, with one file for each partition that has rows.
 */
public final class TableWriter {
  private static final int MAX_BATCH_ID = 1000;

  private final Lineage rows;
  private Overwrite overwrite = Overwrite.NEVER;
  private @Nullable Append append;
  private @Nullable String batchId;
  private @Nullable Compression compression;
  private FormatOptions formatOptions = FormatOptions.NONE;
  private boolean dryRun;
  private List<String> partitionBy = List.of();
  private ZoneId zone;
  private @Nullable NamePattern names;
  private final Map<String, Double> shares = new LinkedHashMap<>();
  private List<String> splitBy = List.of();
  private boolean flatten;
  private boolean emptyAsNull;
  private @Nullable String catalog;
  private CommitSpec commits = CommitSpec.SAFE;

  TableWriter(Lineage rows) {
    this.rows = rows;
    this.zone = rows.zone();
  }

  /** Whether an output of this name is one file, and not a folder. */
  public static boolean isOneFile(String output) {
    return output.equals(InputFile.STANDARD) || Suffix.of(output).isPresent();
  }

  /**
   * Replaces an output that is a data file or holds nothing but a dataset, or the rows of a table.
   */
  public TableWriter overwrite() {
    return overwrite(Overwrite.SAME_KEYS);
  }

  public TableWriter overwrite(Overwrite mode) {
    overwrite = mode;
    return this;
  }

  /**
   * Adds files to a folder or a table, and makes it if need be. Each input file is loaded once: the
   * table's operations are done on only the files that the folder has not loaded yet, so the same
   * call can be repeated every hour. Rows from a pipe or a program are always added, unless they
   * have a {@link #batchId}.
   *
   * <p>With {@link ReadOptions#rejects}, a damaged file is left out. The others are added, and then
   * a {@link PartialFailureException} names it. {@link Table#readLazily} saves opening the files
   * that were loaded.
   */
  public TableWriter append() {
    return append(Append.NEW);
  }

  public TableWriter append(Append files) {
    append = files;
    return this;
  }

  /**
   * Names the rows of an {@link #append}. If the folder has had an append of this name, nothing is
   * added.
   */
  public TableWriter batchId(String id) {
    if (id.isEmpty() || id.length() > MAX_BATCH_ID) {
      throw new BadInputException(Message.of(Option.BATCH_ID, " takes from 1 to 1,000 characters"));
    }
    batchId = id;
    return this;
  }

  /**
   * Writes one {@code column=value/} folder for each key. The table's last verb then applies inside
   * each folder; without one, each gets the fewest files under 128 MB. A table that was read from
   * partition folders is written to them again, unless it is given other keys or {@link #flatten}.
   *
   * <p>A key may also be derived, as in {@code date=day(ts)} or {@code os=device.os}, which leaves
   * its column in the files. The functions are Iceberg's: {@code year}, {@code month}, {@code day},
   * {@code hour}, {@code bucket(N, c)} and {@code truncate(N, c)}.
   */
  public TableWriter partitionBy(String... columns) {
    partitionBy = List.of(columns);
    return this;
  }

  /**
   * Where the days and hours of derived keys begin. The default is {@link ReadOptions#timeZone}.
   */
  public TableWriter timeZone(ZoneId wanted) {
    zone = wanted;
    return this;
  }

  /**
   * Names the files by a pattern such as <code>{customer}-{n}.csv</code>, in which <code>{n}</code>
   * is a file's number. A key in the name makes no folder, and stays in the rows.
   */
  public TableWriter name(String pattern) {
    names = new NamePattern(pattern);
    return this;
  }

  /**
   * Adds a subfolder that gets a share of each partition's rows, by its weight among all. The
   * shares follow one another, so {@link Table#shuffle} makes them random, and {@link Table#sortBy}
   * ranges.
   */
  public TableWriter split(String subfolder, double weight) {
    if (!subfolder.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}_.-]{0,59}")
        || shares.containsKey(subfolder)) {
      throw new BadInputException(
          "'"
              + subfolder
              + "' cannot name a share; give each a name of its own, of letters and digits, such as train");
    }
    shares.put(subfolder, SplitWeights.checkWeight(weight));
    return this;
  }

  /**
   * Has the {@link #split} keep the rows of each key together. A key's value alone decides its
   * share, so it stays there as data grows, in any format. The shares are then only close to their
   * weights. Without this, the keys of a {@link Table#repartition} just before the write count.
   */
  public TableWriter splitBy(String... keys) {
    splitBy = List.of(keys);
    return this;
  }

  /**
   * The rows of each of Parquet's row groups, or roughly its bytes. Each is built in memory.
   * Smaller ones let queries skip more.
   */
  public TableWriter rowGroupSize(Target size) {
    return with("rowGroupSize", rowGroupGoal(size));
  }

  /**
   * Gives Parquet columns a bloom filter, so that a look-up of one value skips row groups in any
   * order.
   */
  public TableWriter bloomFilter(String... columns) {
    return with("bloomFilter", columns.length == 0 ? null : List.of(columns));
  }

  /** Writes the keys of the input's folders as columns. */
  public TableWriter flatten(boolean wanted) {
    flatten = wanted;
    return this;
  }

  /** Files an empty key under null. No folder can stand for it, so by default it is refused. */
  public TableWriter emptyAsNull(boolean wanted) {
    emptyAsNull = wanted;
    return this;
  }

  /** The default is what the output's suffix says, or else the input's. */
  public TableWriter compression(Compression codec) {
    compression = codec;
    return this;
  }

  /** What separates CSV fields. The default is the input's. */
  public TableWriter delimiter(char character) {
    return with("delimiter", character);
  }

  /**
   * What escapes a quote inside quotes, where {@code '"'} is the standard. The default is the
   * input's.
   */
  public TableWriter escape(char character) {
    return with("escape", character);
  }

  /** Whether CSV files get a header. By default they do, unless the columns have no names. */
  public TableWriter header(boolean wanted) {
    return with("header", wanted);
  }

  /** Writes CSV for a spreadsheet: UTF-8 with a byte-order mark, and formulas made text. */
  public TableWriter excel(boolean wanted) {
    return with("excel", wanted ? true : null);
  }

  /** Reads and checks everything, and says what would be written, but writes nothing. */
  public TableWriter dryRun(boolean wanted) {
    dryRun = wanted;
    return this;
  }

  /**
   * Takes an output of the form {@code NAMESPACE.TABLE} for a table of this Iceberg catalog. The
   * URL is as in {@link ReadOptions#catalog}.
   */
  public TableWriter catalog(String url) {
    catalog = url;
    return this;
  }

  /** As {@link InPlace#conditionalCommits}. */
  public TableWriter conditionalCommits(boolean allWriters) {
    commits = new CommitSpec(allWriters, commits.mayBeNonAtomic());
    return this;
  }

  /** As {@link InPlace#nonAtomic}, for {@link #overwrite()}. */
  public TableWriter nonAtomic(boolean allowed) {
    commits = new CommitSpec(commits.areConditional(), allowed);
    return this;
  }

  /** Writes CSV, or TSV where the output's suffix says so. */
  public WriteResult csv(String output) {
    boolean tabs =
        Suffix.of(output).filter(suffix -> suffix.format().toString().equals("tsv")).isPresent();
    return save(output, tabs ? Format.TSV : Format.CSV);
  }

  public WriteResult jsonl(String output) {
    return save(output, Format.JSONL);
  }

  public WriteResult parquet(String output) {
    return save(output, Format.PARQUET);
  }

  /** Makes a Delta Lake table, or with {@link #append} or {@link #overwrite}, changes one. */
  public WriteResult delta(String table) {
    return save(table, "delta");
  }

  /** The same for an Iceberg table, by its path or through a {@link #catalog}. */
  public WriteResult iceberg(String table) {
    return save(table, "iceberg");
  }

  /** Writes the format that the output's suffix names, or else the input's. */
  public WriteResult save(String output) {
    return write(output, null);
  }

  public WriteResult save(String output, Format format) {
    return save(output, format.toString());
  }

  /** Writes the installed format of this name, such as {@code parquet} or {@code delta}. */
  public WriteResult save(String output, String format) {
    return write(output, format);
  }

  private TableWriter with(String formatOption, @Nullable Object value) {
    formatOptions = formatOptions.with(formatOption, value);
    return this;
  }

  static Goal rowGroupGoal(Target size) {
    Goal goal = Internals.goal(size);
    if (goal.unit() == Goal.Unit.PARTITIONS) {
      throw new BadInputException(
          Message.of(Option.ROW_GROUP_SIZE, " takes rows or bytes, and not a count"));
    }
    return goal;
  }

  /** An append refuses a split itself, before it opens the input. */
  private SplitSpec split() {
    if (shares.isEmpty() && !splitBy.isEmpty()) {
      throw new BadInputException(
          Message.of(Option.SPLIT_BY, " needs the shares of ", Option.SPLIT));
    } else if (shares.isEmpty() || append != null) {
      return new SplitSpec(new LinkedHashMap<>(shares), splitBy);
    }
    List<String> by =
        splitBy.isEmpty() && rows.relation().verb() instanceof Verb.Repartition verb
            ? ColumnNames.of(verb.by().columns())
            : splitBy;
    if ((by.isEmpty() && rows.relation().order() == null) || overwrite == Overwrite.PARTITIONS) {
      throw new BadInputException(
          Message.of(
              Option.SPLIT,
              " needs ",
              Option.SPLIT_BY,
              ", or ",
              Option.SHUFFLE,
              " or ",
              Option.SORT_BY,
              " just before it, and cannot go with ",
              Option.OVERWRITE_PARTITIONS));
    }
    return new SplitSpec(new LinkedHashMap<>(shares), by);
  }

  private WriteResult write(String name, @Nullable String format) {
    if (batchId != null && append == null) {
      throw new BadInputException(
          Message.of(
              Option.BATCH_ID, " names the rows of an append; give ", Option.APPEND, " too"));
    }
    WriteSpec spec =
        new WriteSpec(
            overwrite,
            append == null ? null : new AppendSpec(append, batchId),
            compression,
            formatOptions,
            partitionBy,
            zone,
            names,
            split(),
            flatten,
            emptyAsNull,
            dryRun,
            false,
            commits,
            null);
    Output output = Output.of(name, format, catalog);
    WriteReport report;
    try {
      report =
          append == null
              ? OutputWrite.run(rows, output, spec)
              : AppendWrite.run(rows, output, spec);
    } catch (BadInputException e) {
      throw Pipe.withWayOut(e);
    }
    return PartialFailureException.throwIfAny(WriteResult.of(report));
  }
}
