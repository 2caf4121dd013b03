package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/**
 * Adds files to a folder exactly once, and changes no old one. The hidden folder {@code _divvy_log}
 * inside it holds numbered {@link AppendEntry entries}, of which only the newest counts.
 *
 * <ol>
 *   <li>The staged files move into the log's folder, so that they travel with the dataset. In an
 *       object store they are unfinished uploads, and stay where they are.
 *   <li>An entry lists them. Making it is the commit: from then on, any run finishes the append.
 *   <li>The files get their places, one by one.
 *   <li>A second entry says that they have, or else that the append is undone.
 * </ol>
 *
 * <p>On a disk, the dataset's lock keeps other runs out. An object store has none. There only one
 * run can make the entry of a number, and every other step may be repeated by anyone.
 */
public final class AppendLog {
  /** The name of the log's folder. */
  public static final String FOLDER = "_divvy_log";

  private static final int DIGITS = 12;
  private static final Pattern NUMBERED = Pattern.compile("\\d{" + DIGITS + "}(\\..+)?");

  /**
   * What one append does.
   *
   * @param idsByPath the staged file for each path below the dataset, a file of data first if any
   * @param record the names of the files that will say what has been loaded
   * @param markers the text of small files that describe the dataset, and may replace older ones
   * @param like old files whose permissions the new ones get
   */
  public record Addition(
      Map<String, String> idsByPath,
      List<String> record,
      Map<String, String> markers,
      List<InputFile> like) {}

  private final Disk disk;
  private final Workspace workspace;
  private final Location dataset;
  private final Location folder;
  private final String name;

  /** Finds the staged files that an entry lists. */
  private final StagingArea pending;

  private AppendEntry newest = AppendEntry.NONE;
  private List<InputFile> like = List.of();

  AppendLog(Disk disk, Workspace workspace, Location dataset, String name) {
    this.disk = disk;
    this.workspace = workspace;
    this.dataset = dataset;
    this.folder = dataset.resolve(FOLDER);
    this.name = name;
    this.pending =
        new StagingArea(
            folder, name, isUploaded() ? StagingArea.Mode.UPLOADED : StagingArea.Mode.RENAMED);
  }

  /** The log of a dataset as it is, for a run that changes nothing. */
  public static AppendLog look(String name) {
    try {
      Location dataset = Location.of(name).real();
      AppendLog log = new AppendLog(new Disk(), Workspace.of(dataset), dataset, name);
      log.read();
      if (log.newest.isUnfinished()) {
        throw new BadInputException(
            name
                + " has an unfinished append; wait if a run is writing it, or else append again to finish that");
      }
      return log;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + name, e);
    }
  }

  private boolean isUploaded() {
    return dataset.io() instanceof ObjectStore;
  }

  /** The files that say what has been loaded, the oldest first. */
  public List<Location> record() {
    return newest.record().stream().map(folder::resolve).toList();
  }

  /** That of the next append. */
  public long nextNumber() {
    return newest.number() + 1;
  }

  /** What the name of a new file of the record starts with. */
  public String recordPrefix() {
    return nameOf(nextNumber()) + ".";
  }

  private static String nameOf(long number) {
    String digits = Long.toString(number);
    return "0".repeat(DIGITS - digits.length()) + digits;
  }

  private List<String> list() throws IOException {
    return isUploaded() || folder.exists()
        ? folder.io().list(folder).stream().map(file -> file.location().name()).toList()
        : List.of();
  }

  private static long lastAmong(List<String> names) {
    return names.stream()
        .filter(entry -> entry.length() == DIGITS && NUMBERED.matcher(entry).matches())
        .mapToLong(Long::parseLong)
        .max()
        .orElse(0);
  }

  /** Reads the newest entry, and returns the names that were beside it. */
  private List<String> read() throws IOException {
    for (List<String> names = list(); ; ) {
      long last = lastAmong(names);
      try {
        newest = last == 0 ? AppendEntry.NONE : AppendEntry.read(folder.resolve(nameOf(last)));
        return names;
      } catch (NoSuchFileException e) {
        names = list(); // Another run has made a later one, and cleared up.
        if (lastAmong(names) == last) {
          throw e;
        }
      }
    }
  }

  /** Ends an append that another run has begun, and clears up after it. */
  void settle() throws IOException {
    List<String> names = read();
    for (; newest.isUnfinished(); names = read()) {
      try {
        publish(newest);
        conclude(newest);
      } catch (ObjectStore.RefusedException e) {
        if (!e.isNotFound()) {
          throw e;
        }
        add(newest.undone()); // An upload has expired, so its rows have to be loaded again.
      }
    }
    drop(newest.dropped());
    for (String file : names) {
      boolean isOld =
          NUMBERED.matcher(file).matches()
              && Long.parseLong(file.substring(0, DIGITS)) < newest.number()
              && !newest.record().contains(file);
      if (isOld || file.endsWith(StagingArea.SUFFIX)) {
        disk.delete(folder.resolve(file));
      }
    }
  }

  /** Returns false, and adds nothing, if another run has appended since the log was read. */
  public boolean commit(Addition addition) {
    Staging.checkNotInterrupted();
    like = addition.like();
    AppendEntry intent =
        new AppendEntry(
            nextNumber(),
            addition.record(),
            newest.record(),
            addition.idsByPath(),
            addition.markers(),
            Map.of());
    AtomicBoolean isAdded = new AtomicBoolean();
    try {
      // On a thread of its own, where an interrupt cannot stop it half way.
      BackgroundTask.awaitAll(List.of(BackgroundTask.start(() -> commit(intent, isAdded))));
      return isAdded.get();
    } catch (IOException e) {
      throw new UncheckedIOException(
          isAdded.get()
              ? "the rows were added to "
                  + name
                  + ", and the next run will clear up, but this one cannot"
              : "cannot append to " + name,
          e);
    }
  }

  private void commit(AppendEntry intent, AtomicBoolean isAdded) throws IOException {
    Set<Location> made = new TreeSet<>(Comparator.reverseOrder());
    try {
      if (!isUploaded()) {
        moveIn(intent, made);
      }
      if (add(intent)) {
        publish(intent);
        isAdded.set(true);
      }
    } catch (IOException | RuntimeException e) {
      if (!withdraw(intent, made, e)) {
        throw e;
      }
    }
    boolean isConcluded = isAdded.get() && conclude(intent);
    settle();
    // Otherwise another run was first, or has ended this append in one way or the other.
    isAdded.set(isConcluded || isInPlace(intent));
  }

  private boolean isInPlace(AppendEntry intent) {
    return dataset.resolve(intent.added().keySet().iterator().next()).exists();
  }

  /** Does before the commit whatever is likely to fail, such as making the folders. */
  private void moveIn(AppendEntry intent, Set<Location> made) throws IOException {
    List<Location> staged =
        intent.added().values().stream().map(workspace.staged()::resolve).toList();
    Permissions.copy(like, staged);
    disk.syncAll(staged);
    Set<Location> changed = new HashSet<>(Set.of(folder));
    for (Location needed : foldersOf(intent)) {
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
        changed.add(requireNonNull(needed.parent()));
        disk.createFolders(needed);
      }
    }
    for (Location file : staged) {
      disk.rename(file, folder.resolve(file.name()));
    }
    disk.syncAll(changed);
  }

  /** All that the new files will lie in or below, up to the dataset, and the outer ones first. */
  private Set<Location> foldersOf(AppendEntry entry) {
    Set<Location> folders = new TreeSet<>(Set.of(dataset, folder));
    for (String path : entry.added().keySet()) {
      Location above = requireNonNull(dataset.resolve(path).parent());
      while (folders.add(above)) {
        above = requireNonNull(above.parent());
      }
    }
    return folders;
  }

  /** Undoes an append that has failed. Returns true if another run has finished it all the same. */
  private boolean withdraw(AppendEntry intent, Set<Location> made, Exception cause)
      throws IOException {
    try {
      read();
      if (newest.number() == intent.number() && newest.added().equals(intent.added())) {
        add(intent.undone());
      }
      settle();
      for (Location unused : made) {
        disk.deleteIfEmpty(unused);
      }
      return isInPlace(intent);
    } catch (IOException e) {
      throw new IOException(
          cause.getMessage() + "; the next run will finish this append or undo it", cause);
    }
  }

  /** Makes an entry, and says whether it is now the newest. */
  private boolean add(AppendEntry entry) throws IOException {
    Location file = folder.resolve(nameOf(entry.number()));
    if (!isUploaded()) {
      replace(file, entry.toBytes());
      return true;
    }
    // The number may be free only because later runs have cleared its entry away.
    return TableFiles.createIfAbsent(file, entry.toBytes(), List.of())
        && lastAmong(list()) == entry.number();
  }

  private void replace(Location file, byte[] bytes) throws IOException {
    if (isUploaded()) {
      TableFiles.replace(file, bytes, List.of());
      return;
    }
    Location draft = workspace.staged().resolve("draft");
    disk.write(draft, bytes);
    Permissions.copy(like, List.of(draft));
    disk.sync(draft);
    disk.rename(draft, file);
    disk.sync(requireNonNull(file.parent()));
  }

  /** A file that has left the log's folder has got its place, whatever has become of it since. */
  private void publish(AppendEntry entry) throws IOException {
    Requests.all(
        dataset.io(),
        entry.added().entrySet(),
        file -> {
          if (isUploaded() || !pending.locate(file.getValue()).isAbsent()) {
            pending.publish(file.getValue(), dataset.resolve(file.getKey()), disk);
          }
          return true;
        });
    if (!isUploaded()) {
      disk.syncAll(foldersOf(entry).stream().filter(Location::exists).toList());
    }
  }

  private boolean conclude(AppendEntry entry) throws IOException {
    for (Map.Entry<String, String> marker : entry.written().entrySet()) {
      replace(dataset.resolve(marker.getKey()), marker.getValue().getBytes(UTF_8));
    }
    return add(entry.finished());
  }

  /** The staged file goes first, so that nobody can give it its place afterwards. */
  private void drop(Map<String, String> idsByPath) throws IOException {
    Set<Location> changed = new HashSet<>();
    for (Map.Entry<String, String> file : idsByPath.entrySet()) {
      if (isUploaded()) {
        pending.discard(file.getValue());
      }
      Location path = dataset.resolve(file.getKey());
      disk.delete(path);
      do {
        path = requireNonNull(path.parent());
      } while (!isUploaded() && !path.equals(dataset) && disk.deleteIfEmpty(path));
      changed.add(path);
    }
    disk.syncAll(changed.stream().filter(path -> !isUploaded() && path.exists()).toList());
  }
}
