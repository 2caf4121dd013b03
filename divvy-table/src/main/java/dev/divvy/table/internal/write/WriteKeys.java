package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.choose.KeyRange;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.KeyTypes;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.sort.Ordering;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a write names, as expressions of its columns. Finding them comes before planning,
 * since it may take a pass over the rows: for their columns, or for what a key's text means.
 *
 * @param inNames the keys in the names of the files
 * @param ofShares those that decide a split, or null if the order of the rows does
 * @param order null if none was asked for, or the input has no columns
 */
record WriteKeys(
    List<KeyExpression> ofFolders,
    List<KeyExpression> inNames,
    @Nullable KeyProjection ofShares,
    @Nullable Ordering order) {
  /** Afterwards the rows know all their columns, if the plan depends on more than these keys. */
  static WriteKeys find(Relation table, Destination destination, WriteSpec options) {
    Precedent old = options.precedent();
    List<String> asked = old != null ? old.keys() : askedFor(table, options, destination);
    List<String> named = options.names() == null ? List.of() : options.names().keys();
    boolean leavesRows =
        !stayInRows(destination.suffix(), options) && !(asked.isEmpty() && named.isEmpty());
    Columns columns = leavesRows ? Columns.of(table.columns().all()) : table.columns();
    List<KeyExpression> ofFolders =
        new ArrayList<>(
            old != null
                ? ofDataset(table, columns, destination.name(), old, options)
                : parse(asked, columns, table.keyTypes(), options.zone()));
    List<KeyExpression> inNames = new ArrayList<>();
    for (String name : named) {
      int index = ColumnNames.indexOf(namesOf(ofFolders), name);
      inNames.addAll(
          index < 0
              ? parse(List.of(name), columns, table.keyTypes(), options.zone())
              : List.of(ofFolders.remove(index)));
      if (index >= 0 && old != null) {
        throw otherKeys(destination.name(), old.keys(), old.recorded(), Option.NAME);
      }
    }
    if (destination.suffix().format().traits().storesTypes()) {
      columns.all(); // Before the order, whose keys then have the types that are written.
    }
    OrderSpec order = table.order();
    Ordering ordering =
        order == null || (columns.among(List.of()).isEmpty() && columns.all().isEmpty())
            ? null
            : table.resolve(order, options.zone());
    List<String> splitBy = options.split().by();
    return new WriteKeys(
        ofFolders, inNames, splitBy.isEmpty() ? null : KeyRange.keysOf(table, splitBy), ordering);
  }

  /** Whether the columns that name folders are written to the files too. */
  static boolean stayInRows(Suffix output, WriteSpec options) {
    return output.format().traits().namesColumnsInRows()
        || options.inPlace()
        || (options.precedent() != null && options.precedent().keepsKeys());
  }

  /** The keys that a dataset has. It refuses any others that the user has named. */
  private static List<KeyExpression> ofDataset(
      Relation table, Columns columns, String dataset, Precedent old, WriteSpec options) {
    KeyTypes types = table.keyTypes();
    List<String> inNames = options.names() == null ? List.of() : options.names().keys();
    List<KeyExpression> given =
        parse(options.partitionBy(), columns, types, options.zone()).stream()
            .filter(key -> ColumnNames.indexOf(inNames, key.column().name()) < 0)
            .toList();
    if (!given.isEmpty() && ColumnNames.differenceInOrder(namesOf(given), old.keys()).isPresent()) {
      throw otherKeys(dataset, old.keys(), old.recorded(), Option.PARTITION_BY);
    }
    List<KeyExpression> keys = new ArrayList<>();
    for (String name :
        columns.among(List.of()).isEmpty() && columns.all().isEmpty()
            ? List.<String>of()
            : old.keys()) {
      String from = old.recorded().derivationOf(name).orElse(null);
      KeyExpression stated = given.isEmpty() ? null : given.get(keys.size());
      KeyExpression own;
      if (from != null) {
        own =
            KeyExpression.restore(
                    from, columns.among(List.of(from)), types.untyped().hasDecimalCommas())
                .named(name);
      } else {
        own =
            stated != null && old.recorded().find(name).isEmpty()
                ? stated
                : parse(List.of(name), columns, types, options.zone()).get(0);
      }
      // The options may leave the zone to the dataset, and need not say how text was read.
      boolean hasZone = !options.zone().equals(ZoneOffset.UTC);
      if (stated != null && !bare(stated, hasZone).equals(bare(own, hasZone))) {
        throw otherKeys(dataset, old.keys(), old.recorded(), Option.PARTITION_BY);
      }
      Type type = own.column().type();
      String text = old.folder().values().get(keys.size());
      if (old.folder().misspells(name, type)
          || (!own.isColumn()
              && from == null
              && text != null
              && old.recorded().parse(text, type) == null)) {
        throw new BadInputException(
            Message.of(
                dataset
                    + " has folders such as "
                    + old.folder().path()
                    + ", and the new '"
                    + name
                    + "' is "
                    + TypeNames.inWords(type)
                    + ", which is spelled otherwise; give it as text, or choose another output"));
      }
      keys.add(own.column().name().equals(name) ? own : own.named(name));
    }
    return keys;
  }

  private static String bare(KeyExpression key, boolean withZone) {
    return key.toString()
        .replaceFirst(withZone ? "(?<=\\)) of numbers$" : "(?<=\\)) (of numbers|in \\S+)$", "");
  }

  /** The refusal of an option that would give a dataset other folders than it has. */
  static BadInputException otherKeys(
      String dataset, List<String> keys, PartitionSpec recorded, Option option) {
    List<String> spelled =
        keys.stream()
            .map(key -> key + recorded.derivationOf(key).map(from -> "=" + from).orElse(""))
            .toList();
    return new BadInputException(
        Message.of(
            dataset,
            keys.isEmpty()
                ? " has no partition folders"
                : " is partitioned by " + ColumnNames.list(spelled),
            ", which ",
            option,
            " contradicts; leave that out, or choose another output"));
  }

  /** Without keys of its own, a folder gets those of the input. */
  private static List<String> askedFor(Relation table, WriteSpec options, Destination destination) {
    if (!options.partitionBy().isEmpty() && (destination.isOneFile() || options.flatten())) {
      throw new BadInputException(
          Message.of(
              Option.PARTITION_BY,
              " writes a folder for each key; it cannot go with an output that is one file, or with ",
              Option.FLATTEN));
    }
    TableScan input = table.onlyScan();
    if (input == null
        || !options.partitionBy().isEmpty()
        || destination.isOneFile()
        || options.flatten()) {
      return options.partitionBy();
    }
    return input.keys().names().stream()
        .filter(
            name ->
                table.properties().keepsColumns()
                    || ColumnNames.indexOf(ColumnNames.of(table.columns().all()), name) >= 0)
        .toList();
  }

  private static List<KeyExpression> parse(
      List<String> texts, Columns columns, KeyTypes types, ZoneId zone) {
    List<Column> among = columns.among(texts);
    if (among.isEmpty()) {
      return List.of(); // An empty export has no columns, and no row to file.
    }
    List<KeyExpression> keys =
        texts.stream().map(text -> types.resolve(KeyExpression.parse(text, among, zone))).toList();
    for (KeyExpression key : keys) {
      if (!key.isColumn() && ColumnNames.indexOf(ColumnNames.of(among), key.column().name()) >= 0) {
        throw new BadInputException(
            "the key '"
                + key.column().name()
                + "' has the name of a column, which readers would take it for; give it another, as in NAME=day(ts)");
      }
    }
    return keys;
  }

  static List<String> namesOf(List<KeyExpression> keys) {
    return keys.stream().map(key -> key.column().name()).toList();
  }
}
