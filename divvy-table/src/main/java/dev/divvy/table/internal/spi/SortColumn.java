package dev.divvy.table.internal.spi;

import java.io.Serializable;
import java.util.List;

/**
 * One column of the order that a file's rows are in.
 *
 * @param path the column's name, and those of any fields down to the values
 */
public record SortColumn(List<String> path, boolean isDescending, boolean hasNullsFirst)
    implements Serializable {
  /** As {@code Table.sortBy} takes it. */
  @Override
  public String toString() {
    return String.join(".", path)
        + (isDescending ? " desc" : "")
        + (hasNullsFirst ? " nulls first" : "");
  }
}
