package dev.divvy.table.internal.write;

import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.Term;
import dev.divvy.table.internal.spi.WriteDefaults;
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
}
