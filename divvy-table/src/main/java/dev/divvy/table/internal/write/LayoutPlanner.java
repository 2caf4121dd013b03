package dev.divvy.table.internal.write;

import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Ruler;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.verb.BlockSizes;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.layout.Strategy;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.Shares;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.RowRef;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Has a table's last verb divide the rows of one folder among files.
 *
 * @param isCheapToStream whether one file can take its rows as they come, and lose nothing by that
 */
record LayoutPlanner(
    @Nullable Verb verb, boolean isCheapToStream, FormatWriter writer, Origin origin, Job job) {
  private static final int MAX_UNCOUNTED_FILES = 10_000;

  FileLayout layOut(Plan<RowRef> rows) {
    if (verb instanceof Verb.Rebalance rebalance
        && rebalance.count().orElse(0) == 1
        && isCheapToStream) {
      return new FileLayout.Fixed(
          Verbs.coalesce(rows, rebalance.origin(), 1).then(writer.asStep(origin)),
          job.partitions(rows) == 1 ? Strategy.KEEP : Strategy.MERGE,
          "one file takes all rows as they come",
          false);
    } else if (verb instanceof Verb.Rebalance rebalance) {
      Sizes<RowRef> sizes = measure(rows);
      if (rebalance.goal().unit() == Goal.Unit.BYTES) {
        return new TargetSizePlanner(rebalance, sizes, writer, job);
      }
      Layout layout = Layout.rebalanceFilled(sizes.rows(), Ruler.ROWS, rebalance.goal());
      sizes.report(layout);
      return new FileLayout.Fixed(
          sizes.regroup(rebalance.origin(), layout).then(writer.asStep(origin)),
          layout.strategy(),
          layout.reason(),
          sizes.totalRows() == 0);
    } else if (verb instanceof Verb.Coalesce coalesce) {
      Layout layout = Layout.coalesce(job.partitions(rows), coalesce.partitions());
      return new FileLayout.Fixed(verb.apply(rows), layout.strategy(), layout.reason(), false);
    } else if (verb instanceof Verb.Repartition repartition) {
      String reason =
          repartition.by().picks().isEmpty()
              ? "repartition deals every row out in turn"
              : "repartition packs whole keys of "
                  + ColumnNames.list(ColumnNames.of(repartition.by().columns()))
                  + " by their sizes";
      return new FileLayout.Fixed(shuffled(repartition, rows), Strategy.SHUFFLE, reason, false);
    }
    return new FileLayout.Fixed(rows, Strategy.KEEP, "each partition is written as it is", false);
  }

  private Sizes<RowRef> measure(Plan<RowRef> rows) {
    return new Sizes<>(job.measure("measure", rows, BlockSizes.gauge()), job);
  }

  /** A partition costs something even if it gets no row, and so no file. */
  private Plan<RowRef> shuffled(Verb.Repartition repartition, Plan<RowRef> rows) {
    int wanted = repartition.count().orElse(0);
    if (wanted <= MAX_UNCOUNTED_FILES) {
      return repartition.apply(rows);
    }
    Sizes<RowRef> sizes = measure(rows);
    return new Verb.Repartition(
            repartition.origin(),
            OptionalInt.of((int) Math.max(1, Math.min(wanted, sizes.totalRows()))),
            repartition.by())
        .apply(sizes.held());
  }

  /**
   * The rows of each share of each folder, by its name. With no shares, all are in the one called
   * "".
   */
  List<Map<String, Plan<RowRef>>> split(List<Plan<RowRef>> folders, Map<String, Double> shares) {
    if (shares.isEmpty()) {
      return folders.stream().map(rows -> Map.of("", rows)).toList();
    }
    Shares weights = new Shares(List.copyOf(shares.values()));
    List<Map<String, Plan<RowRef>>> all = new ArrayList<>();
    long earlier = 0;
    for (Plan<RowRef> rows : folders) {
      Sizes<RowRef> sizes = measure(rows);
      Map<String, Plan<RowRef>> split = new LinkedHashMap<>();
      for (String name : shares.keySet()) {
        split.put(name, weights.cut(sizes, split.size(), earlier, origin));
      }
      all.add(split);
      earlier += sizes.totalRows();
    }
    return all;
  }
}
