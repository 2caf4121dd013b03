package dev.divvy.table.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionValues;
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
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One run's new files in a table. They are written in their places, where no reader looks until the
 * log lists them. Closing it deletes those that no commit can have listed.
 */
final class UnlistedFiles implements AutoCloseable {
  /** One try at a commit, as {@link SnapshotDataset#tryCommit} describes it. */
  interface Attempt {
    Optional<List<Finding>> run() throws IOException;
  }

  private final String table;
  private final Location root;
  private final boolean dryRun;
  private final BiFunction<PartitionValues, String, Location> folders;
  private final StagingArea area;

  /** What the names of this run's files start with, and no others'. */
  private final String prefix = NewFile.uniquePrefix() + "-";

  /** How many files have been begun in each folder. */
  private final Map<Location, Integer> begun = new HashMap<>();

  private final List<Finding> findings = new ArrayList<>();

  /** Those that the log may list by now. */
  private List<Added> listed = List.of();

  private int named;

  /** Whether a task may have run twice, and so have begun more files than were counted. */
  private boolean mayHaveRetried;

  /** Takes the table as the user named it, and what gives the folder for a file of some name. */
  UnlistedFiles(
      String table,
      Location root,
      boolean dryRun,
      BiFunction<PartitionValues, String, Location> folders) {
    this.table = table;
    this.root = root;
    this.dryRun = dryRun;
    this.folders = folders;
    this.area = new StagingArea(root, table, StagingArea.Mode.UNLISTED);
  }

  /** It is null in a dry run. */
  @Nullable StagingArea area() {
    return dryRun ? null : area;
  }

  Location locationOf(Placement place) {
    String name = prefix + Names.number(named++) + ".parquet";
    Location folder = folders.apply(place.partition(), name);
    begun.merge(folder, 1, Integer::sum);
    return folder.resolve(name);
  }

  /** The folders in which files have been begun. */
  Set<Location> folders() {
    return Set.copyOf(begun.keySet());
  }

  /** The files of a change, in their order. In a dry run they have no statistics. */
  List<Added> of(Transaction.Change change) {
    List<Added> added = new ArrayList<>();
    change
        .added()
        .forEach(
            (place, files) -> {
              for (NewFile file : files) {
                added.add(
                    new Added(
                        dryRun ? locationOf(place) : area.locate(requireNonNull(file.stagedId())),
                        place.partition(),
                        file.rows(),
                        file.bytes().orElse(0),
                        dryRun
                            ? new FileStats(file.rows(), Map.of(), List.of())
                            : requireNonNull(file.stats())));
              }
            });
    return added;
  }

  List<String> namesOf(List<Added> files) {
    return files.stream()
        .map(file -> Snapshots.fileOf(table, root, file.location(), 0).name())
        .toList();
  }

  void wereWrittenBy(Job job) {
    mayHaveRetried |= !job.runsHere();
  }

  /** Tries to commit some files, and says whether it has. Another writer may have been first. */
  boolean tryCommit(List<Added> files, Attempt attempt) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the job was interrupted");
    }
    listed = files;
    try {
      Optional<List<Finding>> committed = attempt.run();
      listed = committed.isPresent() ? listed : List.of();
      committed.ifPresent(findings::addAll);
      return committed.isPresent();
    } catch (UncheckedIOException | BadInputException e) {
      listed = List.of();
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot tell whether "
              + table
              + " has taken the commit; it has all of it or none, and no file was deleted",
          e);
    }
  }

  /** What the commits have had to say. */
  List<Finding> findings() {
    return findings;
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    Set<String> kept = new HashSet<>();
    for (Added file : listed) {
      kept.add(file.location().name());
      // Listing a large folder takes many requests, so one whose files are all known is left out.
      if (!mayHaveRetried) {
        begun.computeIfPresent(
            file.location().parent(), (folder, count) -> count == 1 ? null : count - 1);
      }
    }
    try {
      for (Location folder : dryRun ? Set.<Location>of() : begun.keySet()) {
        delete(folder, file -> file.name().startsWith(prefix) && !kept.contains(file.name()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot remove the unused files of " + table + ", which no reader sees", e);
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
