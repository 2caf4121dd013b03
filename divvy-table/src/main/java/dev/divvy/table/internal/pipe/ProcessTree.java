package dev.divvy.table.internal.pipe;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A process, and those that it has started. Threads may share it. */
final class ProcessTree {
  private static final long GRACE_MILLIS = 2000;
  private static final long FIRST_LOOK_NANOS = 50_000_000;
  private static final long LONGEST_PAUSE_NANOS = 2_000_000_000;

  /** Parents come before their children. */
  private final Set<ProcessHandle> known = new LinkedHashSet<>();

  private final ProcessHandle root;
  private long lastLook = System.nanoTime();
  private long pause = FIRST_LOOK_NANOS;

  ProcessTree(ProcessHandle root) {
    this.root = root;
    known.add(root);
  }

  /**
   * Notes the descendants now and then, since they cannot be found once their parent has ended. A
   * look lists all processes of the machine, so the pauses grow.
   */
  synchronized void watch() {
    if (System.nanoTime() - lastLook > pause) {
      known.removeIf(process -> !process.isAlive());
      addDescendantsOf(List.of(root));
      lastLook = System.nanoTime();
      pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
    }
  }

  private void addDescendantsOf(List<ProcessHandle> parents) {
    parents.stream()
        .filter(ProcessHandle::isAlive)
        .flatMap(ProcessHandle::descendants)
        .forEach(known::add);
  }

  /**
   * Asks all to end, and kills those that have not after a while. An interrupt does not stop it.
   */
  synchronized void end() {
    signal(ProcessHandle::destroy);
    signal(ProcessHandle::destroyForcibly);
    known.clear();
  }

  private void signal(Consumer<ProcessHandle> sending) {
    known.removeIf(process -> !process.isAlive());
    addDescendantsOf(List.copyOf(known));
    known.forEach(sending);
    CompletableFuture.allOf(
            known.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, GRACE_MILLIS, TimeUnit.MILLISECONDS)
        .join();
  }
}
