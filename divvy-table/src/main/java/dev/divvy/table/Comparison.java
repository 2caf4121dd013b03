package dev.divvy.table;

import dev.divvy.report.Finding;
import dev.divvy.table.internal.verify.Comparer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Whether two tables, A and B, hold the same rows.
 *
 * @param onlyInA the rows of A that have no match anywhere in B; all of them if a column is on one
 *     side only
 * @param difference the first thing found to differ, with an example
 * @param columns those in which the rows without a match differ
 * @param findings what reading the two has shown, and how to compare columns that are unlike
 * @param key the columns by which rows were matched; none if by all their values
 * @param changed the keys that both have, with other values. Their rows count for neither {@code
 *     onlyInA} nor {@code onlyInB}.
 * @param changedByColumn how many of those differ in each column, for the columns where any do
 * @param repeatedKeys the keys that more than one row of A, or of B, has
 */
public record Comparison(
    long rowsOfA,
    long rowsOfB,
    long onlyInA,
    long onlyInB,
    Optional<String> difference,
    List<String> columns,
    List<Finding> findings,
    List<String> key,
    long changed,
    Map<String, Long> changedByColumn,
    long repeatedKeys) {
  static Comparison of(Comparer.Result found) {
    Comparer.Changes changes = found.changes();
    return new Comparison(
        found.rowsOfA(),
        found.rowsOfB(),
        found.onlyInA(),
        found.onlyInB(),
        found.difference(),
        found.columns(),
        found.findings(),
        changes.key(),
        changes.rows(),
        changes.byColumn(),
        changes.repeatedKeys());
  }

  public boolean isSame() {
    return difference.isEmpty();
  }
}
