package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Adds files to a folder exactly once. A hidden folder inside it holds numbered {@link AppendEntry
 * entries}, of which only the newest counts.
 *
 * <ol>
 *   <li>An entry lists the staged files. Making it is the commit: from then on, any run finishes
 *       the append.
 *   <li>The files get their places, one by one.
 *   <li>A second entry says that they have, or else that the append is undone.
 * </ol>
 *
 * <p>In an object store, which cannot swap folders, the log also replaces files. The first entry
 * then lists the old files too, and one more comes before the last: it says that the new files
 * count, and that the old ones are to be deleted. {@link LogView} shows a reader one set or the
 * other.
 *
 * <p>Only one run can make the entry of a number, and every other step may be repeated by anyone.
 * So it needs no lock where a {@link LogStore} has none.
 */
public final class AppendLog {
  /** The name of the log's folder. */
  public static final String FOLDER = Names.APPEND_LOG;

  private static final int DIGITS = 12;
  private static final Pattern NUMBERED = Pattern.compile("\\d{" + DIGITS + "}(\\..+)?");

  /**
   * What one append does.
   *
   * @param idsByPath the staged file for each path below the dataset, which no other run uses
   * @param record the names of the files that will say what has been loaded
   * @param markers the text of small files that describe the dataset, and may replace older ones
   * @param like old files whose permissions the new ones get
   */
  public record Addition(
      Map<String, String> idsByPath,
      List<String> record,
      Map<String, String> markers,
      List<InputFile> like) {}

  /** What has become of a change. */
  enum Outcome {
    MADE,
    /** Another run's came first. The staged files can be offered again. */
    OVERTAKEN,
    /** It was begun, and its new files are gone. */
    UNDONE
  }

  private final Disk disk;
  private final Workspace workspace;
  private final Location dataset;
  private final Location folder;
  private final String name;
  private LogStore store;
  private AppendEntry newest = AppendEntry.NONE;

  /** The names in the log's folder, as they were last listed. */
  private List<String> names = List.of();

  /** Whether the first entry of this run's change is known to have counted. */
  private boolean isBegun;

  /** Whether the new files of this run's change are in their places for good. */
  private boolean isAdded;

  private final List<Location> kept = new ArrayList<>();

  AppendLog(Disk disk, Workspace workspace, Location dataset, String name) {
    if (!TableFiles.canCommitAt(dataset)) {
      throw new BadInputException(
          name
              + " is in a store where Divvy can neither lock nor write on a condition, so two appends could lose rows; use a disk, HDFS or S3");
    }
    this.disk = disk;
    this.workspace = workspace;
    this.dataset = dataset;
    this.folder = dataset.resolve(FOLDER);
    this.name = name;
    this.store = storeFor(List.of());
  }

  private LogStore storeFor(List<InputFile> like) {
    return dataset.io() instanceof ObjectStore
        ? new UploadLogStore(disk, dataset, name)
        : new DiskLogStore(disk, workspace, dataset, name, like);
  }

  /** A log that has not been read yet. */
  static AppendLog of(Location dataset, String name) throws IOException {
    return new AppendLog(new Disk(), Workspace.of(dataset), dataset, name);
  }

  /** The log of a dataset as it is, for a run that changes nothing. */
  public static AppendLog look(String name) {
    try {
      AppendLog log = of(Location.of(name).real(), name);
      log.requireFinished();
      return log;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + name, e);
    }
  }

  void requireFinished() throws IOException {
    if (read().isUnfinished()) {
      throw new BadInputException(
          name
              + (newest.removed().isEmpty()
                  ? " has an unfinished append; wait if a run is writing it, or else append again"
                  : " has an unfinished replacement; wait if a run is writing it, or else run that command again")
              + " to finish that");
    }
  }

  /** Whether a listing has shown that the log exists. */
  boolean hasEntries() {
    return lastAmong(names) > 0;
  }

  /** The old files that replacements have not deleted, since that could have lost rows. */
  List<Location> kept() {
    return kept;
  }

  /** The files that say what has been loaded, the oldest first. */
  public List<Location> record() {
    return newest.record().stream().map(folder::resolve).toList();
  }

  /** The number of the next entry. */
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

  private static long lastAmong(List<String> names) {
    return names.stream()
        .filter(entry -> entry.length() == DIGITS && NUMBERED.matcher(entry).matches())
        .mapToLong(Long::parseLong)
        .max()
        .orElse(0);
  }

  /**
   * Reads the newest entry. Other runs may delete an entry or use its number again once a later one
   * exists, so it counts only if it is still the newest after it has been read.
   */
  AppendEntry read() throws IOException {
    while (true) {
      long last = lastAmong(names);
      AppendEntry entry = last == 0 ? AppendEntry.NONE : newest;
      NoSuchFileException missing = null;
      try {
        entry = entry.number() == last ? entry : AppendEntry.read(folder.resolve(nameOf(last)));
      } catch (NoSuchFileException e) {
        missing = e;
      }
      names = store.list();
      if (lastAmong(names) == last) {
        if (missing != null) {
          throw missing;
        }
        newest = entry;
        return entry;
      }
    }
  }

  /** Reads the log, ends a change that another run has begun, and clears up after it. */
  void open() throws IOException {
    names = store.list();
    if (names.isEmpty()) {
      newest = AppendEntry.NONE;
      return;
    }
    Closeable guard = store.guard();
    try (guard) {
      settle();
    }
  }

  private void settle() throws IOException {
    while (read().isUnfinished()) {
      AppendEntry entry = newest;
      if (!entry.removed().isEmpty() && !(dataset.io() instanceof ObjectStore)) {
        throw new BadInputException(
            name
                + " was copied from an object store while its files were being replaced; finish that run there, and copy it again");
      } else if (!place(entry)) {
        add(entry.undone());
      } else if (entry.isTentative()) {
        add(entry.committed());
      } else {
        conclude(entry);
      }
    }
    clearUp();
  }

  private void clearUp() throws IOException {
    store.drop(newest.dropped());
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

  /** Returns false, and adds nothing, if another run has changed the log since it was read. */
  public boolean commit(Addition addition) {
    store = storeFor(addition.like());
    return commit(
            newest.begin(addition.record(), addition.idsByPath(), addition.markers(), List.of()))
        == Outcome.MADE;
  }

  /** Puts staged files in the place of old ones, in an object store. Paths are the dataset's. */
  Outcome replace(
      List<Journal.Removal> old,
      Map<String, String> idsByPath,
      Map<String, String> markers,
      boolean keepsRecord) {
    return commit(newest.begin(keepsRecord ? newest.record() : List.of(), idsByPath, markers, old));
  }

  private Outcome commit(AppendEntry intent) {
    Staging.checkNotInterrupted();
    isBegun = false;
    isAdded = false;
    try {
      // On a thread of its own, where an interrupt cannot stop it half way.
      BackgroundTask.awaitAll(List.of(BackgroundTask.start(() -> carryOutGuarded(intent))));
      return isAdded ? Outcome.MADE : isBegun ? Outcome.UNDONE : Outcome.OVERTAKEN;
    } catch (IOException e) {
      boolean isAppend = intent.removed().isEmpty();
      throw new UncheckedIOException(
          isAdded
              ? (isAppend ? "the rows were added to " : "the new files are in ")
                  + name
                  + ", and the next run will "
                  + (isAppend ? "clear up" : "delete the old ones")
                  + ", but this one cannot"
              : (isAppend ? "cannot append to " : "cannot write ") + name,
          e);
    }
  }

  private void carryOutGuarded(AppendEntry intent) throws IOException {
    try {
      Closeable guard = store.guard();
      try (guard) {
        carryOut(intent);
      }
    } finally {
      if (!isAdded) {
        store.unprepare();
      }
    }
  }

  private void carryOut(AppendEntry intent) throws IOException {
    try {
      store.prepare(intent);
      isBegun = add(intent);
      isAdded = isBegun && place(intent) && (!intent.isTentative() || add(intent.committed()));
    } catch (IOException | RuntimeException e) {
      withdraw(intent, e);
      isAdded = isInPlace(intent);
      if (!isAdded) {
        throw e;
      }
      return;
    }
    if (isAdded && conclude(newest)) {
      clearUp();
    } else {
      settle();
      isAdded = isInPlace(intent);
    }
  }

  /** Gives an entry's new files their places, and says whether they may stay. */
  private boolean place(AppendEntry entry) throws IOException {
    if (!store.publish(entry.added())) {
      return false;
    } else if (!entry.isTentative()) {
      return true;
    }
    ListedObjects now = ListedObjects.around(dataset, entry.added().keySet(), entry.removed());
    return entry.added().keySet().stream().allMatch(now::has)
        && entry.removed().stream().allMatch(now::hasUnchanged);
  }

  /** A rival may have finished or undone a change, which then shows in the history or the files. */
  private boolean isInPlace(AppendEntry intent) {
    Set<String> paths = intent.added().keySet();
    return newest.history().done().contains(intent.id())
        || paths.stream()
            .filter(path -> !path.startsWith(FOLDER))
            .findFirst()
            .or(() -> paths.stream().findFirst())
            .filter(witness -> dataset.resolve(witness).exists())
            .isPresent();
  }

  /** Undoes a change that has failed, unless it is too late for that. */
  private void withdraw(AppendEntry intent, Exception cause) throws IOException {
    try {
      if (read().number() == intent.number()
          && !intent.added().isEmpty()
          && newest.added().equals(intent.added())) {
        add(intent.undone());
      }
      settle();
    } catch (IOException | UncheckedIOException e) {
      cause.addSuppressed(e);
      throw new IOException(
          cause.getMessage()
              + "; the next run will finish this "
              + (intent.removed().isEmpty() ? "append" : "replacement")
              + " or undo it",
          cause);
    }
  }

  /**
   * Makes an entry, and says whether it is now the newest. Its number may have been free only
   * because later runs had cleared it away.
   */
  private boolean add(AppendEntry entry) throws IOException {
    if (!store.create(folder.resolve(nameOf(entry.number())), entry.toBytes())) {
      return false;
    }
    names = store.list();
    if (lastAmong(names) != entry.number()) {
      return false;
    }
    newest = entry;
    return true;
  }

  private boolean conclude(AppendEntry entry) throws IOException {
    for (Map.Entry<String, String> marker : entry.written().entrySet()) {
      store.replace(dataset.resolve(marker.getKey()), marker.getValue().getBytes(UTF_8));
    }
    List<Location> left = entry.removed().isEmpty() ? List.of() : deleteOld(entry);
    if (!add(entry.finished(dataset.io() instanceof ObjectStore))) {
      return false;
    }
    left.stream().filter(file -> !Names.isHidden(file.name())).forEach(kept::add);
    return true;
  }

  /**
   * Returns the old files that stay: those that have changed, or all of a folder whose new one has
   * been deleted, as by someone who took it for a copy.
   */
  private List<Location> deleteOld(AppendEntry entry) throws IOException {
    ListedObjects now = ListedObjects.around(dataset, entry.placed(), entry.removed());
    Set<Location> incomplete =
        entry.placed().stream()
            .filter(path -> !now.has(path))
            .map(path -> dataset.resolve(path).parent())
            .collect(Collectors.toSet());
    List<Journal.Removal> old =
        entry.removed().stream().filter(file -> now.has(file.path())).toList();
    ObjectStore objects = (ObjectStore) dataset.io();
    Map<Journal.Removal, Boolean> gone =
        Requests.all(
            objects,
            old,
            file ->
                !incomplete.contains(dataset.resolve(file.path()).parent())
                    && now.hasUnchanged(file)
                    && objects.deleteIfUnchanged(now.statusOf(file.path())));
    return old.stream()
        .filter(file -> !gone.getOrDefault(file, false))
        .map(file -> dataset.resolve(file.path()))
        .toList();
  }
}
