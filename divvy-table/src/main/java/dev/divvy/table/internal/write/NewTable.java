package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import java.util.List;

/** Defines a table that does not exist yet, by the rows and the options of its first write. */
final class NewTable {
  private NewTable() {}

  /** The rows as they go into that table, which is then followed like any other. */
  static Conformed conform(
      Relation rows,
      Dataset.Declared table,
      Destination destination,
      Conventions first,
      WriteSpec spec) {
    WriteKeys keys = WriteKeys.find(rows, destination, spec);
    Partitioning partitioning = Partitioning.of(rows, keys, spec, destination.suffix());
    List<Column> columns = rows.columns().all();
    if (columns.isEmpty()) {
      throw new BadInputException(
          Message.of(
              "the input has no columns, and a table needs one; name them with ", Option.SCHEMA));
    }
    ColumnNames.requireDistinctInAnyCase(columns);
    Ordering order = keys.order();
    TableDefinition definition =
        table.define(
            new TableDefinition.Blueprint(
                columns.stream().map(new TableColumns(rows)::of).toList(),
                partitioning.toSpec(),
                order != null && order.declared().size() == order.terms().size()
                    ? order.declared()
                    : List.of(),
                first.defaults()));
    return new Following(
            destination.name(),
            DatasetLayout.of(definition, first, List.of()),
            null,
            spec.preferring(WriteDefaults.NONE, List.of(), spec.zone()))
        .conform(rows);
  }
}
