package dev.divvy.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Kills runs in place with SIGKILL, while this process keeps adding files. Each run starts from
 * whatever the one before it left, so some die while they recover. After each kill, it reads the
 * folder as any other engine would.
 */
class KillSlowIT extends ShellFixture {
  private static final int KILLS = 60;
  private static final String COMPACT = "divvy rebalance events --in-place --min-age 0";

  private int rows;

  @Test
  void noRowIsLostOrDoubled() throws Exception {
    addFiles(60);
    shell.run(COMPACT).succeeded();
    Random random = new Random(6);
    int kills = 0;
    int insideSwap = 0;
    while (kills < KILLS) {
      addFiles(60);
      String earlier = unfinishedJournal();
      List<Integer> settled = visibleRows();
      AtomicBoolean stop = new AtomicBoolean();
      CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> addFilesUntil(stop));
      try {
        kills += runAndKill(random) ? 1 : 0;
      } finally {
        stop.set(true);
        writer.join();
      }
      if (isSwapping()) {
        insideSwap += unfinishedJournal().equals(earlier) ? 0 : 1;
        // Only a file that arrived just as the two folders changed places may wait for the next
        // run.
        assertThat(visibleRows())
            .doesNotHaveDuplicates()
            .containsAll(settled)
            .hasSizeGreaterThan(rows - 5);
      } else {
        assertEveryRowOnce();
      }
    }

    shell.run(COMPACT).succeeded();

    assertEveryRowOnce();
    assertThat(shell.path(".events.divvy")).doesNotExist();
    assertThat(insideSwap).as("kills inside a swap").isGreaterThanOrEqualTo(KILLS / 5);
    System.out.println(insideSwap + " of " + KILLS + " kills fell inside a swap");
  }

  /** A swap is over in milliseconds, so most moments are counted from a sign that it has begun. */
  private boolean runAndKill(Random random) throws Exception {
    boolean aimsAtSwap = random.nextInt(3) > 0;
    long delay = random.nextLong(aimsAtSwap ? 40_000_000 : 600_000_000);
    Process run =
        new ProcessBuilder("sh", "-c", "exec \"$0\"/" + COMPACT, Shell.CHECKOUT.toString())
            .directory(shell.path("").toFile())
            .redirectErrorStream(true)
            .redirectOutput(shell.path("log").toFile())
            .start();
    try {
      if (aimsAtSwap) {
        await(run, () -> !isSwapping());
        await(run, this::isSwapping);
      }
      LockSupport.parkNanos(delay);
    } finally {
      run.destroyForcibly();
    }
    assertThat(run.waitFor()).as(Files.readString(shell.path("log"))).isIn(0, 128 + 9);
    return run.exitValue() != 0;
  }

  private static void await(Process run, BooleanSupplier sign) {
    while (run.isAlive() && !sign.getAsBoolean()) {
      LockSupport.parkNanos(100_000);
    }
  }

  private boolean isSwapping() {
    return Files.exists(shell.path(".events.divvy/withdrawn"))
        || Files.exists(shell.path(".events.divvy/retired"));
  }

  private String unfinishedJournal() throws IOException {
    return isSwapping() ? Files.readString(shell.path(".events.divvy/journal")) : "";
  }

  private void addFilesUntil(AtomicBoolean stop) {
    while (!stop.get()) {
      addFiles(1);
      LockSupport.parkNanos(5_000_000);
    }
  }

  private void addFiles(int count) {
    try {
      for (int i = 0; i < count; i++) {
        Path file = Files.writeString(shell.path("next"), "id,text\n" + rows + ",row\n");
        deliver(file, shell.path("events/day=" + rows % 2 + "/" + rows + ".csv"));
        rows++;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As a careful writer does: whole files only, into a folder that it makes if there is none. */
  private static void deliver(Path file, Path place) throws IOException {
    while (Files.exists(file)) {
      try {
        Files.createDirectories(place.getParent());
        Files.move(file, place, ATOMIC_MOVE);
      } catch (NoSuchFileException | FileAlreadyExistsException e) {
        // The folder came or went between two steps.
      }
    }
  }

  private void assertEveryRowOnce() throws IOException {
    assertThat(visibleRows()).isEqualTo(IntStream.range(0, rows).boxed().toList());
  }

  private List<Integer> visibleRows() throws IOException {
    List<Integer> ids = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(shell.path("events"))) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        String text = Files.readString(file);
        assertThat(text).as("%s", file).startsWith("id,text\n").endsWith(",row\n");
        text.lines().skip(1).forEach(line -> ids.add(Integer.valueOf(line.replace(",row", ""))));
      }
    }
    ids.sort(null);
    return ids;
  }
}
