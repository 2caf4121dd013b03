package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What an object store lists now in the folders of some files. One request answers for a thousand
 * of them. All paths are relative to a dataset.
 */
final class ListedObjects {
  private final Map<String, FileStatus> byPath = new HashMap<>();

  private ListedObjects() {}

  static ListedObjects around(Location dataset, Collection<String> paths, List<Journal.Removal> old)
      throws IOException {
    List<Location> folders =
        Stream.concat(paths.stream(), old.stream().map(Journal.Removal::path))
            .map(path -> requireNonNull(dataset.resolve(path).parent()))
            .distinct()
            .toList();
    ListedObjects listed = new ListedObjects();
    Requests.all(dataset.io(), folders, dataset.io()::list).values().stream()
        .flatMap(List::stream)
        .forEach(entry -> listed.byPath.put(entry.location().below(dataset), entry));
    return listed;
  }

  boolean has(String path) {
    return byPath.containsKey(path);
  }

  boolean hasUnchanged(Journal.Removal old) {
    FileStatus now = byPath.get(old.path());
    return now != null && now.size() == old.size() && now.modified() == old.modified();
  }

  /** Takes a path that it has. */
  FileStatus statusOf(String path) {
    return requireNonNull(byPath.get(path));
  }
}
