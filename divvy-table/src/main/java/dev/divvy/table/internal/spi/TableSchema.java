package dev.divvy.table.internal.spi;

import java.io.Serializable;
import java.util.List;

/**
 * The columns that a table's own metadata declares. Each file is read as these, whatever it calls
 * its fields, and whichever it has.
 *
 * @param keys the partition columns whose values come from the metadata, and from no file
 * @param matchesById whether a field's id outranks its name, where a file has ids
 * @param followsSpark whether files are as Spark's own reader takes them: in the calendar that a
 *     footer names, and with no mark on a VARIANT
 */
public record TableSchema(
    List<TableField> fields, List<TableField> keys, boolean matchesById, boolean followsSpark)
    implements Serializable {
  public TableSchema(List<TableField> fields, boolean matchesById, boolean followsSpark) {
    this(fields, List.of(), matchesById, followsSpark);
  }

  public TableSchema with(List<TableField> others) {
    return new TableSchema(others, keys, matchesById, followsSpark);
  }

  public TableSchema withKeys(List<TableField> others) {
    return new TableSchema(fields, others, matchesById, followsSpark);
  }
}
