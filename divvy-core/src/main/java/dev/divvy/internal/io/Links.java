package dev.divvy.internal.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.Set;

/**
 * The symbolic links to files anywhere in a dataset, also in the folders that a run does not read.
 * Rewriting a file would leave a link to it pointing at nothing.
 */
public final class Links {
  private final Set<Location> visited = new HashSet<>();
  private final Set<Location> links = new HashSet<>();
  private final Set<Location> targets = new HashSet<>();

  /** Searches a folder whose own path has no links. Only a local one can hold any. */
  public Links(Location root) {
    if (root.isLocal()) {
      search(root);
    }
  }

  private void search(Location folder) {
    if (!visited.add(folder)) {
      return;
    }
    try {
      for (FileStatus child : folder.children().values()) {
        Location path = child.location();
        if (child.isFolder() && !path.name().startsWith(".")) {
          search(path);
        } else if (child.kind() == FileStatus.Kind.LINK && path.isFile()) {
          links.add(path);
          targets.add(path.real());
        } else if (child.kind() == FileStatus.Kind.LINK
            && !Names.isHidden(path.name())
            && path.isFolder()) {
          search(path.real());
        }
      }
    } catch (AccessDeniedException | NoSuchFileException e) {
      // A folder that is private, or has just been removed, need not stop work on the others.
    } catch (IOException e) {
      throw new UncheckedIOException("cannot list " + folder, e);
    }
  }

  /** Takes a path whose folders are no links. */
  public boolean isLink(Location file) {
    return links.contains(file);
  }

  /** Takes a path whose folders are no links. */
  public boolean isTarget(Location file) {
    return targets.contains(file);
  }
}
