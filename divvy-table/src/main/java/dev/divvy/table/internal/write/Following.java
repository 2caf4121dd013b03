package dev.divvy.table.internal.write;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.plan.Origin;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.scan.Verb;
import dev.divvy.table.internal.sort.OrderSpec;
import dev.divvy.table.internal.spi.Conventions;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.DatasetLayout;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Precedent;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.option.Compression;
import dev.divvy.table.option.Overwrite;
import dev.divvy.table.type.Column;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A write to a dataset that has rows already. The dataset decides the format, the keys and the
 * columns. It also gives the codec, the order and the size, unless the run names its own.
 */
final class Following {
  private final String name;
  private DatasetLayout layout;
  private final FileFormat format;
  private final WriteSpec asked;

  /** Reads the samples. It is opened with the first rows, so that a run without any saves that. */
  private @Nullable FormatReader files;

  /** Refuses the options that contradict the dataset. */
  Following(String name, DatasetLayout layout, @Nullable FileFormat wanted, WriteSpec asked) {
    this.name = name;
    this.layout = layout;
    this.format = layout.samples().suffix().format();
    boolean hidesKeys = layout.table() != null && layout.table().hasHiddenKeys();
    this.asked =
        layout.table() == null
            ? asked
            : asked.preferring(
                layout.conventions().defaults(),
                asked.partitionBy(),
                hidesKeys ? ZoneOffset.UTC : asked.zone());
    FileFormat other =
        wanted != null || asked.names() == null
            ? wanted
            : Suffix.of(asked.names().text()).map(Suffix::format).orElse(null);
    List<String> given = asked.partitionBy();
    if (other != null && !other.equals(format)) {
      throw new BadInputException(
          "%s holds %s files, so it takes no %s; leave the format out, or choose another output"
              .formatted(name, format, other));
    } else if (asked.flatten() && !layout.keys().isEmpty()) {
      throw WriteKeys.otherKeys(name, layout.keys(), recorded(), Option.FLATTEN);
    } else if (!given.isEmpty()
        && asked.names() == null
        && (given.size() != layout.keys().size()
            || (given.stream().allMatch(key -> key.matches("[^=(.]*"))
                && ColumnNames.differenceInOrder(given, layout.keys()).isPresent()))) {
      throw WriteKeys.otherKeys(name, layout.keys(), recorded(), Option.PARTITION_BY);
    }
    for (DataFile sample : layout.samples().files()) {
      PartitionValues now = recorded().respelled(sample.partition());
      if (asked.append() != null && !now.equals(sample.partition())) {
        throw new BadInputException(
            Message.of(
                sample.file().name(),
                " would stay, but its key is now spelled ",
                now.path(),
                "; first copy the dataset with ",
                Option.REBALANCE_TO_OUTPUT,
                ", which renames its folders"));
      }
    }
  }

  private PartitionSpec recorded() {
    return layout.samples().partitioning();
  }

  /** Has some rows written in the dataset's way. A failure that one file causes is blamed on it. */
  WriteReport write(Lineage rows, Function<Conformed, WriteReport> writing) {
    Lineage.Input input = rows.input().orElse(null);
    FormatReader old = files(rows.divvy(), input);
    requireStoredIndex(old);
    if (input == null) {
      return writing.apply(
          conform(
              rows.relation(),
              old,
              rows.relation().allScans().stream().anyMatch(scan -> scan.options().unionByName()),
              tableWidens()));
    }
    TableSource source = input.open();
    boolean mayGrow = input.options().unionByName();
    boolean isPipe = source.files().stream().anyMatch(data -> data.file().isStream());
    Function<TableSource, Conformed> reading =
        some -> conform(read(rows, input.with(some), old), old, mayGrow, false);
    try {
      return writing.apply(reading.apply(source));
    } catch (BadInputException e) {
      boolean isMisfit =
          !(e instanceof BadFileException bad)
              || bad.kind() == BadFileException.Kind.SCHEMA_MISMATCH
              || bad.kind() == BadFileException.Kind.BAD_RECORD;
      if (isPipe || !isMisfit) {
        throw e;
      }
      List<TableDefinition.Change> wider =
          mayGrow ? widenings(rows, input.with(source), old) : List.of();
      if (!wider.isEmpty()) {
        return changed(wider, layout.conventions()).write(rows.from(input.with(source)), writing);
      }
      // Only the rows can show that a required field of a folder has to take nulls.
      boolean relaxes =
          mayGrow
              && layout.table() == null
              && fieldsOf(old).stream().anyMatch(field -> field.anyMatch(own -> !own.isNullable()));
      Function<TableSource, Conformed> again =
          some -> conform(read(rows, input.with(some), old), old, mayGrow, relaxes);
      new Misfits(name, layout.table(), again, some -> AdaptedRead.inferred(rows, input.with(some)))
          .blame(source, asked.append() != null && input.options().rejects() != null);
      if (!relaxes) {
        throw e;
      }
      return writing.apply(again.apply(source));
    }
  }

  /** pandas ignores a range that is shorter than the dataset, so its labels would be lost. */
  private void requireStoredIndex(FormatReader old) {
    if (old instanceof FormatReader.Metadata footers && !footers.filesThatGainAColumn().isEmpty()) {
      String index = old.knownColumns().get(old.knownColumns().size() - 1).name();
      if (!index.startsWith("__index_level_")) {
        throw new BadInputException(
            Message.of(
                name
                    + " has its pandas index '"
                    + index
                    + "' only as a range, which more rows would void",
                "; copy the dataset with ",
                Option.REBALANCE_TO_OUTPUT,
                ", which makes it a column, and add to the copy"));
      }
    }
  }

  /** The fields of a table for which the input's values suggest a wider type. */
  private List<TableDefinition.Change> widenings(
      Lineage rows, Lineage.Input input, FormatReader old) {
    try {
      return tableWidens()
          ? new TableColumns(AdaptedRead.inferred(rows, input)).wideningsOf(fieldsOf(old))
          : List.of();
    } catch (BadInputException e) {
      return List.of(); // Some file is at fault, and is blamed next.
    }
  }

  /** The same write, to the table as it is after some changes. */
  private Following changed(List<TableDefinition.Change> changes, Conventions conventions) {
    TableDefinition table = requireNonNull(layout.table()).with(changes);
    return new Following(
        name, DatasetLayout.of(table, conventions, asked.partitionBy()), null, asked);
  }

  private boolean tableWidens() {
    return layout.table() != null && layout.table().widens();
  }

  private FormatReader files(Divvy divvy, Lineage.@Nullable Input input) {
    if (files == null) {
      FormatOptions dialect = layout.conventions().dialect();
      FormatOptions read = input == null ? FormatOptions.NONE : input.options().formatOptions();
      files =
          dialect.values().isEmpty() && format.traits().isDelimited()
              ? SampleReader.openUnrecorded(
                  layout.samples(), read, asked.formatOptions(), Internals.runner(divvy))
              : SampleReader.open(layout.samples(), dialect, Internals.runner(divvy));
      if (!layout.isAsRecorded() && hasNames(files)) {
        layout = SampleReader.withoutLostKeys(layout, files);
      }
    }
    return files;
  }

  /** None if the format has no types. */
  private List<Field> fieldsOf(FormatReader old) {
    return old instanceof FormatReader.Model model
        ? model.fields()
        : format.traits().storesTypes()
            ? old.knownColumns().stream().map(Field::of).toList()
            : List.of();
  }

  private Relation read(Lineage rows, Lineage.Input input, FormatReader old) {
    return new AdaptedRead(
            format, layout.conventions(), hasNames(old) ? namesWithKeys(old) : null, fieldsOf(old))
        .of(rows, input);
  }

  private boolean hasNames(FormatReader old) {
    return format.traits().storesTypes()
        || (old instanceof FormatReader.Text text && !text.header().isEmpty());
  }

  /** The columns of the old files, with the keys that have left them back in their places. */
  private List<String> namesWithKeys(FormatReader old) {
    List<String> names =
        new ArrayList<>(
            format.traits().storesTypes()
                ? Field.names(fieldsOf(old))
                : ColumnNames.of(old.knownColumns()));
    ToIntFunction<String> position =
        key -> recorded().find(key).map(PartitionSpec.Key::position).orElse(Integer.MAX_VALUE);
    ColumnNames.without(plainKeys(), names).stream()
        .sorted(Comparator.comparingInt(position))
        .forEach(key -> names.add(Math.min(names.size(), position.applyAsInt(key)), key));
    return names;
  }

  /** The keys that are columns, and are not computed by the dataset's or the user's expression. */
  private List<String> plainKeys() {
    List<String> keys = layout.keys();
    List<String> given = asked.partitionBy();
    return IntStream.range(0, keys.size())
        .filter(
            i ->
                recorded().find(keys.get(i)).isPresent()
                    ? recorded().derivationOf(keys.get(i)).isEmpty()
                    : given.size() != keys.size()
                        || ColumnNames.fold(given.get(i)).equals(ColumnNames.fold(keys.get(i))))
        .mapToObj(keys::get)
        .toList();
  }

  /** Brings rows into line that have all their columns in the dataset. */
  Conformed conform(Relation rows) {
    return conform(rows, files(rows.divvy(), null), false, false);
  }

  private Conformed conform(Relation given, FormatReader old, boolean mayGrow, boolean relaxes) {
    Relation rows = given.withoutAssumedColumns();
    TableDefinition table = layout.table();
    if (table == null) {
      return fit(rows, old, mayGrow, relaxes);
    }
    if (asked.overwrite() != Overwrite.NEVER && rows.columns().all().isEmpty()) {
      throw new BadInputException(
          "the input is empty and has no columns, as after a failed export, so "
              + name
              + " keeps its rows; to empty it, give a file with a header");
    }
    TableColumns columns = new TableColumns(rows);
    table.defaulted().forEach(path -> columns.requireGiven(path, name));
    List<TableDefinition.Change> changes = new ArrayList<>();
    if (mayGrow) {
      changes.addAll(relaxes ? columns.wideningsOf(fieldsOf(old)) : List.of());
      changes.addAll(columns.additionsTo(fieldsOf(old), layout.keys()));
    }
    return changes.isEmpty()
        ? fit(rows, old, false, false)
        : changed(changes, withNewPatterns(layout.conventions(), rows, old)).conform(rows);
  }

  /** A pattern for a column that the dataset has is for this run alone. */
  private Conventions withNewPatterns(Conventions known, Relation rows, FormatReader old) {
    List<Column> declared =
        rows.scans().stream()
            .flatMap(scan -> Stream.ofNullable(scan.options().schema()).flatMap(List::stream))
            .filter(Column::isFormatted)
            .filter(column -> ColumnNames.indexOf(namesWithKeys(old), column.name()) < 0)
            .toList();
    return new Conventions(
        known.defaults(),
        AdaptedRead.joined(known.declared(), declared),
        known.infersTypes(),
        known.dialect());
  }

  private Conformed fit(Relation rows, FormatReader old, boolean mayGrow, boolean relaxes) {
    Conforming conforming = new Conforming(name, layout, old, rows, plainKeys(), mayGrow);
    Relation fitted =
        format.traits().namesColumnsInRows()
            ? conforming.keysOnly()
            : hasNames(old)
                ? conforming.byName(namesWithKeys(old), fieldsOf(old), relaxes)
                : conforming.byPosition();
    WriteDefaults defaults = SampleReader.defaultsOf(layout, old);
    Precedent precedent =
        new Precedent(
            layout.somePartition(),
            recorded(),
            hasNames(old)
                && ColumnNames.without(layout.keys(), ColumnNames.of(old.knownColumns())).size()
                    < layout.keys().size(),
            old,
            conforming.fields(),
            layout.table());
    Compression codec = Objects.requireNonNullElse(defaults.compression(), old.compression());
    Conventions known =
        layout
            .conventions()
            .with(
                new WriteDefaults(
                    defaults.size(), codec, defaults.sortBy(), defaults.clusterBy(), false));
    return new Conformed(
        sized(ordered(fitted, defaults), defaults.size()),
        layout.samples().suffix(),
        asked.following(precedent, codec),
        conforming.hasGrown() ? withNewPatterns(known, rows, old) : known,
        conforming.hasGrown());
  }

  private static Relation ordered(Relation rows, WriteDefaults defaults) {
    OrderSpec own = rows.order() != null ? null : OwnOrder.of(defaults);
    return own == null ? rows : OwnOrder.applyTo(rows, own);
  }

  private Relation sized(Relation rows, @Nullable Goal size) {
    if (size == null || (asked.names() != null && !asked.names().isNumbered())) {
      return rows;
    } else if (rows.verb() instanceof Verb.Rebalance verb) {
      return rows.withVerb(new Verb.Rebalance(verb.origin(), verb.goal().unlessStated(size)));
    }
    return rows.verb() != null ? rows : rows.then(new Verb.Rebalance(Origin.of("write"), size));
  }
}
