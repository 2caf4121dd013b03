package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes many files of a folder at one stroke, as readers see it: the folder is withdrawn, its
 * files are exchanged, and it is put back. Where the system allows, a {@link StandInFolder} has its
 * name meanwhile. Elsewhere it is absent. A {@link SwapBatch} takes the steps in order, and syncs
 * between them.
 *
 * <p>It is the same folder that returns. So its owner, its permissions, and whatever else lies in
 * it or has just arrived, need no care. Every step can be repeated, and nothing is deleted here, so
 * from any point the swap can be finished or undone.
 */
final class Swap {
  /** A file is not as the journal says, or may yet change. */
  static final class ChangedException extends FileSystemException {
    private static final long serialVersionUID = 1;

    /** Takes the file's path below the folder. */
    ChangedException(String path) {
      super(path);
    }
  }

  private final Disk disk;
  private final Workspace.Slot slot;
  private final Journal.Entry entry;
  private final Location folder;
  private final @Nullable StandInFolder standIn;

  Swap(Disk disk, Workspace.Slot slot, Journal.Entry entry, @Nullable StandInFolder standIn) {
    this.disk = disk;
    this.slot = slot;
    this.entry = entry;
    this.folder = slot.workspace().locate(entry);
    this.standIn = standIn;
  }

  /** The swaps of a workspace's journal, as the disk has them now. */
  static List<Swap> readAll(Disk disk, Workspace workspace) throws IOException {
    Journal journal = Journal.read(workspace.journal());
    List<Swap> swaps = new ArrayList<>();
    for (Journal.Entry entry : journal.entries()) {
      Workspace.Slot slot = new Workspace.Slot(workspace, journal.slotOf(swaps.size()));
      swaps.add(new Swap(disk, slot, entry, StandInFolder.of(disk, slot, entry)));
    }
    return swaps;
  }

  Journal.Entry entry() {
    return entry;
  }

  /** Does what a run that was cut short may have left undone after an exchange. */
  void catchUp() throws IOException {
    if (standIn != null) {
      standIn.catchUp();
    }
  }

  void removeStandIn() throws IOException {
    if (standIn != null) {
      standIn.remove();
    }
  }

  /** Whether the real folder is in the workspace. */
  boolean isAway() throws IOException {
    return standIn == null ? !slot.withdrawn().isAbsent() : standIn.isInPlace();
  }

  /** Whether a reader would miss a file now. */
  boolean hidesFiles() throws IOException {
    return standIn == null ? isAway() : standIn.hidesFiles();
  }

  /** The folders to sync once this one has left or returned. */
  List<Location> parents() {
    return Stream.of(folder, slot.withdrawn(), slot.mirrored())
        .map(path -> requireNonNull(path.parent()))
        .toList();
  }

  /** Takes the folder away, unless the file system cannot exchange it with its stand-in. */
  void withdraw() throws IOException {
    if (standIn == null) {
      disk.rename(folder, slot.withdrawn());
    } else {
      standIn.stepIn();
    }
  }

  /** Moves the old files where no writer can find them. */
  void setAside() throws IOException {
    List<Journal.Removal> removals = entry.removals();
    for (int i = 0; i < removals.size(); i++) {
      Location old = inside(removals.get(i).path());
      if (!exists(slot.replaced(i)) && exists(old)) {
        disk.rename(old, slot.replaced(i));
      }
    }
  }

  /**
   * Checks the old files, and moves the new ones in.
   *
   * @param written what was open for writing after {@link #setAside}. An old file that was closed
   *     then, and is unchanged now, stays so.
   */
  void bringIn(Set<Object> written) throws IOException {
    for (int i = 0; i < entry.removals().size(); i++) {
      Journal.Removal old = entry.removals().get(i);
      if (!old.describes(slot.replaced(i)) || OpenFiles.isAmong(slot.replaced(i), written)) {
        throw new ChangedException(old.path());
      }
    }
    for (Journal.Addition added : entry.additions()) {
      if (exists(staged(added))) {
        moveIn(staged(added), inside(added.path()));
      } else if (!exists(inside(added.path()))) {
        throw new ChangedException(added.path()); // Someone has tidied up after a crash.
      }
    }
    dropEmptyFolders(entry.removals().stream().map(Journal.Removal::path).toList());
  }

  /** Gives the withdrawn folder its old files again. */
  void undo() throws IOException {
    // Until every old file is aside, a file with a new one's name is an old one.
    if (IntStream.range(0, entry.removals().size()).allMatch(i -> exists(slot.replaced(i)))) {
      for (Journal.Addition added : entry.additions()) {
        if (!exists(staged(added)) && exists(inside(added.path()))) {
          moveIn(inside(added.path()), staged(added));
        }
      }
    }
    for (int i = 0; i < entry.removals().size(); i++) {
      if (exists(slot.replaced(i))) {
        moveIn(slot.replaced(i), inside(entry.removals().get(i).path()).free());
      }
    }
    dropEmptyFolders(entry.additions().stream().map(Journal.Addition::path).toList());
  }

  private void moveIn(Location from, Location to) throws IOException {
    if (exists(to)) {
      throw new FileAlreadyExistsException(to.toString(), null, "another program has just made it");
    } else if (!exists(requireNonNull(to.parent()))) {
      disk.createFolders(to.parent());
    }
    disk.rename(from, to);
  }

  /** Drops the subfolders that the departed files leave empty. */
  private void dropEmptyFolders(List<String> departed) throws IOException {
    for (Location subfolder : foldersOf(departed)) {
      try {
        if (!subfolder.equals(slot.withdrawn())) {
          disk.deleteIfEmpty(subfolder);
        }
      } catch (AccessDeniedException e) {
        // A read-only subfolder must not keep the whole folder away.
      }
    }
  }

  /** The folders to sync before {@link #putBack}. */
  List<Location> changedFolders() {
    return foldersOf(entry.paths()).stream().filter(Swap::exists).toList();
  }

  /** A writer that found the folder missing may have made it again. Its files are taken along. */
  void putBack() throws IOException {
    if (standIn != null && standIn.stepOut()) {
      return;
    }
    while (true) {
      try {
        disk.createFolders(requireNonNull(folder.parent()));
        disk.rename(slot.withdrawn(), folder);
        return;
      } catch (FileSystemException e) {
        if (!folder.isPlainFolder() || folder.children().isEmpty()) {
          throw e;
        }
        adopt(folder, slot.withdrawn());
      }
    }
  }

  private void adopt(Location from, Location into) throws IOException {
    for (FileStatus entry : from.children().values()) {
      Location arrival = entry.location();
      Location place = into.resolve(arrival.name());
      if (place.isPlainFolder() && arrival.isPlainFolder()) {
        adopt(arrival, place);
        disk.deleteIfEmpty(arrival);
        continue;
      }
      try {
        disk.rename(arrival, place.free());
      } catch (NoSuchFileException e) {
        // Its writer renamed it first. The next round finds it under its new name.
      }
    }
    disk.sync(into);
  }

  /** The folders that hold these files, and those above them, deepest first. */
  private SortedSet<Location> foldersOf(Collection<String> files) {
    SortedSet<Location> folders = new TreeSet<>(Comparator.<Location>reverseOrder());
    for (String file : files) {
      Location parent = inside(file).parent();
      while (parent != null && parent.startsWith(slot.withdrawn()) && folders.add(parent)) {
        parent = parent.parent();
      }
    }
    return folders;
  }

  private Location inside(String path) {
    return slot.withdrawn().resolve(path);
  }

  private Location staged(Journal.Addition added) {
    return slot.workspace().staged().resolve(added.stagedId());
  }

  private static boolean exists(Location path) {
    return path.isTaken();
  }
}
