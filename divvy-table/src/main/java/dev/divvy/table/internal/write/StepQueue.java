package dev.divvy.table.internal.write;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Has the planners of many folders take their steps together. Each requests what it needs, and none
 * gets that before all have requested theirs, so that one job does the work for all.
 */
final class StepQueue {
  private final Queue<Runnable> steps = new ArrayDeque<>();

  /** Goes on with what was requested, once every earlier step has been taken. */
  <R> void then(Supplier<R> requested, Consumer<R> next) {
    steps.add(() -> next.accept(requested.get()));
  }

  /** Takes all steps, with those that they add. */
  void run() {
    while (!steps.isEmpty()) {
      steps.remove().run();
    }
  }
}
