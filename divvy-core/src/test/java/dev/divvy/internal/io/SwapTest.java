package dev.divvy.internal.io;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Swaps that meet other programs, and swaps that an earlier run left unfinished. */
class SwapTest {
  private static final Map<String, String> OLD = Map.of("out/a.csv", "1", "out/b.csv", "2");

  private Scratch scratch;

  @BeforeEach
  void useFolder(@TempDir Path root) {
    scratch = new Scratch(root);
  }

  /** Released versions leave exactly this behind. Never change it; add a test for a new version. */
  private void leaveVersionOneSwap() throws IOException {
    scratch.write(
        Map.of(
            ".out.divvy/lock", "",
            ".out.divvy/journal",
                """
                divvy-swap 1
                folder out%2Fk%3Da%20b
                remove a.csv 1 1700000000000000000
                remove b%2B.csv 2 1700000000000000000
                add new-0.csv 1.staged
                add new-1.csv 2.staged
                """,
            ".out.divvy/replaced/0", "1",
            ".out.divvy/withdrawn/b+.csv", "23",
            ".out.divvy/withdrawn/kept.csv", "4",
            ".out.divvy/staged/1.staged", "12",
            ".out.divvy/staged/2.staged", "3"));
    for (String old : List.of("replaced/0", "withdrawn/b+.csv")) {
      Files.setLastModifiedTime(
          scratch.path(".out.divvy/" + old), FileTime.fromMillis(1_700_000_000_000L));
    }
  }

  private Map<String, String> recovered() throws IOException {
    scratch.recover("out", new Disk());
    return scratch.files();
  }

  private void merge(WatchedDisk.Watcher watcher) throws IOException {
    merge(new WatchedDisk(watcher));
  }

  private void merge(Disk disk) throws IOException {
    scratch.write(OLD);
    try (Staging staging = scratch.open("out", disk)) {
      scratch.swap(staging, "out", List.of("a.csv", "b.csv"), Map.of("c.csv", "12"));
    }
  }

  @Test
  void aVersionOneSwapIsFinished() throws IOException {
    leaveVersionOneSwap();

    assertThat(recovered())
        .isEqualTo(
            Map.of(
                "out/k=a b/new-0.csv", "12",
                "out/k=a b/new-1.csv", "3",
                "out/k=a b/kept.csv", "4"));
  }

  @Test
  void aSwapThatHasLostAStagedFileIsUndone() throws IOException {
    leaveVersionOneSwap();
    Files.delete(scratch.path(".out.divvy/staged/2.staged"));

    assertThat(recovered())
        .isEqualTo(
            Map.of("out/k=a b/a.csv", "1", "out/k=a b/b+.csv", "23", "out/k=a b/kept.csv", "4"));
  }

  @Test
  void aSwapThatCannotGoOnStillBringsTheFolderBack() throws IOException {
    leaveVersionOneSwap();
    scratch.write(Map.of(".out.divvy/withdrawn/new-1.csv", "5", ".out.divvy/withdrawn/a.csv", "6"));

    assertThatThrownBy(this::recovered).rootCause().hasMessageContaining("another program");

    assertThat(scratch.files().keySet()).allMatch(path -> path.startsWith("out/k=a b/"));
    assertThat(scratch.files().values()).containsExactlyInAnyOrder("1", "23", "4", "5", "6");
  }

  @Test
  void aJournalThatIsNotUnderstoodIsLeftAlone() throws IOException {
    for (String journal :
        List.of(
            "divvy-swap 4\nfolder out\n",
            "divvy-swap 1\nfolder out\nmove a b\n",
            "divvy-swap 1\nfolder out\nfolder b\n",
            "divvy-swap 3\nadd a b\n",
            "")) {
      leaveVersionOneSwap();
      scratch.write(Map.of(".out.divvy/journal", journal));

      assertThatThrownBy(this::recovered).hasMessageContaining("not a journal that this release");
      assertThat(scratch.files().values()).contains(journal, "1", "23", "4", "12", "3");
    }
  }

  @Test
  void nothingIsWrittenIntoAFolderThatIsAway() throws IOException {
    leaveVersionOneSwap();

    assertThatThrownBy(() -> scratch.recover("out/k=a b/x/y", new Disk()))
        .hasMessageContaining("unfinished swap");
    assertThat(scratch.path("out")).doesNotExist();
  }

  @Test
  void filesOfAWriterThatMadeTheFolderAgainAreTakenAlong() throws IOException {
    merge(
        new WatchedDisk(
            WatchedDisk.Kind.WITHOUT_EXCHANGE,
            (operation, path) -> {
              if (operation.equals("rename") && path.endsWith("withdrawn/0/c.csv")) {
                scratch.write(Map.of("out/c.csv", "3", "out/sub/d.csv", "4"));
              }
            }));
    assertThat(scratch.files())
        .isEqualTo(Map.of("out/c.csv", "12", "out/c-1.csv", "3", "out/sub/d.csv", "4"));
  }

  @Test
  void aFileThatGrowsAtTheLastMomentStays() throws IOException {
    WatchedDisk.Watcher appender =
        (operation, path) -> {
          if (operation.equals("rename") && path.endsWith("withdrawn")) {
            Files.writeString(scratch.path("out/b.csv"), "3", APPEND);
          }
        };

    assertThatThrownBy(() -> merge(appender)).hasMessageContaining("out/b.csv changed");
    assertThat(scratch.files()).isEqualTo(Map.of("out/a.csv", "1", "out/b.csv", "23"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileThatIsOpenForWritingStays() throws IOException {
    scratch.write(OLD);
    try (OutputStream writer = Files.newOutputStream(scratch.path("out/b.csv"), APPEND)) {
      assertThatThrownBy(() -> merge((operation, path) -> {}))
          .hasMessageContaining("open for writing");
      writer.write('3');
    }

    assertThat(scratch.files()).isEqualTo(Map.of("out/a.csv", "1", "out/b.csv", "23"));
  }

  @Test
  void aReadOnlySubfolderDoesNotKeepTheFolderAway() throws IOException {
    Map<String, String> old = Map.of("out/a=1/b=1/p.csv", "1");
    scratch.write(old);
    WatchedDisk.Watcher readOnly =
        (operation, path) -> {
          if (!operation.equals("sync") && path.getParent().endsWith("a=1")) {
            throw new AccessDeniedException(path.toString());
          }
        };

    try (Staging staging = scratch.open("out", new WatchedDisk(readOnly))) {
      scratch.swap(staging, "out", List.of("a=1/b=1/p.csv"), Map.of("a=1/b=1/p.csv", "2"));
    }

    assertThat(scratch.files()).isEqualTo(Map.of("out/a=1/b=1/p.csv", "2"));
  }

  @Test
  void aFileWhereAKeyFolderShouldGoIsNotDeleted() throws IOException {
    scratch.write(Map.of("out/k=1", "mine"));

    try (Staging staging = scratch.open("out", WatchedDisk.sound())) {
      assertThatThrownBy(() -> scratch.swap(staging, "out", List.of(), Map.of("k=1/p.csv", "1")))
          .hasMessageContaining("cannot write");
    }

    assertThat(scratch.files()).isEqualTo(Map.of("out/k=1", "mine"));
  }

  @Test
  void aRunOnAFolderShutsOutRunsOnItsKeysAndSwapsFurtherDown() throws IOException {
    Map<String, String> old = Map.of("out/sub/a.csv", "1");
    scratch.write(old);

    try (Staging outer = scratch.open("out", new Disk());
        Staging inner = Staging.open(outer.target() + "/sub")) {
      assertThatThrownBy(() -> scratch.recover("out/k=1", new Disk()))
          .rootCause()
          .hasMessageContaining("another run");
      assertThatThrownBy(() -> scratch.swap(inner, "out/sub", List.of("a.csv"), Map.of()))
          .rootCause()
          .hasMessageContaining("another run");
    }

    assertThat(scratch.files()).isEqualTo(old);
  }

  @Test
  void anInterruptStopsARunBeforeItsSwapButNotInsideIt() throws IOException {
    assertThatThrownBy(() -> merge(interruptAt(".staged")))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(scratch.files()).isEqualTo(OLD);

    merge(interruptAt("withdrawn"));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(scratch.files()).isEqualTo(Map.of("out/c.csv", "12"));
  }

  private static WatchedDisk.Watcher interruptAt(String name) {
    Thread run = Thread.currentThread();
    return (operation, path) -> {
      if (path.toString().endsWith(name)) {
        run.interrupt();
      }
    };
  }
}
