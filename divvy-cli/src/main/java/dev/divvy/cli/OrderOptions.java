package dev.divvy.cli;

import dev.divvy.table.InPlace;
import dev.divvy.table.Table;
import dev.divvy.table.TableWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** Which rows lie together: the command line's side of {@link Table#sortBy} and its like. */
final class OrderOptions {
  /** A comma that is not inside a function's brackets. */
  static final String BETWEEN_KEYS = ",(?![^()]*\\))";

  @Option(
      names = "--sort-by",
      split = BETWEEN_KEYS,
      paramLabel = "KEY,...",
      hideParamSyntax = true,
      description = "Sort the rows, as in 'day, price desc'.")
  private List<String> sortBy = new ArrayList<>();

  @Option(
      names = "--cluster-by",
      split = BETWEEN_KEYS,
      paramLabel = "KEY,...",
      hideParamSyntax = true,
      description = "Keep similar rows together, so that a filter on any of these skips files.")
  private List<String> clusterBy = new ArrayList<>();

  @Option(names = "--shuffle", description = "Put the rows in a random order.")
  private boolean shuffle;

  @Option(
      names = "--split",
      split = ",",
      paramLabel = "NAME=WEIGHT,...",
      hideParamSyntax = true,
      description =
          "Divide the rows among subfolders, as in train=80,test=20. It shuffles them unless you sort, or give --split-by.")
  private List<String> split = new ArrayList<>();

  boolean splits() {
    return !split.isEmpty();
  }

  /** A split by key needs no order, so it gets one only for a seed. */
  private boolean shuffles(RowOptions rows) {
    return shuffle
        || (splits()
            && sortBy.isEmpty()
            && clusterBy.isEmpty()
            && (rows.keys().length == 0 || rows.hasSpareSeed()));
  }

  /** Takes each way to order something, and calls the one that was asked for. */
  private <T> T choose(
      RowOptions rows,
      T unordered,
      Function<String[], T> sort,
      Function<String[], T> cluster,
      LongFunction<T> mix) {
    if (!sortBy.isEmpty() ? shuffle || !clusterBy.isEmpty() : shuffle && !clusterBy.isEmpty()) {
      throw new UsageException(
          "--sort-by, --cluster-by and --shuffle each set the order of the rows; give one of them");
    } else if (rows.hasSpareSeed() && !shuffles(rows)) {
      throw new UsageException(
          "--seed is for --shuffle and --sample; give one too, or leave it out");
    } else if (shuffles(rows)) {
      return mix.apply(rows.seed());
    } else if (!sortBy.isEmpty()) {
      return sort.apply(sortBy.toArray(String[]::new));
    }
    return clusterBy.isEmpty() ? unordered : cluster.apply(clusterBy.toArray(String[]::new));
  }

  /** Checks the options now, before anything is read. */
  UnaryOperator<Table> order(RowOptions rows) {
    return this.<UnaryOperator<Table>>choose(
        rows,
        table -> table,
        keys -> table -> table.sortBy(keys),
        keys -> table -> table.clusterBy(keys),
        chosen -> table -> table.shuffle(chosen));
  }

  InPlace applyTo(InPlace job, RowOptions rows) {
    if (!split.isEmpty()) {
      throw new UsageException(
          "--in-place keeps the folders, so it takes no --split; write a copy with -o");
    }
    return choose(rows, job, job::sortBy, job::clusterBy, job::shuffle);
  }

  TableWriter applyTo(TableWriter writer, RowOptions rows) {
    for (String share : split) {
      Matcher parts =
          Pattern.compile("\\s*(.*?)\\s*=\\s*(\\d+\\.?\\d*|\\.\\d+)%?\\s*").matcher(share);
      if (!parts.matches()) {
        throw new UsageException(
            "--split has '" + share + "'; give names and weights, as in train=80,test=20");
      }
      writer.split(parts.group(1), Double.parseDouble(parts.group(2)));
    }
    return splits() ? writer.splitBy(rows.keys()) : writer;
  }
}
