package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps two folders alike, by hard links, while other programs change whichever is in public view.
 * It remembers what the two last had in common, so it can tell a file that was added to one from a
 * file that was deleted from the other. That memory is a file, with a line for each entry:
 *
 * <pre>
 * PATH INODE   as in the journal; a folder's inode is 0
 * </pre>
 */
final class Mirror {
  private static final long FOLDER = 0;

  private final Disk disk;
  private final Location memory;
  private final Map<String, Long> common = new TreeMap<>();
  private final Set<Location> unsynced = new HashSet<>();
  private boolean isSaved;

  Mirror(Disk disk, Location memory) {
    this.disk = disk;
    this.memory = memory;
  }

  static Mirror read(Disk disk, Location memory) throws IOException {
    Mirror mirror = new Mirror(disk, memory);
    for (String line : memory.readText().lines().toList()) {
      String[] fields = line.split(" ", -1);
      mirror.common.put(Names.unescape(fields[0]), Long.parseLong(fields[1]));
    }
    mirror.isSaved = true;
    return mirror;
  }

  /** Makes all that was carried over durable, and then the memory of it. */
  void save() throws IOException {
    if (isSaved) {
      return;
    }
    Location fresh = memory.resolveSibling(memory.name() + ".new");
    disk.syncAll(writeTo(fresh));
    disk.rename(fresh, memory);
    isSaved = true;
  }

  /** Writes a memory that no journal refers to yet. Returns what is left to sync. */
  List<Location> saveFirst() throws IOException {
    isSaved = true;
    return writeTo(memory);
  }

  private List<Location> writeTo(Location file) throws IOException {
    StringBuilder text = new StringBuilder();
    common.forEach(
        (path, inode) -> text.append(Names.escape(path)).append(' ').append(inode).append('\n'));
    disk.write(file, text.toString().getBytes(UTF_8));
    unsynced.add(file);
    List<Location> changed = unsynced.stream().filter(Location::exists).toList();
    unsynced.clear();
    return changed;
  }

  /** Links a file into one folder that the other is about to get by itself. */
  void add(Location file, Location root, String path) throws IOException {
    link(file, root.resolve(path));
    common.put(path, inodeOf(file));
  }

  /**
   * Repeats in one folder what has happened in the other. Returns false if some entry could not be
   * made, as with another owner's file; that entry then still counts as new, and {@link #drain}
   * moves it if nothing else has.
   *
   * @param skipped paths that are left as they are
   */
  boolean carry(Location from, Location to, Set<String> skipped) throws IOException {
    SortedMap<String, Long> found = entries(from, skipped);
    List<String> gone = new ArrayList<>(common.keySet());
    gone.removeIf(path -> found.containsKey(path) || skipped.contains(path));
    boolean isWhole = true;
    for (Map.Entry<String, Long> entry : found.entrySet()) {
      if (!entry.getValue().equals(common.get(entry.getKey()))) {
        try {
          carryOne(
              entry.getKey(),
              entry.getValue(),
              from.resolve(entry.getKey()),
              to.resolve(entry.getKey()));
        } catch (NoSuchFileException e) {
          // Its writer has renamed it. The next round finds it under its new name.
        } catch (FileSystemException e) {
          isWhole = false;
        }
      }
    }
    Collections.reverse(gone); // A folder after what it holds.
    for (String path : gone) {
      Location twin = to.resolve(path);
      if (requireNonNull(common.remove(path)).equals(inodeOrNull(twin))) {
        if (twin.isPlainFolder()) {
          disk.deleteIfEmpty(twin);
        } else {
          disk.delete(twin);
        }
        unsynced.add(twin.parent());
      }
      isSaved = false;
    }
    return isWhole;
  }

  private void carryOne(String path, long inode, Location source, Location twin)
      throws IOException {
    Long present = inodeOrNull(twin);
    if (present == null && inode == FOLDER) {
      // It gets its name only once it is as closed as the original.
      Location fresh = memory.resolveSibling("folder");
      disk.deleteTree(fresh);
      disk.createFolders(fresh);
      Permissions.copyFolder(source, fresh);
      createParents(twin);
      disk.rename(fresh, twin);
    } else if (present == null) {
      link(source, twin);
    } else if (present != inode && inode == FOLDER) {
      throw new FileAlreadyExistsException(twin.toString());
    } else if (present != inode) {
      Location linked = memory.resolveSibling("link");
      disk.delete(linked);
      disk.link(source, linked);
      move(linked, path, twin);
    }
    common.put(path, inode);
    isSaved = false;
  }

  private void link(Location file, Location twin) throws IOException {
    createParents(twin);
    disk.link(file, twin);
  }

  private void createParents(Location entry) throws IOException {
    Location parent = requireNonNull(entry.parent());
    if (!parent.exists()) {
      createParents(parent);
      disk.createFolders(parent);
    }
    unsynced.add(parent);
  }

  /** Replaces the twin if that is as it was. If both sides have changed, both files are kept. */
  private void move(Location file, String path, Location twin) throws IOException {
    Long present = inodeOrNull(twin);
    createParents(twin);
    disk.rename(
        file,
        present != null && present != FOLDER && present.equals(common.get(path))
            ? twin
            : twin.free());
  }

  /**
   * Removes a folder that is out of view for good. A program that was inside it may still add
   * files, and those are moved to the other.
   */
  void drain(Location from, Location to) throws IOException {
    do {
      List<Map.Entry<String, Long>> left = new ArrayList<>(entries(from, Set.of()).entrySet());
      Collections.reverse(left);
      for (Map.Entry<String, Long> entry : left) {
        Location source = from.resolve(entry.getKey());
        Location twin = to.resolve(entry.getKey());
        if (entry.getValue() == FOLDER) {
          disk.deleteIfEmpty(source);
        } else if (isArrival(entry.getKey(), entry.getValue(), to)) {
          move(source, entry.getKey(), twin);
        } else {
          disk.delete(source);
        }
      }
      disk.syncAll(unsynced);
      unsynced.clear();
    } while (!disk.deleteIfEmpty(from));
  }

  void copyFolderPermissions(Location from, Location to) throws IOException {
    Permissions.copyFolder(from, to);
    for (Map.Entry<String, Long> entry : common.entrySet()) {
      Location source = from.resolve(entry.getKey());
      Location twin = to.resolve(entry.getKey());
      if (entry.getValue() == FOLDER && source.isFolder() && twin.isFolder()) {
        Permissions.copyFolder(source, twin);
      }
    }
  }

  /** Whether a folder has a file that has not been carried to the other. */
  boolean hasArrivals(Location from, Location to, Set<String> skipped) throws IOException {
    for (Map.Entry<String, Long> entry : entries(from, skipped).entrySet()) {
      if (entry.getValue() != FOLDER && isArrival(entry.getKey(), entry.getValue(), to)) {
        return true;
      }
    }
    return false;
  }

  private boolean isArrival(String path, Long inode, Location other) throws IOException {
    return !inode.equals(common.get(path)) && !inode.equals(inodeOrNull(other.resolve(path)));
  }

  /** Everything below a folder, each folder before what it holds. */
  private static SortedMap<String, Long> entries(Location root, Set<String> skipped)
      throws IOException {
    SortedMap<String, Long> entries = new TreeMap<>();
    addEntries(root, "", skipped, entries);
    return entries;
  }

  private static void addEntries(
      Location folder, String above, Set<String> skipped, Map<String, Long> entries)
      throws IOException {
    try {
      for (FileStatus entry : folder.io().list(folder)) {
        Location child = entry.location();
        String path = Listing.join(above, child.name());
        Long inode = skipped.contains(path) ? null : inodeOrNull(child);
        if (inode != null) {
          entries.put(path, inode);
          if (inode == FOLDER) {
            addEntries(child, path, skipped, entries);
          }
        }
      }
    } catch (NoSuchFileException e) {
      if (above.isEmpty()) {
        throw e;
      }
    }
  }

  private static @Nullable Long inodeOrNull(Location path) throws IOException {
    try {
      Map<String, Object> found =
          Files.readAttributes(path.toPath(), "unix:ino,isDirectory", NOFOLLOW_LINKS);
      return Objects.equals(found.get("isDirectory"), true)
          ? FOLDER
          : (Long) requireNonNull(found.get("ino"));
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  static long inodeOf(Location path) throws IOException {
    return (Long) Files.getAttribute(path.toPath(), "unix:ino", NOFOLLOW_LINKS);
  }
}
