package dev.divvy.cli;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.InPlace;
import dev.divvy.table.Table;
import dev.divvy.table.option.Keep;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which rows stay: the command line's side of {@link Table#distinct} and {@link Table#sample}. */
final class RowOptions {
  private static final Pattern EXTREME = Pattern.compile("(?is)(max|min)\\s*\\((.+)\\)");
  private static final Pattern PERCENT = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)%");

  @Option(
      names = "--distinct",
      arity = "0..1",
      paramLabel = "COL,...",
      preprocessor = OutputOptions.OnlyAttached.class,
      description = "Keep one row for each value of all columns, or with =COL,... of these.")
  private @Nullable String distinct;

  @Option(
      names = "--keep",
      paramLabel = "WHICH",
      description =
          "The row that --distinct keeps: first (the default), last, 'max(COL)' or 'min(COL)'.")
  private @Nullable String keep;

  @Option(
      names = "--sample",
      paramLabel = "N|N%",
      description = "Keep exactly so many rows, chosen at random.")
  private @Nullable String sample;

  @Option(
      names = "--split-by",
      split = OrderOptions.BETWEEN_KEYS,
      paramLabel = "COL,...",
      hideParamSyntax = true,
      description =
          "With --split or --sample N%%, keep each key's rows together, and on one side as data grows.")
  private List<String> splitBy = new ArrayList<>();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description =
          "The seed of a sample or a random order (default: a new one, which the summary shows).")
  private @Nullable Long seed;

  private final long newSeed = new SplittableRandom().nextLong(1_000_000_000);
  private List<String> impliedKeys = List.of();

  /** Takes the keys that count unless --split-by names others. */
  void implyKeys(List<String> keys) {
    impliedKeys = keys;
  }

  /** Those whose rows a split or a sample keeps together. */
  String[] keys() {
    return (splitBy.isEmpty() ? impliedKeys : splitBy).toArray(String[]::new);
  }

  long seed() {
    return seed != null ? seed : newSeed;
  }

  /** Whether a seed was given that only a random order could use. */
  boolean hasSpareSeed() {
    return seed != null && sample == null;
  }

  /** Checks the options now, before anything is read. */
  UnaryOperator<Table> choice(boolean splits, boolean appends) {
    Keep which = keep();
    if (appends && !which.equals(Keep.FIRST)) {
      throw new UsageException(
          "--append replaces no old row, so --keep would choose only among the new ones; append them all, and then use rebalance --in-place --distinct --keep");
    } else if (!splitBy.isEmpty() && (sample == null ? !splits : !sample.endsWith("%"))) {
      throw new UsageException(
          "--split-by is for --split, or for --sample with a percentage; give one, or leave it out");
    }
    UnaryOperator<Table> sampling = sampling();
    return table ->
        sampling.apply(distinct == null ? table : table.distinct(which, distinctKeys()));
  }

  InPlace applyTo(InPlace job) {
    if (sample != null || !splitBy.isEmpty()) {
      throw new UsageException(
          "--in-place would delete the other rows, so it takes no --sample or --split-by; write a copy with -o");
    }
    Keep which = keep();
    return distinct == null ? job : job.distinct(which, distinctKeys());
  }

  private String[] distinctKeys() {
    String keys = requireNonNull(distinct);
    return keys.isEmpty() ? new String[0] : keys.split(OrderOptions.BETWEEN_KEYS, -1);
  }

  private Keep keep() {
    if (keep == null) {
      return Keep.FIRST;
    } else if (distinct == null) {
      throw new UsageException("--keep is for --distinct; give that too, or leave it out");
    }
    Matcher call = EXTREME.matcher(keep.strip());
    if (call.matches()) {
      return call.group(1).equalsIgnoreCase("max")
          ? Keep.max(call.group(2).strip())
          : Keep.min(call.group(2).strip());
    }
    return switch (keep) {
      case "first" -> Keep.FIRST;
      case "last" -> Keep.LAST;
      default ->
          throw new UsageException(
              "--keep is '" + keep + "'; give first, last, 'max(COL)' or 'min(COL)'");
    };
  }

  private UnaryOperator<Table> sampling() {
    if (sample == null) {
      return table -> table;
    }
    Matcher percent = PERCENT.matcher(sample);
    double fraction =
        percent.matches() ? new BigDecimal(percent.group(1)).movePointLeft(2).doubleValue() : -1;
    if (fraction >= 0 && fraction <= 1) {
      // A sample of keys has to stay the same from run to run.
      return table ->
          table.sample(fraction, keys().length > 0 && seed == null ? 0 : seed(), keys());
    }
    long count = Counts.parse(sample).orElse(-1);
    if (count < 0) {
      throw new UsageException(
          "--sample is '" + sample + "'; give a number of rows, or a percentage up to 100%");
    }
    return table -> table.sampleRows(count, seed());
  }
}
