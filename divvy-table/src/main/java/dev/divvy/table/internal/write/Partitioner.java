package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Names;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.layout.Slice;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.choose.KeyRange;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.ExternalSort;
import dev.divvy.table.internal.sort.Grouping;
import dev.divvy.table.internal.sort.LookupEstimator;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.sort.SortMeasurement;
import dev.divvy.table.internal.sort.SplitWeights;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of each folder of one group, in the group's order. With an order, one sort does
 * both. Without one, {@link KeyGrouping} gathers the keys, unless the input lies in its folders
 * already.
 */
final class Partitioner {
  private final WritePlan.Group group;
  private final Plan<RowRef> base;
  private final Partitioning keys;
  private final WriteSpec spec;
  private final FormatWriter writer;
  private final Job job;
  private final Origin origin = Origin.of("write");
  private final Origin sorting = Origin.of("sort");

  /** The rows once they have been measured for an order, and their sort unless there are none. */
  private @Nullable Plan<RowRef> held;

  private @Nullable ExternalSort sort;

  /** One for each share of a split by key, or else one for all rows that is called "". */
  static Map<String, Partitioner> ofShares(
      WritePlan.Group group, WriteSpec spec, FormatWriter writer, Job job) {
    KeyProjection key = group.partitioning().ofShares();
    if (key == null) {
      return Map.of("", new Partitioner(group, group.rows().base(), spec, writer, job));
    }
    Plan<RowRef> all = job.measure("measure", group.rows().base(), Action.count()).held();
    SplitWeights weights = new SplitWeights(List.copyOf(spec.split().weights().values()));
    Map<String, Partitioner> shares = new LinkedHashMap<>();
    for (String name : spec.shares()) {
      Plan<RowRef> some =
          KeyRange.ofShare(key, weights, shares.size()).applyTo(all, Origin.of("split"));
      shares.put(name, new Partitioner(group, some, spec, writer, job));
    }
    return shares;
  }

  private Partitioner(
      WritePlan.Group group, Plan<RowRef> base, WriteSpec spec, FormatWriter writer, Job job) {
    this.group = group;
    this.base = base;
    this.keys = group.partitioning();
    this.spec = spec;
    this.writer = writer;
    this.job = job;
  }

  /** Measures and samples the rows, if they are to have an order. It comes before all else. */
  void sample() {
    Ordering order = group.order();
    if (order == null) {
      return;
    }
    TableScan filed = keys.alreadyPartitioned();
    Measurement<RowRef, SortMeasurement> measured =
        job.measure(
            "measure", filed == null ? base : rowsOfFiles(filed), SortMeasurement.gauge(order));
    Grouping grouping =
        keys.isFlat()
            ? null
            : filed == null
                ? new FolderGrouping.ByKey(keys.key(), keys.names(), spec.emptyAsNull())
                : FolderGrouping.ByFile.of(
                    SortMeasurement.sizesOf(measured, job).rows(), foldersOfFiles(filed));
    Projection rest = filed == null ? keys.rest() : null;
    FormatWriter encoding = writer;
    held = measured.held();
    sort =
        ExternalSort.of(
                measured,
                order,
                grouping,
                (rows, task) ->
                    KeyGrouping.encode(encoding, rest == null ? rows : rows.project(rest), task),
                sorting,
                job)
            .orElse(null);
  }

  boolean isInOrder() {
    return sort == null || sort.isInOrder();
  }

  /**
   * Whether rows are shuffled. A copy of rows that lie nearly along a curve is, so that it depends
   * on the rows alone.
   */
  boolean movesRows() {
    return keys.regroups()
        || (sort != null
            && ((requireNonNull(group.order()).isCurve() && group.replaced() == null)
                || !sort.isInOrder()));
  }

  /**
   * Whether the folders' rows are in the output's format. Rows that are moved are held, and so
   * converted first.
   */
  boolean converts() {
    return movesRows() || (group.order() != null && !keys.isFlat());
  }

  List<LookupEstimator> probes() {
    return sort == null ? List.of() : sort.probes();
  }

  /** The rows of each folder, in the order of their names. */
  Map<PartitionValues, Plan<RowRef>> folders() {
    if (keys.isFlat()) {
      return Map.of(
          group.partition(),
          movesRows() ? requireNonNull(sort).sorted() : held != null ? held : base);
    }
    Map<PartitionValues, Plan<RowRef>> folders =
        group.order() != null
            ? sort == null
                ? Map.of()
                : KeyedPieces.hold("sort", sort.sorted(), job).byKey(sorting, job)
            : keys.alreadyPartitioned() != null ? ofFiles(keys.alreadyPartitioned()) : regrouped();
    Map<PartitionValues, Plan<RowRef>> inOrder = new LinkedHashMap<>();
    folders.keySet().stream()
        .map(key -> Map.entry(nameOf(key), key))
        .sorted(Map.Entry.comparingByKey(Names.NATURAL))
        .forEach(named -> inOrder.put(named.getValue(), folders.get(named.getValue())));
    return inOrder;
  }

  /** What the folders are ordered by. It refuses a key that cannot name a new one. */
  private String nameOf(PartitionValues key) {
    if (keys.namesFiles()) {
      return keys.place("", key).path(0);
    }
    String values = JsonValues.toJson(key.values());
    return group.replaced() != null
        ? values
        : spec.takesEmptyKeys() ? key.withEmptyAsNull().path() + values : key.path();
  }

  /** The rows of an input that is in its folders already, in one partition a file. */
  private Plan<RowRef> rowsOfFiles(TableScan input) {
    Plan<RowRef> all =
        keys.rest() == null ? input.ownPlan() : input.planWithoutKeys(spec.emptyAsNull());
    if (group.rows().selection() == null) {
      return all;
    }
    List<Column> stored =
        input.ownColumns().all().stream()
            .filter(
                column ->
                    keys.rest() == null || ColumnNames.indexOf(keys.names(), column.name()) < 0)
            .toList();
    return Relation.projected(
        all,
        origin,
        Projection.keeping(
            stored, ColumnNames.align(ColumnNames.of(keys.fileColumns()), ColumnNames.of(stored))));
  }

  private List<PartitionValues> foldersOfFiles(TableScan input) {
    return IntStream.range(0, input.files().size())
        .mapToObj(file -> input.source().partitioning().respelled(input.keys().of(file)))
        .map(key -> spec.emptyAsNull() ? key.withEmptyAsNull() : key)
        .toList();
  }

  private Map<PartitionValues, Plan<RowRef>> ofFiles(TableScan input) {
    Plan<RowRef> files = rowsOfFiles(input);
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
  private Map<PartitionValues, Plan<RowRef>> regrouped() {
    KeyGrouping grouping =
        new KeyGrouping(origin, keys.key(), keys.rest(), writer, spec.emptyAsNull());
    int partitions = job.partitions(base);
    Map<PartitionValues, List<Plan<RowRef>>> pieces = new HashMap<>();
    for (List<Slice> slices :
        Layout.coalesce(
                partitions,
                group.sizing() instanceof Verb.Coalesce coalesce ? coalesce.partitions() : 1)
            .outputs()) {
      Plan<RowRef> some =
          slices.size() == partitions
              ? base
              : new Plan.Regroup<>(base, origin, slices.stream().map(List::of).toList());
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
