package dev.divvy.table.internal.directory;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.FolderChange;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Listing;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.ObjectSwaps;
import dev.divvy.internal.io.Staging;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Suffix;
import dev.divvy.table.internal.spi.Transaction;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replaces files where they lie. Each change is a swap inside one folder. */
final class DirectoryReplacement implements Transaction {
  private final SummaryFiles summaries;
  private final Map<FolderChange, List<DataFile>> pending = new LinkedHashMap<>();

  /** Null in a dry run. */
  private final @Nullable Staging staging;

  private final String prefix = NewFile.uniquePrefix();

  private int named;

  /** Takes the lock. */
  DirectoryReplacement(String name, boolean dryRun) {
    if (dryRun) {
      Staging.rehearse(name);
    }
    this.staging = dryRun ? null : Staging.open(name);
    this.summaries = new SummaryFiles(Location.of(name), staging);
  }

  @Override
  public @Nullable StagingArea outputs() {
    return staging == null ? null : staging.area();
  }

  /** Ends what other runs have begun among some listed files, and says whether there was any. */
  boolean finishOthers(Listing listing) {
    ObjectSwaps swaps = staging == null ? null : staging.objectSwaps().orElse(null);
    if (swaps == null) {
      return false;
    }
    listing.unfinished().folders().forEach(swaps::finish);
    return !listing.unfinished().folders().isEmpty();
  }

  /** The folders in which finishing another run has left old files beside their new ones. */
  Set<Location> foldersInDoubt() {
    return KeptFiles.of(staging).stream().map(Location::parent).collect(Collectors.toSet());
  }

  /** Only an upload needs its name from the start. */
  @Override
  public @Nullable Location locationOf(Placement place, int index, List<DataFile> removed) {
    if (staging == null || staging.objectSwaps().isEmpty()) {
      return null;
    }
    String name = nextName(Suffix.of(place.name()).orElseThrow());
    Location file = removed.get(0).file().path().normalize().resolveSibling(name);
    return staging.reserve(file.below(staging.target()));
  }

  private String nextName(Suffix suffix) {
    return prefix + "-" + Names.number(named++) + suffix;
  }

  @Override
  public boolean replacesData() {
    return true;
  }

  @Override
  public List<String> add(Change change) {
    InputFile first = change.removed().get(0).file();
    Map<String, NewFile> byName = new LinkedHashMap<>();
    Location folder = requireNonNull(first.path().parent());
    for (NewFile file : change.files()) {
      byName.put(
          file.uploadedTo(outputs(), folder.normalize()).orElseGet(() -> nextName(change.suffix())),
          file);
    }
    List<InputFile> old = new ArrayList<>();
    change.removed().forEach(data -> old.add(data.file()));
    if (folder.io().isAtomic()) {
      // Hadoop keeps a checksum beside each file.
      for (DataFile data : change.removed()) {
        data.file().sibling("." + data.file().fileName() + ".crc").ifPresent(old::add);
      }
    }
    pending.put(
        new FolderChange(folder, old, staging == null ? Map.of() : NewFile.stagedIds(byName)),
        change.removed());
    String above = first.name().substring(0, first.name().lastIndexOf('/') + 1);
    return byName.keySet().stream().map(file -> above + file).toList();
  }

  @Override
  public List<Skipped> flush() {
    List<Skipped> skipped = new ArrayList<>();
    List<FolderChange> ready = new ArrayList<>();
    pending.forEach(
        (change, files) -> {
          try {
            summaries.removeFor(change.folder());
            ready.add(change);
          } catch (UncheckedIOException e) {
            skipped.add(new Skipped(files, e));
          }
        });
    if (staging != null && !ready.isEmpty()) {
      staging
          .commitSwaps(ready)
          .forEach(
              (change, cause) ->
                  skipped.add(new Skipped(requireNonNull(pending.get(change)), cause)));
    }
    rollBack(); // Only the files of the skipped changes are left.
    return skipped;
  }

  @Override
  public void rollBack() {
    pending.clear();
    if (staging != null) {
      staging.discardStaged();
    }
  }

  @Override
  public List<Skipped> commit() {
    return flush();
  }

  @Override
  public List<Finding> findings() {
    return Stream.concat(summaries.finding().stream(), KeptFiles.findings(staging)).toList();
  }

  @Override
  public void close() {
    if (staging != null) {
      staging.close();
    }
  }
}
