package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.KeyProjection;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.TableScan;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.spi.NamePattern;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.option.Overwrite;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of an output: which name its folders, which name its files, and which stay in the rows.
 *
 * @param key those of the folders, and then those in the files' names
 * @param ofShares as {@link WriteKeys#ofShares}
 * @param alreadyPartitioned the input, if its files already lie in the folders that are wanted
 * @param rest the columns that go into the files, or null for all; rows that name their columns
 *     keep their keys
 */
record Partitioning(
    Relation table,
    Suffix suffix,
    NamePattern pattern,
    KeyProjection key,
    List<KeyExpression> ofFolders,
    @Nullable KeyProjection ofShares,
    @Nullable TableScan alreadyPartitioned,
    @Nullable Projection rest) {

  static Partitioning of(Relation table, WriteKeys found, WriteSpec options, Suffix suffix) {
    NamePattern pattern =
        withSuffix(Objects.requireNonNullElse(options.names(), NamePattern.DEFAULT), suffix);
    boolean keepsKeys = WriteKeys.stayInRows(suffix, options);
    List<KeyExpression> ofFolders = found.ofFolders();
    KeyProjection key =
        new KeyProjection(Stream.concat(ofFolders.stream(), found.inNames().stream()).toList());
    TableScan input = table.onlyScan();
    List<String> ofInput = table.partitionedBy();
    TableScan alreadyPartitioned =
        !ofInput.isEmpty()
                && found.inNames().isEmpty()
                && found.ofShares() == null
                && (options.precedent() == null
                    || ofFolders.stream().allMatch(KeyExpression::isColumn))
                && Arrays.equals(
                    ColumnNames.align(ofInput, WriteKeys.namesOf(ofFolders)),
                    IntStream.range(0, ofFolders.size()).toArray())
                && !(keepsKeys && suffix.format().traits().storesTypes())
                && keepsKeys == requireNonNull(input).format().traits().namesColumnsInRows()
            ? input
            : null;
    int[] leaving =
        ofFolders.stream()
            .filter(KeyExpression::isColumn)
            .mapToInt(own -> own.source().source())
            .toArray();
    Projection rest =
        keepsKeys || leaving.length == 0
            ? null
            : Projection.dropping(table.columns().all(), leaving);
    Partitioning keys =
        new Partitioning(
            table, suffix, pattern, key, ofFolders, found.ofShares(), alreadyPartitioned, rest);
    keys.requireUsable(keepsKeys, options);
    return keys;
  }

  private boolean storesTypes() {
    return suffix.format().traits().storesTypes();
  }

  private static NamePattern withSuffix(NamePattern names, Suffix suffix) {
    return Suffix.of(names.text()).isPresent() ? names : new NamePattern(names.text() + suffix);
  }

  private void requireUsable(boolean keepsKeys, WriteSpec options) {
    List<String> names = WriteKeys.namesOf(key.keys());
    ColumnNames.requireEachOnce(names);
    if (namesFiles() && options.overwrite() == Overwrite.PARTITIONS) {
      throw new BadInputException(
          Message.of(
              Option.OVERWRITE_PARTITIONS,
              " replaces whole folders, so the files of other keys would go too; keep the keys out of ",
              Option.NAME));
    }
    WriteKeys.namesOf(ofFolders).forEach(PartitionValues::checkColumn);
    for (KeyExpression each : key.keys()) {
      if (each.isNested() && !keepsKeys) {
        throw new BadInputException(
            "'" + each.column() + "' cannot name a folder; choose a column of plain values");
      } else if (each.column().type() == Type.JSON && storesTypes()) {
        throw new BadInputException(
            "'"
                + each.column().name()
                + "' mixes types, which a folder's name cannot tell apart; write JSON Lines, or choose another key");
      }
    }
    boolean hasNoColumns =
        alreadyPartitioned != null && !keepsKeys && alreadyPartitioned.ownColumns().all().isEmpty();
    if (rest != null && rest.picks().isEmpty() && !hasNoColumns) {
      throw new BadInputException(
          Message.of(
              "the keys are dropped from the files, and no other column would remain; choose fewer for ",
              Option.PARTITION_BY,
              ", or flatten the output"));
    }
  }

  List<String> names() {
    return alreadyPartitioned != null
        ? alreadyPartitioned.keys().names()
        : WriteKeys.namesOf(key.keys());
  }

  boolean isFlat() {
    return key.keys().isEmpty();
  }

  /** Whether rows have to be sorted into their folders. */
  boolean regroups() {
    return !isFlat() && alreadyPartitioned == null;
  }

  boolean namesFiles() {
    return ofFolders.size() < key.keys().size();
  }

  /** Where the rows of one value of all keys go. */
  Placement place(String share, PartitionValues values) {
    if (isFlat() && !pattern.keys().isEmpty()) {
      return placeOfEmptyFile(values);
    }
    int folders = namesFiles() ? ofFolders.size() : values.columns().size();
    return new Placement(
        share,
        values.first(folders),
        pattern.fill(values.values().subList(folders, values.columns().size())));
  }

  /** Where the one file of a table without rows goes. */
  Placement placeOfEmptyFile(PartitionValues partition) {
    return new Placement(
        "",
        partition,
        (!pattern.keys().isEmpty() ? withSuffix(NamePattern.DEFAULT, suffix) : pattern)
            .fill(List.of()));
  }

  /** The columns of the files. */
  List<Column> fileColumns() {
    if (rest != null) {
      return rest.columns();
    }
    List<Column> all = table.columns().all();
    if (alreadyPartitioned == null) {
      return all;
    }
    List<String> own = ColumnNames.of(alreadyPartitioned.ownColumns().all());
    return all.stream().filter(column -> own.contains(column.name())).toList();
  }

  @Override
  public String toString() {
    return key.keys().stream()
            .map(each -> each.column().name() + (each.isColumn() ? "" : "=" + each))
            .collect(Collectors.joining(", "))
        + (regroups() ? ", which moves the rows" : ", as in the input");
  }

  /** A verb as it applies inside each folder. */
  @Nullable Verb inside(@Nullable Verb verb) {
    // In files with types, 1 and 1.0 may be one key.
    return verb instanceof Verb.Repartition repartition
            && (rest != null || (storesTypes() && alreadyPartitioned == null))
        ? repartition.among(fileColumns())
        : verb;
  }

  PartitionSpec toSpec() {
    TableScan input = table.scans().isEmpty() ? null : table.scans().get(0);
    List<PartitionSpec.Key> keys = new ArrayList<>();
    for (KeyExpression each : ofFolders) {
      String name = names().get(keys.size());
      Type type = each.column().type();
      keys.add(
          new PartitionSpec.Key(
              name,
              each.isColumn() ? each.source().source() : table.columns().all().size() + keys.size(),
              each.isNested() || type == Type.JSON ? Type.STRING : type,
              input == null || !each.isColumn()
                  ? null
                  : input.metadata().map(files -> files.declarationOf(each.column())).orElse(null),
              !each.isColumn()
                  ? each.toString()
                  : input == null
                      ? null
                      : input.source().partitioning().derivationOf(name).orElse(null)));
    }
    return new PartitionSpec(keys, false);
  }
}
