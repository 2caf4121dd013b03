package dev.divvy.table.internal.verify;

import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.Storage;
import dev.divvy.table.type.Type;
import java.io.Serializable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one side's values of a column are read, so that they can be compared with the other side's.
 * Two typed sides each keep their type. Text is read by the type that the other side has.
 *
 * @param spelling how this side's files spell the values, or null if they have a type
 * @param otherSpelling the same for the other side
 */
record ColumnMatch(
    Type own, @Nullable Storage spelling, Type other, @Nullable Storage otherSpelling)
    implements Serializable {
  ColumnMatch reversed() {
    return new ColumnMatch(other, otherSpelling, own, spelling);
  }

  boolean areBothTyped() {
    return spelling == null && otherSpelling == null;
  }

  /** Whether either side is text, as in CSV or a folder's name. */
  boolean hasText() {
    return Storage.TEXT.equals(spelling) || Storage.TEXT.equals(otherSpelling);
  }

  /**
   * The type by which this side's values are read. Unless both are typed, the other side has the
   * same.
   */
  Type type() {
    if (spelling == null || otherSpelling == null) {
      return spelling == null ? own : other;
    } else if (!spelling.equals(otherSpelling)) {
      return spelling.equals(Storage.JSON) ? own : other;
    } else if (spelling.equals(Storage.JSON)) {
      return Type.JSON;
    }
    // Both are text, and have any type only by inference.
    return own.equals(other)
        ? own
        : ValueText.isNumber(own) && ValueText.isNumber(other) ? Type.DOUBLE : Type.STRING;
  }

  /** JSON has no type for a timestamp, so between it and CSV one is known by its looks. */
  boolean guessesTimes() {
    return spelling != null && otherSpelling != null && !spelling.equals(otherSpelling);
  }

  /** Whether either type has a decimal, at any depth. */
  boolean hasDecimal() {
    return Stream.of(own, other)
        .anyMatch(
            type -> Field.of("", type).anyMatch(field -> field.type() instanceof Type.Decimal));
  }

  /** Whether one side has ints and the other longs, or one floats and the other doubles. */
  boolean differInWidth() {
    return widens(own, other) || widens(other, own);
  }

  /** Where both are typed decimals of one scale and two precisions, the longer; or else null. */
  @Nullable Type commonDecimal() {
    return areBothTyped()
            && own instanceof Type.Decimal first
            && other instanceof Type.Decimal second
            && first.scale() == second.scale()
            && first.precision() != second.precision()
        ? (first.precision() > second.precision() ? first : second)
        : null;
  }

  private static boolean widens(Type from, Type to) {
    return (from == Type.INT && to == Type.LONG) || (from == Type.FLOAT && to == Type.DOUBLE);
  }
}
