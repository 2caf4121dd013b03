package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a folder's place while a {@link Swap} has it withdrawn, so that readers never find it
 * absent. It is a copy, made of hard links, of the folder as it will be.
 *
 * <p>The two are exchanged in one step, and later exchanged back. One exchange would do for
 * readers. The second is for whoever holds the folder itself, and not its name: a shell inside it,
 * a watcher, a container that has it mounted.
 */
final class StandInFolder {
  private final Disk disk;
  private final Workspace.Slot slot;
  private final Location folder;
  private final Journal.Entry entry;
  private final Mirror mirror;

  /** What the swap itself changes. */
  private final Set<String> swapped;

  private StandInFolder(Disk disk, Workspace.Slot slot, Journal.Entry entry, Mirror mirror) {
    this.disk = disk;
    this.slot = slot;
    this.folder = slot.workspace().locate(entry);
    this.entry = entry;
    this.mirror = mirror;
    this.swapped = entry.paths();
  }

  /** The one that a journal speaks of, if it does. */
  static @Nullable StandInFolder of(Disk disk, Workspace.Slot slot, Journal.Entry entry)
      throws IOException {
    return entry.inodes() == null
        ? null
        : new StandInFolder(disk, slot, entry, Mirror.read(disk, slot.mirrored()));
  }

  /**
   * Builds one out of view. Returns null if no faithful copy can be made.
   *
   * @param unsynced is given what must be synced before the stand-in is used
   */
  static @Nullable StandInFolder build(
      Disk disk, Workspace.Slot slot, Journal.Entry entry, Set<Location> unsynced)
      throws IOException {
    Location folder = slot.workspace().locate(entry);
    Location copy = slot.assembled();
    Mirror mirror = new Mirror(disk, slot.mirrored());
    boolean isWhole;
    try {
      disk.createFolders(copy);
      Permissions.copyFolder(folder, copy);
      isWhole = mirror.carry(folder, copy, entry.paths());
      for (Journal.Addition added : entry.additions()) {
        mirror.add(slot.workspace().staged().resolve(added.stagedId()), copy, added.path());
      }
    } catch (FileSystemException e) {
      isWhole = false;
    }
    if (!isWhole) {
      disk.deleteTree(copy);
      return null;
    }
    Journal.Inodes inodes = new Journal.Inodes(Mirror.inodeOf(folder), Mirror.inodeOf(copy));
    unsynced.addAll(mirror.saveFirst());
    return new StandInFolder(disk, slot, entry.with(inodes), mirror);
  }

  /** The swap's entry in the journal, with the inodes. */
  Journal.Entry entry() {
    return entry;
  }

  /** Withdraws the folder, unless the file system cannot exchange the two. */
  void stepIn() throws IOException {
    carry(folder, slot.withdrawn(), swapped);
    if (disk.exchange(slot.withdrawn(), folder)) {
      showArrivals();
    }
  }

  /** Whether it is in public view, and the real folder in the workspace. */
  boolean isInPlace() throws IOException {
    if (slot.withdrawn().isAbsent()) {
      return false;
    }
    Journal.Inodes inodes = requireNonNull(entry.inodes());
    long inode = Mirror.inodeOf(slot.withdrawn());
    if (inode != inodes.real() && inode != inodes.standIn()) {
      throw new BadInputException(
          slot.workspace().folder()
              + " was copied in the middle of a swap. The dataset is whole, but for any file that arrived just then;"
              + " look for those in "
              + slot.withdrawn()
              + ", and then delete the workspace");
    }
    return inode == inodes.real();
  }

  /** Does what a run that was cut short may have left undone after an exchange. */
  void catchUp() throws IOException {
    if (isInPlace()) {
      if (folder.exists()) {
        // It may have been in use for long, and someone may have changed who can enter it.
        mirror.copyFolderPermissions(folder, slot.withdrawn());
      }
      showArrivals();
    } else if (slot.withdrawn().exists()) {
      carry(slot.withdrawn(), folder, Set.of());
    }
  }

  /** Shows what other programs did to the real folder in the last moment before it left. */
  private void showArrivals() throws IOException {
    if (folder.exists()) {
      carry(slot.withdrawn(), folder, swapped);
    }
  }

  private void carry(Location from, Location to, Set<String> skipped) throws IOException {
    mirror.carry(from, to, skipped);
    mirror.save();
  }

  /** Brings the real folder back. Returns false if someone has removed the stand-in meanwhile. */
  boolean stepOut() throws IOException {
    if (!folder.exists()) {
      return false;
    }
    carry(folder, slot.withdrawn(), Set.of());
    if (!disk.exchange(slot.withdrawn(), folder)) {
      throw new FileSystemException(folder.toString(), null, "it can no longer be exchanged");
    }
    carry(slot.withdrawn(), folder, Set.of());
    return true;
  }

  /** Removes it once it is retired. A file that has still arrived in it goes to the real folder. */
  void remove() throws IOException {
    if (slot.retired().exists()) {
      mirror.drain(slot.retired(), folder);
    }
  }

  /** Whether a file arrived just as the two changed places, and is not in public view yet. */
  boolean hidesFiles() throws IOException {
    Location hidden = slot.withdrawn().isAbsent() ? slot.retired() : slot.withdrawn();
    return !hidden.isAbsent()
        && mirror.hasArrivals(hidden, folder, isInPlace() ? swapped : Set.of());
  }
}
