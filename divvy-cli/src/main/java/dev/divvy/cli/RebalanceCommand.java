package dev.divvy.cli;

import dev.divvy.Target;
import dev.divvy.report.Finding;
import dev.divvy.table.InPlace;
import dev.divvy.table.Table;
import dev.divvy.table.WriteResult;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "rebalance",
    header = "Make even files in the cheapest way. Use this if in doubt.",
    customSynopsis = "divvy rebalance IN... (-o OUT | --in-place) [OPTIONS]",
    footer = {
      "",
      "Examples:",
      "  divvy rebalance events/ --in-place",
      "  divvy rebalance big.csv -o pieces/ --size 95MB",
      "  divvy rebalance logs/ -o events/ --append --to parquet --partition-by day",
      "  divvy rebalance events/ -o tidy/ -n 8 --dry-run",
      "  divvy rebalance logs/ -o days/ --partition-by 'date=day(ts)' --sort-by user"
    })
final class RebalanceCommand extends VerbCommand {
  @Option(
      names = "-n",
      converter = Counts.class,
      paramLabel = "N",
      description = "Write this many files, with even numbers of rows.")
  private @Nullable Long count;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      description = "Write even files of at most this size (default: the dataset's, or 128MB).")
  private @Nullable String size;

  @Option(
      names = "--rows",
      converter = Counts.class,
      paramLabel = "N",
      description = "Write even files of at most this many rows.")
  private @Nullable Long rows;

  @Option(
      names = "--tolerance",
      paramLabel = "PERCENT",
      description =
          "How far a file may be from the mean size and still count as even (default: 10%%).")
  private @Nullable String tolerance;

  @Option(
      names = "--in-place",
      description = "Replace the files of IN that are too small or too large.")
  private boolean inPlace;

  @Option(
      names = "--min-age",
      paramLabel = "TIME",
      description = "With --in-place, leave files alone that are newer than this (default: 10m).")
  private @Nullable String minAge;

  @Mixin private final OrderOptions order = new OrderOptions();

  @Override
  public String commonOptions() {
    return """
        -o OUT              The folder to write, or one file such as all.csv.
        --in-place          Replace the files of IN that are too small or too large.
        --size SIZE         Write files of at most this size (default: 128MB).
        -n N                Write this many files instead.
        --to FORMAT         Write csv, jsonl, parquet, arrow, avro, delta or iceberg.
        --partition-by KEY  Write a folder for each value, as in 'date=day(ts)'.
        --sort-by KEY,...   Sort the rows, as in 'day, price desc'.
        --infer-types       Give CSV columns the types that their values have.
        --union-by-name     Accept files whose columns differ.
        --append            Add to OUT the files that it has not loaded yet.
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
    Target target = target();
    return table -> table.rebalance(target);
  }

  @Override
  public int run(Console console) {
    if (!inPlace && minAge != null) {
      throw new UsageException(
          "--min-age is for --in-place, and a copy takes every file; leave it out");
    } else if (!inPlace) {
      return super.run(console);
    } else if (output != null) {
      throw new UsageException("-o and --in-place contradict each other; give one");
    }
    Target target = target();
    ToIntFunction<List<Finding>> check = general.failOn.check(true);
    input.requireAllColumns();
    WriteResult result =
        general.run(
            console,
            session -> {
              InPlace job =
                  writing.applyTo(
                      order.applyTo(
                          choosing.applyTo(
                              InPlace.of(session.divvy(), inputs.toArray(String[]::new))
                                  .options(input.options())),
                          choosing));
              if (minAge != null) {
                job.minAge(Ages.parse("--min-age", minAge));
              }
              return despiteFailures(
                  () ->
                      Stream.of(count, size, rows, tolerance).allMatch(Objects::isNull)
                          ? job.rebalance()
                          : job.rebalance(target));
            });
    boolean isUnchanged = result.output().files().equals(result.input().files().files());
    return report(result, check, isUnchanged ? "nothing" : "in place", console);
  }

  @Override
  Forecasts forecasts(WriteResult result) {
    return (writing.dryRun || general.json) ? Forecasts.beside(result) : Forecasts.NONE;
  }

  private Target target() {
    return tolerance == null ? amount() : amount().withTolerance(fraction(tolerance));
  }

  private Target amount() {
    return SizeOptions.target(count, size, rows)
        .orElseGet(() -> writesOneFile() ? Target.partitions(1) : Target.usual());
  }

  /** Takes 10% or 0.1. A bare 10 can only be a percentage, but a bare 1 could be either. */
  private static double fraction(String text) {
    if (text.matches("(\\d+\\.?\\d*|\\.\\d+)%?")) {
      BigDecimal number = new BigDecimal(text.replace("%", ""));
      int toOne = number.compareTo(BigDecimal.ONE);
      boolean isPercent = text.endsWith("%") || toOne > 0;
      double fraction = (isPercent ? number.movePointLeft(2) : number).doubleValue();
      if (fraction <= 1 && (isPercent || toOne < 0)) {
        return fraction;
      }
    }
    throw new UsageException("--tolerance is '" + text + "'; give a percentage from 0% to 100%");
  }
}
