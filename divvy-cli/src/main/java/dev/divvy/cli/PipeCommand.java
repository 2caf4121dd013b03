package dev.divvy.cli;

import static java.util.Objects.requireNonNull;

import dev.divvy.Target;
import dev.divvy.internal.io.Location;
import dev.divvy.table.PipeOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "pipe",
    header = "Run a program on each partition, and write what it prints.",
    customSynopsis = "divvy pipe IN... -o OUT [OPTIONS] -- PROGRAM [ARG...]",
    footer = {
      "",
      "The program reads rows on standard input, and prints rows in the same format,",
      "both with the header. No shell is run. DIVVY_PARTITION counts from 0.",
      "",
      "Examples:",
      "  divvy pipe orders.csv -o scored.csv -n 8 -- python3 score.py",
      "  divvy pipe events/ -o slow/ --as jsonl -- jq -c 'select(.ms > 500)'",
      "  divvy pipe events/ -o sessions/ -n 8 --by user --as arrow -- ./sessions",
      "  divvy pipe landing/ -o scored/ --append -- python3 score.py"
    })
final class PipeCommand extends VerbCommand {
  @Option(
      names = "-n",
      converter = Counts.class,
      paramLabel = "N",
      description = "Run the program on this many partitions, with even numbers of rows.")
  private @Nullable Long count;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      description = "Give each run at most this much of the input (default: 128MB).")
  private @Nullable String size;

  @Option(
      names = "--rows",
      converter = Counts.class,
      paramLabel = "N",
      description = "Give each run at most this many rows.")
  private @Nullable Long rows;

  @Option(
      names = "--by",
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Give rows that are equal in these columns to one run.")
  private List<String> by = new ArrayList<>();

  @Option(
      names = "--as",
      paramLabel = "FORMAT",
      description =
          "What the program reads and prints, such as csv, jsonl or arrow (default: the input's text format, or else jsonl).")
  void format(String name) {
    options = options.as(name);
  }

  @Option(
      names = "--out-schema",
      paramLabel = "TYPES",
      description = "Give these types to columns that the program prints, as in 'score double'.")
  void outSchema(String text) {
    options = options.outSchema(Schema.parse(text));
  }

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      description =
          "The folder that keeps what the programs print (default: --tmp-dir, or on Spark the one above OUT).")
  private @Nullable String workDir;

  @CommandLine.Spec private CommandLine.Model.@Nullable CommandSpec parsed;

  private PipeOptions options = PipeOptions.defaults();
  private List<String> program = List.of();

  @Override
  public String commonOptions() {
    return """
        -o OUT        The folder to write, or one file such as all.csv.
        -n N          Run the program on this many even partitions.
        --rows N      Give each run at most this many rows instead.
        --by COL,...  Give rows that are equal in these columns to one run.
        --as FORMAT   What the program reads and prints: csv, jsonl or arrow.
        --to FORMAT   Write csv, jsonl, parquet, arrow, avro, delta or iceberg.
        --append      Process only the files that OUT has not loaded yet.
        --overwrite   Replace OUT if it exists.
        """;
  }

  /** The parser takes the words after {@code --} for further inputs. */
  @Override
  public int run(Console console) {
    List<String> words = requireNonNull(parsed).commandLine().getParseResult().originalArgs();
    int start = words.indexOf("--") + 1;
    if (start == 0 || start == words.size()) {
      throw new UsageException("no program is named; end the command with -- PROGRAM ARGS...");
    }
    program = words.subList(start, words.size());
    if (inputs.size() <= program.size()) {
      throw new UsageException("no input is named; give IN before the --");
    }
    inputs = List.copyOf(inputs.subList(0, inputs.size() - program.size()));
    return super.run(console);
  }

  @Override
  UnaryOperator<Table> verb() {
    Target target = SizeOptions.target(count, size, rows).orElseGet(Target::usual);
    String[] keys = by.toArray(String[]::new);
    return table ->
        (keys.length == 0 ? table.rebalance(target) : table.repartition(target, keys))
            .pipe(program, allOptions());
  }

  private PipeOptions allOptions() {
    // The launcher has set a locale for Java, and the program is to have the user's.
    String locale = System.getProperty("divvy.locale");
    PipeOptions all = locale == null ? options : options.environment("LC_ALL", locale);
    if (workDir != null) {
      return all.workDir(workDir);
    } else if (!general.isOnCluster()) {
      return all;
    }
    Location out = Location.of(requireNonNull(output)).normalize();
    return all.workDir(Objects.requireNonNullElse(out.parent(), out).toString());
  }
}
