package dev.divvy.benchmarks.engine;

import java.util.Iterator;

/** The lazy iterator that each engine's {@code mapPartitions} returns. */
record Squaring(Iterator<Long> rows) implements Iterator<Long> {
  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public Long next() {
    long x = rows.next();
    return x * x;
  }
}
