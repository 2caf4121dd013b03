package dev.divvy.internal.plan;

import dev.divvy.internal.advice.CallSite;
import dev.divvy.report.Decision;
import dev.divvy.report.Finding;
import dev.divvy.report.Report;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The work of one action. It settles what a plan left open, each thing once, and hands the rest to
 * the engine. Closing it releases every shuffled and held row. One thread uses it at a time.
 */
public final class Job implements AutoCloseable {
  private static final int MAX_PROBE_TASKS = 64;

  private final CallSite action;
  private final Engine.Session session;
  private final Resolver resolver;
  private final int cores;
  private final boolean runsHere;
  private final Consumer<Job> onClose;
  private final List<Serializable> notes = new ArrayList<>();
  private final long started = System.nanoTime();
  private final AtomicBoolean closed = new AtomicBoolean();

  private boolean isAdvised = true;
  private boolean fixesInput;
  private boolean judgesResults = true;
  private @Nullable RuntimeException failure;

  Job(CallSite action, Engine engine, Caches caches, Consumer<Job> onClose) {
    this.action = action;
    this.session = engine.openSession();
    this.cores = engine.parallelism();
    this.runsHere = engine.runsHere();
    this.resolver = new Resolver(this, session, caches);
    this.onClose = onClose;
  }

  /**
   * Says that Divvy chose this job's stages, or runs only some tasks, so that advice would mislead.
   */
  public Job withoutAdvice() {
    isAdvised = false;
    return this;
  }

  /**
   * Says that this job has divided its input anew, so what was wrong with those files needs no
   * remedy.
   */
  public void markInputFixed() {
    fixesInput = true;
  }

  /**
   * Says that this job's last partitions differ by nature, as the files of several folders do, so
   * that their sizes need no remedy.
   */
  public void markResultsUneven() {
    judgesResults = false;
  }

  /** How many tasks can run at once. */
  public int cores() {
    return cores;
  }

  /** As {@link Engine#runsHere}. */
  public boolean runsHere() {
    return runsHere;
  }

  /** The number of partitions, found by measuring if need be. */
  public int partitions(Plan<?> plan) {
    return plan.partitions().orElseGet(() -> resolver.resolve(plan).partitions().orElseThrow());
  }

  /** Runs an action on every partition, and returns the results in partition order. */
  public <T extends @Nullable Object, R> List<R> run(
      String stage, Plan<T> plan, Action<T, R> action) {
    return run(stage, plan, 0, partitions(plan), action);
  }

  /** Runs an action on the partitions from {@code from} up to, but without, {@code to}. */
  public <T extends @Nullable Object, R> List<R> run(
      String stage, Plan<T> plan, int from, int to, Action<T, R> action) {
    return recordingFailure(() -> session.run(stage, resolver.resolve(plan), from, to, action));
  }

  /** Looks at rows that this job holds, without adding a stage to the report. */
  public <T extends @Nullable Object, R> List<R> probe(Plan<T> held, Action<T, R> action) {
    return session.probe(resolver.resolve(held), action);
  }

  /** Work on one of many small things, which may be sent to an executor. */
  public interface Look<E, R> extends Serializable {
    R at(E item, Task task);
  }

  /**
   * Looks at each of many items in a few tasks, without adding a stage to the report. The results
   * are in order.
   */
  public <E, R> List<R> probeEach(String name, List<E> items, Look<E, R> look) {
    int tasks = Math.min(items.size(), MAX_PROBE_TASKS);
    Action<Object, List<R>> looking =
        (part, none, task) -> {
          List<R> results = new ArrayList<>();
          for (long i = (long) part * items.size() / tasks;
              i < (part + 1L) * items.size() / tasks;
              i++) {
            task.checkCancelled();
            results.add(look.at(items.get((int) i), task));
          }
          return results;
        };
    return tasks == 0
        ? List.of()
        : probe(Plan.empty(name, tasks), looking).stream().flatMap(List::stream).toList();
  }

  /** Runs every partition past a gauge, and holds the rows until this job ends. */
  public <T extends @Nullable Object, G> Measurement<T, G> measure(
      String stage, Plan<T> plan, Action<T, G> gauge) {
    return recordingFailure(() -> session.measure(stage, resolver.resolve(plan), gauge));
  }

  private <R> R recordingFailure(Supplier<R> stages) {
    try {
      return stages.get();
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  /**
   * Gives an engine's own module a plan that it can run. What that needs lasts as long as this job.
   */
  public <T extends @Nullable Object, R> R handOver(
      Plan<T> plan, BiFunction<Engine.Session, Plan<T>, R> receiver) {
    return receiver.apply(session, resolver.resolve(plan));
  }

  /** Adds a {@link Decision}, a {@link Finding} or any other note. */
  public void note(Serializable note) {
    notes.add(note);
  }

  /** The notes of one type: first those of tasks, then the job's own. */
  public <N> List<N> notes(Class<N> type) {
    return notes(session.stages(), type);
  }

  private <N> List<N> notes(List<StageRecord> stages, Class<N> type) {
    return Stream.concat(stages.stream().flatMap(ran -> ran.notes().stream()), notes.stream())
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  public long shuffledRows() {
    return session.stages().stream().mapToLong(ran -> ran.stage().shuffledRows()).sum();
  }

  /** What has happened so far. Of several findings of one kind, it gives the first. */
  public Report report() {
    List<StageRecord> stages = session.stages();
    List<Finding> findings = new ArrayList<>(notes(stages, Finding.class));
    if (isAdvised) {
      StageSummarizer.addAdvice(findings, stages, action, cores, judgesResults);
    }
    if (fixesInput) {
      findings.removeIf(Finding::isAboutInput);
    }

    return new Report(
        action.name(),
        Duration.ofNanos(System.nanoTime() - started),
        stages.stream().map(StageRecord::stage).toList(),
        notes(stages, Decision.class),
        Finding.firstOfEachKind(findings),
        Optional.ofNullable(failure).map(RuntimeException::toString));
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      try (session) {
        onClose.accept(this);
      }
    }
  }
}
