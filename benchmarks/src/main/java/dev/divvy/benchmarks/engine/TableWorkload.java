package dev.divvy.benchmarks.engine;

import java.util.Arrays;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * A user's function on every row of {@code lineitem}. Each gives one number, on which the engines
 * must agree.
 */
public enum TableWorkload {
  FILTER("`filter` and `count`"),
  WITH_COLUMN("`withColumn` and write"),
  ROWS("`rows()`, `map` and sum"),
  AS("`as`, `map` and sum");

  /** The median time of a job's runs, and what it gave. */
  public record Outcome(double seconds, long answer) {}

  public final String title;

  TableWorkload(String title) {
    this.title = title;
  }

  /**
   * Runs each job once to warm up, and then so many times. A job's run returns a way to its answer,
   * which is not timed.
   */
  static void print(int runs, Function<TableWorkload, LongSupplier> engine) {
    Arrays.stream(values()).map(engine).forEach(unchecked -> {});
    for (TableWorkload job : values()) {
      double[] seconds = new double[runs];
      long answer = 0;
      for (int run = 0; run < runs; run++) {
        long start = System.nanoTime();
        LongSupplier result = engine.apply(job);
        seconds[run] = (System.nanoTime() - start) / 1e9;
        answer = result.getAsLong();
      }
      Arrays.sort(seconds);
      System.out.println("outcome of " + job + " " + seconds[runs / 2] + " " + answer);
    }
  }

  /** Takes all that an engine's process printed. */
  public Outcome read(String printed) {
    String[] words =
        printed
            .lines()
            .filter(line -> line.startsWith("outcome of " + this + " "))
            .findFirst()
            .orElseThrow()
            .split(" ", -1);
    return new Outcome(Double.parseDouble(words[3]), Long.parseLong(words[4]));
  }
}
