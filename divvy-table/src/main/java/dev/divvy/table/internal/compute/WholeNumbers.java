package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.VectorBuilder;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Rounds text that spells numbers down to longs, for the transforms that take those. */
final class WholeNumbers {
  private WholeNumbers() {}

  /** Takes a batch of one column. Blank text is a null. */
  static ColumnBatch below(ColumnBatch column, TextType.Numbers spelled) {
    Field result = Field.of(column.fields().get(0).name(), Type.LONG);
    TextClassifier text = new TextClassifier(spelled.hasDecimalCommas());
    VectorBuilder out = new VectorBuilder(result.leaves().get(0), column.rows(), 0);
    LeafCursor cell = new LeafCursor(PlainLeaf.asText(column).vector());
    for (int row = 0; row < column.rows(); row++) {
      TextKind kind = cell.next() ? text.kindOf(cell.bytes, cell.start, cell.end) : TextKind.BLANK;
      if (kind == TextKind.NUMBER
          && text.digits.fitsLong()
          && text.digits.scale <= Digits.MAX_COUNT) {
        out.values.addNumber(Math.floorDiv(text.digits.signed(), Digits.power(text.digits.scale)));
      } else if (kind != TextKind.BLANK) {
        BigDecimal number =
            kind.isNumber()
                ? ValueText.parseDecimal(
                    new String(text.number, text.start, text.end - text.start, UTF_8))
                : null;
        if (number == null || number.abs().compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
          throw new BadInputException(
              Message.of(
                  column.places().of(row),
                  ": '",
                  ValueText.shortened(
                      new String(cell.bytes, cell.start, cell.end - cell.start, UTF_8)),
                  "' in column '",
                  result.name(),
                  "' is no number that a long can hold; give the column a type with ",
                  Option.SCHEMA));
        }
        // Rounding takes time that grows with the exponent.
        out.values.addNumber(
            number.abs().compareTo(BigDecimal.ONE) < 0
                ? Math.min(0, number.signum())
                : number.setScale(0, RoundingMode.FLOOR).longValue());
      }
      out.addEntry(0, kind == TextKind.BLANK ? 0 : 1);
    }
    return new ColumnBatch(
        List.of(result), List.of(List.of(out.build())), column.rows(), column.places());
  }
}
