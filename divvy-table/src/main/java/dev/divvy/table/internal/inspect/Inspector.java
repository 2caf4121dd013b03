package dev.divvy.table.internal.inspect;

import dev.divvy.internal.advice.Advisor;
import dev.divvy.internal.advice.HeavyKey;
import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.verb.BlockSizes;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.scan.InputReport;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.util.Arrays;
import java.util.List;

/** Reads a table's files and counts keys exactly, however many there are. */
public final class Inspector {
  /** One task adds up this many bytes of counts. Its table takes several times as much. */
  private static final long COUNTS_PER_TASK = 8 << 20;

  /**
   * A key is hot if it would unbalance as many partitions as there are files, or at least this
   * many.
   */
  private static final int MIN_PARTITIONS = 8;

  /** What was found, and the heaviest keys, heaviest first. */
  public record Result(InputReport input, List<Census.Key> heaviestKeys) {}

  private Inspector() {}

  public static Result inspect(Relation table, List<String> by) {
    Projection key = table.columns().pick(by);
    try (Job job = table.runner().startJob("inspect").withoutAdvice()) {
      if (by.isEmpty() || !table.isAsRead()) {
        table.scans().forEach(scan -> job.run("inspect", scan.ownPlan(), Action.count()));
      }
      Census census = by.isEmpty() ? Census.NO_KEYS : count(table, key, job);
      List<String> names = ColumnNames.of(key.columns());
      if (census.keys() > 0 && !isFiledBy(table, names)) {
        Census.Key top = census.heaviest().get(0);
        int files = table.scans().stream().mapToInt(scan -> scan.files().size()).sum();
        Advisor.ofColumns(
                names,
                new HeavyKey(top.text(), top.rows(), census.rows(), census.keys()),
                Math.max(files, MIN_PARTITIONS))
            .ifPresent(job::note);
      }
      return new Result(
          InputReport.conclude(table.scans(), job, FileFormats.usual().toString(), false),
          census.heaviest());
    }
  }

  /** In key folders a heavy key does no harm, since it has as many files as it needs. */
  private static boolean isFiledBy(Relation table, List<String> names) {
    return !table.scans().isEmpty()
        && table.scans().stream().allMatch(scan -> scan.keys().names().containsAll(names));
  }

  private static Census count(Relation table, Projection key, Job job) {
    Origin origin = Origin.of("inspect");
    Plan<RowRef> counted =
        Verbs.coalesce(table.base(), origin, job.cores())
            .then(Step.pure(origin, (partition, blocks, task) -> count(blocks, key, task)));
    Sizes<RowRef> sizes = new Sizes<>(job.measure("count keys", counted, BlockSizes.gauge()), job);
    int tasks = Layout.checkCount(sizes.totalBytes() / COUNTS_PER_TASK + 1);
    Router<RowRef> byKey =
        (partition, batch) ->
            Arrays.stream(KeyCounter.hashes((ColumnBatch) batch))
                .mapToInt(hash -> Math.floorMod(hash, tasks))
                .toArray();
    Plan<RowRef> gathered =
        tasks == 1
            ? Verbs.coalesce(sizes.held(), origin, 1)
            : new Plan.Shuffle<>(sizes.held(), origin, tasks, byKey);
    return job
        .run(
            "add up the counts",
            gathered,
            (partition, blocks, task) -> {
              KeyCounter totals = new KeyCounter(key.columns());
              blocks
                  .<Batch<RowRef>>flatMap(Block::load)
                  .drain(batch -> totals.add((ColumnBatch) batch));
              return totals.census();
            })
        .stream()
        .reduce(Census.NO_KEYS, Census::plus);
  }

  /** Counts until the keys take too much memory, hands those counts on, and starts again. */
  private static Cursor<Block<RowRef>> count(
      Cursor<Block<RowRef>> blocks, Projection key, Task task) {
    List<Column> columns = key.columns();
    Cursor<ColumnBatch> batches = key.map(blocks, task, batch -> KeyCounter.keysOf(columns, batch));
    Cursor<KeyCounter> rounds =
        () -> {
          KeyCounter counter = new KeyCounter(columns);
          for (ColumnBatch batch;
              (counter.isEmpty() || counter.footprint() < task.workingMemory())
                  && (batch = batches.next()) != null; ) {
            counter.add(batch);
          }
          return counter.isEmpty() ? null : counter;
        };
    return rounds.onClose(batches::close).flatMap(KeyCounter::counts);
  }
}
