package dev.divvy.internal.io;

import static dev.divvy.internal.io.Scratch.MERGED;
import static dev.divvy.internal.io.Scratch.UNMERGED;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.divvy.error.BadFileException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Many folders in one commit. */
@EnabledOnOs(OS.LINUX)
class SwapBatchTest {
  private static final List<String> FOLDERS = List.of("out/k=1", "out/k=2", "out/k=3");

  private Scratch scratch;

  @BeforeEach
  void useFolder(@TempDir Path root) {
    scratch = new Scratch(root);
  }

  @Test
  void foldersShareTheirSyncsAndOthersAreNotTouched() throws IOException {
    List<String> folders = IntStream.range(0, 300).mapToObj(key -> "out/k=" + key).toList();
    scratch.writeUnmerged(folders);
    scratch.write(Map.of("out/k=other/kept.csv", "3"));
    List<String> operations = new ArrayList<>();
    Disk disk = new WatchedDisk((what, path) -> operations.add(what + " " + path.getFileName()));

    assertThat(scratch.merge(disk, folders)).isEmpty();

    assertThat(scratch.files().keySet()).hasSize(301).noneMatch(path -> path.endsWith("a.csv"));
    assertThat(operations).filteredOn("sync journal"::equals).hasSize(2);
    // Each folder has its staged file, its stand-in, its mirror and itself.
    assertThat(operations)
        .filteredOn(text -> text.startsWith("sync"))
        .hasSizeLessThan(4 * 300 + 40);
    assertThat(operations).noneMatch(text -> text.endsWith("kept.csv") || text.endsWith("other"));
  }

  @ParameterizedTest
  @EnumSource
  void changesMayNameOneFolderOrLieInsideEachOther(WatchedDisk.Kind kind) throws IOException {
    List<String> folders = List.of("out/k=1/j=1", "out", "out/k=1", "out/k=1-2");
    scratch.writeUnmerged(folders);
    scratch.write(Map.of("out/k=1/d.json", "3"));

    try (Staging staging = scratch.open("out", new WatchedDisk(kind, (what, path) -> {}))) {
      List<FolderChange> changes = new ArrayList<>();
      folders.forEach(
          folder ->
              changes.add(scratch.change(staging, folder, List.of("a.csv", "b.csv"), MERGED)));
      changes.add(scratch.change(staging, "out/k=1", List.of("d.json"), Map.of("e.json", "3")));
      assertThat(staging.commitSwaps(changes)).isEmpty();
    }

    assertThat(scratch.files())
        .containsOnlyKeys(
            "out/c.csv", "out/k=1/c.csv", "out/k=1/e.json", "out/k=1/j=1/c.csv", "out/k=1-2/c.csv");
  }

  @Test
  void onePrivateFileAmongManyMakesTheNewOnePrivate() throws IOException {
    List<String> old = IntStream.range(0, 300).mapToObj(file -> file + ".csv").toList();
    for (String name : old) {
      scratch.write(Map.of("out/" + name, "1"));
      Files.setPosixFilePermissions(
          scratch.path("out/" + name),
          PosixFilePermissions.fromString(name.equals("250.csv") ? "rw-------" : "rw-r--r--"));
    }

    try (Staging staging = scratch.open("out", WatchedDisk.sound())) {
      scratch.swap(staging, "out", old, MERGED);
    }

    assertThat(Files.getPosixFilePermissions(scratch.path("out/c.csv")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void stagedFilesAreDiscardedUnlessAnUnfinishedSwapNeedsThem() throws IOException {
    scratch.writeUnmerged(FOLDERS);
    List<String> deleted = new ArrayList<>();
    Disk disk = new WatchedDisk((what, path) -> deleted.add(what + " " + path.getFileName()));

    try (Staging staging = scratch.open("out", disk)) {
      String id = Scratch.stage(staging, "12");
      Path unfinished = Files.createDirectory(scratch.path(".out.divvy/withdrawn"));
      staging.discardStaged();
      assertThat(scratch.filesIn(".out.divvy/staged")).containsOnlyKeys(id);

      Files.delete(unfinished);
      deleted.clear();
      staging.discardStaged();
      assertThat(deleted).containsExactly("delete " + id);
      assertThat(scratch.filesIn(".out.divvy/staged")).isEmpty();
    }
  }

  /** The file changes before the batch has looked at it, or after. */
  @ParameterizedTest
  @ValueSource(strings = {"mirrored", "withdrawn"})
  void aFolderWhoseFileChangesStopsNoOther(String moment) throws IOException {
    scratch.writeUnmerged(FOLDERS);
    WatchedDisk.Watcher appender =
        (what, path) -> {
          if (path.endsWith(moment) && List.of("create", "rename").contains(what)) {
            Files.writeString(scratch.path("out/k=2/b.csv"), "3", APPEND);
          }
        };

    Map<String, RuntimeException> undone = scratch.merge(new WatchedDisk(appender), FOLDERS);

    assertThat(undone).containsOnlyKeys("out/k=2");
    assertThat(undone.get("out/k=2"))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("out/k=2/b.csv changed");
    assertOnlyTheSecondIs(Map.of("a.csv", "1", "b.csv", "23"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"exchange out/k=2", "rename replaced/1-1", "rename withdrawn/1/c.csv"})
  void aFolderThatMayNotBeWrittenStopsNoOther(String denied) throws IOException {
    scratch.writeUnmerged(FOLDERS);
    String[] step = denied.split(" ", -1);
    WatchedDisk.Watcher guard =
        (what, path) -> {
          if (what.equals(step[0]) && path.endsWith(step[1])) {
            throw new AccessDeniedException(path.toString());
          }
        };

    Map<String, RuntimeException> undone = scratch.merge(new WatchedDisk(guard), FOLDERS);

    assertThat(undone).containsOnlyKeys("out/k=2");
    assertThat(undone.get("out/k=2"))
        .hasMessage("cannot write " + scratch.path("out"))
        .hasCauseInstanceOf(AccessDeniedException.class);
    assertOnlyTheSecondIs(UNMERGED);
  }

  @Test
  void aFolderThatCanHaveNoStandInIsSwappedAfterTheOthers() throws IOException {
    scratch.writeUnmerged(FOLDERS);
    scratch.write(Map.of("out/k=2/foreign", "3"));
    WatchedDisk.Watcher guard =
        (what, path) -> {
          if (what.equals("link") && path.endsWith("foreign")) {
            throw new AccessDeniedException(path.toString());
          }
        };

    assertThat(scratch.merge(new WatchedDisk(guard), FOLDERS)).isEmpty();
    assertOnlyTheSecondIs(Map.of("c.csv", "12", "foreign", "3"));
  }

  @Test
  void aFolderThatCannotReturnKeepsNoOtherAway() throws IOException {
    scratch.writeUnmerged(FOLDERS);
    long third = Mirror.inodeOf(Location.of(scratch.path("out/k=3")));
    WatchedDisk.Watcher broken =
        (what, path) -> {
          if (what.equals("sync") && path.endsWith("withdrawn/1")) {
            throw new IOException("broken");
          }
        };

    assertThatThrownBy(() -> scratch.merge(new WatchedDisk(broken), FOLDERS))
        .hasMessageContaining("the next run will finish");
    assertThat(Mirror.inodeOf(Location.of(scratch.path("out/k=3")))).isEqualTo(third);

    scratch.recover("out", new Disk());
    assertThat(scratch.files())
        .containsOnlyKeys(
            "out/k=1/a.csv", "out/k=1/b.csv", "out/k=2/c.csv", "out/k=3/a.csv", "out/k=3/b.csv");
  }

  private void assertOnlyTheSecondIs(Map<String, String> files) throws IOException {
    assertThat(scratch.filesIn("out/k=1")).isEqualTo(MERGED);
    assertThat(scratch.filesIn("out/k=2")).isEqualTo(files);
    assertThat(scratch.filesIn("out/k=3")).isEqualTo(MERGED);
    assertThat(scratch.path(".out.divvy")).doesNotExist();
  }

  /** Released versions leave exactly this behind. Never change it; add a test for a new version. */
  @Test
  void aVersionThreeBatchIsFinished() throws IOException {
    // The first folder is withdrawn, with one file aside. The second has not left yet.
    scratch.write(
        Map.of(
            ".out.divvy/replaced/0-0", "1",
            ".out.divvy/withdrawn/0/b.csv", "2",
            "out/k=1/c.csv", "12",
            "out/k=2/a.csv", "3",
            ".out.divvy/withdrawn/1/c.csv", "3"));
    for (String old : List.of("replaced/0-0", "withdrawn/0/b.csv")) {
      Files.setLastModifiedTime(scratch.path(".out.divvy/" + old), FileTime.fromMillis(1000));
    }
    Files.createDirectory(scratch.path(".out.divvy/staged"));
    Files.createLink(scratch.path(".out.divvy/staged/1.staged"), scratch.path("out/k=1/c.csv"));
    Files.createLink(
        scratch.path(".out.divvy/staged/2.staged"), scratch.path(".out.divvy/withdrawn/1/c.csv"));
    scratch.write(
        Map.of(
            ".out.divvy/journal",
            """
            divvy-swap 3
            folder out%%2Fk%%3D1
            inodes %d %d
            remove a.csv 1 1000000000
            remove b.csv 1 1000000000
            add c.csv 1.staged
            folder out%%2Fk%%3D2
            inodes %d %d
            remove a.csv 1 1000000000
            add c.csv 2.staged
            """
                .formatted(
                    inode(".out.divvy/withdrawn/0"),
                    inode("out/k=1"),
                    inode("out/k=2"),
                    inode(".out.divvy/withdrawn/1")),
            ".out.divvy/mirrored/0",
            "c.csv " + inode(".out.divvy/staged/1.staged") + "\n",
            ".out.divvy/mirrored/1",
            "c.csv " + inode(".out.divvy/staged/2.staged") + "\n"));
    assertThat(Listing.of(List.of(scratch.path("out").toString())).files()).hasSize(2);

    scratch.recover("out", new Disk());
    assertThat(scratch.files()).isEqualTo(Map.of("out/k=1/c.csv", "12", "out/k=2/a.csv", "3"));
  }

  private long inode(String name) throws IOException {
    return Mirror.inodeOf(Location.of(scratch.path(name)));
  }
}
