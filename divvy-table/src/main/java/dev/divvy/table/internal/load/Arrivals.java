package dev.divvy.table.internal.load;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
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
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The listed files of an append, beside what the dataset's record says of them. It streams the
 * record once, and keeps only the entries that concern these files.
 */
final class Arrivals {
  /**
   * What an append has to do about one file.
   *
   * @param rows the file, or the part of it that is new; null if its rows have been loaded
   * @param entries what the record gains by it
   */
  record Load(InputFile file, @Nullable DataFile rows, List<Loaded> entries) {}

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

    /**
     * The entries that it may have grown from, the longer first: the longest that is shorter than
     * the file, and the latest. They differ after the file has been replaced.
     */
    List<Loaded> starts() {
      return Stream.of(
              history.stream().filter(this::isShorter).max(Comparator.comparingLong(Loaded::size)),
              history.stream().max(Comparator.comparingLong(Loaded::seen)).filter(this::isShorter))
          .flatMap(Optional::stream)
          .toList();
    }

    private boolean isShorter(Loaded entry) {
      return entry.size() < file.size();
    }
  }

  private final Map<String, Arrival> byPath = new LinkedHashMap<>();
  private final Map<Location, String> realFolders = new HashMap<>();

  /**
   * For the name, size and time of each listed file, the entries that it may have been moved from.
   */
  private final Map<String, Map<String, Loaded>> origins = new HashMap<>();

  /** Those that two listed files have, as when one is moved while the folder is listed. */
  private final Set<String> listedTwice = new HashSet<>();

  private final List<InputFile> pipes = new ArrayList<>();
  private final Set<InputFile> replaced = new HashSet<>();
  private final AppendSpec spec;
  private boolean hasSeenBatch;

  /** Reads no listed file. */
  Arrivals(List<InputFile> listed, LoadRecord record, AppendSpec spec) {
    this.spec = spec;
    for (InputFile file : listed) {
      if (file.isStream()) {
        pipes.add(file);
      } else {
        String path = pathOf(file.path());
        String traits = traitsOf(path, file.size(), file.modified());
        if (byPath.putIfAbsent(path, new Arrival(file, path)) == null
            && origins.put(traits, Map.of()) != null) {
          listedTwice.add(traits);
        }
      }
    }
    record.forEach(this::take);
  }

  /** A folder may be named through a link today and without it tomorrow, and S3 has two schemes. */
  private String pathOf(Location file) {
    String folder =
        realFolders.computeIfAbsent(
            requireNonNull(file.parent()),
            named -> named.real().toString().replaceFirst("^s3a://", "s3://"));
    return Listing.join(folder, file.name());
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
    String traits = traitsOf(entry.name(), entry.size(), entry.modified());
    if (there == null || listedTwice.contains(traits)) {
      origins.computeIfPresent(
          traits,
          (same, known) -> {
            Map<String, Loaded> all = known.isEmpty() ? new LinkedHashMap<>() : known;
            all.put(entry.name(), entry);
            return all;
          });
    }
    if (there == null) {
      return;
    } else if (spec.files() == Append.NEW
        && entry.size() == there.file.size()
        && entry.modified() == there.file.modified()) {
      there.isUnchanged = true;
    } else if (!there.isUnchanged) {
      there.history = there.history.isEmpty() ? new ArrayList<>() : there.history;
      there.history.add(entry);
    }
  }

  /** Whether a load takes all rows of a file that was loaded before, when it had other content. */
  boolean isLoadedAgain(Load load) {
    return replaced.contains(load.file());
  }

  /** Whether the dataset has the batch already. */
  boolean hasSeenBatch() {
    return hasSeenBatch;
  }

  /** The files that are as they were when they were loaded. */
  List<InputFile> unchanged() {
    return byPath.values().stream()
        .filter(each -> each.isUnchanged)
        .map(each -> each.file)
        .toList();
  }

  /** The others, and the pipes, each once. */
  Set<InputFile> unknown() {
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
   * @param unreadable is told of each file that has changed or may not be read, and so is left out
   */
  List<Load> examine(
      List<DataFile> files, boolean mayGrow, Runner runner, Consumer<BadFileException> unreadable) {
    List<Checksums.Prefix> wanted = new ArrayList<>();
    for (DataFile data : files) {
      InputFile file = data.file();
      if (!file.isStream()) {
        wanted.add(new Checksums.Prefix(file, file.size()));
        startsOf(file, mayGrow).forEach(old -> wanted.add(new Checksums.Prefix(file, old.size())));
      }
    }
    Checksums checksums = new Checksums(wanted, runner);
    List<Load> loads = new ArrayList<>();
    for (DataFile data : files) {
      try {
        loads.add(
            data.file().isStream()
                ? new Load(data.file(), data, List.of())
                : judge(data, mayGrow, checksums));
      } catch (BadFileException e) {
        unreadable.accept(e);
      }
    }
    return loads;
  }

  private List<Loaded> startsOf(InputFile file, boolean mayGrow) {
    return mayGrow ? arrivalOf(file).starts() : List.of();
  }

  private Arrival arrivalOf(InputFile file) {
    return requireNonNull(byPath.get(pathOf(file.path())));
  }

  private Load judge(DataFile data, boolean mayGrow, Checksums checksums) {
    InputFile file = data.file();
    Arrival arrival = arrivalOf(file);
    long checksum = checksums.of(new Checksums.Prefix(file, file.size()));
    long now =
        arrival.history.stream()
            .mapToLong(old -> old.seen() + 1)
            .reduce(System.currentTimeMillis(), Math::max);
    Loaded entry =
        new Loaded(Loaded.Kind.FILE, arrival.path, file.size(), file.modified(), checksum, now);
    if (spec.files() == Append.ALL) {
      return new Load(file, data, List.of(entry));
    } else if (arrival.history.stream()
        .anyMatch(old -> old.size() == file.size() && old.checksum() == checksum)) {
      return new Load(file, null, List.of(entry));
    }
    for (Loaded old : startsOf(file, mayGrow)) {
      if (old.checksum() == checksums.of(new Checksums.Prefix(file, old.size()))) {
        return new Load(file, data.after(old.size()), List.of(entry));
      }
    }
    Loaded origin = takeOrigin(entry);
    if (origin == null && !arrival.history.isEmpty()) {
      replaced.add(file);
    }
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
