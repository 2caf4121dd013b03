package dev.divvy.internal.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;

/** Every change that the commit protocol makes to the file system. */
class Disk {
  /** Renames in one step. Like the system call, it replaces a file or an empty folder. */
  void rename(Location from, Location to) throws IOException {
    from.io().rename(from, to);
  }

  /** Whether {@link #exchange} is worth a try. */
  boolean mayExchange(Location folder) {
    return Linux.holds(folder);
  }

  /** Exchanges two folders in one step. Returns false, and does nothing, where that cannot be. */
  boolean exchange(Location a, Location b) throws IOException {
    return Linux.exchange(a, b);
  }

  /** Gives a file a second name. */
  void link(Location file, Location name) throws IOException {
    Files.createLink(name.toPath(), file.toPath());
  }

  void createFolders(Location folder) throws IOException {
    folder.io().createFolders(folder);
  }

  void write(Location file, byte[] bytes) throws IOException {
    file.io().delete(file);
    try (PendingFile out = file.io().create(file)) {
      out.write(0, ByteBuffer.wrap(bytes));
    }
  }

  /** Deletes a file or an empty folder, if it is there. */
  void delete(Location path) throws IOException {
    path.io().delete(path);
  }

  /** Returns once a file's bytes, or a folder's entries, would survive a power cut. */
  void force(Location path) throws IOException {
    path.io().sync(path);
  }

  final void sync(Location path) throws IOException {
    syncAll(List.of(path));
  }

  /**
   * Syncs many at once, since a file system commits concurrent requests together. They run on other
   * threads, where an interrupt cannot stop a commit half way.
   */
  final void syncAll(Collection<Location> paths) throws IOException {
    BackgroundTask.forEach(paths, this::force);
  }

  /** Deletes the files in a folder, many at once, since freeing each may wait for the disk. */
  final void deleteFilesIn(Location folder) throws IOException {
    BackgroundTask.forEach(folder.io().list(folder), file -> delete(file.location()));
  }

  /** Deletes a folder and all in it, and follows no link. */
  final void deleteTree(Location path) throws IOException {
    if (path.isPlainFolder()) {
      for (FileStatus child : path.io().list(path)) {
        deleteTree(child.location());
      }
    }
    delete(path);
  }

  /** Deletes a folder if it is empty, and says whether it is gone. */
  final boolean deleteIfEmpty(Location folder) throws IOException {
    if (!folder.isPlainFolder()) {
      return folder.isAbsent();
    }
    try {
      delete(folder);
      return true;
    } catch (DirectoryNotEmptyException e) {
      return false;
    }
  }
}
