package dev.divvy.cli;

import dev.divvy.table.Table;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "repartition",
    header = "Shuffle every row into even files.",
    customSynopsis = "divvy repartition IN... -o OUT [-n N] [OPTIONS]",
    footer = {"", "Examples:", "  divvy repartition orders.csv -o dealt/ -n 8"})
final class RepartitionCommand extends VerbCommand {
  @Option(
      names = "-n",
      order = 2,
      paramLabel = "N",
      description = "The number of files (default: one for each 128MB).")
  private @Nullable Integer count;

  @Override
  UnaryOperator<Table> verb() {
    if (count == null && !writesOneFile()) {
      return Table::repartition;
    }
    int files = count == null ? 1 : count(count);
    return table -> table.repartition(files);
  }
}
