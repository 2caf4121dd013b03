package dev.divvy.table.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Replacement;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.Transaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Adds and removes files in one commit, and takes no lock. New files are written in their places,
 * where no reader looks until the log lists them. No old file is deleted.
 */
final class SnapshotTransaction implements Transaction {
  private static final int MAX_COMMIT_ATTEMPTS = 25;

  private final SnapshotDataset dataset;
  private final StagingArea area;

  /** What the names of this run's files start with, and no others'. */
  private final String prefix = NewFile.uniquePrefix() + "-";

  /** How many files have been begun in each folder. */
  private final Map<Location, Integer> begun = new HashMap<>();

  private final List<Replacement> unsettled = new ArrayList<>();
  private final List<Replacement> ready = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();

  /** Those that the log may list by now. */
  private List<Replacement> listed = List.of();

  private int named;

  /** Whether a task may have run twice, and so have begun more files than were counted. */
  private boolean mayHaveRetried;

  SnapshotTransaction(SnapshotDataset dataset) {
    this.dataset = dataset;
    this.area = new StagingArea(dataset.root, dataset.table, StagingArea.Mode.UNLISTED);
  }

  @Override
  public @Nullable StagingArea outputs() {
    return dataset.dryRun ? null : area;
  }

  @Override
  public Location locationOf(Placement place, int index) {
    String name = prefix + Names.number(named++) + ".parquet";
    Location folder = dataset.folderFor(place.partition(), name);
    begun.merge(folder, 1, Integer::sum);
    return folder.resolve(name);
  }

  @Override
  public boolean replacesData() {
    return true;
  }

  @Override
  public boolean needsStatistics() {
    return true;
  }

  @Override
  public boolean keepsSchema(PartitionSpec partitioning) {
    return true;
  }

  @Override
  public List<String> add(Change change) {
    List<Location> places = new ArrayList<>();
    List<Added> added = new ArrayList<>();
    change
        .added()
        .forEach(
            (place, files) -> {
              for (NewFile file : files) {
                Location location =
                    dataset.dryRun
                        ? locationOf(place, 0)
                        : area.locate(requireNonNull(file.stagedId()));
                places.add(location);
                if (!dataset.dryRun) {
                  added.add(
                      new Added(
                          location,
                          place.partition(),
                          file.rows(),
                          file.bytes().orElseThrow(),
                          requireNonNull(file.stats())));
                }
              }
            });
    unsettled.add(new Replacement(change.removed(), added, change.hasDefaultOrder()));
    return places.stream()
        .map(place -> Snapshots.fileOf(dataset.table, dataset.root, place, 0).name())
        .toList();
  }

  @Override
  public OptionalLong prepare(FormatWriter writer, Job job) {
    mayHaveRetried |= !job.runsHere();
    return OptionalLong.of(0);
  }

  /** Makes the new files durable, and as private as the old ones. */
  @Override
  public List<Skipped> flush() {
    List<Skipped> skipped = new ArrayList<>();
    for (Replacement change : unsettled) {
      try {
        TableFiles.settle(
            change.added().stream().map(Added::location).toList(),
            change.removed().stream()
                .map(DataFile::file)
                .filter(old -> old.path().root().equals(dataset.root.root()))
                .toList());
        ready.add(change);
      } catch (IOException e) {
        skipped.add(
            new Skipped(
                change.removed(), new UncheckedIOException("cannot write " + dataset.table, e)));
      } catch (BadInputException e) {
        skipped.add(new Skipped(change.removed(), e));
      }
    }
    unsettled.clear();
    return skipped;
  }

  /** The files stay until the end, since a table needs room for all old and new ones anyway. */
  @Override
  public void rollBack() {
    unsettled.clear();
  }

  /**
   * If another writer was first, it drops the changes whose files are no longer as they were read.
   */
  @Override
  public List<Skipped> commit() {
    List<Skipped> skipped = flush();
    for (int attempt = 1; !dataset.dryRun && !ready.isEmpty() && !tryCommit(); attempt++) {
      Predicate<DataFile> isUnchanged = attempt < MAX_COMMIT_ATTEMPTS ? dataset.refresh() : null;
      ready.removeIf(
          change ->
              (isUnchanged == null || !change.removed().stream().allMatch(isUnchanged))
                  && skipped.add(new Skipped(change.removed(), null)));
    }
    return skipped;
  }

  private boolean tryCommit() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the job was interrupted");
    }
    listed = List.copyOf(ready);
    try {
      Optional<List<Finding>> committed = dataset.tryCommit(listed);
      listed = committed.isPresent() ? listed : List.of();
      committed.ifPresent(findings::addAll);
      return committed.isPresent();
    } catch (UncheckedIOException | BadInputException e) {
      listed = List.of();
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot tell whether "
              + dataset.table
              + " has taken the commit; its rows are the same either way, and no file was deleted",
          e);
    }
  }

  @Override
  public List<Finding> findings() {
    return findings;
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    Set<String> kept = new HashSet<>();
    for (Added file : listed.stream().flatMap(change -> change.added().stream()).toList()) {
      kept.add(file.location().name());
      // Listing a large folder takes many requests, so one whose files are all known is left out.
      if (!mayHaveRetried) {
        begun.computeIfPresent(
            file.location().parent(), (folder, count) -> count == 1 ? null : count - 1);
      }
    }
    try {
      for (Location folder : dataset.dryRun ? Set.<Location>of() : begun.keySet()) {
        delete(folder, file -> file.name().startsWith(prefix) && !kept.contains(file.name()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot remove the unused files of " + dataset.table + ", which no reader sees", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Looks in the folder, since a task that has failed names no file. */
  private void delete(Location folder, Predicate<Location> isUnlisted) throws IOException {
    if (folder.io() instanceof ObjectStore store) {
      store.abortAll(folder.resolve(prefix), isUnlisted);
    }
    for (FileStatus file : folder.isFolder() ? folder.io().list(folder) : List.<FileStatus>of()) {
      if (isUnlisted.test(file.location())) {
        folder.io().delete(file.location());
      }
    }
  }
}
