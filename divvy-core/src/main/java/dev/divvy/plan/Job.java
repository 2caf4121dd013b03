package dev.divvy.plan;

import dev.divvy.report.Decision;
import dev.divvy.report.Finding;
import dev.divvy.report.Report;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The work of one action. It settles what a plan left open, each thing once, and hands the rest to
 * the engine. Closing it releases every shuffled and held row. One thread uses it at a time.
 */
public final class Job implements AutoCloseable {
  private final String action;
  private final Engine.Session session;
  private final Resolver resolver;
  private final Consumer<Job> onClose;
  private final List<Serializable> notes = new ArrayList<>();
  private final long started = System.nanoTime();
  private final AtomicBoolean closed = new AtomicBoolean();

  Job(String action, Engine.Session session, Caches caches, Consumer<Job> onClose) {
    this.action = action;
    this.session = session;
    this.resolver = new Resolver(this, session, caches);
    this.onClose = onClose;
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
    return session.run(stage, resolver.resolve(plan), from, to, action);
  }

  /** Looks at rows that this job holds, without adding a stage to the report. */
  public <T extends @Nullable Object, R> List<R> probe(Plan<T> held, Action<T, R> action) {
    return session.probe(resolver.resolve(held), action);
  }

  /** Runs every partition past a gauge, and holds the rows until this job ends. */
  public <T extends @Nullable Object, G> Measurement<T, G> measure(
      String stage, Plan<T> plan, Action<T, G> gauge) {
    return session.measure(stage, resolver.resolve(plan), gauge);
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
    List<N> found = new ArrayList<>();
    for (List<Serializable> source : List.of(session.notes(), notes)) {
      for (Serializable note : source) {
        if (type.isInstance(note)) {
          found.add(type.cast(note));
        }
      }
    }
    return found;
  }

  /** What has happened so far. Of several findings of one kind, it gives the first. */
  public Report report() {
    Map<String, Finding> findings = new LinkedHashMap<>();
    for (Finding finding : notes(Finding.class)) {
      findings.putIfAbsent(finding.kind(), finding);
    }
    return new Report(
        action,
        Duration.ofNanos(System.nanoTime() - started),
        session.stages(),
        List.copyOf(notes(Decision.class)),
        List.copyOf(findings.values()));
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
