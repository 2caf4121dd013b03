package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files that some inputs name, in natural order.
 *
 * @param roots the files and folders that were named, or that a glob matched
 * @param files every file at or below the roots, except those that are hidden below them
 * @param hidden the names of the hidden files and folders that may hold rows all the same
 */
public record Listing(List<Location> roots, List<InputFile> files, List<String> hidden) {
  /** For files among which nothing is hidden. */
  public Listing(List<Location> roots, List<InputFile> files) {
    this(roots, files, List.of());
  }

  /** The same listing, with only some of its files. */
  public Listing withFiles(List<InputFile> some) {
    return new Listing(roots, some, hidden);
  }

  /** Lists inputs, each a file, a folder, a glob or {@code -}. */
  public static Listing of(List<String> inputs) {
    return of(inputs, name -> true);
  }

  /** The same, without entering the subfolders whose names fail a test. */
  public static Listing of(List<String> inputs, Predicate<String> enters) {
    List<Location> roots = new ArrayList<>();
    List<InputFile> files = new ArrayList<>();
    Set<String> hidden = new LinkedHashSet<>();
    for (String input : inputs) {
      if (input.equals(InputFile.STANDARD)) {
        files.add(new InputFile(Location.of(input), input, List.of(), InputFile.STREAM, 0));
        continue;
      }
      try {
        for (Glob.Match match : Glob.expand(input, hidden::add)) {
          if (!match.path().isLocal() || match.path().isFile() || match.path().isFolder()) {
            ManagedTables.refuseAround(match.path(), match.name(), roots);
          }
          ManagedTables.refuseNamed(match.path(), match.name());
          roots.add(match.path());
          walk(
              match.path().io().entryStatus(match.path()),
              match.name(),
              match.folders(),
              null,
              new ArrayDeque<>(),
              enters,
              files,
              hidden);
        }
      } catch (IOException e) {
        throw new UncheckedIOException("cannot list " + input, e);
      }
    }
    if (inputs.size() > 1) {
      refuseRepeats(files);
      return new Listing(roots, belowCommonFolder(files), List.copyOf(hidden));
    }
    return new Listing(roots, files, List.copyOf(hidden));
  }

  /** Of inputs such as {@code day=1} and {@code day=2}, those very folders tell the files apart. */
  private static List<InputFile> belowCommonFolder(List<InputFile> files) {
    Location common = null;
    for (InputFile file : files) {
      if (!file.isStream()) {
        Location top = folderOf(file);
        for (int i = 0; i < file.folders().size() && top.parent() != null; i++) {
          top = top.parent();
        }
        common = common == null ? top : common;
        while (!top.startsWith(common) && common.parent() != null) {
          common = common.parent();
        }
      }
    }
    List<InputFile> placed = new ArrayList<>();
    for (InputFile file : files) {
      List<String> folders =
          common == null || file.isStream()
              ? file.folders()
              : keyFolders(
                  folderOf(file).startsWith(common)
                      ? folderOf(file).below(common)
                      : folderOf(file).path(),
                  file.folders().size());
      placed.add(new InputFile(file.path(), file.name(), folders, file.size(), file.modified()));
    }
    return placed;
  }

  /** The last {@code known} folders of a path, and the partition folders right above them. */
  private static List<String> keyFolders(String path, int known) {
    List<String> folders = path.isEmpty() ? List.of() : List.of(path.split("/", -1));
    int first = Math.max(0, folders.size() - known);
    while (first > 0 && Names.isPartitionFolder(folders.get(first - 1))) {
      first--;
    }
    return folders.subList(first, folders.size());
  }

  private static Location folderOf(InputFile file) {
    return requireNonNull(file.path().normalize().parent());
  }

  /** Takes a folder's entries, if they have been listed already. */
  private static void walk(
      FileStatus entry,
      String name,
      List<String> folders,
      @Nullable NavigableMap<String, FileStatus> listed,
      Deque<Location> above,
      Predicate<String> enters,
      List<InputFile> files,
      Set<String> hidden)
      throws IOException {
    Location path = entry.location();
    FileStatus found;
    try {
      found = entry.kind() == FileStatus.Kind.LINK ? path.io().status(path) : entry;
    } catch (NoSuchFileException e) {
      throw new BadInputException(name + " is a link to nothing; fix or remove it", e);
    }
    if (!found.isFolder()) {
      files.add(InputFile.of(found, name, folders));
      return;
    }
    Location real =
        above.isEmpty() || entry.kind() == FileStatus.Kind.LINK
            ? path.real()
            : above.element().resolve(path.name());
    if (above.contains(real)) {
      throw new BadInputException(name + " links back to a folder that holds it; remove the link");
    }
    NavigableMap<String, FileStatus> children = listed != null ? listed : path.children();
    ManagedTables.refuse(path, name, children.keySet());
    List<String> inside = new ArrayList<>(folders);
    if (!above.isEmpty()) {
      inside.add(path.name());
    }
    above.push(real);
    List<FileStatus> wanted = new ArrayList<>();
    for (Map.Entry<String, FileStatus> child : children.entrySet()) {
      if (child.getKey().startsWith(".") && child.getKey().endsWith(".divvy")) {
        new Workspace(child.getValue().location()).refuseIfUnfinished(name);
      } else if (Names.isHidden(child.getKey())) {
        boolean isEmpty =
            child.getValue().kind() == FileStatus.Kind.FILE && child.getValue().size() == 0;
        if (!isEmpty && !Names.isBookkeeping(child.getKey())) {
          hidden.add(join(name, child.getKey()));
        }
      } else if (!child.getKey().equals(Names.LOST_AND_FOUND)
          && (child.getValue().kind() == FileStatus.Kind.FILE || enters.test(child.getKey()))) {
        wanted.add(child.getValue());
      }
    }
    Map<Location, NavigableMap<String, FileStatus>> ahead =
        path.io() instanceof ObjectStore
            ? Requests.all(
                path.io(),
                wanted.stream().filter(FileStatus::isFolder).map(FileStatus::location).toList(),
                Location::children)
            : Map.of();
    for (FileStatus child : wanted) {
      walk(
          child,
          join(name, child.location().name()),
          inside,
          ahead.get(child.location()),
          above,
          enters,
          files,
          hidden);
    }
    above.pop();
  }

  /** Joins the name of a folder, as a user wrote it, and a name inside it. */
  public static String join(String folder, String name) {
    return folder.isEmpty() || folder.endsWith("/") ? folder + name : folder + "/" + name;
  }

  private static void refuseRepeats(List<InputFile> files) {
    Set<Location> seen = new HashSet<>();
    for (InputFile file : files) {
      if (file.isStream() && !seen.add(file.path())) {
        throw new BadInputException(file.name() + " can be read only once; name it once");
      }
    }
  }
}
