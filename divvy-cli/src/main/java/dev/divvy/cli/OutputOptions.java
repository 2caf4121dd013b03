package dev.divvy.cli;

import dev.divvy.Target;
import dev.divvy.table.InPlace;
import dev.divvy.table.TableWriter;
import dev.divvy.table.WriteResult;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.Output;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.option.Append;
import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Overwrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** How to write: the command line's side of {@link TableWriter}. */
final class OutputOptions {
  @Option(
      names = "--partition-by",
      split = OrderOptions.BETWEEN_KEYS,
      paramLabel = "KEY,...",
      hideParamSyntax = true,
      description =
          "Write one key=value/ folder for each value of these columns, or of derived keys such as 'date=day(ts)'.")
  private List<String> partitionBy = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "PATTERN",
      description =
          "Name the files, as in '{customer}-{n}.csv'. A key in the name makes no folder.")
  private @Nullable String name;

  @Option(
      names = "--flatten",
      description = "Turn the input's partition folders back into columns.")
  private boolean flatten;

  @Option(names = "--empty-as-null", description = "Treat an empty string in a key as null.")
  private boolean emptyAsNull;

  @Option(
      names = "--overwrite",
      arity = "0..1",
      paramLabel = "all|partitions",
      preprocessor = OnlyAttached.class,
      description =
          "Replace OUT if it holds only data, or the rows of a table. If OUT has partition folders that the new data lacks, =all deletes them and =partitions keeps them.")
  private @Nullable String overwrite;

  @Option(
      names = "--append",
      arity = "0..1",
      paramLabel = "all",
      preprocessor = OnlyAttached.class,
      description =
          "Add to OUT the files that it has not loaded yet, in its own format and layout. With =all, load old ones again too.")
  private @Nullable String append;

  @Option(
      names = "--batch-id",
      paramLabel = "ID",
      description = "With --append, add nothing if OUT has had an append with this ID.")
  private @Nullable String batchId;

  @Option(names = "--dry-run", description = "Say what would be written, and write nothing.")
  boolean dryRun;

  @Option(
      names = "--to",
      paramLabel = "FORMAT",
      description =
          "Write csv, tsv, jsonl, parquet, arrow or avro files, or a delta or iceberg table (default: as the input).")
  void format(String name) {
    format =
        TableFormat.named(name)
            .map(TableFormat::name)
            .orElseGet(() -> FileFormats.named(name).toString());
  }

  private @Nullable String format;

  @Option(
      names = "--compression",
      paramLabel = "CODEC",
      description =
          "Compress with none, gzip or zstd; text and Avro also with bzip2, Parquet and Avro with snappy, and Parquet and Arrow with lz4 (default: as the input).")
  private @Nullable Compression compression;

  @Option(
      names = "--out-delimiter",
      paramLabel = "CHAR",
      description = "The character to write between CSV fields (default: the input's).")
  private @Nullable String delimiter;

  @Option(
      names = "--out-escape",
      paramLabel = "CHAR",
      description =
          "The character that escapes a quote in the output; '\"' is the standard (default: the input's).")
  private @Nullable String escape;

  @Option(names = "--out-no-header", description = "Write CSV without a header.")
  private boolean omitsHeader;

  @Option(
      names = "--excel",
      description =
          "Write CSV for a spreadsheet: UTF-8 with a byte-order mark, and formulas as text.")
  private boolean excel;

  @Option(
      names = "--row-group-size",
      paramLabel = "SIZE",
      description = "The size of Parquet row groups, in rows (100000) or in bytes (64MB).")
  private @Nullable String rowGroupSize;

  @Option(
      names = "--bloom-filter",
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Give these Parquet columns a bloom filter.")
  private List<String> bloomFilter = new ArrayList<>();

  @Option(
      names = "--conditional-commits",
      description =
          "For a table on S3, confirm that none of its writers overwrites another's commit.")
  private boolean conditionalCommits;

  @Option(
      names = "--non-atomic",
      description =
          "For a folder on S3, accept that other programs see old and new files together for a while.")
  private boolean nonAtomic;

  /** Takes a value only after an equals sign, so that an input may follow the bare option. */
  static final class OnlyAttached implements CommandLine.IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // The signature is picocli's.
    public boolean preprocess(
        Stack<String> rest,
        CommandLine.Model.CommandSpec command,
        CommandLine.Model.ArgSpec option,
        Map<String, Object> info) {
      if (!"=".equals(info.get("separator"))) {
        String next = rest.isEmpty() ? "" : rest.peek();
        String flag = ((CommandLine.Model.OptionSpec) option).longestName();
        if (List.of(option.paramLabel().split("\\|", -1)).contains(next)) {
          throw new CommandLine.ParameterException(
              command.commandLine(),
              "'"
                  + next
                  + "' after "
                  + flag
                  + " would be an input; give "
                  + flag
                  + "="
                  + next
                  + ", or ./"
                  + next
                  + " if it is one");
        }
        rest.push("");
      }
      return false;
    }
  }

  /** Whether the names leave room for only one file of a key. */
  boolean namesOneFile() {
    return name != null && !name.contains("{n}");
  }

  boolean appends() {
    return append != null;
  }

  /** Whether the output's files or its columns may stay, and so decide how the input is read. */
  boolean followsOutput(String output, @Nullable String catalog) {
    return appends() || Output.of(output, null, catalog).staysInPart(mode());
  }

  /** Whether the options speak of a table that is or will be there, and not of an export. */
  boolean mayWriteTable() {
    return appends() || mode() != Overwrite.NEVER || "iceberg".equals(format);
  }

  WriteResult write(TableWriter writer, String output, @Nullable String catalog) {
    if (catalog != null) {
      writer.catalog(catalog);
    }
    if (append != null) {
      writer.append(files(append));
    }
    if (batchId != null) {
      writer.batchId(batchId);
    }
    writer
        .partitionBy(partitionBy.toArray(String[]::new))
        .bloomFilter(bloomFilter.toArray(String[]::new))
        .flatten(flatten)
        .emptyAsNull(emptyAsNull)
        .overwrite(mode())
        .excel(excel)
        .conditionalCommits(conditionalCommits)
        .nonAtomic(nonAtomic)
        .dryRun(dryRun);
    if (omitsHeader) {
      writer.header(false);
    }
    if (escape != null) {
      writer.escape(InputOptions.character("--out-escape", escape));
    }
    if (name != null) {
      writer.name(name);
    }
    if (rowGroupSize != null) {
      writer.rowGroupSize(rowsOrBytes(rowGroupSize));
    }
    if (compression != null) {
      writer.compression(compression);
    }
    if (delimiter != null) {
      writer.delimiter(InputOptions.character("--out-delimiter", delimiter));
    }
    return format == null ? writer.save(output) : writer.save(output, format);
  }

  private static Append files(String word) {
    return switch (word) {
      case "" -> Append.NEW;
      case "all" -> Append.ALL;
      default ->
          throw new UsageException(
              "--append=" + word + " is unknown; give --append or --append=all");
    };
  }

  InPlace applyTo(InPlace job) {
    if (append != null || batchId != null) {
      throw new UsageException(
          "--in-place adds no rows, so it takes no --append or --batch-id; name the dataset with -o");
    } else if (!partitionBy.isEmpty()
        || name != null
        || flatten
        || overwrite != null
        || format != null
        || delimiter != null
        || escape != null
        || omitsHeader
        || excel) {
      throw new UsageException(
          "--in-place keeps the folders, the format and the dialect, so it takes none of --partition-by, --name, --flatten,"
              + " --overwrite, --to, --out-delimiter, --out-escape, --out-no-header and --excel; write a copy with -o");
    }
    if (rowGroupSize != null) {
      job.rowGroupSize(rowsOrBytes(rowGroupSize));
    }
    return (compression == null ? job : job.compression(compression))
        .bloomFilter(bloomFilter.toArray(String[]::new))
        .conditionalCommits(conditionalCommits)
        .nonAtomic(nonAtomic)
        .dryRun(dryRun);
  }

  /** Only a size that ends in B is one in bytes. */
  private static Target rowsOrBytes(String text) {
    OptionalLong rows = Counts.parse(text);
    if (rows.isPresent()) {
      return Target.rows(rows.getAsLong());
    } else if (!text.matches("(?i)[\\d.]+ ?([kmg]i?)?b")) {
      throw new UsageException(
          "--row-group-size is '"
              + text
              + "'; give rows, such as 100000 or 1M, or bytes, such as 64MB");
    }
    return Target.size(text);
  }

  private Overwrite mode() {
    return overwrite == null
        ? Overwrite.NEVER
        : switch (overwrite) {
          case "" -> Overwrite.SAME_KEYS;
          case "all" -> Overwrite.ALL;
          case "partitions" -> Overwrite.PARTITIONS;
          default ->
              throw new UsageException(
                  "--overwrite="
                      + overwrite
                      + " is unknown; give --overwrite, --overwrite=all or --overwrite=partitions");
        };
  }
}
