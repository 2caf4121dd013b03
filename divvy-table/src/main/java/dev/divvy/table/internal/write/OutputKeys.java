package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.scan.Columns;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The key folders of an output: which columns name them, and which go into the files. */
final class OutputKeys {
  private final Relation table;
  private final boolean storesTypes;

  final Projection key;

  /** The input, if its files already lie in the folders that are wanted. */
  final @Nullable TableScan alreadyFiled;

  /**
   * The columns that go into the files, or null for all. Rows that name their columns keep their
   * keys.
   */
  final @Nullable Projection rest;

  OutputKeys(Relation table, WriteSpec options, Destination destination) {
    this.table = table;

    TableScan input = table.onlyScan();
    List<String> ofInput = input == null ? List.of() : input.keys().names();
    List<String> names = options.partitionBy();
    if (!names.isEmpty() && (destination.isOneFile() || options.flatten())) {
      throw new BadInputException(
          "TableWriter.partitionBy writes a folder for each key; name a folder as the output, and leave out TableWriter.flatten");
    } else if (names.isEmpty() && !destination.isOneFile() && !options.flatten()) {
      names =
          table.isAsRead()
              ? ofInput
              : ofInput.stream()
                  .filter(
                      name -> ColumnNames.indexOf(ColumnNames.of(table.columns().all()), name) >= 0)
                  .toList();
    }
    FileFormat.Traits traits = destination.suffix().format().traits();
    this.storesTypes = traits.storesTypes();
    boolean keepsKeys = traits.namesColumnsInRows();
    this.key =
        keepsKeys || names.isEmpty()
            ? table.columns().pick(names)
            : Columns.of(table.columns().all()).pick(names);
    this.alreadyFiled =
        table.isAsRead()
                && !ofInput.isEmpty()
                && Arrays.equals(
                    ColumnNames.align(ofInput, names), IntStream.range(0, names.size()).toArray())
                && keepsKeys == requireNonNull(input).format().traits().namesColumnsInRows()
            ? input
            : null;
    this.rest =
        keepsKeys || names.isEmpty()
            ? null
            : Projection.dropping(table.columns().all(), key.sources());
    for (Column column : key.columns()) {
      PartitionValues.checkColumn(column.name());
      if (!(column.type() instanceof Type.Simple || column.type() instanceof Type.Decimal)
          && !keepsKeys) {
        throw new BadInputException(
            "'" + column + "' cannot name a folder; choose a column of plain values");
      } else if (column.type() == Type.JSON && traits.storesTypes()) {
        throw new BadInputException(
            "'"
                + column.name()
                + "' mixes types, which a folder's name cannot tell apart; write JSON Lines, or choose another key");
      }
    }
    boolean hasNoColumns =
        alreadyFiled != null && !keepsKeys && alreadyFiled.ownColumns().all().isEmpty();
    if (rest != null && rest.picks().isEmpty() && !hasNoColumns) {
      throw new BadInputException(
          "the keys are dropped from the files, and no other column would remain; choose fewer for TableWriter.partitionBy, or flatten the output");
    }
  }

  List<String> names() {
    return alreadyFiled != null ? alreadyFiled.keys().names() : ColumnNames.of(key.columns());
  }

  boolean isFlat() {
    return key.picks().isEmpty();
  }

  /** Whether rows have to be sorted into their folders. */
  boolean regroups() {
    return !isFlat() && alreadyFiled == null;
  }

  /** The columns of the files. */
  List<Column> fileColumns() {
    if (rest != null) {
      return rest.columns();
    }
    return (alreadyFiled != null ? alreadyFiled.ownColumns() : table.columns()).all();
  }

  /** A verb as it applies inside each folder. */
  @Nullable Verb inside(@Nullable Verb verb, Origin origin) {
    if (verb == null && regroups()) {
      return new Verb.Rebalance(
          origin, new Goal(Goal.Unit.BYTES, Verbs.DEFAULT_BYTES, Goal.DEFAULT_TOLERANCE));
    }
    // In files with types, 1 and 1.0 may be one key.
    return verb instanceof Verb.Repartition repartition
            && (rest != null || (storesTypes && alreadyFiled == null))
        ? repartition.among(fileColumns())
        : verb;
  }

  PartitionSpec partitioning() {
    List<PartitionSpec.Key> keys = new ArrayList<>();
    for (Projection.Pick pick : key.picks()) {
      Type type =
          pick.column().type() instanceof Type.Simple
                  || pick.column().type() instanceof Type.Decimal
              ? pick.column().type()
              : Type.JSON;
      keys.add(
          new PartitionSpec.Key(
              names().get(keys.size()),
              pick.source(),
              type == Type.JSON ? Type.STRING : type,
              table.scans().isEmpty()
                  ? null
                  : table.scans().get(0).reader().declarationOf(pick.column())));
    }
    return new PartitionSpec(keys, false);
  }
}
