package dev.divvy.benchmarks.engine;

import java.util.AbstractList;
import java.util.List;

/** One way to do every {@link Workload}. */
interface Engine {
  /** Does the job from scratch, and returns the collected rows or the one sum. */
  List<Long> run(Workload job, int rows);

  /** An array as a list, without copying it. */
  static List<Long> viewOf(long[] values) {
    return new AbstractList<>() {
      @Override
      public Long get(int index) {
        return values[index];
      }

      @Override
      public int size() {
        return values.length;
      }
    };
  }
}
