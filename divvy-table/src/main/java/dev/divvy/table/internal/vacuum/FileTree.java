package dev.divvy.table.internal.vacuum;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.ManagedTables;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.Requests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The plain files in a table's folder, and so the only ones that a vacuum can delete. It follows no
 * link, and enters no hidden folder and no other table.
 */
final class FileTree {
  /** Each shows that a folder was written as a dataset of its own. */
  private static final Set<String> DATASET_MARKERS =
      Set.of(Names.SUCCESS, "_metadata", "_common_metadata", "_temporary");

  final Location root;
  final Map<Location, FileStatus> files = new HashMap<>();

  /** Other tables, and folders that this user may not list. */
  final List<Location> passedOver = new ArrayList<>();

  private final Location realRoot;
  private final Map<Location, Location> checksums = new HashMap<>();
  private final Set<Location> linkTargets = new HashSet<>();
  private final Set<Location> datasets = new HashSet<>();

  /** Takes the names of the hidden folders at the top that it enters all the same. */
  FileTree(Location root, Set<String> hiddenFolders) throws IOException {
    this.root = root;
    this.realRoot = root.real();
    List<FileStatus> top = root.io().list(root);
    List<Location> level = take(top, hiddenFolders);
    while (!level.isEmpty()) {
      List<Location> next = new ArrayList<>();
      Requests.all(root.io(), level, FileTree::ownEntriesOf)
          .forEach(
              (folder, entries) -> {
                if (entries.isEmpty()) {
                  passedOver.add(folder);
                } else if (namesOf(entries.get()).stream().anyMatch(DATASET_MARKERS::contains)) {
                  datasets.add(folder);
                }
                next.addAll(take(entries.orElse(List.of()), Set.of()));
              });
      level = next;
    }
  }

  private static Set<String> namesOf(List<FileStatus> entries) {
    return entries.stream().map(entry -> entry.location().name()).collect(Collectors.toSet());
  }

  private static Optional<List<FileStatus>> ownEntriesOf(Location folder) throws IOException {
    try {
      List<FileStatus> entries = folder.io().list(folder);
      Set<String> names = namesOf(entries);
      return names.stream().anyMatch(name -> name.startsWith("_divvy"))
              || ManagedTables.isTable(folder, names)
          ? Optional.empty()
          : Optional.of(entries);
    } catch (NoSuchFileException e) {
      return Optional.of(List.of());
    } catch (AccessDeniedException e) {
      return Optional.empty();
    }
  }

  /** Returns the folders to enter. */
  private List<Location> take(List<FileStatus> entries, Set<String> hiddenFolders) {
    List<Location> folders = new ArrayList<>();
    for (FileStatus entry : entries) {
      Location path = entry.location();
      boolean isHidden = Names.isHidden(path.name());
      if (entry.kind() == FileStatus.Kind.LINK) {
        targetOf(path).ifPresent(linkTargets::add);
      } else if (entry.isFolder() && (!isHidden || hiddenFolders.contains(path.name()))) {
        folders.add(path);
      } else if (entry.kind() == FileStatus.Kind.FILE && !isHidden) {
        files.put(path, entry);
      } else if (entry.kind() == FileStatus.Kind.FILE && isChecksum(path.name())) {
        checksums.put(
            path.resolveSibling(path.name().substring(1, path.name().length() - 4)), path);
      }
    }
    return folders;
  }

  private static boolean isChecksum(String name) {
    return name.startsWith(".") && name.endsWith(".crc") && name.length() > "..crc".length();
  }

  /** Where a path leads with all its links followed, if that is below the root. */
  Optional<Location> targetOf(Location path) {
    try {
      return Optional.of(path.isLocal() ? path.real() : path)
          .filter(real -> real.startsWith(realRoot) && !real.equals(realRoot))
          .map(real -> root.resolve(real.below(realRoot)));
    } catch (UncheckedIOException e) {
      return Optional.empty(); // No reader gets through a loop of links either.
    }
  }

  /** Whether a link leads to a file, or to a folder above it. */
  boolean isLinked(Location file) {
    return isAmong(linkTargets, file);
  }

  /** Whether a folder above a file is marked as a dataset of its own. */
  boolean isInDataset(Location file) {
    return isAmong(datasets, file);
  }

  private boolean isAmong(Set<Location> places, Location file) {
    for (Location path = file;
        !places.isEmpty() && !path.equals(root);
        path = requireNonNull(path.parent())) {
      if (places.contains(path)) {
        return true;
      }
    }
    return false;
  }

  /** The hidden files in which Hadoop has put the checksums of some files. */
  List<Location> checksumsOf(List<Location> some) {
    return some.stream().map(checksums::get).filter(Objects::nonNull).toList();
  }
}
