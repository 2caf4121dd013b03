package dev.divvy.internal.engine;

import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.plan.Action;
import dev.divvy.internal.plan.IdleThreads;
import dev.divvy.internal.plan.PartitionReader;
import dev.divvy.internal.plan.Task;
import dev.divvy.internal.spill.SpillableBuffer;
import dev.divvy.report.Progress;
import dev.divvy.report.Stage;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One stage while it runs: its tasks, their figures, and what they may ask of the engine. */
final class StageRun {
  private static final long PROGRESS_INTERVAL_NANOS = 50_000_000;

  private record Note(int rank, Serializable value) {}

  private final String name;
  private final Workers workers;
  private final long workingMemory;
  private final Supplier<SpillableBuffer> shelves;
  private final Consumer<Progress> listener;
  private final Workers.Crew crew;
  private final Queue<Note> notes = new ConcurrentLinkedQueue<>();
  private final List<Stage.Work> work = new ArrayList<>();
  private final LongAdder rows = new LongAdder();
  private final LongAdder bytes = new LongAdder();
  private volatile long lastProgress = System.nanoTime();

  StageRun(
      String name,
      Workers workers,
      long workingMemory,
      Supplier<SpillableBuffer> shelves,
      Consumer<Progress> listener) {
    this.name = name;
    this.workers = workers;
    this.workingMemory = workingMemory;
    this.shelves = shelves;
    this.listener = listener;
    this.crew = workers.newCrew();
  }

  <T extends @Nullable Object, R> List<R> run(
      PartitionReader<T> reader, int from, int to, Action<T, R> action) {
    return crew.run(to - from, index -> runTask(reader, from + index, to - from, action));
  }

  private <T extends @Nullable Object, R> R runTask(
      PartitionReader<T> reader, int partition, int tasks, Action<T, R> action) {
    long started = System.nanoTime();
    long[] ownRows = {0};
    RunningTask task = new RunningTask();
    R result;
    try (LargeRows.Claim claim = task.claim;
        Cursor<Block<T>> blocks =
            reader
                .open(partition, task)
                .peek(
                    block -> {
                      claim.admit(block.leastLoad());
                      ownRows[0] += block.rows();
                      passed(block, tasks);
                    })) {
      result = action.run(partition, blocks, task);
    }
    synchronized (this) {
      work.add(
          new Stage.Work(
              partition,
              ownRows[0],
              Math.max(ownRows[0], task.load.get()),
              Duration.ofNanos(System.nanoTime() - started)));
      tell(tasks);
    }
    return result;
  }

  private void passed(Block<?> block, int tasks) {
    crew.checkCancelled();
    rows.add(block.rows());
    bytes.add(block.bytes());
    if (System.nanoTime() - lastProgress > PROGRESS_INTERVAL_NANOS) {
      tell(tasks);
    }
  }

  private synchronized void tell(int tasks) {
    lastProgress = System.nanoTime();
    listener.accept(new Progress(name, work.size(), tasks, rows.sum(), bytes.sum()));
  }

  long rows() {
    return rows.sum();
  }

  synchronized List<Stage.Work> work() {
    work.sort(Comparator.comparingInt(Stage.Work::partition));
    return List.copyOf(work);
  }

  List<Serializable> notes() {
    return notes.stream().sorted(Comparator.comparingInt(Note::rank)).map(Note::value).toList();
  }

  private final class RunningTask implements Task {
    private final AtomicLong load = new AtomicLong();
    private final LargeRows.Claim claim = workers.newClaim();

    @Override
    public void admit(long leastLoad) {
      claim.admit(leastLoad);
    }

    @Override
    public void countLoad(int count) {
      load.addAndGet(count);
    }

    @Override
    public long workingMemory() {
      return workingMemory;
    }

    @Override
    public SpillableBuffer openBuffer() {
      return shelves.get();
    }

    @Override
    public <E, R> Cursor<R> mapAhead(
        Cursor<E> elements, Function<? super E, ? extends R> function) {
      return new AheadCursor<>(elements, function, workers, claim);
    }

    @Override
    public IdleThreads idleThreads() {
      return workers;
    }

    @Override
    public void note(int rank, Serializable note) {
      notes.add(new Note(rank, note));
    }

    @Override
    public void checkCancelled() {
      crew.checkCancelled();
    }
  }
}
