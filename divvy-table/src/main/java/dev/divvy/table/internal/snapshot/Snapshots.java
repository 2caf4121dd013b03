package dev.divvy.table.internal.snapshot;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FileFormats;
import dev.divvy.table.internal.spi.NoMatchException;
import dev.divvy.table.internal.spi.PartitionFilter;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a {@link TableSource} of the files that a table's log lists. */
public final class Snapshots {
  /** Ends what is said of a commit that has removed files. */
  public static final String OLD_FILES_STAY = "; the old files stay until a vacuum deletes them";

  private Snapshots() {}

  /** Takes the table as the user named it, and its folder. */
  public static InputFile fileOf(String table, Location root, Location file, long size) {
    if (!file.startsWith(root)) {
      return InputFile.immutable(file, file.toString(), List.of(), size);
    }
    List<String> names = List.of(file.below(root).split("/", -1));
    return InputFile.immutable(
        file, Listing.join(table, file.below(root)), names.subList(0, names.size() - 1), size);
  }

  /** Parquet, read as a schema. */
  public static FileFormat parquet(TableSchema schema) {
    return parquet().withSchema(schema);
  }

  /** The format of the files of tables. */
  public static FileFormat.ForTables parquet() {
    return FileFormats.forTables();
  }

  public static TableSource sourceOf(
      Location root,
      TableSchema schema,
      List<DataFile> files,
      PartitionSpec partitioning,
      List<Finding> assumed) {
    return new TableSource(
        Suffix.of("", parquet(schema)),
        files,
        partitioning,
        new Listing(List.of(root), files.stream().map(DataFile::file).toList()),
        List.of(),
        assumed);
  }

  /**
   * The files of the partitions that the user has chosen.
   *
   * @param keyTypes the keys that compare by a type
   * @param mayPassOver whether a file may be left out for lacking a key, though some of its rows
   *     may be wanted
   */
  public static <F> List<F> choose(
      String table,
      List<F> files,
      Function<F, PartitionValues> partitionOf,
      List<Column> keyTypes,
      @Nullable PartitionFilter filter,
      boolean mayPassOver) {
    if (filter == null) {
      return files;
    }
    List<PartitionFilter.TypedKey> typed =
        keyTypes.stream().map(PartitionFilter.TypedKey::new).toList();
    Set<String> keys = new LinkedHashSet<>();
    List<F> chosen = new ArrayList<>();
    List<String> lacked = List.of();
    for (F file : files) {
      PartitionValues partition = partitionOf.apply(file);
      keys.addAll(partition.columns());
      List<String> missing = filter.missingFrom(partition.columns());
      if (filter.allows(partition, typed) && missing.isEmpty()) {
        chosen.add(file);
      } else if (filter.allows(partition, typed)) {
        lacked = missing;
      }
    }
    List<String> unknown = files.isEmpty() ? List.of() : filter.missingFrom(List.copyOf(keys));
    if (!unknown.isEmpty()) {
      throw new BadInputException(
          Message.of(
              Option.WHERE,
              " chooses partitions, and ",
              table,
              " is not partitioned by '",
              unknown.get(0),
              "'; ",
              keys.isEmpty()
                  ? "it has no keys"
                  : "its keys are " + ColumnNames.list(List.copyOf(keys))));
    } else if (!lacked.isEmpty() && !mayPassOver) {
      throw new BadInputException(
          Message.of(
              "some files of ",
              table,
              " are not partitioned by '",
              lacked.get(0),
              "', so ",
              Option.WHERE,
              " cannot tell which of their rows are wanted; read the whole table"));
    } else if (chosen.isEmpty()) {
      throw new NoMatchException(table, filter);
    }
    return chosen;
  }

  /** The fields that new files store. Both formats leave out those that can only be null. */
  public static List<TableField> withoutVoids(String table, List<TableField> fields) {
    List<TableField> stored = new ArrayList<>();
    for (TableField field : fields) {
      if (field.repeats() && field.children().stream().anyMatch(TableField::isVoid)) {
        throw unsupported(table, "a list or a map of nothing but nulls, '" + field.name() + "'");
      } else if (!field.isVoid()) {
        stored.add(
            field.children().isEmpty()
                ? field
                : field.withChildren(withoutVoids(table, field.children())));
      }
    }
    if (stored.isEmpty() && !fields.isEmpty()) {
      throw unsupported(
          table, "a struct or a row of nothing but nulls, such as '" + fields.get(0).name() + "'");
    }
    return stored;
  }

  /** What to throw for a rule of a table that new rows would have to be held to. */
  public static BadInputException unenforced(String table, String rule) {
    return new BadInputException(
        table
            + " has "
            + rule
            + ", which Divvy cannot enforce; add its rows with an engine that does");
  }

  /** What to throw for a new column that a kind of table has no type for. */
  public static BadInputException cannotHold(String table, String path, Type type, String why) {
    return new BadInputException(
        Message.of(
            "'"
                + path
                + "' is "
                + type
                + ", which "
                + table
                + " cannot hold "
                + why
                + "; give it another type with ",
            Option.SCHEMA,
            ", or drop it"));
  }

  /** What to throw for a table that forbids the deletion of its files. */
  public static BadInputException sharesFiles(String table) {
    return new BadInputException(
        table
            + " has gc.enabled=false, so another table may need its files; unset that property if none does");
  }

  /** What to throw for a feature that Divvy could not read or keep. */
  public static BadInputException unsupported(String table, String feature) {
    return new BadInputException(
        table
            + " uses "
            + feature
            + ", which Divvy does not support; use the engine that writes the table");
  }
}
