package dev.divvy.table.internal.scan;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.compute.DistinctKeys;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The partition folders of an input, as columns that its rows lack. */
public final class PartitionColumns implements Serializable {
  private final List<InputFile> files;
  private final List<PartitionValues> keyOfFile;
  private final List<String> names;
  private final PartitionSpec partitioning;

  PartitionColumns(TableSource source, boolean unionByName) {
    this.files = source.files().stream().map(DataFile::file).toList();
    this.keyOfFile = source.files().stream().map(DataFile::partition).toList();
    this.partitioning = source.partitioning();
    Set<String> all = new LinkedHashSet<>();
    for (int i = 0; i < files.size(); i++) {
      List<String> columns = keyOfFile.get(i).columns();
      if (new HashSet<>(columns).size() < columns.size()) {
        throw new BadInputException(
            files.get(i).name()
                + " is under two partition folders with the same key; name a folder further down as the input");
      } else if (!unionByName && !columns.equals(keyOfFile.get(0).columns())) {
        throw new BadInputException(
            Message.of(
                files.get(i).name(),
                " and ",
                files.get(0).name(),
                " are under different partition folders; read them apart, or give ",
                Option.UNION_BY_NAME));
      }
      all.addAll(columns);
    }
    this.names = List.copyOf(all);
  }

  public List<String> names() {
    return names;
  }

  /** Whether the table says what type a key has. */
  boolean isTyped(String name) {
    return partitioning.find(name).isPresent();
  }

  /** A file's key, with null for any column whose folder it is not in. */
  public PartitionValues of(int file) {
    PartitionValues key = keyOfFile.get(file);
    if (key.columns().equals(names)) {
      return key;
    }
    List<@Nullable String> values = new ArrayList<>();
    names.forEach(
        name ->
            values.add(
                key.columns().contains(name)
                    ? key.values().get(key.columns().indexOf(name))
                    : null));
    return new PartitionValues(names, values);
  }

  /** The files' own columns, with each key that they lack where it once stood, or else last. */
  List<Column> insertInto(List<Column> own) {
    List<Column> all = new ArrayList<>(own);
    List<String> missing = new ArrayList<>(ColumnNames.without(names, ColumnNames.of(own)));
    missing.sort(
        Comparator.comparingInt(
            name ->
                partitioning
                    .find(name)
                    .map(PartitionSpec.Key::position)
                    .orElse(Integer.MAX_VALUE)));
    for (String name : missing) {
      PartitionSpec.Key key = partitioning.find(name).orElse(null);
      if (key == null) {
        all.add(new Column(name, Type.STRING));
      } else {
        // The input may be a subfolder, and so lack the keys above it.
        long absent =
            partitioning.keys().stream()
                .filter(other -> other.position() < key.position() && !names.contains(other.name()))
                .count();
        all.add(
            (int) Math.max(0, Math.min(all.size(), key.position() - absent)),
            new Column(name, key.type()));
      }
    }
    return all;
  }

  /** Takes a file's rows from its own columns to all of them. */
  Projection completing(int file, List<Column> own, List<Column> all) {
    int[] sources = ColumnNames.align(ColumnNames.of(all), ColumnNames.of(own));
    PartitionValues key = of(file);
    List<Projection.Pick> picks = new ArrayList<>();
    for (int i = 0; i < sources.length; i++) {
      Column column = all.get(i);
      String text = sources[i] < 0 ? key.values().get(names.indexOf(column.name())) : null;
      Object value = text == null ? null : partitioning.parse(text, column);
      if (text != null && value == null) {
        throw new BadInputException(
            Message.of(
                files.get(file).name(),
                ": the folder's '",
                text,
                "' is not ",
                TypeNames.inWords(column.type()),
                "; fix its name, or the type in ",
                Option.SCHEMA,
                " or _divvy.json"));
      }
      picks.add(new Projection.Pick(column, sources[i], column.name(), value));
    }
    return new Projection(picks);
  }

  /** The positions of those of the files' own columns that are keys too. */
  int[] among(List<Column> own) {
    return names.stream()
        .mapToInt(name -> ColumnNames.indexOf(ColumnNames.of(own), name))
        .filter(index -> index >= 0)
        .toArray();
  }

  /** Where a file has a key's column too, one stands for both, so they have to say the same. */
  Cursor<Block<RowRef>> agreeing(int file, List<Column> own, Cursor<Block<RowRef>> blocks) {
    Cursor<Block<RowRef>> checked = blocks;
    for (String name : keyOfFile.get(file).columns()) {
      int index = ColumnNames.indexOf(ColumnNames.of(own), name);
      if (index >= 0) {
        checked =
            checking(
                checked,
                index,
                own.get(index),
                named(file, name, own.get(index))::requireAgreement);
      }
    }
    return checked;
  }

  /** Takes the keys out of a file's rows, if its folders can give them back. */
  Cursor<Block<RowRef>> dropping(
      int file, List<Column> own, boolean emptyAsNull, Cursor<Block<RowRef>> blocks, Task task) {
    Cursor<Block<RowRef>> checked = blocks;
    for (String name : names) {
      int index = ColumnNames.indexOf(ColumnNames.of(own), name);
      if (index >= 0) {
        NamedKey key = named(file, name, own.get(index));
        checked =
            checking(
                checked, index, own.get(index), value -> key.requireRestorable(value, emptyAsNull));
      }
    }
    return Projection.dropping(own, among(own)).apply(checked, task);
  }

  /** The checks for a file of JSON records, by the name of the member. */
  Map<String, Consumer<@Nullable Object>> checks(int file, List<Column> keyColumns) {
    Map<String, Consumer<@Nullable Object>> checks = new LinkedHashMap<>();
    for (Column column : keyColumns) {
      if (keyOfFile.get(file).columns().contains(column.name())) {
        checks.put(column.name(), named(file, column.name(), column)::requireAgreement);
      }
    }
    return checks;
  }

  private NamedKey named(int file, String key, Column column) {
    return new NamedKey(
        files.get(file).name(), column, of(file).values().get(names.indexOf(key)), partitioning);
  }

  private static Cursor<Block<RowRef>> checking(
      Cursor<Block<RowRef>> blocks, int index, Column column, Consumer<@Nullable Object> check) {
    Projection key = Projection.of(List.of(column), index);
    return blocks.peek(
        block ->
            key.decode(block)
                .drain(
                    batch ->
                        new DistinctKeys(batch).forEach(values -> check.accept(values.get(0)))));
  }
}
