package dev.divvy.table;

import java.util.Optional;

/**
 * Whether two tables, A and B, hold the same rows.
 *
 * @param onlyInA the rows of A that have no match anywhere in B; all of them if the columns differ
 * @param difference the first thing found to differ, with an example
 */
public record Comparison(
    long rowsOfA, long rowsOfB, long onlyInA, long onlyInB, Optional<String> difference) {
  public boolean isSame() {
    return difference.isEmpty();
  }
}
