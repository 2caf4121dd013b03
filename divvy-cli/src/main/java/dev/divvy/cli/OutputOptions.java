package dev.divvy.cli;

import dev.divvy.error.BadInputException;
import dev.divvy.table.InPlace;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import dev.divvy.table.WriteResult;
import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Format;
import dev.divvy.table.option.Overwrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** How to write: the command line's side of {@link TableWriter}. */
final class OutputOptions {
  @Option(
      names = "--partition-by",
      order = 10,
      split = ",",
      paramLabel = "COL",
      hideParamSyntax = true,
      description = "Write one col=value/ folder for each key of these columns.")
  private List<String> partitionBy = new ArrayList<>();

  @Option(
      names = "--flatten",
      order = 11,
      description = "Turn the input's key folders back into columns.")
  private boolean flatten;

  @Option(names = "--empty-as-null", order = 12, description = "File an empty key under null.")
  private boolean emptyAsNull;

  @Option(
      names = "--overwrite",
      order = 13,
      arity = "0..1",
      paramLabel = "all|partitions",
      preprocessor = OnlyAttached.class,
      description =
          "Replace OUT if it holds nothing but data. Key folders that the new data lacks go with 'all', stay with 'partitions', and otherwise stop the run.")
  private @Nullable String overwrite;

  @Option(
      names = "--dry-run",
      order = 14,
      description = "Say what would be written, and write nothing.")
  boolean dryRun;

  @Option(
      names = "--to",
      order = 15,
      paramLabel = "FORMAT",
      description = "csv, tsv, jsonl or parquet (default: the input's).")
  private @Nullable Format format;

  @Option(
      names = "--compression",
      order = 16,
      paramLabel = "CODEC",
      description = "none, gzip, zstd, bzip2 (text), snappy or lz4 (Parquet).")
  private @Nullable Compression compression;

  @Option(
      names = "--out-delimiter",
      order = 17,
      paramLabel = "CHAR",
      description = "Between CSV fields (default: the input's).")
  private @Nullable String delimiter;

  @Option(
      names = "--excel",
      order = 18,
      description = "CSV for a spreadsheet: UTF-8 with a mark, and no formulas.")
  private boolean excel;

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
        if (next.equals("all") || next.equals("partitions")) {
          throw new CommandLine.ParameterException(
              command.commandLine(),
              "'"
                  + next
                  + "' after --overwrite would be an input; give --overwrite="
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

  WriteResult write(Table table, String output) {
    TableWriter writer =
        table
            .write()
            .partitionBy(partitionBy.toArray(String[]::new))
            .flatten(flatten)
            .emptyAsNull(emptyAsNull)
            .overwrite(mode())
            .excel(excel)
            .dryRun(dryRun);
    if (compression != null) {
      writer.compression(compression);
    }
    if (delimiter != null) {
      writer.delimiter(InputOptions.character("--out-delimiter", delimiter));
    }
    return format == null ? writer.save(output) : writer.save(output, format);
  }

  InPlace applyTo(InPlace job) {
    if (!partitionBy.isEmpty()
        || flatten
        || overwrite != null
        || format != null
        || delimiter != null
        || excel) {
      throw new BadInputException(
          "--in-place keeps the folders, the format and the dialect, so it takes none of --partition-by, --flatten,"
              + " --overwrite, --to, --out-delimiter and --excel; write a copy with -o");
    }
    return (compression == null ? job : job.compression(compression)).dryRun(dryRun);
  }

  private Overwrite mode() {
    return overwrite == null
        ? Overwrite.NEVER
        : switch (overwrite) {
          case "" -> Overwrite.SAME_KEYS;
          case "all" -> Overwrite.ALL;
          case "partitions" -> Overwrite.PARTITIONS;
          default ->
              throw new BadInputException(
                  "--overwrite="
                      + overwrite
                      + " is unknown; give --overwrite, --overwrite=all or --overwrite=partitions");
        };
  }
}
