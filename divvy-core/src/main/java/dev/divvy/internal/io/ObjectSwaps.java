package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Makes {@link FolderChange}s in an object store, through {@link AppendLog}s. A folder's log is
 * that of its {@linkplain #datasetOf dataset}, whichever folder the user has named, so two runs
 * that want the same files meet in one log.
 */
public final class ObjectSwaps {
  private static final int MAX_ATTEMPTS = 10;

  private final Location target;
  private final String name;
  private final Map<Location, AppendLog> logs = new LinkedHashMap<>();

  /** Takes the output, and what the user calls it. */
  ObjectSwaps(Location target, String name) {
    this.target = target;
    this.name = name;
  }

  /** The nearest folder, from this one upwards, that is not named for a key. */
  public static Location datasetOf(Location folder) {
    Location dataset = folder.normalize();
    while (Names.isPartitionFolder(dataset.name())) {
      dataset = requireNonNull(dataset.parent());
    }
    return dataset;
  }

  /** Refuses an output whose log {@link #finish} would have work in, and writes nothing. */
  public static void rehearse(String name) {
    try {
      AppendLog.of(datasetOf(Location.of(name)), name).requireFinished();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + name, e);
    }
  }

  /** Ends whatever another run has begun in the log of a folder. */
  public void finish(Location folder) {
    try {
      logOf(folder).open();
    } catch (IOException e) {
      throw cannotWrite(e);
    }
  }

  /**
   * Ends a replacement of a partition folder, whose entry lies in the log of the dataset above it.
   */
  void finishAbove(Location folder) throws IOException {
    Location dataset = datasetOf(folder);
    try {
      if (!dataset.equals(folder)) {
        logOf(dataset).open();
      }
    } catch (ObjectStore.RefusedException e) {
      // A user may be allowed to write one partition, and not to list the folder above it.
      if (!e.isDenied() || logOf(dataset).hasEntries()) {
        throw e;
      }
    }
  }

  AppendLog logOf(Location folder) throws IOException {
    AppendLog log = logs.get(folder);
    if (log == null) {
      log = AppendLog.of(folder, name);
      logs.put(folder, log);
    }
    return log;
  }

  /** The old files that were not deleted, since that could have lost rows. */
  public List<Location> kept() {
    return logs.values().stream().flatMap(log -> log.kept().stream()).toList();
  }

  /** As {@link Staging#commitSwaps}. */
  Map<FolderChange, RuntimeException> commit(List<FolderChange> changes) {
    Map<Location, List<FolderChange>> byDataset = new LinkedHashMap<>();
    for (FolderChange change : changes) {
      byDataset.computeIfAbsent(datasetOf(change.folder()), first -> new ArrayList<>()).add(change);
    }
    Map<FolderChange, RuntimeException> reasons = new LinkedHashMap<>();
    try {
      for (Map.Entry<Location, List<FolderChange>> batch : byDataset.entrySet()) {
        commit(batch.getKey(), batch.getValue(), reasons);
      }
    } catch (IOException e) {
      throw cannotWrite(e);
    }
    return reasons;
  }

  /** Removes the changes whose files are no longer as they were read, and makes the others. */
  private void commit(
      Location dataset, List<FolderChange> left, Map<FolderChange, RuntimeException> reasons)
      throws IOException {
    AppendLog log = logOf(dataset);
    requireRightToDelete(left);
    log.open();
    dropChanged(dataset, left, reasons);
    for (int attempt = 0; attempt < MAX_ATTEMPTS && !left.isEmpty(); attempt++) {
      AppendLog.Outcome outcome =
          log.replace(removals(dataset, left), additions(dataset, left), Map.of(), true);
      if (outcome == AppendLog.Outcome.MADE) {
        return;
      }
      dropChanged(dataset, left, reasons);
      if (outcome == AppendLog.Outcome.UNDONE) {
        break;
      }
    }
    left.forEach(change -> reasons.put(change, disturbed(nameOf(change.folder()))));
  }

  private void dropChanged(
      Location dataset, List<FolderChange> changes, Map<FolderChange, RuntimeException> reasons)
      throws IOException {
    ListedObjects now = ListedObjects.around(dataset, List.of(), removals(dataset, changes));
    for (Iterator<FolderChange> each = changes.iterator(); each.hasNext(); ) {
      FolderChange change = each.next();
      for (InputFile file : change.old()) {
        if (!now.hasUnchanged(removal(dataset, file))) {
          reasons.put(
              change,
              new BadFileException(
                  BadFileException.Kind.FILE_CHANGED,
                  file.name(),
                  file.name()
                      + " changed during the run, so its folder was left as it was; run again"));
          each.remove();
          break;
        }
      }
    }
  }

  /**
   * Replaces the files of the output. Its dataset's log must have been {@linkplain #finish
   * finished} before they were listed.
   *
   * @param markers the text of small files that describe the output, by their paths below it
   * @param forgets whether the output's record of loaded files goes too
   * @param isAsListed is asked, after another run's change, whether that has left the output alone
   */
  public void overwrite(
      FolderChange change,
      Map<String, String> markers,
      boolean forgets,
      BooleanSupplier isAsListed) {
    Location dataset = datasetOf(target);
    Map<String, String> written = new LinkedHashMap<>();
    markers.forEach((path, text) -> written.put(target.resolve(path).below(dataset), text));
    List<Journal.Removal> old =
        removals(dataset, List.of(change)).stream()
            .filter(file -> !written.containsKey(file.path()))
            .toList();
    Map<String, String> added = additions(dataset, List.of(change));
    AppendLog.Outcome outcome;
    try {
      requireRightToDelete(List.of(change));
      int attempts = 0;
      do {
        outcome = logOf(dataset).replace(old, added, written, !(forgets && dataset.equals(target)));
      } while (outcome == AppendLog.Outcome.OVERTAKEN
          && ++attempts < MAX_ATTEMPTS
          && isAsListed.getAsBoolean());
    } catch (IOException e) {
      throw cannotWrite(e);
    }
    if (outcome != AppendLog.Outcome.MADE) {
      throw disturbed(name);
    }
  }

  /**
   * Tests the right to delete on an unused name in each folder, since without it old files would
   * stay.
   */
  private void requireRightToDelete(List<FolderChange> changes) throws IOException {
    Requests.all(
        target.io(),
        changes.stream()
            .flatMap(change -> change.old().stream())
            .map(file -> file.path().resolveSibling(".divvy-probe"))
            .distinct()
            .toList(),
        probe -> {
          probe.io().delete(probe);
          return true;
        });
  }

  private static List<Journal.Removal> removals(Location dataset, List<FolderChange> changes) {
    return changes.stream()
        .flatMap(change -> change.old().stream())
        .map(file -> removal(dataset, file))
        .toList();
  }

  private static Journal.Removal removal(Location dataset, InputFile file) {
    return new Journal.Removal(
        file.path().normalize().below(dataset), file.size(), file.modified());
  }

  private static Map<String, String> additions(Location dataset, List<FolderChange> changes) {
    Map<String, String> ids = new LinkedHashMap<>();
    for (FolderChange change : changes) {
      Location folder = change.folder().normalize();
      change.idsByPath().forEach((path, id) -> ids.put(folder.resolve(path).below(dataset), id));
    }
    return ids;
  }

  private String nameOf(Location folder) {
    return Listing.join(name, folder.normalize().below(target));
  }

  private static BadFileException disturbed(String folder) {
    return new BadFileException(
        BadFileException.Kind.FILE_CHANGED,
        folder,
        "another writer changed the dataset during the run, so "
            + folder
            + " was left as it was; run again");
  }

  private UncheckedIOException cannotWrite(IOException cause) {
    return new UncheckedIOException("cannot write " + name, cause);
  }
}
