package dev.divvy.benchmarks;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Times whole processes, and takes their peak memory from GNU time where that is installed. */
final class Stopwatch {
  /** What a process cost: seconds from start to exit, and its largest resident set. */
  record Reading(double seconds, OptionalLong peakBytes) {}

  /** Says how long a process takes. */
  interface Clock {
    Clock REAL =
        (process, start) -> {
          process.waitFor();
          return (System.nanoTime() - start) / 1e9;
        };

    /** May change how the process starts. */
    default void prepare(ProcessBuilder process) throws IOException {}

    /** Takes the {@link System#nanoTime} from just before it was started. */
    double secondsUntilExit(Process process, long start) throws InterruptedException;
  }

  private final Path folder;
  private final Path log;
  private final boolean hasGnuTime;

  /** Processes start in {@code folder}, and the last one's log is left there. */
  Stopwatch(Path folder) throws InterruptedException {
    this.folder = folder;
    this.log = folder.resolve("last.log");
    this.hasGnuTime = hasGnuTime();
  }

  /** Runs a command to its end. If it fails, the exception holds all that it printed. */
  Reading time(List<String> command) throws IOException, InterruptedException {
    return time(command, Clock.REAL);
  }

  /**
   * The same by any clock. Others than the real one must see the process itself, so get no peak.
   */
  Reading time(List<String> command, Clock clock) throws IOException, InterruptedException {
    boolean takesPeak = hasGnuTime && clock.equals(Clock.REAL);
    Path peak = folder.resolve("last.peak");
    List<String> line = new ArrayList<>(command);
    if (takesPeak) {
      line.addAll(0, List.of("time", "--format=%M", "--output=" + peak));
    }
    ProcessBuilder process =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());

    clock.prepare(process);

    long start = System.nanoTime();
    Process started = process.start();
    double seconds = clock.secondsUntilExit(started, start);
    int status = started.exitValue();

    if (status != 0) {
      throw new IOException("%s exited with %d:%n%s".formatted(command, status, printed()));
    }
    return new Reading(
        seconds,
        takesPeak
            ? OptionalLong.of(1024 * Long.parseLong(Files.readString(peak).strip()))
            : OptionalLong.empty());
  }

  /** All that the last process printed, on either stream. */
  String printed() throws IOException {
    return Files.readString(log);
  }

  private static boolean hasGnuTime() throws InterruptedException {
    try {
      ProcessBuilder probe = new ProcessBuilder("time", "--format=%M", "true");
      return probe.redirectError(Redirect.DISCARD).start().waitFor() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }
}
