package dev.divvy.table.option;

import org.jspecify.annotations.Nullable;

/**
 * Which of the rows with one key stays.
 *
 * @param by the column or field whose value decides, or null if the order of the rows does
 * @param isGreatest whether the greatest value or the last row stays
 */
public record Keep(@Nullable String by, boolean isGreatest) {
  public static final Keep FIRST = new Keep(null, false);
  public static final Keep LAST = new Keep(null, true);

  /** The row with the greatest value, or the first of several. Any value wins over a null. */
  public static Keep max(String column) {
    return new Keep(column, true);
  }

  /** As {@link #max}, for the least value. */
  public static Keep min(String column) {
    return new Keep(column, false);
  }
}
