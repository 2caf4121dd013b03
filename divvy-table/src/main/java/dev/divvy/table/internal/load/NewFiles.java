package dev.divvy.table.internal.load;

import static java.util.Objects.requireNonNull;

import dev.divvy.Divvy;
import dev.divvy.error.BadFileException;
import dev.divvy.error.BadInputException;
import dev.divvy.internal.bridge.Internals;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.NoFilesException;
import dev.divvy.internal.io.OpenFiles;
import dev.divvy.internal.text.Amounts;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.scan.Lineage;
import dev.divvy.table.internal.spi.AppendSpec;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.LoadRecord;
import dev.divvy.table.internal.spi.Loaded;
import dev.divvy.table.internal.spi.TableFormat;
import dev.divvy.table.internal.spi.TableSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the files that one append loads. */
public final class NewFiles {
  private final Divvy divvy;
  private final Lineage.@Nullable Input input;
  private final Listing listing;
  private final Arrivals arrivals;
  private final List<InputFile> unchanged;

  /** The listed files that the record does not know, by their names. */
  private final Map<String, InputFile> unknown = new HashMap<>();

  private final LeftOut leftOut;

  /** The files that were left out only because most of the others have another format. */
  private final List<String> outvoted = new ArrayList<>();

  private boolean hasScreened;

  /** Null if the unknown files hold no data. */
  private @Nullable TableSource data;

  private final List<Arrivals.Load> loads = new ArrayList<>();

  /**
   * Lists an input, and reads the files of it that the record does not know.
   *
   * @param input of a {@link TableFormat.Listed} format, or null if the rows come from no files
   */
  public NewFiles(Divvy divvy, Lineage.@Nullable Input input, LoadRecord record, AppendSpec spec) {
    this.divvy = divvy;
    this.input = input;
    this.leftOut = new LeftOut(input != null && input.options().rejects() != null);
    this.listing = list(input, input == null ? List.of() : input.names());
    boolean needsRecord = !listing.files().isEmpty() || spec.batchId() != null;
    this.arrivals =
        new Arrivals(listing.files(), needsRecord ? record : new LoadRecord(List.of()), spec);
    this.unchanged = arrivals.unchanged();
    if (input != null && !arrivals.hasSeenBatch()) {
      // An empty file may have only just been made, and has nothing to load in any case.
      arrivals.unknown().stream()
          .filter(file -> file.size() != 0)
          .forEach(file -> unknown.put(file.name(), file));
      examine(input, unknown.keySet());
    }
  }

  /** A glob that matches nothing today stands for no files. */
  private static Listing list(Lineage.@Nullable Input input, List<String> names) {
    try {
      if (input != null && !names.isEmpty()) {
        return ((TableFormat.Listed) input.format()).list(names, input.options());
      }
    } catch (NoFilesException e) {
      if (names.size() > 1) {
        List<String> matching =
            names.stream().filter(name -> !list(input, List.of(name)).files().isEmpty()).toList();
        if (matching.size() == names.size()) {
          throw e;
        }
        return list(input, matching);
      }
    }
    return new Listing(List.of(), List.of());
  }

  /** Finds the data among the unknown files of some names, and what is new of it. */
  private void examine(Lineage.Input from, Collection<String> names) {
    Set<InputFile> wanted =
        names.stream().map(unknown::get).collect(Collectors.toCollection(HashSet::new));
    TableSource found = dataAmong(wanted, from);
    if (found != null) {
      data = found;
      List<DataFile> files =
          found.files().stream().filter(each -> wanted.contains(each.file())).toList();
      OpenFiles.among(files.stream().map(DataFile::file).filter(file -> !file.isStream()).toList())
          .forEach(leftOut::addOpen);
      loads.addAll(
          arrivals.examine(
              files.stream().filter(each -> !leftOut.has(each.file().name())).toList(),
              !found.suffix().format().traits().storesTypes(),
              Internals.runner(divvy),
              leftOut::add));
    }
  }

  /** Returns null if there is none. It removes the files that do not go with the others. */
  private @Nullable TableSource dataAmong(Set<InputFile> wanted, Lineage.Input from) {
    // A file that was loaded shows what the data is, and so which of the others only describe it.
    InputFile model = unchanged.isEmpty() ? null : unchanged.get(unchanged.size() - 1);
    List<InputFile> candidates = new ArrayList<>();
    Set<InputFile> seen = new HashSet<>();
    for (InputFile file : wanted.isEmpty() ? List.<InputFile>of() : listing.files()) {
      if ((wanted.contains(file) || file.equals(model)) && seen.add(file)) {
        candidates.add(file);
      }
    }
    while (!wanted.isEmpty()) {
      try {
        return ((TableFormat.Listed) from.format())
            .open(listing.withFiles(List.copyOf(candidates)), from.names(), from.options());
      } catch (NoFilesException e) {
        return null;
      } catch (BadFileException e) {
        if (!candidates.removeIf(file -> file.name().equals(e.path()))) {
          throw e;
        } else if (wanted.remove(unknown.get(e.path()))) {
          leftOut.add(e);
          outvoted.add(e.path());
        }
      }
    }
    return null;
  }

  private Stream<Arrivals.Load> loads() {
    return loads.stream().filter(load -> !leftOut.has(load.file().name()));
  }

  /** The files that have new rows, or null if none has. */
  public @Nullable TableSource source() {
    List<DataFile> files = loads().flatMap(load -> Stream.ofNullable(load.rows())).toList();
    return data == null || files.isEmpty() ? null : data.with(files);
  }

  /**
   * Leaves the file of a fault for a later run, and those of the faults that it has suppressed; or
   * throws it.
   */
  public void leaveOut(BadFileException first) {
    if (!unknown.containsKey(first.path())) {
      throw first;
    }
    leftOut.add(first);
    for (Throwable other : first.getSuppressed()) {
      if (other instanceof BadFileException fault
          && unknown.containsKey(fault.path())
          && !leftOut.has(fault.path())) {
        leftOut.add(fault);
      }
    }
    TableSource rest = source();
    // Where two are damaged, many may be, and each would cost another write of all the others.
    if (rest != null && !hasScreened && leftOut.failures().size() > 1) {
      hasScreened = true;
      leaveOutUnreadable(rest);
    }
    if (source() == null && !outvoted.isEmpty()) {
      List<String> names = List.copyOf(outvoted);
      outvoted.clear();
      names.forEach(leftOut::remove);
      examine(requireNonNull(input), names);
    }
  }

  /** Halves some files until each one that cannot be read is alone. */
  private void leaveOutUnreadable(TableSource source) {
    List<DataFile> files = source.files();
    try {
      Lineage.read(divvy, requireNonNull(input).with(source)).relation().partitioned().count();
    } catch (BadInputException e) {
      if (files.size() > 1) {
        leaveOutUnreadable(source.with(files.subList(0, files.size() / 2)));
        leaveOutUnreadable(source.with(files.subList(files.size() / 2, files.size())));
      } else if (e instanceof BadFileException fault) {
        leftOut.add(fault);
      }
    }
  }

  /** Whether the dataset has the batch already, so that no file was looked at. */
  public boolean hasSeenBatch() {
    return arrivals.hasSeenBatch();
  }

  /** What the record gains by the files that have not been left out. */
  public List<Loaded> entries() {
    return loads().flatMap(load -> load.entries().stream()).toList();
  }

  /** What to report, if files have been replaced since they were loaded, as by mending a line. */
  public Optional<Finding> loadedAgain() {
    List<Arrivals.Load> again = loads().filter(arrivals::isLoadedAgain).toList();
    return again.stream()
        .findFirst()
        .map(
            first ->
                new Finding(
                    Finding.Kind.LOADED_AGAIN,
                    first.file().name()
                        + (again.size() == 1
                            ? ""
                            : " and " + Amounts.count(again.size() - 1, "other file"))
                        + " had other content at an earlier load, and counted as new; any row that was in both versions is now there twice"));
  }

  /** How many of the listed files have no new rows. */
  public long loadedBefore() {
    return unchanged.size() + loads().filter(load -> load.rows() == null).count();
  }

  public LeftOut leftOut() {
    return leftOut;
  }

  /** The listed files that hold no data. */
  public List<String> passedOver() {
    return data != null ? data.passedOver() : listing.hidden();
  }
}
