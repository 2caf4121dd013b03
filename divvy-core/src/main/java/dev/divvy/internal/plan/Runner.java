package dev.divvy.internal.plan;

import dev.divvy.internal.advice.CallSite;
import dev.divvy.internal.spill.SpillFile;
import dev.divvy.report.Finding;
import dev.divvy.report.Report;
import java.nio.file.Path;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An engine, with what outlasts a job: the caches and the latest report. */
public final class Runner implements AutoCloseable {
  private final Engine engine;
  private final Path spillFolder;
  private final Queue<Runnable> cleanUps = new ConcurrentLinkedQueue<>();
  private final IdentityHashMap<Object, SpillFile> copies = new IdentityHashMap<>();
  private final Caches caches = new Caches();
  private final Set<Job> openJobs = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Report lastReport;
  private volatile boolean closed;

  public Runner(Engine engine, Path spillFolder) {
    this.spillFolder = spillFolder;
    this.engine = engine;
  }

  public int parallelism() {
    return engine.parallelism();
  }

  /** As {@link Engine#runsHere}. */
  public boolean runsHere() {
    return engine.runsHere();
  }

  /** An action is named without its line, which the user knows. */
  private record ActionSite(String name, CallSite.Role role) implements CallSite {
    @Override
    public String toString() {
      return name;
    }
  }

  /** Starts the job of one action. The caller closes it. */
  public Job startJob(String action) {
    return startJob(action, CallSite.Role.OTHER);
  }

  /** As {@link #startJob(String)}, for an action that may run a user's function. */
  public Job startJob(String action, CallSite.Role role) {

    if (closed) {
      throw new IllegalStateException("this Divvy has been closed");
    }
    Job job = new Job(new ActionSite(action, role), engine, caches, this::finished);
    openJobs.add(job);
    return job;
  }

  private void finished(Job job) {
    openJobs.remove(job);
    lastReport = job.report();
  }

  /** Returns a plan whose rows the first job to need them will keep. */
  public <T extends @Nullable Object> Plan.Cache<T> cache(Plan<T> plan) {
    return caches.add(plan);
  }

  /** Releases the rows. Plans that were built on the cache compute them again. */
  public void unpersist(Plan.Cache<?> cache) {
    caches.remove(cache);
  }

  /** Where tasks spill, unless they run on other machines. */
  public Optional<Path> spillFolder() {
    return runsHere() ? Optional.of(spillFolder) : Optional.empty();
  }

  /** A file in the spill folder that lasts until this runner is closed. */
  public SpillFile openScratchFile() {
    SpillFile file = new SpillFile(spillFolder);
    onClose(file::close);
    return file;
  }

  /** A scratch file with the bytes of this very pipe. Only the first call fills one. */
  public SpillFile copyOf(Object pipe, Consumer<SpillFile> fill) {
    synchronized (copies) {
      return copies.computeIfAbsent(
          pipe,
          first -> {
            SpillFile file = openScratchFile();
            fill.accept(file);
            return file;
          });
    }
  }

  /** Has something released when this runner is closed, after its jobs have been. */
  public void onClose(Runnable cleanUp) {
    cleanUps.add(cleanUp);
  }

  /** Makes the jobs that one action has taken, if there were any, the latest report. */
  public void reportAsOne(List<Report> jobs) {
    if (!jobs.isEmpty()) {
      lastReport =
          new Report(
              jobs.get(0).action(),
              jobs.stream().map(Report::time).reduce(Duration.ZERO, Duration::plus),
              jobs.stream().flatMap(job -> job.stages().stream()).toList(),
              jobs.stream().flatMap(job -> job.decisions().stream()).toList(),
              Finding.firstOfEachKind(
                  jobs.stream().flatMap(job -> job.findings().stream()).toList()),
              Optional.empty());
    }
  }

  public Optional<Report> lastReport() {
    return Optional.ofNullable(lastReport);
  }

  @Override
  public void close() {
    closed = true;
    engine.close();
    openJobs.forEach(Job::close);
    caches.clear();
    cleanUps.forEach(Runnable::run);
  }
}
