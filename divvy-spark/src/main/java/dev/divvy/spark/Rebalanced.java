package dev.divvy.spark;

import dev.divvy.Divvy;
import dev.divvy.report.Decision;

/**
 * An RDD or a dataset with even partitions. Its rows have been measured and are in Spark's cache,
 * until this is closed.
 *
 * @param <D> Spark's type for the rows
 */
public final class Rebalanced<D> implements AutoCloseable {
  private final D result;
  private final Decision decision;
  private final Divvy holder;

  Rebalanced(D result, Decision decision, Divvy holder) {
    this.result = result;
    this.decision = decision;
    this.holder = holder;
  }

  /** The even partitions. After {@link #close}, using them computes the rows again. */
  public D get() {
    return result;
  }

  /** What was chosen and why, with the sizes before and after. */
  public Decision decision() {
    return decision;
  }

  @Override
  public void close() {
    holder.close();
  }
}
