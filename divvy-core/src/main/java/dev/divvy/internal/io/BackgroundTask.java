package dev.divvy.internal.io;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Waiting for the disk, on a thread that is not one of the engine's. */
final class BackgroundTask {
  interface Work {
    void run() throws IOException;
  }

  interface WorkOn<T> {
    void run(T subject) throws IOException;
  }

  private static final int MAX_AT_ONCE = 16;

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          body -> {
            Thread thread = new Thread(body, "divvy-sync");
            thread.setDaemon(true);
            return thread;
          });

  private final CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();

  static BackgroundTask start(Work work) {
    BackgroundTask background = new BackgroundTask();
    THREADS.execute(
        () -> {
          try {
            work.run();
            background.outcome.complete(Optional.empty());
          } catch (Throwable e) {
            background.outcome.complete(Optional.of(e));
          }
        });
    return background;
  }

  /** Works on many subjects at once. All the work has ended when it returns or throws. */
  static <T> void forEach(Collection<T> subjects, WorkOn<T> work) throws IOException {
    Queue<T> left = new ConcurrentLinkedQueue<>(subjects);
    List<BackgroundTask> helpers = new ArrayList<>();
    while (helpers.size() < Math.min(MAX_AT_ONCE, subjects.size())) {
      helpers.add(
          start(
              () -> {
                for (T subject = left.poll(); subject != null; subject = left.poll()) {
                  work.run(subject);
                }
              }));
    }
    awaitAll(helpers);
  }

  boolean isDone() {
    return outcome.isDone();
  }

  /** Waits for all, even when interrupted, and then throws the first failure. */
  static void awaitAll(List<BackgroundTask> all) throws IOException {
    Throwable first = null;
    for (BackgroundTask background : all) {
      Throwable failure = background.outcome.join().orElse(null);
      first = first == null ? failure : first;
    }
    if (first instanceof IOException e) {
      throw e;
    } else if (first instanceof BadInputException e) {
      throw e;
    } else if (first instanceof Error e) {
      throw e;
    } else if (first != null) {
      throw new IOException(first);
    }
  }
}
