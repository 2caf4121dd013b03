package dev.divvy.storage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The files that some process has open for writing. Only Linux tells, and only of the processes
 * that this user may look into.
 */
public final class OpenFiles {
  private static final Path PROCESSES = Path.of("/proc");

  /** Looking takes milliseconds, and is asked for once a folder, so an answer serves this long. */
  private static final long FRESH_NANOS = 200_000_000;

  private Set<Path> written = Set.of();
  private long lookedAt = System.nanoTime() - 2 * FRESH_NANOS;

  /** Those of the files that are being written. They all lie in one folder. */
  public Set<InputFile> among(List<InputFile> files, Path realFolder) {
    if (System.nanoTime() - lookedAt > FRESH_NANOS) {
      written = look();
      lookedAt = System.nanoTime();
    }
    return files.stream()
        .filter(file -> written.contains(realFolder.resolve(file.path().getFileName())))
        .collect(Collectors.toSet());
  }

  static Set<Path> look() {
    Set<Path> found = new HashSet<>();
    for (Path process : entries(PROCESSES, "[0-9]*")) {
      for (Path descriptor : entries(process.resolve("fd"), "*")) {
        try {
          // The link's own mode says how the file was opened.
          if (Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_WRITE)) {
            found.add(Files.readSymbolicLink(descriptor));
          }
        } catch (IOException e) {
          // It has been closed since.
        }
      }
    }
    return found;
  }

  private static List<Path> entries(Path folder, String glob) {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder, glob)) {
      stream.forEach(entries::add);
    } catch (IOException | DirectoryIteratorException e) {
      // The process has ended or is someone else's, or this is not Linux.
    }
    return entries;
  }
}
