package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.Listing;
import dev.divvy.table.internal.value.ColumnNames;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a dataset that has rows asks of new ones. Finding it takes no longer for a large dataset.
 *
 * @param samples a few files that show the format and all columns, the newest first, with what the
 *     dataset has recorded of its keys
 * @param shownTypes of the keys that it has no record of, as far as its folders' names show one
 * @param isAsRecorded whether the samples are the very files that the conventions were noted for
 * @param table what the dataset declares, if it has a log; it then has no samples
 */
public record DatasetLayout(
    TableSource samples,
    Map<String, Type> shownTypes,
    Conventions conventions,
    boolean isAsRecorded,
    @Nullable TableDefinition table) {
  /** That of a plain folder. */
  public DatasetLayout(
      TableSource samples,
      Map<String, Type> shownTypes,
      Conventions conventions,
      boolean isAsRecorded) {
    this(samples, shownTypes, conventions, isAsRecorded, null);
  }

  /**
   * That of a table.
   *
   * @param askedKeys those that the user has named, which may say how a partition column is
   *     computed
   */
  public static DatasetLayout of(
      TableDefinition table, Conventions remembered, List<String> askedKeys) {
    Map<String, Type> shown = new LinkedHashMap<>();
    List<PartitionSpec.Key> recorded = new ArrayList<>();
    for (PartitionSpec.Key key : table.partitioning().keys()) {
      boolean isOpen = !table.hasHiddenKeys() && key.derivedFrom() == null;
      if (isOpen) {
        shown.put(key.name(), key.type());
      }
      if (!isOpen || askedKeys.stream().noneMatch(text -> namesKey(text, key.name()))) {
        recorded.add(key);
      }
    }
    return new DatasetLayout(
        new TableSource(
            Suffix.of("", FileFormats.forTables().withSchema(table.stored())),
            List.of(),
            new PartitionSpec(recorded, false),
            new Listing(List.of(), List.of()),
            List.of()),
        shown,
        remembered.with(table.defaults(remembered.defaults())),
        true,
        table);
  }

  private static boolean namesKey(String text, String key) {
    int equals = text.indexOf('=');
    return equals > 0 && ColumnNames.fold(text.substring(0, equals)).equals(ColumnNames.fold(key));
  }

  /** The names of its keys, the outermost first. */
  public List<String> keys() {
    return table == null
        ? samples.files().get(0).partition().columns()
        : table.partitioning().keys().stream().map(PartitionSpec.Key::name).toList();
  }

  /** A partition that it may have. */
  public PartitionValues somePartition() {
    return table == null
        ? samples.partitioning().respelled(samples.files().get(0).partition())
        : new PartitionValues(keys(), Collections.nCopies(keys().size(), null));
  }
}
