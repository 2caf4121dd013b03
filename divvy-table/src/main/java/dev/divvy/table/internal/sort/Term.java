package dev.divvy.table.internal.sort;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.type.Column;
import java.io.Serializable;
import java.util.function.Predicate;

/**
 * One key of an order.
 *
 * @param isUntyped whether it is text that goes by its numbers if it holds nothing else
 */
public record Term(KeyExpression key, SortKey encoding, boolean isUntyped) implements Serializable {
  public static Term of(
      KeyExpression key, boolean isDescending, boolean hasNullsFirst, Predicate<Column> isUntyped) {
    if (key.isNested()) {
      throw new BadInputException(
          "'"
              + ValueText.shortened(key.column().toString())
              + "' has no order; choose a column of plain values, or a field such as device.os");
    }
    return new Term(
        key,
        new SortKey(isDescending, hasNullsFirst, false),
        key.copiesColumn() && isUntyped.test(key.source().column()));
  }

  Term asNumbers() {
    return new Term(
        key, new SortKey(encoding.isDescending(), encoding.hasNullsFirst(), true), false);
  }
}
