package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * An {@link AppendLog} on a file system that renames and locks. Staged files move into the log's
 * folder before the commit, so that they travel with the dataset.
 */
final class DiskLogStore implements LogStore {
  private final Disk disk;
  private final Location staged;
  private final Location dataset;
  private final Location folder;
  private final String name;
  private final List<InputFile> like;

  /** The folders that were not there, the inner ones first. */
  private final Set<Location> made = new TreeSet<>(Comparator.reverseOrder());

  /** Takes old files whose permissions the new ones get. */
  DiskLogStore(
      Disk disk, Workspace workspace, Location dataset, String name, List<InputFile> like) {
    this.disk = disk;
    this.staged = workspace.staged();
    this.dataset = dataset;
    this.folder = dataset.resolve(Names.APPEND_LOG);
    this.name = name;
    this.like = like;
  }

  /** The workspace's lock is not enough, since a container that mounts the dataset has another. */
  @Override
  public Closeable guard() throws IOException {
    makeFolders(List.of(dataset, folder));
    Lock lock = Lock.tryAcquire(folder.resolve("lock"));
    if (lock == null) {
      throw new LockedException();
    }
    return lock;
  }

  private void makeFolders(Collection<Location> outerFirst) throws IOException {
    for (Location needed : outerFirst) {
      if (!needed.isFolder()) {
        if (needed.isTaken()) {
          throw new BadInputException(
              "cannot append to "
                  + name
                  + ": "
                  + needed
                  + " is a file where a folder has to be; move it");
        }
        made.add(needed);
        disk.createFolders(needed);
      }
    }
  }

  @Override
  public List<String> list() throws IOException {
    return folder.exists() ? List.copyOf(folder.children().keySet()) : List.of();
  }

  @Override
  public void prepare(AppendEntry intent) throws IOException {
    List<Location> files = intent.added().values().stream().map(staged::resolve).toList();
    Permissions.copy(like, files);
    disk.syncAll(files);
    makeFolders(foldersOf(intent.added().keySet()));
    for (Location file : files) {
      disk.rename(file, folder.resolve(file.name()));
    }
    disk.syncAll(
        Stream.concat(Stream.of(folder), made.stream().map(Location::parent)).distinct().toList());
  }

  @Override
  public void unprepare() throws IOException {
    for (Location unused : made) {
      disk.deleteIfEmpty(unused);
    }
  }

  /** All that some files lie in or below, up to the dataset, and the outer ones first. */
  private Set<Location> foldersOf(Set<String> paths) {
    Set<Location> folders = new TreeSet<>(Set.of(dataset, folder));
    for (String path : paths) {
      Location above = requireNonNull(dataset.resolve(path).parent());
      while (folders.add(above)) {
        above = requireNonNull(above.parent());
      }
    }
    return folders;
  }

  @Override
  public boolean create(Location file, byte[] bytes) throws IOException {
    if (file.isTaken()) {
      return false;
    }
    replace(file, bytes);
    return true;
  }

  @Override
  public void replace(Location file, byte[] bytes) throws IOException {
    Location draft = staged.resolve("draft");
    disk.write(draft, bytes);
    Permissions.copy(like, List.of(draft));
    disk.sync(draft);
    disk.rename(draft, file);
    disk.sync(requireNonNull(file.parent()));
  }

  /** A file that has left the log's folder has got its place, whatever has become of it since. */
  @Override
  public boolean publish(Map<String, String> idsByPath) throws IOException {
    StagingArea pending = new StagingArea(folder, name);
    for (Map.Entry<String, String> file : idsByPath.entrySet()) {
      if (!pending.locate(file.getValue()).isAbsent()) {
        pending.publish(file.getValue(), dataset.resolve(file.getKey()), disk);
      }
    }
    syncFoldersOf(idsByPath.keySet());
    return true;
  }

  private void syncFoldersOf(Set<String> paths) throws IOException {
    disk.syncAll(foldersOf(paths).stream().filter(Location::exists).toList());
  }

  /** The staged ones go with the other leftovers of the log. */
  @Override
  public void drop(Map<String, String> idsByPath) throws IOException {
    Set<String> removed = new HashSet<>();
    for (String path : idsByPath.keySet()) {
      Location above = dataset.resolve(path);
      if (above.isTaken()) {
        disk.delete(above);
        removed.add(path);
        do {
          above = requireNonNull(above.parent());
        } while (!above.equals(dataset) && disk.deleteIfEmpty(above));
      }
    }
    if (!removed.isEmpty()) {
      syncFoldersOf(removed);
    }
  }
}
