package dev.divvy.table.internal.spi;

import java.io.Serializable;
import java.util.List;

/**
 * The columns that a table's own metadata declares. Each file is read as these, whatever it calls
 * its fields, and whichever it has.
 *
 * @param matchesById whether a field's id outranks its name, where a file has ids
 * @param followsSpark whether files are as Spark's own reader takes them: in the calendar that a
 *     footer names, and with no mark on a VARIANT
 */
public record TableSchema(List<TableField> fields, boolean matchesById, boolean followsSpark)
    implements Serializable {
  public TableSchema with(List<TableField> others) {
    return new TableSchema(others, matchesById, followsSpark);
  }
}
