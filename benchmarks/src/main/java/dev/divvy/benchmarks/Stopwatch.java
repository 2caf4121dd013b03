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
    Path peak = folder.resolve("last.peak");
    List<String> line = new ArrayList<>(command);
    if (hasGnuTime) {
      line.addAll(0, List.of("time", "--format=%M", "--output=" + peak));
    }
    ProcessBuilder process =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());

    long start = System.nanoTime();
    int status = process.start().waitFor();
    double seconds = (System.nanoTime() - start) / 1e9;

    if (status != 0) {
      throw new IOException("%s exited with %d:%n%s".formatted(command, status, printed()));
    }
    return new Reading(
        seconds,
        hasGnuTime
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
