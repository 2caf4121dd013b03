package dev.divvy.benchmarks.engine;

import java.util.List;

/** One way to do every {@link Workload}. */
interface Engine {
  /** Does the job from scratch, and returns the collected rows or the one sum. */
  List<Long> run(Workload job, int rows);
}
