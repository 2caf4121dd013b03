package dev.divvy.cli;

import dev.divvy.table.Table;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "coalesce",
    header = "Join neighbouring files into fewer, without measuring them.",
    customSynopsis = "divvy coalesce IN... -o OUT -n N [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  divvy coalesce parts/ -o all.csv",
      "  divvy coalesce parts/ -o fewer/ -n 10",
      "  divvy coalesce 'exports/*.csv' -o all.parquet --infer-types"
    })
final class CoalesceCommand extends VerbCommand {
  @Option(
      names = "-n",
      converter = Counts.class,
      paramLabel = "N",
      description = "Write at most this many files, and never more than were read.")
  private @Nullable Long count;

  @Override
  public String commonOptions() {
    return """
        -o OUT            The folder to write, or one file such as all.csv.
        -n N              Write at most this many files.
        --to FORMAT       Write csv, jsonl, parquet, arrow, avro, delta or iceberg.
        --select COL,...  Keep only these columns.
        --infer-types     Give CSV columns the types that their values have.
        --union-by-name   Accept files whose columns differ.
        --overwrite       Replace OUT if it exists.
        --dry-run         Say what would be written, and write nothing.
        """;
  }

  @Override
  UnaryOperator<Table> verb() {
    if (count == null && !writesOneFile()) {
      throw new UsageException(
          "coalesce needs the number of files; give -n N, or an output that is one file");
    }
    int files = count == null ? 1 : count(count);
    return table -> table.coalesce(files);
  }
}
