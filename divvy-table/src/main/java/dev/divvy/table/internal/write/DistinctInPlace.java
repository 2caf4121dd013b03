package dev.divvy.table.internal.write;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.choose.Distinct;
import dev.divvy.table.internal.scan.Relation;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.option.Keep;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Drops the duplicates inside each folder of a dataset. It refuses a dataset in which equal rows
 * could lie in two folders, since the user would take it for distinct afterwards.
 */
final class DistinctInPlace {
  /** A transform, whose last argument is its column. */
  private static final Pattern CALL = Pattern.compile("(?s)\\w+\\((?:\\d+,\\s*)?(.*)\\).*");

  private final Distinct asked;
  private final String name;
  private final Dataset dataset;

  DistinctInPlace(Distinct asked, String name, Dataset dataset, TableSource source) {
    this.asked = asked;
    this.name = name;
    this.dataset = dataset;
    dataset.requireDeletable();
    if (source.hasLog() && asked.keep().equals(Keep.LAST)) {
      throw new BadInputException(
          name
              + " is a table, whose last row need not be its newest; keep the one with the greatest value of a column, as in max(ts)");
    }
    Map<PartitionValues, DataFile> firstOfPartition = new LinkedHashMap<>();
    for (DataFile data : source.files()) {
      DataFile first = firstOfPartition.computeIfAbsent(data.partition(), unseen -> data);
      if (!dataset.newKeysOf(data).isEmpty()) {
        throw refusal(
            data.file().name() + " has the table's earlier partitioning",
            "first compact it without that option");
      } else if (!dataset.groupOf(first).equals(dataset.groupOf(data))) {
        throw refusal(
            first.file().name() + " and " + data.file().name() + " lie in two",
            "name each folder by itself");
      }
    }
    if (!asked.keys().isEmpty() && firstOfPartition.size() > 1) {
      requireKeysOfFolders(List.copyOf(firstOfPartition.keySet()), source.partitioning());
    }
  }

  private void requireKeysOfFolders(List<PartitionValues> folders, PartitionSpec recorded) {
    List<String> hidden = dataset.hiddenKeys();
    hidden.forEach(key -> requireAmongKeys(key, key));
    List<String> keys = hidden.isEmpty() ? folders.get(0).columns() : List.of();
    for (int i = 0; i < keys.size(); i++) {
      int key = i;
      if (folders.stream().map(folder -> folder.values().get(key)).distinct().count() > 1) {
        requireAmongKeys(keys.get(key), recorded.derivationOf(keys.get(key)).orElse(keys.get(key)));
      }
    }
  }

  /**
   * Equal rows have one folder if their keys include its key, or the column that this is made from.
   */
  private void requireAmongKeys(String key, String expression) {
    Matcher call = CALL.matcher(expression);
    List<String> given = asked.keys().stream().map(text -> text.replaceAll(",\\s+", ",")).toList();
    if (ColumnNames.indexOf(given, key) < 0
        && ColumnNames.indexOf(given, call.matches() ? call.group(1) : expression) < 0) {
      throw refusal(
          "rows with one " + ColumnNames.list(asked.keys()) + " may lie in several",
          "add '" + key + "' to its columns");
    }
  }

  private BadInputException refusal(String fault, String wayOut) {
    return new BadInputException(
        Message.of(
            "in place, ",
            Option.DISTINCT,
            " compares the rows inside each folder of "
                + name
                + ", and "
                + fault
                + "; "
                + wayOut
                + ", or write a copy with ",
            Option.OUTPUT));
  }

  /** Takes the rows of one folder. */
  Relation applyTo(Relation rows, PartitionValues folder) {
    return asked.applyTo(rows, folder.columns(), dataset.hiddenColumns());
  }
}
