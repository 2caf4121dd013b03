package dev.divvy.storage;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps new data as private as the data that it replaces, and with its owner and group. */
final class Permissions {
  private Permissions() {}

  /** Where the old files differ, the new ones allow only what all of them did. */
  static void copy(List<Path> oldFiles, List<Path> newFiles) throws IOException {
    if (oldFiles.isEmpty()
        || Files.getFileAttributeView(oldFiles.get(0), PosixFileAttributeView.class) == null) {
      return;
    }
    PosixFileAttributes first = Files.readAttributes(oldFiles.get(0), PosixFileAttributes.class);
    Set<PosixFilePermission> allowed = new HashSet<>(first.permissions());
    for (Path old : oldFiles) {
      allowed.retainAll(Files.getPosixFilePermissions(old));
    }
    for (Path file : newFiles) {
      PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
      try {
        view.setPermissions(allowed);
        view.setGroup(first.group());
        view.setOwner(first.owner());
      } catch (FileSystemException e) {
        // Only root may give a file away, and some mounts have one mode for all files.
      }
    }
  }

  /** Shuts others out of a folder. What is staged may come from, or go to, a private place. */
  static void makePrivate(Path folder) throws IOException {
    try {
      if (folder.getFileSystem().supportedFileAttributeViews().contains("unix")) {
        // The group's bit stays, so that files get the group that a shared folder gives them.
        Files.setAttribute(
            folder, "unix:mode", ((int) Files.getAttribute(folder, "unix:mode") & 02000) | 0700);
      } else if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
      }
    } catch (FileSystemException e) {
      // Some mounts have one mode for all files.
    }
  }
}
