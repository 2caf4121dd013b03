package dev.divvy.table.internal.sort;

import dev.divvy.table.internal.spi.SortColumn;
import dev.divvy.table.internal.value.ColumnNames;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An {@link OrderSpec} whose keys have been found.
 *
 * @param isCurve whether the terms count alike, and not one after another
 * @param seed that of a random order, which has no terms
 */
public record Ordering(List<Term> terms, boolean isCurve, @Nullable Long seed)
    implements Serializable {
  /** Leaves rows as they come. */
  public static final Ordering NONE = new Ordering(List.of(), false, null);

  public Ordering {
    ColumnNames.requireEachOnce(terms.stream().map(term -> term.key().column().name()).toList());
  }

  /** The same order, with other terms. */
  public Ordering with(List<Term> others) {
    return new Ordering(others, isCurve && others.size() > 1, seed);
  }

  /** What a file of such rows may declare: the leading terms that it stores as they are. */
  public List<SortColumn> declared() {
    return terms.stream()
        .takeWhile(term -> !isCurve && !term.key().storedPath().isEmpty())
        .map(
            term ->
                new SortColumn(
                    term.key().storedPath(),
                    term.encoding().isDescending(),
                    term.encoding().hasNullsFirst()))
        .toList();
  }
}
