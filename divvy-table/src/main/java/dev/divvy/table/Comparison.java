package dev.divvy.table;

import dev.divvy.report.Finding;
import java.util.List;
import java.util.Optional;

/**
 * Whether two tables, A and B, hold the same rows.
 *
 * @param onlyInA the rows of A that have no match anywhere in B; all of them if the columns differ
 * @param difference the first thing found to differ, with an example
 * @param columns those in which the rows without a match differ
 * @param findings what reading the two has shown
 */
public record Comparison(
    long rowsOfA,
    long rowsOfB,
    long onlyInA,
    long onlyInB,
    Optional<String> difference,
    List<String> columns,
    List<Finding> findings) {
  public boolean isSame() {
    return difference.isEmpty();
  }
}
