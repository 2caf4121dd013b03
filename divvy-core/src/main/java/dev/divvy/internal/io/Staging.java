package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run's hold on an output: the lock, the staged files, and the commit that shows them to
 * readers all at once. Opening it finishes whatever a crashed run left. Closing it discards
 * whatever was not committed.
 */
public final class Staging implements AutoCloseable {

  private final Disk disk;
  private final String name;
  private final Location target;
  private final Workspace workspace;
  private final Lock lock;
  private final Location lastExistingFolder;

  /** Where tasks may have begun an upload. Other programs may have theirs beside these. */
  private final Set<Location> uploads = new HashSet<>();

  /** Null where folders can be renamed. */
  private final @Nullable ObjectSwaps objectSwaps;

  private Staging(
      Disk disk,
      String name,
      Location target,
      Workspace workspace,
      Lock lock,
      Location lastExistingFolder) {
    this.disk = disk;
    this.name = name;
    this.target = target;
    this.workspace = workspace;
    this.lock = lock;
    this.lastExistingFolder = lastExistingFolder;
    this.objectSwaps = target.io() instanceof ObjectStore ? new ObjectSwaps(target, name) : null;
  }

  /** Locks the file or folder that a user named, which need not exist. */
  public static Staging open(String name) {
    return open(name, new Disk());
  }

  static Staging open(String name, Disk disk) {
    try {
      Location target = Location.of(name).real();
      Workspace workspace = Workspace.chooseFor(target);
      Location existing = lastExistingFolder(target, workspace, name);
      Lock lock = Lock.tryAcquire(workspace.lock());
      if (lock == null) {
        throw new LockedException();
      }
      Staging staging = new Staging(disk, name, target, workspace, lock, existing);
      if (!(target.io() instanceof ObjectStore)) {
        staging.recover();
      }
      if (Linux.holds(target) && target.exists()) {
        Linux.loadAhead();
      }
      return staging;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + name, e);
    }
  }

  /** The nearest one above the workspace. It refuses a target that Divvy must not write. */
  private static Location lastExistingFolder(Location target, Workspace workspace, String name)
      throws IOException {
    ManagedTables.refuseAround(target, name);
    Location existing = requireNonNull(workspace.folder().parent());
    if (target.io() instanceof ObjectStore) {
      return existing;
    }
    while (!existing.exists()) {
      existing = requireNonNull(existing.parent());
    }
    if (!existing.isFolder()) {
      throw new BadInputException(
          "cannot write " + name + ": " + existing + " is a file; choose another path");
    }
    return existing;
  }

  /** Refuses what {@link #open} would, and writes nothing. */
  public static void rehearse(String name) {
    try {
      Location target = Location.of(name).real();
      Location existing = lastExistingFolder(target, Workspace.chooseFor(target), name);
      if (existing.isLocal() && !Files.isWritable(existing.toPath())) {
        throw new AccessDeniedException(existing.toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + name, e);
    }
  }

  /**
   * Whether a folder cannot be renamed, and so not swapped: it is a mount point, or its parent is
   * read-only.
   */
  public static boolean isFixed(String name) {
    try {
      Location target = Location.of(name).real();
      return Workspace.chooseFor(target).liesIn(target);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + name, e);
    }
  }

  private void recover() {
    try {
      if (workspace.hasUnfinishedSwap()) {
        SwapBatch.resume(disk, workspace);
      }
      // The output may only seem to be missing, and would be mixed with the old one on its return.
      Workspace.refuseUnfinishedSwap(target, name);
      clear();
      for (Location folder : List.of(workspace.staged(), workspace.replaced())) {
        disk.createFolders(folder);
        Permissions.makePrivate(folder);
      }
      settleAppends();
    } catch (IOException e) {
      UncheckedIOException failure = failure(e);
      close();
      throw failure;
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** No run may rewrite the files of an append that could still be undone. */
  private void settleAppends() throws IOException {
    for (Location dataset = target; dataset != null; ) {
      if (dataset.resolve(AppendLog.FOLDER).isFolder()
          && Workspace.chooseFor(dataset).equals(workspace)) {
        new AppendLog(disk, workspace, dataset, name).open();
      }
      dataset = Names.isPartitionFolder(dataset.name()) ? dataset.parent() : null;
    }
  }

  /** The log through which files are added to the output. Nothing in it is unfinished. */
  public AppendLog openLog() {
    try {
      if (objectSwaps != null) {
        objectSwaps.finishAbove(target);
      }
      AppendLog log =
          objectSwaps != null
              ? objectSwaps.logOf(target)
              : new AppendLog(disk, workspace, target, name);
      log.open();
      return log;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** What replaces the files of folders, if the output is in an object store. */
  public Optional<ObjectSwaps> objectSwaps() {
    return Optional.ofNullable(objectSwaps);
  }

  /** The output, with links resolved. */
  public Location target() {
    return target;
  }

  /** The place of a file that is about to be written, by its path below the output. */
  public Location reserve(String path) {
    if (target.io() instanceof ObjectStore) {
      uploads.add(target.resolve(path));
    }
    return target.resolve(path);
  }

  /** Where files are started, by any thread or executor. */
  public StagingArea area() {
    return new StagingArea(
        workspace.staged(),
        name,
        target.io() instanceof ObjectStore ? StagingArea.Mode.UPLOADED : StagingArea.Mode.RENAMED);
  }

  /**
   * Refuses paths below the output that this file system would take for one, as some do {@code US}
   * and {@code us}. The folders above them count too.
   */
  public void refuseFolded(Collection<String> paths) {
    Names.firstFolded(paths, this::areOneName)
        .ifPresent(
            pair -> {
              throw new BadInputException(
                  "this file system would merge '"
                      + pair.get(0)
                      + "' and '"
                      + pair.get(1)
                      + "' into one name; spell the keys alike, or write to another");
            });
  }

  private boolean areOneName(String a, String b) {
    Location probe = workspace.staged().resolve("probe");
    try {
      disk.createFolders(probe.resolve(a));
      boolean same = probe.resolve(b).exists();
      disk.deleteTree(probe);
      return same;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * As {@link #commitFile}, but an object store refuses it if another writer has taken the name.
   */
  public void commitNewFile(String id) {
    if (!(target.io() instanceof ObjectStore)) {
      commitFile(id);
      return;
    }
    try {
      publishOneByOne(Map.of("", id));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Makes one staged file the output, in place of any file that is there. */
  public void commitFile(String id) {
    try {
      if (target.io() instanceof ObjectStore) {
        checkNotInterrupted();
        area().publishOver(id, target, disk);
        return;
      }
      Location staged = workspace.staged().resolve(id);
      disk.sync(staged);
      if (target.exists()) {
        Permissions.copy(List.of(InputFile.at(target, name)), List.of(staged));
      }
      publish(staged);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * Makes staged files the content of a new folder, or of an empty one that {@link #isFixed}.
   *
   * @param idsByPath the staged file for each path below the folder
   */
  public void commitFolder(Map<String, String> idsByPath) {
    try {
      // Only a listing that succeeds shows that no other data would be mixed with the new.
      if (target.io() instanceof ObjectStore store
          && store.isFolder(target)
          && OldOutput.holdsObjects(target)) {
        throw new BadInputException(name + " already exists; remove it, or choose another output");
      } else if (!target.io().isAtomic()) {
        publishOneByOne(idsByPath);
        return;
      }
      disk.syncAll(idsByPath.values().stream().map(workspace.staged()::resolve).toList());
      if (workspace.liesIn(target)) {
        publishOneByOne(idsByPath);
        disk.syncAll(
            idsByPath.keySet().stream()
                .flatMap(
                    path ->
                        Stream.iterate(
                            target.resolve(path).parent(),
                            folder -> folder != null && folder.startsWith(target),
                            Location::parent))
                .distinct()
                .toList());
        return;
      }
      Set<Location> folders = new HashSet<>();
      for (Map.Entry<String, String> file : idsByPath.entrySet()) {
        Location path = workspace.assembled().resolve(file.getKey());
        Location folder = requireNonNull(path.parent());
        if (!folders.contains(folder)) {
          disk.createFolders(folder);
        }
        while (folder.startsWith(workspace.assembled()) && folders.add(folder)) {
          folder = requireNonNull(folder.parent());
        }
        disk.rename(workspace.staged().resolve(file.getValue()), path);
      }
      disk.syncAll(folders);
      publish(workspace.assembled());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * The best that an object store or a mount point allows: the last file says that all are there.
   */
  private void publishOneByOne(Map<String, String> idsByPath) throws IOException {
    Queue<Location> begun = new ConcurrentLinkedQueue<>();
    Requests.Request<String, String> publishing =
        path -> {
          checkNotInterrupted();
          area().publish(requireNonNull(idsByPath.get(path)), target.resolve(path), disk);
          begun.add(target.resolve(path));
          return path;
        };
    List<String> paths = List.copyOf(idsByPath.keySet());
    try {
      checkNotInterrupted();
      Requests.all(target.io(), paths.subList(0, paths.size() - 1), publishing);
      publishing.ask(paths.get(paths.size() - 1));
    } catch (IOException | RuntimeException e) {
      boolean interrupted = Thread.interrupted();
      for (Location path : begun) {
        disk.delete(path);
        for (Location folder = path.parent();
            folder != null
                && folder.startsWith(target)
                && !(folder.equals(target) && workspace.liesIn(target))
                && disk.deleteIfEmpty(folder); ) {
          folder = folder.parent();
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      throw e;
    }
  }

  /** The last moment to stop. What follows it is quick, and is always finished. */
  static void checkNotInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the job was interrupted");
    }
  }

  private void publish(Location ready) throws IOException {
    checkNotInterrupted();
    Location parent = requireNonNull(target.parent());
    disk.createFolders(parent);
    disk.rename(ready, target);
    for (Location folder = parent;
        folder != null && folder.startsWith(lastExistingFolder);
        folder = folder.parent()) {
      disk.sync(folder);
    }
  }

  /**
   * Makes each change all at once, or not at all. Several may name one folder, and one folder may
   * lie inside another. A failure of the machine is thrown.
   *
   * @return the changes that were left undone, in their order, each with its reason: a file has
   *     changed, the old files' permissions cannot be kept, or access is denied
   */
  public Map<FolderChange, RuntimeException> commitSwaps(List<FolderChange> changes) {
    return objectSwaps != null
        ? objectSwaps.commit(changes)
        : new FolderSwaps(disk, workspace, target, name).commit(changes);
  }

  /** Frees the room of all staged files, unless an unfinished swap still needs them. */
  public void discardStaged() {
    try {
      if (target.io().isAtomic() && !workspace.hasUnfinishedSwap()) {
        disk.deleteFilesIn(workspace.staged());
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Makes one {@link FolderChange}, or throws the reason why it was left undone. */
  public void commitSwap(Location folder, List<InputFile> old, Map<String, String> idsByPath) {
    for (RuntimeException reason :
        commitSwaps(List.of(new FolderChange(folder, old, idsByPath))).values()) {
      throw reason;
    }
  }

  /** Deletes files that describe the old data, and returns once that is durable. */
  public void remove(List<Location> files) {
    try {
      for (Location file : files) {
        disk.delete(file);
      }
      disk.syncAll(files.stream().map(Location::parent).distinct().toList());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void clear() throws IOException {
    for (FileStatus part : workspace.folder().children().values()) {
      if (!part.location().equals(workspace.lock())) {
        disk.deleteTree(part.location());
      }
    }
  }

  private UncheckedIOException failure(IOException cause) {
    return workspace.cannotWrite(name, cause);
  }

  @Override
  public void close() {
    try {
      try (lock) {
        // An object store has no workspace, and the user may have no rights beside the output.
        if (target.io() instanceof ObjectStore store) {
          if (!uploads.isEmpty()) {
            store.abortAll(target, uploads::contains);
          }
          return;
        } else if (!workspace.hasUnfinishedSwap()) {
          clear();
        }
      }
      Location folder = workspace.folder();
      while (!folder.equals(lastExistingFolder) && disk.deleteIfEmpty(folder)) {
        folder = requireNonNull(folder.parent());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot clear " + workspace.folder() + ", which the next run will do", e);
    }
  }
}
