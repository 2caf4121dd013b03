package dev.divvy.table.internal.write;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The order that a dataset has, which new files get unless a run names another. */
final class OwnOrder {
  private OwnOrder() {}

  static @Nullable OrderSpec of(WriteDefaults dataset) {
    return !dataset.clusterBy().isEmpty()
        ? new OrderSpec.Clustered(dataset.clusterBy())
        : dataset.sortBy().isEmpty() ? null : new OrderSpec.Sorted(dataset.sortBy());
  }

  /** The rows in this order, unless they lack its columns, as old files and JSON records may. */
  static Relation applyTo(Relation rows, OrderSpec order) {
    try {
      order.resolve(
          rows.columns()::among, key -> Term.ascending(key, new TextType.Plain()), rows.zone());
    } catch (BadFileException e) {
      throw e;
    } catch (BadInputException e) {
      return rows;
    }
    return rows.orderedBy(order);
  }

  /** A dataset's defaults, with the order that its files state where it has recorded none. */
  static WriteDefaults defaultsOf(Dataset dataset, ReadSpec reading, Runner runner) {
    try {
      return dataset
          .layout()
          .filter(
              layout ->
                  layout.samples().suffix().format().traits().storesTypes()
                      && !layout.isAsRecorded())
          .map(
              layout ->
                  SampleReader.defaultsOf(
                      layout, SampleReader.open(layout.samples(), reading.formatOptions(), runner)))
          .orElseGet(dataset::defaults);
    } catch (BadInputException | UncheckedIOException e) {
      return dataset.defaults(); // The compaction reports a damaged file with its folder.
    }
  }

  /** A dataset's own text, read with the types by which its first load was sorted. */
  static Relation typed(Relation read, Dataset dataset) {
    TableScan scan = read.scans().get(0);
    if (scan.format().traits().storesTypes() || scan.options().schema() != null) {
      return read;
    }
    List<Column> declared =
        dataset.layout().map(layout -> layout.conventions().declared()).orElse(List.of()).stream()
            .filter(
                column ->
                    ColumnNames.indexOf(
                            ColumnNames.of(read.columns().among(List.of(column.name()))),
                            column.name())
                        >= 0)
            .toList();
    return declared.isEmpty()
        ? read
        : Relation.scan(
            read.divvy(), scan.source(), scan.options().withSchema(declared), Long.MAX_VALUE);
  }
}
