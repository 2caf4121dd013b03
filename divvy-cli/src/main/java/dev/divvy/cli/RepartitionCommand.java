package dev.divvy.cli;

import dev.divvy.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "repartition",
    header = "Shuffle every row into even files.",
    customSynopsis = "divvy repartition IN... -o OUT [-n N] [--by COL,...] [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  divvy repartition orders.csv -o even/ -n 8",
      "  divvy repartition orders/ -o packed/ -n 8 --by customer",
      "  divvy repartition rows.jsonl -o shards/ --shuffle --split train=80,test=20"
    })
final class RepartitionCommand extends VerbCommand {
  @Option(
      names = "-n",
      converter = Counts.class,
      paramLabel = "N",
      description = "Write this many files (default: one for each 128MB).")
  private @Nullable Long count;

  @Option(
      names = "--by",
      split = ",",
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description = "Keep rows that are equal in these columns in one file.")
  private List<String> by = new ArrayList<>();

  @Mixin private final OrderOptions order = new OrderOptions();

  @Override
  public String commonOptions() {
    return """
        -o OUT              The folder to write, or one file such as all.csv.
        -n N                Write this many files (default: one for each 128MB).
        --by COL,...        Keep rows that are equal in these columns in one file.
        --shuffle           Put the rows in a random order.
        --seed N            Give the same random order in every run.
        --split NAME=N,...  Divide the rows among subfolders, by these weights.
        --distinct          Drop duplicate rows.
        --to FORMAT         Write csv, jsonl, parquet, arrow, avro, delta or iceberg.
        --overwrite         Replace OUT if it exists.
        --dry-run           Say what would be written, and write nothing.
        """;
  }

  @Override
  OrderOptions ordering() {
    return order;
  }

  @Override
  UnaryOperator<Table> verb() {
    choosing.implyKeys(by);
    String[] columns = by.toArray(String[]::new);
    if (count == null && !writesOneFile()) {
      return table -> table.repartition(columns);
    }
    int files = count == null ? 1 : count(count);
    return table -> table.repartition(files, columns);
  }
}
