package dev.divvy.table.internal.inspect;

import dev.divvy.internal.block.Batch;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Router;
import dev.divvy.internal.plan.Step;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.verb.BlockSizes;
import dev.divvy.internal.verb.Sizes;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.util.Arrays;
import java.util.List;

/** Counts keys exactly, however many there are. */
final class KeyStatsJob {
  /** One task adds up this many bytes of counts. Its table takes several times as much. */
  private static final long COUNTS_PER_TASK = 8 << 20;

  private KeyStatsJob() {}

  static KeyStats take(Plan<RowRef> rows, KeyProjection key, Job job) {
    Origin origin = Origin.of("inspect");
    Plan<RowRef> counted =
        Verbs.coalesce(rows, origin, job.cores())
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
        .reduce(KeyStats.NO_KEYS, KeyStats::plus);
  }

  /** Counts until the keys take too much memory, hands those counts on, and starts again. */
  private static Cursor<Block<RowRef>> count(
      Cursor<Block<RowRef>> blocks, KeyProjection key, Task task) {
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
