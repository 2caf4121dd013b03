package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs two loaders and a compaction at once, and kills them with SIGKILL. Each round starts from
 * whatever the one before it left. The rows are counted in the files' own text.
 */
class AppendKillSlowIT extends ShellFixture {
  private static final int ROUNDS = 30;
  private static final int FOLDERS = 60;
  private static final String LOAD = "divvy rebalance landing -o events --append --partition-by k";
  private static final String COMPACT = "divvy rebalance events --in-place --min-age 0";

  private int rows;

  @Test
  void everyRowIsThereOnce() throws Exception {
    deliver("log.csv");
    shell.run(LOAD).succeeded();
    Random random = new Random(28);
    int insideCommit = 0;
    for (int round = 0; round < ROUNDS; round++) {
      deliver(round + ".csv");
      deliver("log.csv");
      List<Integer> before = visibleRows();
      String newest = newestEntry();
      List<Process> runs = new ArrayList<>();
      try {
        for (String command : round % 3 == 2 ? List.of(COMPACT, LOAD, LOAD) : List.of(LOAD)) {
          runs.add(start(command));
        }
        // A commit is over in milliseconds, so the moment is counted from its first entry.
        while (runs.stream().anyMatch(Process::isAlive)
            && (newestEntry().equals(newest) || !isCommitting())) {
          LockSupport.parkNanos(100_000);
        }
        LockSupport.parkNanos(random.nextLong(round % 3 == 2 ? 300_000_000 : 12_000_000));
      } finally {
        runs.forEach(Process::destroyForcibly);
      }
      for (Process run : runs) {
        assertThat(run.waitFor()).as(Files.readString(shell.path("log"))).isIn(0, 3, 128 + 9);
      }
      insideCommit += isCommitting() ? 1 : 0;
      assertThat(visibleRows()).doesNotHaveDuplicates().containsAll(before);
    }

    shell.run(LOAD).succeeded();
    assertThat(visibleRows()).isEqualTo(IntStream.range(0, rows).boxed().toList());
    assertThat(insideCommit).as("kills inside a commit").isGreaterThanOrEqualTo(ROUNDS / 10);
  }

  private Process start(String command) throws IOException {
    return new ProcessBuilder("sh", "-c", "exec \"$0\"/" + command, Shell.CHECKOUT.toString())
        .directory(shell.path("").toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(shell.path("log").toFile()))
        .start();
  }

  private String newestEntry() {
    return Stream.of(shell.path("events/_divvy_log").toFile().list())
        .filter(name -> name.matches("\\d+"))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  /** Each append makes two entries. */
  private boolean isCommitting() {
    return Long.parseLong(newestEntry()) % 2 == 1;
  }

  /** Adds a row for each folder to a file. */
  private void deliver(String name) throws IOException {
    Path file = Files.createDirectories(shell.path("landing")).resolve(name);
    StringBuilder text =
        new StringBuilder(Files.exists(file) ? Files.readString(file) : "id,text,k\n");
    for (int key = 0; key < FOLDERS; key++) {
      text.append(rows++).append(",row,").append(key).append('\n');
    }
    Files.writeString(file, text);
  }

  private List<Integer> visibleRows() throws IOException {
    List<Integer> ids = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(shell.path("events"))) {
      for (Path file : paths.filter(path -> path.toString().endsWith(".csv")).toList()) {
        String text = Files.readString(file);
        assertThat(text).as("%s", file).startsWith("id,text\n").endsWith(",row\n");
        text.lines().skip(1).forEach(line -> ids.add(Integer.valueOf(line.replace(",row", ""))));
      }
    }
    ids.sort(null);
    return ids;
  }
}
