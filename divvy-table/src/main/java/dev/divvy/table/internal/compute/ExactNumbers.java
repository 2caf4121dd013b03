package dev.divvy.table.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.value.TypeNames;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.LeafCursor;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;
import java.math.BigDecimal;

/** Finds text that a type of number would take, but not give back, such as {@code 02134}. */
public final class ExactNumbers {
  /** So many digits always come back from a float. */
  private static final int IN_FLOAT = 6;

  private ExactNumbers() {}

  /** Refuses the first such value among the columns of a batch that are spelled as text or JSON. */
  public static void require(ColumnBatch batch) {
    Digits digits = new Digits();
    for (int column = 0; column < batch.fields().size(); column++) {
      Field field = batch.fields().get(column);
      if (field.storage() != null && field.storage().isSpelled()) {
        LeafCursor text = new LeafCursor(batch.vector(column));
        for (int row = 0; row < batch.rows(); row++) {
          if (text.next() && text.end > text.start) {
            int quote =
                field.isStoredAs(Storage.Physical.JSON) && text.bytes[text.start] == '"' ? 1 : 0;
            int from = text.start + quote;
            int to = text.end - quote;
            if (ValueText.isCode(text.bytes, from, to)
                || isRounded(text.bytes, from, to, field.type(), digits)) {
              throw refusal(
                  batch.places().of(row), new String(text.bytes, from, to - from, UTF_8), field);
            }
          }
        }
      }
    }
  }

  private static boolean isRounded(byte[] text, int from, int to, Type type, Digits digits) {
    if ((type != Type.FLOAT && type != Type.DOUBLE) || !digits.scanFloat(text, from, to)) {
      return false;
    } else if (type == Type.FLOAT
        ? digits.count <= IN_FLOAT
        : digits.comesBackFrom(digits.toDouble(text, from, to))) {
      return false;
    }
    String spelled = new String(text, from, to - from, UTF_8);
    BigDecimal number = ValueText.parseDecimal(spelled);
    // A float may have been printed as the double that it is.
    return number != null
        && ValueText.parse(spelled, type) instanceof Number nearest
        && !ValueText.isSame(number, nearest)
        && !(nearest.doubleValue() == number.doubleValue() && ValueText.isExactDouble(number));
  }

  private static BadInputException refusal(String place, String value, Field field) {
    return new BadInputException(
        Message.of(
            place
                + ": '"
                + ValueText.shortened(value)
                + "' in column '"
                + field.name()
                + "' would change as ",
            TypeNames.inWords(field.type()),
            "; if that is meant, give ",
            Option.SCHEMA.with("'" + field.name() + " " + field.type() + "'")));
  }
}
