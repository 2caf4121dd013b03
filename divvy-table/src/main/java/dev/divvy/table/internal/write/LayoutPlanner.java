package dev.divvy.table.internal.write;

import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Ruler;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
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
 * Has a table's last verb divide the rows of each folder among files.
 *
 * @param isCheapToStream whether one file can take its rows as they come, and lose nothing by that
 */
record LayoutPlanner(
    @Nullable Verb verb, boolean isCheapToStream, FormatWriter writer, Origin origin, Job job) {
  private static final int MAX_UNCOUNTED_FILES = 10_000;

  /** Under rebalance, it runs no more jobs for many folders than for one. */
  List<FileLayout> layOut(List<Plan<RowRef>> folders) {
    if (!(verb instanceof Verb.Rebalance rebalance)) {
      return folders.stream().map(this::unmeasured).toList();
    }
    Step<RowRef, RowRef> encoding = writer.asStep(origin);
    if (rebalance.count().orElse(0) == 1 && isCheapToStream) {
      return folders.stream()
          .<FileLayout>map(
              rows ->
                  new FileLayout.Fixed(
                      Verbs.coalesce(rows, rebalance.origin(), 1).then(encoding),
                      job.partitions(rows) == 1 ? Strategy.KEEP : Strategy.MERGE,
                      "one file takes all rows as they come",
                      false))
          .toList();
    }
    TrialWriter trials = new TrialWriter(writer, job);
    Lockstep steps = new Lockstep();
    List<FileLayout> layouts =
        Sizes.ofEach(folders, job).stream()
            .map(
                sizes ->
                    rebalance.goal().unit() == Goal.Unit.BYTES
                        ? new TargetSizePlanner(rebalance, sizes, trials, steps)
                        : byRows(rebalance, sizes, encoding))
            .toList();
    steps.run();
    return layouts;
  }

  private static FileLayout byRows(
      Verb.Rebalance rebalance, Sizes<RowRef> sizes, Step<RowRef, RowRef> encoding) {
    Layout layout = Layout.rebalanceFilled(sizes.rows(), Ruler.ROWS, rebalance.goal());
    sizes.report(layout);
    return new FileLayout.Fixed(
        sizes.regroup(rebalance.origin(), layout).then(encoding),
        layout.strategy(),
        layout.reason(),
        sizes.totalRows() == 0);
  }

  private FileLayout unmeasured(Plan<RowRef> rows) {
    if (verb instanceof Verb.Coalesce coalesce) {
      Layout layout = Layout.coalesce(job.partitions(rows), coalesce.partitions());
      return new FileLayout.Fixed(verb.apply(rows), layout.strategy(), layout.reason(), false);
    } else if (verb instanceof Verb.Repartition repartition) {
      String reason =
          repartition.by().picks().isEmpty()
              ? "repartition distributes the rows round-robin"
              : "repartition packs whole keys of "
                  + ColumnNames.list(ColumnNames.of(repartition.by().columns()))
                  + " by their sizes";
      return new FileLayout.Fixed(shuffled(repartition, rows), Strategy.SHUFFLE, reason, false);
    }
    return new FileLayout.Fixed(rows, Strategy.KEEP, "each partition is written as it is", false);
  }

  /** A partition costs something even if it gets no row, and so no file. */
  private Plan<RowRef> shuffled(Verb.Repartition repartition, Plan<RowRef> rows) {
    int wanted = repartition.count().orElse(0);
    if (wanted <= MAX_UNCOUNTED_FILES) {
      return repartition.apply(rows);
    }
    Sizes<RowRef> sizes = Sizes.ofEach(List.of(rows), job).get(0);
    return new Verb.Repartition(
            repartition.origin(),
            OptionalInt.of((int) Math.max(1, Math.min(wanted, sizes.totalRows()))),
            repartition.by(),
            repartition.untyped())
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
    for (Sizes<RowRef> sizes : Sizes.ofEach(folders, job)) {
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
