package dev.divvy.cli;

import dev.divvy.layout.Amounts;
import dev.divvy.report.Progress;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A bar on the terminal for the stage that is running. A quick job shows none. */
final class ProgressLine implements AutoCloseable {
  private static final long PATIENCE_NANOS = 300_000_000;
  private static final int STEPS = 1000;

  private final Console console;
  private final boolean wanted;
  private final long started = System.nanoTime();
  private volatile long expectedBytes;
  private @Nullable ProgressBar bar;

  ProgressLine(Console console, boolean wanted) {
    this.console = console;
    this.wanted = wanted;
  }

  /** Lets the bar move within a task, where the bytes that each stage will see are known. */
  void expect(long bytes) {
    expectedBytes = bytes;
  }

  synchronized void show(Progress progress) {
    if (!wanted || System.nanoTime() - started < PATIENCE_NANOS) {
      return;
    }
    if (bar == null || !bar.getTaskName().equals(progress.stage())) {
      clear();
      bar =
          new ProgressBarBuilder()
              .setTaskName(progress.stage())
              .setInitialMax(STEPS)
              .setStyle(ProgressBarStyle.ASCII)
              .setUpdateIntervalMillis(100)
              .hideEta()
              .setConsumer(
                  new DelegatingProgressBarConsumer(
                      this::draw, Math.min(console.terminalWidth(), 100) - 1))
              .build();
    }
    double done = (double) progress.done() / progress.tasks();
    if (expectedBytes > 0) {
      done = Math.max(done, Math.min(0.99, (double) progress.bytes() / expectedBytes));
    }
    bar.stepTo(Math.round(done * STEPS)).setExtraMessage(Amounts.count(progress.rows(), "row"));
  }

  private void draw(String line) {
    console.err().print("\r" + line.replaceFirst("\\d+/" + STEPS + " ", "") + "\033[K");
  }

  synchronized void clear() {
    if (bar != null) {
      bar.close();
      bar = null;
      draw("");
    }
  }

  @Override
  public void close() {
    clear();
  }
}
