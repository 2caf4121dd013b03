package dev.divvy;

import dev.divvy.internal.layout.Goal;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.verb.Verbs;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Partitioned#rebalance(Target)} aims for: a number of partitions, or a ceiling that
 * the fewest even partitions stay under.
 */
public final class Target {

  private final Goal goal;

  private Target(Goal.Unit unit, long amount, double tolerance) {
    this(new Goal(unit, amount, tolerance));
  }

  private Target(Goal goal) {
    this.goal = goal;
  }

  /**
   * The size that a dataset has for its files, where rows are added to one; and otherwise 128 MB.
   */
  public static Target usual() {
    return new Target(
        new Goal(Goal.Unit.BYTES, Verbs.DEFAULT_BYTES, Goal.DEFAULT_TOLERANCE, false));
  }

  /** Exactly this many partitions, even in rows. */
  public static Target partitions(int count) {
    return new Target(Goal.Unit.PARTITIONS, Layout.checkCount(count), Goal.DEFAULT_TOLERANCE);
  }

  /** At most this many rows in each partition. */
  public static Target rows(long ceiling) {
    return new Target(Goal.Unit.ROWS, ceiling, Goal.DEFAULT_TOLERANCE);
  }

  /**
   * At most this many bytes in each partition: on disk where a table is written, and in estimated
   * heap for Java objects.
   */
  public static Target bytes(long ceiling) {
    return new Target(Goal.Unit.BYTES, ceiling, Goal.DEFAULT_TOLERANCE);
  }

  /** As {@link #bytes}, from text such as {@code "128MB"}. Units are powers of 1,024. */
  public static Target size(String ceiling) {
    return bytes(Amounts.parseBytes(ceiling));
  }

  /**
   * Sets how far from the mean a partition may be and still count as even. The default is 0.1, or
   * 10%. A wider tolerance lets more partitions be kept or merged whole.
   */
  public Target withTolerance(double fraction) {
    return new Target(new Goal(goal.unit(), goal.amount(), fraction, goal.isStated()));
  }

  /** This target as the layouts take it. */
  Goal goal() {
    return goal;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Target target && goal.equals(target.goal);
  }

  @Override
  public int hashCode() {
    return goal.hashCode();
  }

  @Override
  public String toString() {
    return goal.toString();
  }
}
