package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.plan.Job;
import dev.divvy.internal.plan.Measurement;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.sort.ExternalSort;
import dev.divvy.table.internal.sort.Grouping;
import dev.divvy.table.internal.sort.Order;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.sort.PartitionStats;
import dev.divvy.table.internal.sort.Probes;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the rows of each output folder and puts them in an order, both by one sort. */
final class OrderedWrite {
  private final Plan<RowRef> held;
  private final @Nullable ExternalSort sort;
  private final Ordering ordering;
  private final boolean isFlat;
  private final boolean isInPlace;
  private final FormatWriter writer;
  private final Origin origin;
  private final Job job;

  /** Finds the keys of an order among the columns that a write will sort. */
  static Ordering resolve(Order order, Relation table, OutputKeys keys, ZoneId zone) {
    TableScan filed = keys.alreadyPartitioned;
    if (filed == null) {
      return table.resolve(order, zone);
    }
    // The keys are not in the rows, and are the same throughout a folder anyway.
    Ordering all =
        order.resolve(
            names -> {
              List<Column> among =
                  new ArrayList<>(
                      keys.rest != null ? keys.rest.columns() : filed.ownColumns().among(names));
              List<String> own = ColumnNames.of(among);
              keys.key.columns().stream()
                  .filter(key -> ColumnNames.indexOf(own, key.name()) < 0)
                  .forEach(among::add);
              return among;
            },
            table.keyTypes()::ascending,
            zone);
    return all.with(
        all.terms().stream()
            .filter(term -> ColumnNames.indexOf(keys.names(), term.key().source().sourceName()) < 0)
            .toList());
  }

  /** Measures and samples the rows. */
  OrderedWrite(PartitionedWrite write, Ordering ordering) {
    OutputKeys keys = write.keys();
    this.ordering = ordering;
    this.isFlat = keys.isFlat();
    this.isInPlace = write.options().inPlace();
    this.writer = write.writer();
    this.origin = Origin.of("sort");
    this.job = write.job();
    Measurement<RowRef, PartitionStats> measured =
        job.measure(
            "measure",
            keys.alreadyPartitioned == null
                ? write.table().base()
                : write.partitionedRows(keys.alreadyPartitioned),
            PartitionStats.gauge(ordering));
    Grouping grouping =
        isFlat
            ? null
            : keys.alreadyPartitioned == null
                ? new FolderGrouping.ByKey(keys.key, keys.names(), write.options().emptyAsNull())
                : FolderGrouping.ByFile.of(
                    PartitionStats.sizesOf(measured, job).rows(),
                    write.foldersOfFiles(keys.alreadyPartitioned));
    Projection rest = keys.alreadyPartitioned == null ? keys.rest : null;
    FormatWriter encoding = writer;
    ExternalSort.Finish finish =
        (rows, task) -> encoding.encode(rest == null ? rows : rows.project(rest), task);
    this.held = measured.held();
    this.sort = ExternalSort.of(measured, ordering, grouping, finish, origin, job).orElse(null);
  }

  boolean isInOrder() {
    return sort == null || sort.isInOrder();
  }

  /**
   * Rows that lie nearly along a curve are still sorted for a copy, so that it depends on the rows
   * alone.
   */
  boolean movesRows() {
    return sort != null && ((ordering.isCurve() && !isInPlace) || !sort.isInOrder());
  }

  List<Probes> probes() {
    return sort == null ? List.of() : sort.probes();
  }

  /** The rows of each folder, in the output's format. */
  Map<PartitionValues, Plan<RowRef>> partitions() {
    if (!isFlat) {
      return sort == null
          ? Map.of()
          : KeyedPieces.hold("sort", sort.sorted(), job).byKey(origin, job);
    }
    return Map.of(
        PartitionValues.NONE,
        movesRows() ? requireNonNull(sort).sorted() : held.then(writer.asStep(origin)));
  }
}
