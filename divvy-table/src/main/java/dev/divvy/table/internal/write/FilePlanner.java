package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.PrefixWeights;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.layout.Strategy;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.SplitWeights;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.SplitSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.RowRef;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Divides the rows of folders among files. It runs no more jobs for many folders than for one.
 *
 * <p>It also decides where rows are converted to the output's format: before they are measured in
 * bytes or shuffled, and otherwise only as they are written, so that they can stay in their files
 * until then.
 */
record FilePlanner(Job job) {
  /** A count of files past which it pays to learn whether there are as many rows. */
  private static final int MAX_UNCOUNTED_FILES = 10_000;

  /**
   * The rows of one folder.
   *
   * @param conversion null if they are in the writer's format already
   */
  record Folder(
      WritePlan.Group group,
      FormatWriter writer,
      Placement place,
      Plan<RowRef> rows,
      @Nullable Step<RowRef, RowRef> conversion) {
    private Plan<RowRef> converted(Plan<RowRef> some) {
      return conversion == null ? some : some.then(conversion);
    }

    private boolean streams() {
      return group.mayStream()
          && group.sizing() instanceof Verb.Rebalance verb
          && verb.count().orElse(0) == 1;
    }

    /** What has to be measured before its files can be planned, if anything. */
    private Optional<Plan<RowRef>> toMeasure() {
      if (group.sizing() instanceof Verb.Rebalance verb && !streams()) {
        return Optional.of(verb.goal().unit() == Goal.Unit.BYTES ? converted(rows) : rows);
      }
      boolean needsSizes =
          group.sizing() instanceof Verb.Repartition verb
              && (!verb.by().picks().isEmpty()
                  || verb.count().orElse(Integer.MAX_VALUE) > MAX_UNCOUNTED_FILES);
      return needsSizes ? Optional.of(converted(rows)) : Optional.empty();
    }
  }

  List<FilePlan> plan(List<Folder> folders) {
    List<Optional<Plan<RowRef>>> wanted = folders.stream().map(Folder::toMeasure).toList();
    Iterator<Sizes<RowRef>> measured =
        Sizes.ofEach(wanted.stream().flatMap(Optional::stream).toList(), job).iterator();
    TrialWriter trials = new TrialWriter(job);
    StepQueue steps = new StepQueue();
    FilePlan[] plans = new FilePlan[folders.size()];
    Map<Verb.Repartition, Map<Integer, Sizes<RowRef>>> shuffled = new LinkedHashMap<>();
    for (int i = 0; i < plans.length; i++) {
      Folder folder = folders.get(i);
      Verb verb = folder.group().sizing();
      if (wanted.get(i).isEmpty()) {
        plans[i] = unmeasured(folder);
      } else if (verb instanceof Verb.Repartition repartition) {
        shuffled
            .computeIfAbsent(repartition, first -> new LinkedHashMap<>())
            .put(i, measured.next());
      } else if (verb instanceof Verb.Rebalance rebalance
          && rebalance.goal().unit() == Goal.Unit.BYTES) {
        plans[i] =
            new TargetSizePlanner(rebalance, measured.next(), folder.writer(), trials).start(steps);
      } else {
        plans[i] = byRows((Verb.Rebalance) requireNonNull(verb), measured.next(), folder);
      }
    }
    steps.run();
    shuffled.forEach(
        (verb, sizes) -> {
          Iterator<Plan<RowRef>> files =
              verb.applyToEach(List.copyOf(sizes.values()), job).iterator();
          sizes.keySet().forEach(i -> plans[i] = shuffled(verb, files.next()));
        });
    return List.of(plans);
  }

  private static FilePlan byRows(Verb.Rebalance verb, Sizes<RowRef> sizes, Folder folder) {
    Layout layout = Layout.rebalanceFilled(sizes.rows(), PrefixWeights.ROWS, verb.goal());
    sizes.report(layout);
    return new FilePlan.Fixed(
        folder.converted(sizes.regroup(verb.origin(), layout)),
        Choice.of(layout),
        sizes.totalRows() == 0);
  }

  private FilePlan unmeasured(Folder folder) {
    Verb verb = folder.group().sizing();
    Plan<RowRef> rows = folder.rows();
    if (verb instanceof Verb.Repartition repartition) {
      return shuffled(repartition, verb.apply(folder.converted(rows)));
    } else if (verb instanceof Verb.Rebalance rebalance) {
      return new FilePlan.Fixed(
          folder.converted(Verbs.coalesce(rows, rebalance.origin(), 1)),
          new Choice(
              job.partitions(rows) == 1 ? Strategy.KEEP : Strategy.MERGE,
              "one file takes all rows as they come"),
          false);
    } else if (verb instanceof Verb.Coalesce coalesce) {
      Layout layout = Layout.coalesce(job.partitions(rows), coalesce.partitions());
      return new FilePlan.Fixed(folder.converted(verb.apply(rows)), Choice.of(layout), false);
    }
    return new FilePlan.Fixed(
        folder.converted(rows),
        new Choice(Strategy.KEEP, "each partition is written as it is"),
        false);
  }

  private static FilePlan shuffled(Verb.Repartition verb, Plan<RowRef> files) {
    String reason =
        verb.by().picks().isEmpty()
            ? "repartition distributes the rows round-robin"
            : "repartition packs whole keys of "
                + ColumnNames.list(ColumnNames.of(verb.by().columns()))
                + " by their sizes";
    return new FilePlan.Fixed(files, new Choice(Strategy.SHUFFLE, reason), false);
  }

  /**
   * The rows of each share of each folder, by its name. Unless their order decides a split, all are
   * in the one called "".
   */
  List<Map<String, Plan<RowRef>>> split(List<Plan<RowRef>> folders, SplitSpec asked) {
    Map<String, Double> shares = asked.weights();
    if (shares.isEmpty() || !asked.by().isEmpty()) {
      return folders.stream().map(rows -> Map.of("", rows)).toList();
    }
    SplitWeights weights = new SplitWeights(List.copyOf(shares.values()));
    List<Map<String, Plan<RowRef>>> all = new ArrayList<>();
    long earlier = 0;
    for (Sizes<RowRef> sizes : Sizes.ofEach(folders, job)) {
      Map<String, Plan<RowRef>> split = new LinkedHashMap<>();
      for (String name : shares.keySet()) {
        split.put(name, weights.cut(sizes, split.size(), earlier, Origin.of("write")));
      }
      all.add(split);
      earlier += sizes.totalRows();
    }
    return all;
  }
}
