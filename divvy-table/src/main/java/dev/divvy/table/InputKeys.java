package dev.divvy.table;

import dev.divvy.block.Block;
import dev.divvy.block.Cursor;
import dev.divvy.block.RowIterator;
import dev.divvy.error.BadInputException;
import dev.divvy.storage.InputFile;
import dev.divvy.table.format.ColumnNames;
import dev.divvy.table.format.Projection;
import dev.divvy.table.format.Tuple;
import dev.divvy.table.format.ValueText;
import dev.divvy.table.keys.FolderKey;
import dev.divvy.table.keys.Manifest;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The key folders of an input, as columns that its rows lack. */
final class InputKeys implements Serializable {
  private final List<InputFile> files;
  private final List<FolderKey> keyOfFile;
  private final List<String> names;
  private final Manifest manifest;

  InputKeys(List<InputFile> files, boolean unionByName) {
    this.files = files;
    Map<List<String>, FolderKey> parsed = new HashMap<>();
    this.keyOfFile =
        files.stream()
            .map(file -> parsed.computeIfAbsent(file.folders(), FolderKey::parse))
            .toList();
    Set<String> all = new LinkedHashSet<>();
    for (int i = 0; i < files.size(); i++) {
      List<String> columns = keyOfFile.get(i).columns();
      if (new HashSet<>(columns).size() < columns.size()) {
        throw new BadInputException(
            files.get(i).name()
                + " lies in two folders of one key; name a folder further down as the input");
      } else if (!unionByName && !columns.equals(keyOfFile.get(0).columns())) {
        throw new BadInputException(
            files.get(i).name()
                + " and "
                + files.get(0).name()
                + " lie under different key folders; read them apart, or give --union-by-name");
      }
      all.addAll(columns);
    }
    this.names = List.copyOf(all);
    this.manifest =
        names.isEmpty()
            ? new Manifest(List.of())
            : Manifest.above(files.get(files.size() - 1).path());
  }

  List<String> names() {
    return names;
  }

  Manifest manifest() {
    return manifest;
  }

  /** A file's key, with null for any column whose folder it is not in. */
  FolderKey of(int file) {
    FolderKey key = keyOfFile.get(file);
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
    return new FolderKey(names, values);
  }

  /** The files' own columns, with each key that they lack where it once stood, or else last. */
  List<Column> insertInto(List<Column> own) {
    List<Column> all = new ArrayList<>(own);
    List<String> missing = new ArrayList<>(ColumnNames.without(names, ColumnNames.of(own)));
    missing.sort(
        Comparator.comparingInt(
            name -> manifest.find(name).map(Manifest.Key::position).orElse(Integer.MAX_VALUE)));
    for (String name : missing) {
      Manifest.Key key = manifest.find(name).orElse(null);
      if (key == null) {
        all.add(new Column(name, Type.STRING));
      } else {
        // The input may be a subfolder, and so lack the keys above it.
        long absent =
            manifest.keys().stream()
                .filter(other -> other.position() < key.position() && !names.contains(other.name()))
                .count();
        all.add(
            (int) Math.max(0, Math.min(all.size(), key.position() - absent)),
            new Column(name, Schema.parseType(key.type())));
      }
    }
    return all;
  }

  /** Takes a file's rows from its own columns to all of them. */
  Projection completing(int file, List<Column> own, List<Column> all) {
    int[] sources = ColumnNames.align(ColumnNames.of(all), ColumnNames.of(own));
    FolderKey key = of(file);
    List<Projection.Pick> picks = new ArrayList<>();
    for (int i = 0; i < sources.length; i++) {
      Column column = all.get(i);
      String text = sources[i] < 0 ? key.values().get(names.indexOf(column.name())) : null;
      Object value = text == null ? null : ValueText.parse(text, column.type());
      if (text != null && value == null) {
        throw new BadInputException(
            files.get(file).name()
                + ": the folder's '"
                + text
                + "' is no "
                + column.type()
                + "; mend its name, or the type in --schema or "
                + Manifest.NAME);
      }
      picks.add(new Projection.Pick(column, sources[i], column.name(), value));
    }
    return new Projection(picks);
  }

  /** Where a file has a key's column too, one stands for both, so they have to say the same. */
  Cursor<Block<Tuple>> agreeing(int file, List<Column> own, Cursor<Block<Tuple>> blocks) {
    Cursor<Block<Tuple>> checked = blocks;
    for (int i = 0; i < names.size(); i++) {
      int index = ColumnNames.indexOf(ColumnNames.of(own), names.get(i));
      String folder = of(file).values().get(i);
      if (index >= 0 && folder != null) {
        checked =
            checked.peek(
                block ->
                    new RowIterator<>(Cursor.of(block))
                        .forEachRemaining(
                            row -> requireKey(row, index, own.get(index), folder, file)));
      }
    }
    return checked;
  }

  private void requireKey(Tuple row, int index, Column column, String folder, int file) {
    Object value = row.get(index, column);
    String text = value == null ? "" : ValueText.format(value);
    if (text.equals(folder)
        || (value != null && value.equals(ValueText.parse(folder, column.type())))) {
      return;
    }
    BigDecimal number = ValueText.parseDecimal(text);
    BigDecimal named = ValueText.parseDecimal(folder);
    if (number == null || named == null || number.compareTo(named) != 0) {
      throw new BadInputException(
          files.get(file).name()
              + " has '"
              + ValueText.shortened(text)
              + "' in column '"
              + column.name()
              + "', but its folder says '"
              + folder
              + "'; rename one of the two, or name each folder as an input");
    }
  }
}
