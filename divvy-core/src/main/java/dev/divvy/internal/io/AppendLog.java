package dev.divvy.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.error.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Adds files to a folder exactly once, and changes no old one. A hidden folder inside it holds
 * numbered {@link AppendEntry entries}, of which only the newest counts.
 *
 * <ol>
 *   <li>An entry lists the staged files. Making it is the commit: from then on, any run finishes
 *       the append.
 *   <li>The files get their places, one by one.
 *   <li>A second entry says that they have, or else that the append is undone.
 * </ol>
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

  private final Disk disk;
  private final Workspace workspace;
  private final Location dataset;
  private final Location folder;
  private final String name;
  private LogStore store;
  private AppendEntry newest = AppendEntry.NONE;

  /** Whether the files of this run's append are in their places. */
  private boolean isAdded;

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
   * Reads the newest entry, and returns the names that are beside it. Other runs may delete an
   * entry or use its number again once a later one exists, so it counts only if it is still the
   * newest after it has been read.
   */
  private List<String> read() throws IOException {
    for (long last = lastAmong(store.list()); ; ) {
      NoSuchFileException missing = null;
      try {
        newest = last == 0 ? AppendEntry.NONE : AppendEntry.read(folder.resolve(nameOf(last)));
      } catch (NoSuchFileException e) {
        missing = e;
      }
      List<String> names = store.list();
      if (lastAmong(names) != last) {
        last = lastAmong(names);
      } else if (missing != null) {
        throw missing;
      } else {
        return names;
      }
    }
  }

  /** Reads the log, ends an append that another run has begun, and clears up after it. */
  void open() throws IOException {
    if (!store.list().isEmpty()) {
      Closeable guard = store.guard();
      try (guard) {
        settle();
      }
    }
  }

  private void settle() throws IOException {
    List<String> names = read();
    for (; newest.isUnfinished(); names = read()) {
      if (store.publish(newest.added())) {
        conclude(newest);
      } else {
        add(newest.undone()); // Its rows have to be loaded again.
      }
    }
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

  /** Returns false, and adds nothing, if another run has appended since the log was read. */
  public boolean commit(Addition addition) {
    Staging.checkNotInterrupted();
    store = storeFor(addition.like());
    AppendEntry intent =
        new AppendEntry(
            nextNumber(),
            addition.record(),
            newest.record(),
            addition.idsByPath(),
            addition.markers(),
            Map.of());
    try {
      // On a thread of its own, where an interrupt cannot stop it half way.
      BackgroundTask.awaitAll(List.of(BackgroundTask.start(() -> commitGuarded(intent))));
      return isAdded;
    } catch (IOException e) {
      throw new UncheckedIOException(
          isAdded
              ? "the rows were added to "
                  + name
                  + ", and the next run will clear up, but this one cannot"
              : "cannot append to " + name,
          e);
    }
  }

  private void commitGuarded(AppendEntry intent) throws IOException {
    try {
      Closeable guard = store.guard();
      try (guard) {
        commit(intent);
      }
    } finally {
      if (!isAdded) {
        store.unprepare();
      }
    }
  }

  private void commit(AppendEntry intent) throws IOException {
    try {
      store.prepare(intent);
      isAdded = add(intent) && store.publish(intent.added());
    } catch (IOException | RuntimeException e) {
      withdraw(intent, e);
      isAdded = isInPlace(intent);
      if (!isAdded) {
        throw e;
      }
      return;
    }
    boolean isConcluded = isAdded && conclude(intent);
    settle();
    isAdded = isConcluded || isInPlace(intent);
  }

  /** A rival may have finished or undone an append, which then shows only in its files. */
  private boolean isInPlace(AppendEntry intent) {
    Set<String> paths = intent.added().keySet();
    String witness =
        paths.stream()
            .filter(path -> !path.startsWith(FOLDER))
            .findFirst()
            .orElse(paths.iterator().next());
    return dataset.resolve(witness).exists();
  }

  /** Undoes an append that has failed, unless a rival has finished it. */
  private void withdraw(AppendEntry intent, Exception cause) throws IOException {
    try {
      read();
      if (newest.number() == intent.number() && newest.added().equals(intent.added())) {
        add(intent.undone());
      }
      settle();
    } catch (IOException | UncheckedIOException e) {
      cause.addSuppressed(e);
      throw new IOException(
          cause.getMessage() + "; the next run will finish this append or undo it", cause);
    }
  }

  /**
   * Makes an entry, and says whether it is now the newest. Its number may have been free only
   * because later runs had cleared it away.
   */
  private boolean add(AppendEntry entry) throws IOException {
    return store.create(folder.resolve(nameOf(entry.number())), entry.toBytes())
        && lastAmong(store.list()) == entry.number();
  }

  private boolean conclude(AppendEntry entry) throws IOException {
    for (Map.Entry<String, String> marker : entry.written().entrySet()) {
      store.replace(dataset.resolve(marker.getKey()), marker.getValue().getBytes(UTF_8));
    }
    return add(entry.finished());
  }
}
