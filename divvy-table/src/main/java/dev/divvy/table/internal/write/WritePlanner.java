package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.text.Amounts;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides how rows will be written, and refuses what cannot be. It writes nothing, and needs only
 * their columns.
 */
final class WritePlanner {
  /** A compressed file of this size is mostly decompressed by the time that its turn comes. */
  private static final long MAX_READ_AHEAD = 512 << 10;

  private WritePlanner() {}

  /** Takes the format that was asked for, if any. */
  static Destination destinationOf(
      Relation rows, String name, @Nullable FileFormat asked, WriteSpec spec) {
    TableScan input = rows.scans().isEmpty() ? null : rows.scans().get(0);
    // Only files that stay in their table are read as that declares its columns.
    return Destination.of(
        name,
        asked,
        spec,
        input == null
            ? null
            : new Suffix(
                spec.inPlace() ? input.format() : FileFormats.named(input.format().toString()),
                input.suffix().data(),
                input.reader().compression()));
  }

  /** A new output, or one that takes the place of an old one. */
  static WritePlan plan(
      Relation rows, Destination destination, Transaction.Mode mode, WriteSpec spec) {
    boolean mayPart =
        !destination.isOneFile() && destination.suffix().format().traits().storesTypes();
    return new WritePlan(
        mode,
        spec,
        (mayPart ? rows.storedApart() : List.of(rows))
            .stream().map(part -> group(part, destination, spec, null)).toList());
  }

  static WritePlan.Group group(
      Relation rows,
      Destination destination,
      WriteSpec spec,
      WritePlan.@Nullable Replaced replaced) {
    Partitioning partitioning = Partitioning.of(rows, spec, destination);
    OrderSpec order = rows.order();
    boolean hasColumns =
        order != null
            && !(rows.columns().among(List.of()).isEmpty() && rows.columns().all().isEmpty());
    Ordering ordering =
        hasColumns ? orderOf(requireNonNull(order), rows, partitioning, spec.zone()) : null;
    requireFeasible(rows, destination, spec);
    return new WritePlan.Group(
        rows,
        destination,
        partitioning,
        ordering,
        sizingOf(rows, destination, partitioning, spec),
        replaced == null && mayStream(rows, destination),
        replaced);
  }

  private static void requireFeasible(Relation rows, Destination destination, WriteSpec spec) {
    if (spec.inPlace() && rows.scans().get(0).types().changesStoredTypes()) {
      throw new BadInputException(
          Message.of(
              Option.IN_PLACE, " changes no column's type; write a copy with ", Option.OUTPUT));
    } else if (!spec.shares().isEmpty()
        && rows.verb() instanceof Verb.Repartition by
        && !by.by().picks().isEmpty()) {
      throw new BadInputException(
          Message.of(
              Option.SPLIT,
              " divides rows and not keys, so the rows of one key would be on several sides; leave out either the split or the key"));
    } else if (destination.suffix().format().traits().storesTypes()
        && rows.scans().stream().anyMatch(scan -> scan.format().traits().namesColumnsInRows())) {
      ColumnNames.requireDistinctInAnyCase(rows.columns().all());
    }
  }

  /** Finds the keys of an order among the columns that a write will sort. */
  private static Ordering orderOf(OrderSpec order, Relation table, Partitioning keys, ZoneId zone) {
    TableScan filed = keys.alreadyPartitioned();
    if (filed == null) {
      return table.resolve(order, zone);
    }
    // The keys are not in the rows, and are the same throughout a folder anyway.
    Ordering all =
        order.resolve(
            names -> {
              List<Column> among =
                  new ArrayList<>(
                      keys.rest() != null || table.selection() != null
                          ? keys.fileColumns()
                          : filed.ownColumns().among(names));
              List<String> own = ColumnNames.of(among);
              keys.key().columns().stream()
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

  /** The table's last verb as it applies inside each folder, or one that suits the output. */
  private static @Nullable Verb sizingOf(
      Relation rows, Destination destination, Partitioning keys, WriteSpec spec) {
    Origin origin = Origin.of("write");
    boolean isRearranged = keys.regroups() || rows.order() != null;
    boolean isOneEach = spec.names() != null && !spec.names().isNumbered();
    Verb verb =
        rows.verb() != null
            ? keys.inside(rows.verb())
            : destination.isOneFile() || isOneEach
                ? new Verb.Coalesce(origin, 1)
                : isRearranged ? Verb.Rebalance.byDefault(origin) : null;
    return verb != null && rows.order() != null ? verb.keepingOrder() : verb;
  }

  /**
   * One file needs no sizes. But only measuring runs the user's functions, or decompresses large
   * files, on every core.
   */
  private static boolean mayStream(Relation rows, Destination destination) {
    return rows.properties().followsFiles()
        && rows.runner().runsHere()
        && destination.kind() != Destination.Kind.STANDARD_OUTPUT
        && rows.scans().get(0).files().stream()
            .allMatch(file -> file.size() <= MAX_READ_AHEAD || !Suffix.isCompressed(file));
  }

  static void requireRoom(Destination destination, int files) {
    if (files > 1 && destination.isOneFile()) {
      throw new BadInputException(
          destination.name()
              + " is one file, but "
              + Amounts.number(files)
              + " are wanted; name a folder as the output, or ask for one");
    }
  }
}
