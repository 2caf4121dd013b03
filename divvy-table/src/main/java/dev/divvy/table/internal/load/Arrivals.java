package dev.divvy.table.internal.load;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.plan.Runner;
import dev.divvy.table.internal.spi.AppendSpec;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.LoadRecord;
import dev.divvy.table.internal.spi.Loaded;
import dev.divvy.table.option.Append;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The listed files of an append, beside what the dataset's record says of them. It streams the
 * record once, and keeps only the entries that concern these files.
 */
public final class Arrivals {
  /**
   * What an append has to do about one file.
   *
   * @param rows the file, or the part of it that is new; null if its rows have been loaded
   * @param entries what the record gains by it
   */
  public record Load(InputFile file, @Nullable DataFile rows, List<Loaded> entries) {}

  /** One listed file. */
  private static final class Arrival {
    final InputFile file;
    final String path;

    /** Whether it has the size and the time of an entry at its path. */
    boolean isUnchanged;

    /** The other entries at its path. */
    List<Loaded> history = List.of();

    Arrival(InputFile file, String path) {
      this.file = file;
      this.path = path;
    }

    @Nullable Loaded latest() {
      return history.stream().max(Comparator.comparingLong(Loaded::seen)).orElse(null);
    }
  }

  private final Map<String, Arrival> byPath = new LinkedHashMap<>();
  private final Map<Location, Location> realFolders = new HashMap<>();

  /**
   * For the name, size and time of each listed file, the entries that it may have been moved from.
   */
  private final Map<String, Map<String, Loaded>> origins = new HashMap<>();

  private final List<InputFile> pipes = new ArrayList<>();
  private final AppendSpec spec;
  private boolean hasSeenBatch;

  /** Reads no listed file. */
  public Arrivals(List<InputFile> listed, LoadRecord record, AppendSpec spec) {
    this.spec = spec;
    for (InputFile file : listed) {
      if (file.isStream()) {
        pipes.add(file);
      } else {
        String path = pathOf(file.path());
        byPath.putIfAbsent(path, new Arrival(file, path));
        origins.put(traitsOf(path, file.size(), file.modified()), Map.of());
      }
    }
    record.forEach(this::take);
  }

  /** A folder may be named through a link today and without it tomorrow. */
  private String pathOf(Location file) {
    return Listing.join(
        realFolders.computeIfAbsent(requireNonNull(file.parent()), Location::real).toString(),
        file.name());
  }

  /** What a move keeps of a file. */
  private static String traitsOf(String path, long size, long modified) {
    return size + "/" + modified + path.substring(path.lastIndexOf('/'));
  }

  private void take(Loaded entry) {
    if (entry.kind() == Loaded.Kind.BATCH) {
      hasSeenBatch |= entry.name().equals(spec.batchId());
      return;
    }
    Arrival there = byPath.get(entry.name());
    if (there == null) {
      origins.computeIfPresent(
          traitsOf(entry.name(), entry.size(), entry.modified()),
          (traits, known) -> {
            Map<String, Loaded> all = known.isEmpty() ? new LinkedHashMap<>() : known;
            all.put(entry.name(), entry);
            return all;
          });
    } else if (spec.files() == Append.NEW
        && entry.size() == there.file.size()
        && entry.modified() == there.file.modified()) {
      there.isUnchanged = true;
    } else if (!there.isUnchanged) {
      there.history = there.history.isEmpty() ? new ArrayList<>() : there.history;
      there.history.add(entry);
    }
  }

  /** Whether the dataset has the batch already. */
  public boolean hasSeenBatch() {
    return hasSeenBatch;
  }

  /** The files that are as they were when they were loaded. */
  public List<InputFile> unchanged() {
    return byPath.values().stream()
        .filter(each -> each.isUnchanged)
        .map(each -> each.file)
        .toList();
  }

  /** The others, and the pipes, each once. */
  public Set<InputFile> unknown() {
    Set<InputFile> unknown = new HashSet<>(pipes);
    byPath.values().stream()
        .filter(each -> !each.isUnchanged)
        .forEach(each -> unknown.add(each.file));
    return unknown;
  }

  /**
   * Reads some of the {@link #unknown} files, to tell which are new, and which were only touched or
   * moved.
   *
   * @param mayGrow whether their format lets a file be read from the middle
   */
  public List<Load> examine(List<DataFile> files, boolean mayGrow, Runner runner) {
    List<Checksums.Range> ranges = new ArrayList<>();
    for (DataFile data : files) {
      InputFile file = data.file();
      Loaded shorter = file.isStream() || !mayGrow ? null : arrivalOf(file).latest();
      ranges.add(new Checksums.Range(file, 0, file.size()));
      ranges.add(
          new Checksums.Range(
              file, 0, shorter != null && shorter.size() < file.size() ? shorter.size() : 0));
    }
    long[] checksums = Checksums.of(ranges, runner);
    List<Load> loads = new ArrayList<>();
    for (DataFile data : files) {
      int whole = 2 * loads.size();
      loads.add(
          data.file().isStream()
              ? new Load(data.file(), data, List.of())
              : judge(data, checksums[whole], ranges.get(whole + 1).to(), checksums[whole + 1]));
    }
    return loads;
  }

  private Arrival arrivalOf(InputFile file) {
    return requireNonNull(byPath.get(pathOf(file.path())));
  }

  /**
   * Takes the checksum of the file, and that of as many bytes as it had when it was last loaded.
   */
  private Load judge(DataFile data, long checksum, long oldSize, long oldChecksum) {
    InputFile file = data.file();
    Arrival arrival = arrivalOf(file);
    Loaded latest = arrival.latest();
    long now = Math.max(System.currentTimeMillis(), latest == null ? 0 : latest.seen() + 1);
    Loaded entry =
        new Loaded(Loaded.Kind.FILE, arrival.path, file.size(), file.modified(), checksum, now);
    if (spec.files() == Append.ALL) {
      return new Load(file, data, List.of(entry));
    } else if (arrival.history.stream()
        .anyMatch(old -> old.size() == file.size() && old.checksum() == checksum)) {
      return new Load(file, null, List.of(entry));
    } else if (latest != null && oldSize > 0 && latest.checksum() == oldChecksum) {
      return new Load(file, data.after(oldSize), List.of(entry));
    }
    Loaded origin = takeOrigin(entry);
    return origin == null
        ? new Load(file, data, List.of(entry))
        : new Load(file, null, List.of(entry, origin.moved()));
  }

  /**
   * The entry that a file was moved from. A file moves to only one place, and any other is a copy.
   */
  private @Nullable Loaded takeOrigin(Loaded found) {
    Iterator<Loaded> alike =
        origins
            .getOrDefault(traitsOf(found.name(), found.size(), found.modified()), Map.of())
            .values()
            .iterator();
    while (alike.hasNext()) {
      Loaded old = alike.next();
      if (old.kind() == Loaded.Kind.FILE
          && old.checksum() == found.checksum()
          && isVacated(old.name())) {
        alike.remove();
        return old;
      }
    }
    return null;
  }

  /** A folder that has moved may have left a link behind. */
  private boolean isVacated(String path) {
    Location old = Location.of(path);
    return !old.exists() || !pathOf(old).equals(path);
  }
}
