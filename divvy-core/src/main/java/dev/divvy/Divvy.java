package dev.divvy;

import dev.divvy.block.IndexedBlock;
import dev.divvy.engine.EmbeddedEngine;
import dev.divvy.error.BadInputException;
import dev.divvy.layout.Layout;
import dev.divvy.plan.Plan;
import dev.divvy.plan.Runner;
import dev.divvy.report.Progress;
import dev.divvy.report.Report;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where data comes from and where jobs run. Threads may share one. Closing it cancels its jobs and
 * releases its caches.
 *
 * <pre>{@code
 * try (Divvy divvy = Divvy.local()) {
 *   Partitioned<Long> recent = divvy.range(0, 100_000, 100).filter(x -> x >= 90_000);
 *   recent.rebalance(10).partitionSizes(); // ten of 1,000
 * }
 * }</pre>
 */
public final class Divvy implements AutoCloseable {
  private final Runner runner;

  private Divvy(Runner runner) {
    this.runner = runner;
  }

  /** The embedded engine, with the defaults of {@link Builder}. */
  public static Divvy local() {
    return builder().build();
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Divides a list into one partition a thread. */
  public <T extends @Nullable Object> Partitioned<T> parallelize(List<T> rows) {
    return parallelize(rows, runner.parallelism());
  }

  /** Divides a list as Spark does. Later changes to the list are not seen. */
  public <T extends @Nullable Object> Partitioned<T> parallelize(List<T> rows, int partitions) {
    List<T> copy = new ArrayList<>(rows);
    return from(indexed("parallelize", copy.size(), partitions, row -> copy.get((int) row)));
  }

  /** The numbers from {@code start} up to, but without, {@code end}, in one partition a thread. */
  public Partitioned<Long> range(long start, long end) {
    return range(start, end, runner.parallelism());
  }

  /** The numbers from {@code start} up to, but without, {@code end}. */
  public Partitioned<Long> range(long start, long end, int partitions) {
    long rows = end <= start ? 0 : Math.subtractExact(end, start);
    return from(indexed("range", rows, partitions, row -> start + row));
  }

  private static <T extends @Nullable Object> Plan<T> indexed(
      String name, long rows, int partitions, LongFunction<T> rowAt) {
    int count = Layout.checkCount(partitions);
    // i * rows / count, without the overflow.
    IntToLongFunction bound = i -> rows / count * i + rows % count * i / count;
    return new Plan.Source<>(
        name,
        count,
        (i, task) -> IndexedBlock.between(bound.applyAsLong(i), bound.applyAsLong(i + 1), rowAt));
  }

  /**
   * What the latest action did.
   *
   * @throws IllegalStateException if none has run
   */
  public Report lastReport() {
    return runner
        .lastReport()
        .orElseThrow(() -> new IllegalStateException("no action has run yet"));
  }

  /** The rows of a plan. For those who add a source, as {@code Table} does. */
  public <T extends @Nullable Object> Partitioned<T> from(Plan<T> plan) {
    return new Partitioned<>(this, plan);
  }

  /** What runs plans. For those who add an action, as {@code Table} does. */
  public Runner runner() {
    return runner;
  }

  @Override
  public void close() {
    runner.close();
  }

  /** Settings of the embedded engine. */
  public static final class Builder {
    /** What one busy thread needs for the blocks in its hands, beyond the memory budget. */
    private static final long HEAP_PER_THREAD = 48 << 20;

    private final long heap = Runtime.getRuntime().maxMemory();
    private int threads =
        (int)
            Math.max(
                1, Math.min(Runtime.getRuntime().availableProcessors(), heap / HEAP_PER_THREAD));
    private long memoryBudget = heap / 5 * 2;
    private Path spillFolder = Path.of(System.getProperty("java.io.tmpdir"));
    private Consumer<Progress> progressListener = progress -> {};

    private Builder() {}

    /** How many tasks run at once. The default is one a core, or fewer in a small heap. */
    public Builder threads(int count) {
      if (count < 1) {
        throw new BadInputException("the number of threads must be at least 1, not " + count);
      }
      threads = count;
      return this;
    }

    /** The bytes of rows to hold before spilling to disk. The default is 40% of the heap. */
    public Builder memoryBudget(long bytes) {
      if (bytes < 1) {
        throw new BadInputException("the memory budget must be at least 1 byte, not " + bytes);
      }
      memoryBudget = bytes;
      return this;
    }

    /** Where to spill. The default is the system's folder for temporary files. */
    public Builder spillFolder(Path folder) {
      spillFolder = folder;
      return this;
    }

    /** Is told when a task ends and about 20 times a second, by one thread at a time. */
    public Builder progressListener(Consumer<Progress> listener) {
      progressListener = listener;
      return this;
    }

    public Divvy build() {
      return new Divvy(
          new Runner(
              new EmbeddedEngine(threads, memoryBudget, spillFolder, progressListener),
              spillFolder));
    }
  }
}
