package dev.divvy.table.internal.write;

import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.vector.RowRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the rows of each output folder, and brings them into the output's format. */
record PartitionedWrite(
    Relation table,
    WriteSpec options,
    OutputKeys keys,
    @Nullable Verb verb,
    FormatWriter writer,
    Origin origin,
    Job job) {
  /**
   * The rows of each partition.
   *
   * @param canFillGaps whether the new files can be written out of order
   */
  Map<PartitionValues, Plan<RowRef>> partitions(boolean canFillGaps) {
    if (keys.isFlat()) {
      // Rows that are only counted can stay in their files until they are written.
      boolean isCounted =
          verb instanceof Verb.Rebalance rebalance && rebalance.goal().unit() != Goal.Unit.BYTES;
      return Map.of(
          PartitionValues.NONE,
          isCounted ? table.base() : table.base().then(writer.asStep(origin)));
    }
    return keys.alreadyPartitioned != null
        ? ofFiles(keys.alreadyPartitioned)
        : regrouped(canFillGaps && !(verb instanceof Verb.Repartition));
  }

  /** The rows of an input that is in its folders already, in one partition a file. */
  Plan<RowRef> partitionedRows(TableScan input) {
    return keys.rest == null ? input.ownPlan() : input.planWithoutKeys(options.emptyAsNull());
  }

  List<PartitionValues> foldersOfFiles(TableScan input) {
    return IntStream.range(0, input.files().size())
        .mapToObj(file -> input.source().partitioning().respelled(input.keys().of(file)))
        .map(key -> options.emptyAsNull() ? key.withEmptyAsNull() : key)
        .toList();
  }

  private Map<PartitionValues, Plan<RowRef>> ofFiles(TableScan input) {
    Plan<RowRef> encoded = partitionedRows(input).then(writer.asStep(origin));
    // Measuring all files in one stage keeps every thread busy, however small the folders are.
    Plan<RowRef> files =
        verb instanceof Verb.Rebalance
            ? job.measure("measure", encoded, Action.count()).held()
            : encoded;
    Map<PartitionValues, List<List<Slice>>> partitions = new HashMap<>();
    List<PartitionValues> folders = foldersOfFiles(input);
    for (int file = 0; file < folders.size(); file++) {
      partitions
          .computeIfAbsent(folders.get(file), first -> new ArrayList<>())
          .add(List.of(Slice.whole(file)));
    }
    Map<PartitionValues, Plan<RowRef>> rows = new HashMap<>();
    partitions.forEach((key, slices) -> rows.put(key, new Plan.Regroup<>(files, origin, slices)));
    return rows;
  }

  /**
   * Each key has one partition or, under coalesce, one for each coalesced partition that has it.
   */
  private Map<PartitionValues, Plan<RowRef>> regrouped(boolean canFillGaps) {
    Plan<RowRef> all = table.base();
    KeyGrouping grouping =
        new KeyGrouping(origin, keys.key, keys.rest, writer, options.emptyAsNull(), canFillGaps);
    int partitions = job.partitions(all);
    Map<PartitionValues, List<Plan<RowRef>>> pieces = new HashMap<>();
    for (List<Slice> group :
        Layout.coalesce(
                partitions, verb instanceof Verb.Coalesce coalesce ? coalesce.partitions() : 1)
            .outputs()) {
      Plan<RowRef> some =
          group.size() == partitions
              ? all
              : new Plan.Regroup<>(all, origin, group.stream().map(List::of).toList());
      grouping
          .group(some, job)
          .forEach(
              (key, plan) -> pieces.computeIfAbsent(key, first -> new ArrayList<>(1)).add(plan));
    }
    Map<PartitionValues, Plan<RowRef>> rows = new HashMap<>();
    pieces.forEach(
        (key, plans) -> rows.put(key, plans.size() == 1 ? plans.get(0) : new Plan.Union<>(plans)));
    return rows;
  }
}
