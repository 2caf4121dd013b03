package dev.divvy.table.internal.sort;

import dev.divvy.error.BadInputException;
import dev.divvy.table.internal.compute.KeyExpression;
import dev.divvy.table.internal.compute.ReadAs;
import dev.divvy.table.internal.compute.SortKey;
import dev.divvy.table.internal.compute.TextType;
import dev.divvy.table.internal.value.ValueText;
import java.io.Serializable;
import java.util.Optional;

/** One key of an order. */
public record Term(KeyExpression key, SortKey encoding) implements Serializable {
  public static Term ascending(KeyExpression key, TextType textType) {
    if (key.isNested()) {
      throw new BadInputException(
          "'"
              + ValueText.shortened(key.column().toString())
              + "' has no order; choose a column of plain values, or a field such as device.os");
    }
    return new Term(key, SortKey.ASCENDING.with(textType));
  }

  public Term directed(boolean isDescending, boolean hasNullsFirst) {
    return new Term(key, new SortKey(isDescending, hasNullsFirst, encoding.textType()));
  }

  /** What the user should know, if its text is not taken as text. */
  public Optional<ReadAs> readAs() {
    return key.takesTextForNumbers()
        ? ReadAs.of(key)
        : encoding.textType() instanceof TextType.Plain
            ? Optional.empty()
            : Optional.of(new ReadAs(key.toString(), encoding.textType().toString()));
  }
}
