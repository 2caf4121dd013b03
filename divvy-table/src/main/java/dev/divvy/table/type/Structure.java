package dev.divvy.table.type;

import java.util.List;
import java.util.OptionalLong;

/**
 * How the files of a table are made.
 *
 * @param codecs all that they are compressed with
 * @param rowGroups none for text
 * @param sortedBy the order that every row group declares, as {@code Table.sortBy} takes it
 */
public record Structure(
    List<ColumnSize> columns, List<String> codecs, OptionalLong rowGroups, List<String> sortedBy) {
  /**
   * One column.
   *
   * @param bytes on disk, where the format stores it apart from the others
   */
  public record ColumnSize(Column column, OptionalLong bytes) {}
}
