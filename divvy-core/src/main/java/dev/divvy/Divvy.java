package dev.divvy;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.advice.CallSite.Role;
import dev.divvy.internal.block.ListBlock;
import dev.divvy.internal.block.RangeBlock;
import dev.divvy.internal.engine.EmbeddedEngine;
import dev.divvy.internal.layout.Layout;
import dev.divvy.internal.plan.Engine;
import dev.divvy.internal.plan.Origin;
import dev.divvy.internal.plan.Plan;
import dev.divvy.internal.plan.Runner;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.report.Progress;
import dev.divvy.report.Report;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.function.Consumer;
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
public class Divvy implements AutoCloseable {
  private final Runner runner;
  private final long splitSize;
  private final boolean checkSerializable;

  /** For Divvy's own engines. */
  protected Divvy(Engine engine, Builder settings) {
    this.runner = new Runner(engine, settings.spillFolder);
    this.splitSize = settings.splitSize;
    this.checkSerializable = settings.checkSerializable;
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
    int count = Layout.checkCount(partitions);
    // A block refers only to its own part, since on a cluster it takes that along.
    List<List<T>> parts = new ArrayList<>();
    List<T> all = rows instanceof RandomAccess ? rows : new ArrayList<>(rows);
    for (int i = 0; i < count; i++) {
      parts.add(
          new ArrayList<>(
              all.subList(
                  (int) bound(all.size(), count, i), (int) bound(all.size(), count, i + 1))));
    }
    return from(new Plan.Source<T>("parallelize", count, (i, task) -> ListBlock.of(parts.get(i))));
  }

  /** As {@link #parallelize(List)}, for the by-key operations. */
  public <K extends @Nullable Object, V extends @Nullable Object> Keyed<K, V> parallelizePairs(
      List<Pair<K, V>> pairs) {
    return parallelizePairs(pairs, runner.parallelism());
  }

  /** As {@link #parallelize(List, int)}, for the by-key operations. */
  public <K extends @Nullable Object, V extends @Nullable Object> Keyed<K, V> parallelizePairs(
      List<Pair<K, V>> pairs, int partitions) {
    return new Keyed<>(this, parallelize(pairs, partitions).plan(), null);
  }

  /**
   * The lines of a file, a folder or a glob, in UTF-8, plain or gzipped. Each file is a partition,
   * or several if it is plain and larger than the {@linkplain Builder#splitSize split size}.
   */
  public Partitioned<String> textFile(String input) {
    return textFile(input, 1);
  }

  /** As {@link #textFile(String)}, with splits small enough to make that many partitions. */
  public Partitioned<String> textFile(String input, int minPartitions) {
    return from(TextLines.read(input, splitSize, Layout.checkCount(minPartitions)));
  }

  /** The numbers from {@code start} up to, but without, {@code end}, in one partition a thread. */
  public Partitioned<Long> range(long start, long end) {
    return range(start, end, runner.parallelism());
  }

  /** The numbers from {@code start} up to, but without, {@code end}. Spark's has a step here. */
  public Partitioned<Long> range(long start, long end, int partitions) {
    long rows = end <= start ? 0 : Math.subtractExact(end, start);
    int count = Layout.checkCount(partitions);
    return from(
        new Plan.Source<Long>(
            "range",
            count,
            (i, task) ->
                RangeBlock.between(
                    start + bound(rows, count, i), start + bound(rows, count, i + 1))));
  }

  /** As {@link #range(long, long, int)}, for arithmetic without boxes. */
  public Longs longs(long start, long end, int partitions) {
    return new Longs(range(start, end, partitions));
  }

  /** {@code i * rows / count}, without the overflow. */
  private static long bound(long rows, int count, int i) {
    return rows / count * i + rows % count * i / count;
  }

  /**
   * What the latest action did.
   *
   * @throws IllegalStateException if none has run
   */
  public Report lastReport() {
    return findLastReport().orElseThrow(() -> new IllegalStateException("no action has run yet"));
  }

  /** As {@link #lastReport}, but empty if no action has run. */
  public Optional<Report> findLastReport() {
    return runner.lastReport();
  }

  <T extends @Nullable Object> Partitioned<T> from(Plan<T> plan) {
    return new Partitioned<>(this, plan);
  }

  /** The size of the partitions into which a large file is split. */
  long splitSize() {
    return splitSize;
  }

  /** Notes where an operation is being called, and checks its functions if that was asked for. */
  Origin declare(String operation, Role role, Object... functions) {
    Origin origin = Origin.of(operation, role);
    for (Object function : functions) {
      requireNonNull(function, () -> operation + " was given null");
      if (checkSerializable) {
        try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream())) {
          out.writeObject(function);
        } catch (IOException e) {
          throw new BadInputException(
              origin
                  + " could not be sent to a cluster: it captures "
                  + e.getMessage()
                  + ", which is not serializable;"
                  + " capture only plain values, or make the object inside the function or with mapPartitionsWith",
              e);
        }
      }
    }
    return origin;
  }

  /** As {@link #declare(String, Role, Object...)}, for an operation that advice has no rule for. */
  Origin declare(String operation, Object... functions) {
    return declare(operation, Role.OTHER, functions);
  }

  /** The plan of a dataset, which must be one of this instance's. */
  <T extends @Nullable Object> Plan<T> planOf(Partitioned<T> other) {
    if (other.divvy != this) {
      throw new BadInputException(
          "these datasets belong to two Divvy instances; make both with one");
    }
    return other.plan();
  }

  Runner runner() {
    return runner;
  }

  @Override
  public void close() {
    runner.close();
  }

  /** Settings of the embedded engine. */
  public static final class Builder {
    /**
     * What one busy thread needs beyond the memory budget: its blocks, and a row group to write.
     */
    private static final long HEAP_PER_THREAD = 96 << 20;

    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** The default memory budget, and the most that leaves a job room to work: 40% of the heap. */
    public static final long SAFE_MEMORY_BUDGET = HEAP / 5 * 2;

    /** The most threads that the heap has room for when they work on tables: one for each 96 MB. */
    public static final int SAFE_THREADS =
        (int) Math.max(1, Math.min(1 << 20, HEAP / HEAP_PER_THREAD));

    private int threads = Math.min(Runtime.getRuntime().availableProcessors(), SAFE_THREADS);
    private long memoryBudget = SAFE_MEMORY_BUDGET;
    private Path spillFolder = Path.of(System.getProperty("java.io.tmpdir"));
    private Consumer<Progress> progressListener = progress -> {};

    private long splitSize = Verbs.DEFAULT_BYTES;
    private boolean checkSerializable;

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

    /** The size of the partitions into which a large file is split. The default is 128 MB. */
    public Builder splitSize(long bytes) {
      if (bytes < 1) {
        throw new BadInputException("the split size must be at least 1 byte, not " + bytes);
      }
      splitSize = bytes;
      return this;
    }

    /**
     * Whether to refuse, where it is declared, a function that could not be sent to a cluster. The
     * embedded engine itself needs no function to be serializable, so the default is false.
     */
    public Builder checkSerializable(boolean check) {
      checkSerializable = check;
      return this;
    }

    public Divvy build() {
      return new Divvy(
          new EmbeddedEngine(threads, memoryBudget, spillFolder, progressListener), this);
    }
  }
}
