package dev.divvy.internal.layout;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;
import java.io.Serializable;
import java.util.Locale;

/**
 * What {@code rebalance} must achieve.
 *
 * @param amount a number of partitions, or a ceiling on each
 * @param tolerance how far a partition may be from the mean, as a fraction of the mean
 * @param isStated false for a default, which gives way to the size that a dataset has
 */
public record Goal(Unit unit, long amount, double tolerance, boolean isStated)
    implements Serializable {
  public static final double DEFAULT_TOLERANCE = 0.1;

  /** What the amount counts. */
  public enum Unit {
    PARTITIONS,
    ROWS,
    BYTES
  }

  public Goal {
    if (amount < 1) {
      throw new BadInputException(
          "the number of "
              + unit.name().toLowerCase(Locale.ROOT)
              + " must be at least 1, not "
              + amount);
    }
    if (!(tolerance >= 0 && tolerance <= 1)) {
      throw new BadInputException("the tolerance must be from 0 to 1 (100%), not " + tolerance);
    }
  }

  public Goal(Unit unit, long amount, double tolerance) {
    this(unit, amount, tolerance, true);
  }

  /** This one if it was stated, and otherwise the size of another. */
  public Goal unlessStated(Goal other) {
    return isStated ? this : new Goal(other.unit, other.amount, tolerance);
  }

  /** So many partitions, at the default tolerance. */
  public static Goal partitions(int count) {
    return new Goal(Unit.PARTITIONS, count, DEFAULT_TOLERANCE);
  }

  @Override
  public String toString() {
    return switch (unit) {
      case PARTITIONS -> Amounts.count(amount, "partition");
      case ROWS -> "at most " + Amounts.count(amount, "row") + " each";
      case BYTES -> "at most " + Amounts.bytes(amount) + " each";
    };
  }
}
