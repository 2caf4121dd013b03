package dev.divvy.table.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ManagedTables;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.table.internal.spi.NewFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The folder of a table that has no commit yet. It must hold nothing else, since a vacuum would
 * delete that. A run marks it before it writes a file, so that the next can tell what a killed one
 * has left from a user's data.
 */
final class NewTableFolder {
  private static final String MARK = ".divvy-";

  private final Location log;
  private final Location root;
  private final Location mark;

  /** The highest of the folders that this run may have made. */
  private final Location top;

  private boolean isMarked;

  /** Takes the folder of the table's log, and refuses a place that is taken. */
  NewTableFolder(String name, Location log) {
    this.log = log;
    this.root = requireNonNull(log.parent());
    this.mark = log.resolve(MARK + NewFile.uniquePrefix());
    this.top = root.exists() ? log : root;
    try {
      List<FileStatus> inLog = log.isFolder() ? log.io().list(log) : List.of();
      boolean isBegun = inLog.stream().anyMatch(file -> file.location().name().startsWith(MARK));
      if (!isBegun && top.equals(log) && !isEmpty(inLog)) {
        throw new BadInputException(
            name
                + " holds other files, and a new table needs a folder of its own; choose another output");
      } else if (!log.isFolder()) {
        ManagedTables.refuseAround(root, name);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + name, e);
    }
  }

  private boolean isEmpty(List<FileStatus> inLog) throws IOException {
    return root.isFolder()
        && inLog.isEmpty()
        && root.io().list(root).stream()
            .allMatch(
                entry ->
                    entry.location().equals(log)
                        || entry.location().name().equals(Names.LOST_AND_FOUND));
  }

  /** Comes before the first file. */
  void mark() throws IOException {
    if (!isMarked) {
      isMarked = true;
      log.io().createFolders(log);
      log.io().create(mark).close();
      TableFiles.settleBelow(
          List.of(mark), Objects.requireNonNullElse(root.parent(), root), List.of());
    }
  }

  /**
   * Removes those of some folders that have stayed empty. The mark goes too, unless the next run
   * needs it to accept what is left.
   */
  void leave(Set<Location> folders, boolean hasCommits) throws IOException {
    if (!isMarked) {
      return;
    }
    for (Location folder : hasCommits ? Set.<Location>of() : folders) {
      deleteEmpty(folder, root);
    }
    List<FileStatus> inLog = new ArrayList<>(hasCommits ? List.of() : log.io().list(log));
    inLog.removeIf(file -> file.location().name().startsWith(MARK));
    if (hasCommits || isEmpty(inLog)) {
      log.io().delete(mark);
      deleteEmpty(log, requireNonNull(top.parent()));
    }
  }

  /** Deletes a folder and those above it, up to another, for as long as they are empty. */
  private static void deleteEmpty(Location folder, Location kept) throws IOException {
    try {
      if (folder.io().isAtomic() && folder.startsWith(kept) && !folder.equals(kept)) {
        folder.io().delete(folder);
        deleteEmpty(requireNonNull(folder.parent()), kept);
      }
    } catch (DirectoryNotEmptyException e) {
      // It holds the table, or another run's files.
    }
  }
}
