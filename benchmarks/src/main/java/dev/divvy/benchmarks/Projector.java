package dev.divvy.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Estimates what a process would take on so many cores. The process is told that it has them, and
 * is held to one. While r of its threads share that core, time would pass min(r, cores) times as
 * fast on the larger machine. It needs Linux; {@code benchmarks/README.md} has the limits.
 */
record Projector(int cores) implements Stopwatch.Clock {
  /** The variable by which {@link DuckDbMain} is told. */
  static final String DUCKDB_THREADS = "BENCHMARK_DUCKDB_THREADS";

  @Override
  public void prepare(ProcessBuilder process) throws IOException {
    List<String> held = new ArrayList<>(List.of("taskset", "--cpu-list", lastAllowedCore()));
    held.addAll(process.command());
    process.command(held);
    Map<String, String> environment = process.environment();
    environment.merge("DIVVY_OPTS", " -XX:ActiveProcessorCount=" + cores, String::concat);
    environment.put("POLARS_MAX_THREADS", Integer.toString(cores));
    environment.put(DUCKDB_THREADS, Integer.toString(cores));
  }

  private static String lastAllowedCore() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("Cpus_allowed_list:"))
        .map(line -> line.replaceFirst(".*\\D", ""))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public double secondsUntilExit(Process process, long start) throws InterruptedException {
    File threads = new File("/proc/" + process.pid() + "/task");
    double seconds = 0;
    long before = start;
    for (boolean hasEnded = false; !hasEnded; ) {
      int runnable = runnableAmong(threads);
      hasEnded = process.waitFor(1, TimeUnit.MILLISECONDS);
      long now = System.nanoTime();
      seconds += shortened((now - before) / 1e9, runnable);
      before = now;
    }
    return seconds;
  }

  /** A wait, as for the disk, is no shorter on more cores. */
  double shortened(double seconds, int runnable) {
    return seconds / Math.max(1, Math.min(runnable, cores));
  }

  /** Takes a folder with one folder a thread, as Linux shows a process. */
  static int runnableAmong(File threads) {
    File[] all = threads.listFiles();
    int runnable = 0;
    for (int i = 0; all != null && i < all.length; i++) {
      runnable += isRunnable(all[i]) ? 1 : 0;
    }
    return runnable;
  }

  private static boolean isRunnable(File thread) {
    try (InputStream in = new FileInputStream(new File(thread, "stat"))) {
      // The state follows the thread's name, which is in brackets and may hold any.
      String start = new String(in.readNBytes(64), ISO_8859_1);
      return start.startsWith(") R", start.lastIndexOf(')'));
    } catch (IOException hasEnded) {
      return false;
    }
  }
}
