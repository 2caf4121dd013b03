package dev.divvy.internal.io;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What readers and writers find while a stand-in has a folder's place. */
@EnabledOnOs(OS.LINUX)
class StandInTest {
  private static final Map<String, String> OLD =
      Map.of(
          "out/a.csv",
          "1",
          "out/b.csv",
          "2",
          "out/x.tmp",
          "3",
          "out/gone",
          "4",
          "out/sub/state",
          "5");

  @TempDir Path root;
  private int scratches;

  private Scratch prepare() throws IOException {
    Scratch scratch = new Scratch(Files.createDirectory(root.resolve("run" + scratches++)));
    scratch.write(OLD);
    return scratch;
  }

  private static void merge(Scratch scratch, WatchedDisk.Watcher watcher) {
    try (Staging staging = scratch.open("out", new WatchedDisk(watcher))) {
      scratch.swap(staging, "out", List.of("a.csv", "b.csv"), Map.of("c.csv", "12"));
    }
  }

  /** Adds, renames, deletes and replaces a file. */
  private static void meddle(Scratch scratch) throws IOException {
    scratch.write(Map.of("out/new/d.csv", "6", "next", "7"));
    Files.move(scratch.path("out/x.tmp"), scratch.path("out/x.csv"));
    Files.delete(scratch.path("out/gone"));
    Files.move(scratch.path("next"), scratch.path("out/sub/state"), ATOMIC_MOVE);
  }

  private static final Map<String, String> MEDDLED =
      Map.of("out/x.csv", "3", "out/new/d.csv", "6", "out/sub/state", "7");

  @Test
  void whatAnotherProgramDoesAtAnyMomentHolds() throws IOException {
    for (int at = 0; ; at++) {
      Scratch scratch = prepare();
      int[] left = {at};
      merge(
          scratch,
          (operation, path) -> {
            if (left[0]-- == 0) {
              meddle(scratch);
            }
          });
      if (left[0] >= 0) {
        assertThat(at).isGreaterThan(30);
        return;
      }
      assertThat(scratch.files())
          .as("at %d", at)
          .containsAllEntriesOf(MEDDLED)
          .containsEntry("out/c.csv", "12")
          .hasSize(4);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, Integer.MAX_VALUE})
  void andAlsoIfTheRunIsKilledSoonAfterOrBefore(int delay) throws IOException {
    for (int at = 0; ; at++) {
      Scratch scratch = prepare();
      int[] left = {at};
      try {
        merge(
            scratch,
            (operation, path) -> {
              if (left[0]-- == delay) {
                meddle(scratch);
              }
              if (left[0] < 0) {
                throw new IOException("killed");
              }
            });
        return;
      } catch (UncheckedIOException e) {
        if (at < delay) {
          meddle(scratch);
        }
      }
      assertReadWholeOrRefused(scratch);
      scratch.recover("out", WatchedDisk.sound());
      assertMeddled(scratch, at);
    }
  }

  /** With a delay, the run is killed that many operations after the folders were changed. */
  @ParameterizedTest
  @ValueSource(ints = {0, 2, Integer.MAX_VALUE})
  void andInEachFolderOfABatch(int delay) throws IOException {
    List<String> folders = List.of("out/k=1/out", "out/k=2/out");
    for (int at = 0; ; at++) {
      Scratch scratch = new Scratch(Files.createDirectory(root.resolve("run" + scratches++)));
      List<Scratch> parts =
          List.of(new Scratch(scratch.path("out/k=1")), new Scratch(scratch.path("out/k=2")));
      for (Scratch part : parts) {
        part.write(OLD);
      }
      int[] since = {-at - 1};
      WatchedDisk.Watcher other =
          (operation, path) -> {
            if (++since[0] == 0) {
              for (Scratch part : parts) {
                meddle(part);
              }
            }
            if (since[0] >= delay) {
              throw new IOException("killed");
            }
          };
      try {
        assertThat(scratch.merge(new WatchedDisk(other), folders)).isEmpty();
      } catch (UncheckedIOException e) {
        assertThat(e).hasRootCauseMessage("killed");
        for (Scratch part : parts) {
          assertReadWholeOrRefused(part);
        }
        scratch.recover("out", WatchedDisk.sound());
      }
      if (since[0] < 0) {
        assertThat(at).isGreaterThan(60);
        return;
      }
      for (Scratch part : parts) {
        Map<String, String> rest = assertMeddled(part, at);
        assertThat(since[0] >= delay || rest.containsKey("out/c.csv")).as("at %d", at).isTrue();
      }
      assertThat(scratch.path(".out.divvy")).doesNotExist();
    }
  }

  /** Returns the other files, which are the old ones or the new one. */
  private static Map<String, String> assertMeddled(Scratch scratch, int at) throws IOException {
    Map<String, String> files = scratch.files();
    assertThat(files).as("at %d", at).containsAllEntriesOf(MEDDLED);
    files.keySet().removeAll(MEDDLED.keySet());
    assertThat(files)
        .as("at %d", at)
        .isIn(Map.of("out/c.csv", "12"), Map.of("out/a.csv", "1", "out/b.csv", "2"));
    return files;
  }

  private static void assertReadWholeOrRefused(Scratch scratch) {
    List<InputFile> files;
    try {
      files = Listing.of(List.of(scratch.path("out").toString())).files();
    } catch (BadInputException e) {
      assertThat(e).hasMessageContaining("unfinished swap");
      return;
    }
    assertThat(files).extracting(InputFile::fileName).contains("d.csv", "x.csv");
  }

  private static void crashAfterExchange(Scratch scratch, int count, WatchedDisk.Watcher before) {
    int[] exchanges = {0};
    assertThatThrownBy(
            () ->
                merge(
                    scratch,
                    (operation, path) -> {
                      if (exchanges[0] == count) {
                        throw new IOException("killed");
                      }
                      before.before(operation, path);
                      exchanges[0] += operation.equals("exchange") ? 1 : 0;
                    }))
        .hasRootCauseMessage("killed");
  }

  @Test
  void anArrivalThatIsRenamedAfterACrashIsNotDoubled() throws IOException {
    Scratch scratch = prepare();
    crashAfterExchange(
        scratch,
        2,
        (operation, path) -> {
          if (path.endsWith("withdrawn/0/c.csv")) {
            scratch.write(Map.of("out/late.csv", "8"));
          }
        });
    Files.move(scratch.path("out/late.csv"), scratch.path("out/moved.csv"));
    scratch.recover("out", WatchedDisk.sound());
    assertThat(scratch.files()).containsKey("out/moved.csv").doesNotContainKey("out/late.csv");
  }

  @Test
  void aFolderThatIsClosedAfterACrashStaysClosed() throws IOException {
    Scratch scratch = prepare();
    crashAfterExchange(scratch, 1, (operation, path) -> {});
    Files.setAttribute(scratch.path("out/sub"), "unix:mode", 0700);
    scratch.recover("out", WatchedDisk.sound());
    assertThat((int) Files.getAttribute(scratch.path("out/sub"), "unix:mode") & 0777)
        .isEqualTo(0700);
  }

  @Test
  void theVeryFolderComesBack() throws IOException {
    Scratch scratch = prepare();
    long inode = Mirror.inodeOf(Location.of(scratch.path("out")));
    Files.setAttribute(scratch.path("out/sub"), "unix:mode", 0710);
    List<Object> modes = new ArrayList<>();
    merge(
        scratch,
        (operation, path) ->
            modes.add((int) Files.getAttribute(scratch.path("out/sub"), "unix:mode") & 0777));
    assertThat(Mirror.inodeOf(Location.of(scratch.path("out")))).isEqualTo(inode);
    assertThat(modes).containsOnly(0710);
  }

  @Test
  void aFileThatCannotBeLinkedLeavesThePlainSwap() throws IOException {
    Scratch scratch = prepare();
    List<String> operations = new ArrayList<>();
    merge(
        scratch,
        (operation, path) -> {
          operations.add(operation);
          if (operation.equals("link") && path.endsWith("gone")) {
            throw new AccessDeniedException(path.toString());
          }
        });
    assertThat(operations).doesNotContain("exchange");
    assertThat(scratch.files())
        .containsOnlyKeys("out/c.csv", "out/x.tmp", "out/gone", "out/sub/state");
  }

  /** Released versions leave exactly this behind. Never change it; add a test for a new version. */
  @Test
  void aVersionTwoSwapIsFinished() throws IOException {
    Scratch scratch = new Scratch(root);
    scratch.write(
        Map.of(
            ".out.divvy/withdrawn/a.csv",
            "1",
            ".out.divvy/withdrawn/k 1",
            "2",
            ".out.divvy/staged/1.staged",
            "3",
            "out/late.csv",
            "4"));
    Files.createDirectory(scratch.path(".out.divvy/replaced"));
    Files.setLastModifiedTime(
        scratch.path(".out.divvy/withdrawn/a.csv"), FileTime.fromMillis(1000));
    Path kept = Files.createLink(scratch.path("out/k 1"), scratch.path(".out.divvy/withdrawn/k 1"));
    Path added =
        Files.createLink(scratch.path("out/new.csv"), scratch.path(".out.divvy/staged/1.staged"));
    scratch.write(
        Map.of(
            ".out.divvy/journal",
            "divvy-swap 2\nfolder out\ninodes %d %d\nremove a.csv 1 1000000000\nadd new.csv 1.staged\n"
                .formatted(
                    Mirror.inodeOf(Location.of(scratch.path(".out.divvy/withdrawn"))),
                    Mirror.inodeOf(Location.of(scratch.path("out")))),
            ".out.divvy/mirrored",
            "k%%201 %d\nnew.csv %d\n"
                .formatted(Mirror.inodeOf(Location.of(kept)), Mirror.inodeOf(Location.of(added)))));
    assertThat(Listing.of(List.of(scratch.path("out").toString())).files()).hasSize(3);

    scratch.recover("out", new Disk());
    assertThat(scratch.files())
        .isEqualTo(Map.of("out/k 1", "2", "out/new.csv", "3", "out/late.csv", "4"));
  }
}
