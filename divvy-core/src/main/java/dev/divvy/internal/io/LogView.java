package dev.divvy.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lets one listing in an object store obey the {@link AppendLog}s that it meets, so that it has the
 * old files of a replacement or the new ones, and never both. Each log is read before the files are
 * listed, and again afterwards. If a replacement has moved on between the two, they are listed
 * anew.
 */
final class LogView {
  private final Map<Location, AppendLog> logs = new HashMap<>();

  /** The newest entry of each dataset's log, as it was before its files were listed. */
  private final Map<Location, AppendEntry> entries = new LinkedHashMap<>();

  /** Reads a log before its folder is listed. Returns false if it is known already. */
  boolean watch(Location folder) throws IOException {
    Location dataset = folder.normalize();
    if (entries.containsKey(dataset)) {
      return false;
    }
    entries.put(dataset, newestOf(dataset));
    return true;
  }

  /** Takes a folder that may have a log by the end, and that may have been listed already. */
  void notice(Location folder) {
    entries.putIfAbsent(folder.normalize(), AppendEntry.NONE);
  }

  private AppendEntry newestOf(Location dataset) throws IOException {
    if (!logs.containsKey(dataset)) {
      logs.put(dataset, AppendLog.of(dataset, dataset.toString()));
    }
    return read(logs.get(dataset));
  }

  /** A user may be allowed to read one partition, and not the folder above it. */
  private static AppendEntry read(AppendLog log) throws IOException {
    try {
      return log.read();
    } catch (ObjectStore.RefusedException e) {
      if (!e.isDenied() || log.hasEntries()) {
        throw e;
      }
      return AppendEntry.NONE;
    }
  }

  /** Whether what has been listed can be trusted. If not, it is ready for another attempt. */
  boolean hasHeld() throws IOException {
    Map<Location, AppendEntry> now = new HashMap<>();
    boolean hasHeld = true;
    for (Map.Entry<Location, AppendEntry> before : entries.entrySet()) {
      AppendEntry newest = newestOf(before.getKey());
      now.put(before.getKey(), newest);
      hasHeld &= newest.history().replaced() <= before.getValue().number();
    }
    for (Map.Entry<Location, AppendEntry> before : entries.entrySet()) {
      if (!hasHeld || before.getValue().number() == 0) {
        before.setValue(requireNonNull(now.get(before.getKey())));
      }
    }
    return hasHeld;
  }

  /** The listing without the files that do not count yet, or no longer. */
  Listing applyTo(Listing listing) {
    Set<Location> early = new HashSet<>();
    Map<Location, Journal.Removal> late = new HashMap<>();
    List<Location> folders = new ArrayList<>();
    Map<Location, String> markers = new HashMap<>();
    entries.forEach(
        (dataset, entry) -> {
          entry.dropped().keySet().forEach(path -> early.add(dataset.resolve(path)));
          if (entry.isTentative()) {
            entry.added().keySet().forEach(path -> early.add(dataset.resolve(path)));
          } else if (!entry.removed().isEmpty()) {
            entry.removed().forEach(old -> late.put(dataset.resolve(old.path()), old));
            entry.written().forEach((path, text) -> markers.put(dataset.resolve(path), text));
          }
          if (entry.isUnfinished() || !entry.dropped().isEmpty()) {
            folders.add(dataset);
          }
        });
    if (folders.isEmpty()) {
      return listing;
    }
    List<InputFile> files = new ArrayList<>();
    for (InputFile file : listing.files()) {
      Location path = file.path().normalize();
      Journal.Removal old = late.get(path);
      if (!early.contains(path)
          && (old == null || old.size() != file.size() || old.modified() != file.modified())) {
        files.add(file);
      }
    }
    return new Listing(
        listing.roots(), files, listing.hidden(), new Listing.Unfinished(folders, markers));
  }
}
