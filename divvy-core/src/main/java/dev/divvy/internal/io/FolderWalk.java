package dev.divvy.internal.io;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pass over some inputs, which finds what their {@link Listing} holds. */
final class FolderWalk {
  final List<Location> roots = new ArrayList<>();
  final List<InputFile> files = new ArrayList<>();
  final Set<String> hidden = new LinkedHashSet<>();

  private final Predicate<String> enters;
  private final LogView logs;

  /** The folders above the roots that have been found to be no part of a managed table. */
  private final Set<Location> checked = new HashSet<>();

  /** It enters only the subfolders whose names pass a test. */
  FolderWalk(Predicate<String> enters, LogView logs) {
    this.enters = enters;
    this.logs = logs;
  }

  /** Takes a file, a folder, a glob or {@code -}. */
  void add(String input) throws IOException {
    if (input.equals(InputFile.STANDARD)) {
      files.add(new InputFile(Location.of(input), input, List.of(), InputFile.STREAM, 0));
      return;
    }
    for (Glob.Match match : Glob.expand(input, hidden::add)) {
      Location path = match.path();
      if (!path.isLocal() || path.isFile() || path.isFolder()) {
        lookAbove(path, match.name(), match.name().equals(input));
      }
      ManagedTables.refuseNamed(path, match.name());
      roots.add(path);
      FileStatus entry = match.status() != null ? match.status() : path.io().entryStatus(path);
      walk(entry, match.name(), match.folders(), null, new ArrayDeque<>());
    }
  }

  /** A glob has been matched by now, so it is too late to read a log before its files. */
  private void lookAbove(Location path, String name, boolean isLiteral) throws IOException {
    Location last = roots.isEmpty() ? null : roots.get(roots.size() - 1);
    if (last != null
        && Objects.equals(last.parent(), path.parent())
        && !path.isLink()
        && !last.isLink()) {
      return; // A glob may match very many files of one folder.
    }
    List<Location> logged = ManagedTables.refuseAbove(path, name, checked);
    if (path.io() instanceof ObjectStore) {
      for (Location folder : logged) {
        if (isLiteral) {
          logs.watch(folder);
        } else {
          logs.notice(folder);
        }
      }
    }
  }

  /** Takes a folder's entries, if they have been listed already. */
  private void walk(
      FileStatus entry,
      String name,
      List<String> folders,
      @Nullable NavigableMap<String, FileStatus> listed,
      Deque<Location> above)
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
    if (path.io() instanceof ObjectStore) {
      if (children.containsKey(Names.APPEND_LOG) && logs.watch(path)) {
        children = path.children();
      } else if (above.isEmpty() || Names.isPartitionFolder(path.name())) {
        logs.notice(ObjectSwaps.datasetOf(path));
      }
    }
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
          hidden.add(Listing.join(name, child.getKey()));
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
          Listing.join(name, child.location().name()),
          inside,
          ahead.get(child.location()),
          above);
    }
    above.pop();
  }
}
