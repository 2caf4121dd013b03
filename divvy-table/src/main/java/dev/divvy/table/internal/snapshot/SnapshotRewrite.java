package dev.divvy.table.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.FileStatus;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.internal.io.ObjectStore;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.NewFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.TableRewrite;
import dev.divvy.table.internal.spi.Transaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Replaces files of one snapshot in one commit, and takes no lock. New files are written in their
 * places, where no reader looks until the log lists them. No old file is deleted.
 */
public abstract class SnapshotRewrite implements TableRewrite {
  private static final int MAX_COMMIT_ATTEMPTS = 25;

  /**
   * A new file.
   *
   * @param keys the values of {@link #newKeysOf}, if there were any
   */
  public record Added(
      Location location, PartitionValues keys, long rows, long bytes, FileStats stats) {}

  /** Some files of one group, and those that hold the same rows. */
  public record Replacement(List<DataFile> removed, List<Added> added, boolean hasTableOrder) {}

  private final String table;
  private final Location root;
  private final boolean dryRun;
  private final String run = HexFormat.of().toHexDigits(new SplittableRandom().nextInt());
  private final List<Group> groups = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();

  /** Takes the table as the user named it, and its folder. */
  protected SnapshotRewrite(String table, Location root, boolean dryRun) {
    this.table = table;
    this.root = root;
    this.dryRun = dryRun;
  }

  /** The folder for a new file of some name, which takes rows from the group of an old one. */
  protected abstract Location folderFor(DataFile replaced, PartitionValues keys, String name);

  /**
   * Commits on top of the newest snapshot that is known, unless another writer has been first.
   *
   * @return what the new snapshot is called, and what deletes the old files
   * @throws IOException if the commit may have happened or not
   * @throws UncheckedIOException or {@link BadInputException} only if it has not
   */
  protected abstract Optional<String> tryCommit(List<Replacement> replacements) throws IOException;

  /**
   * Learns the newest snapshot. The result says whether a file still has the rows that were read.
   */
  protected abstract Predicate<DataFile> refresh();

  @Override
  public final Transaction replace(List<DataFile> files, boolean hasTableOrder) {
    Group group =
        new Group(files, hasTableOrder, "part-" + run + "-" + Names.number(groups.size()) + "-");
    groups.add(group);
    return group;
  }

  @Override
  public final List<DataFile> publish() {
    List<Group> ready =
        new ArrayList<>(groups.stream().filter(group -> group.result != null).toList());
    List<DataFile> lost = new ArrayList<>();
    for (int attempt = 1; !dryRun && !ready.isEmpty() && !commit(ready); attempt++) {
      Predicate<DataFile> isAsRead = attempt < MAX_COMMIT_ATTEMPTS ? refresh() : data -> false;
      ready.removeIf(
          group -> !group.removed.stream().allMatch(isAsRead) && lost.addAll(group.removed));
    }
    return lost;
  }

  private boolean commit(List<Group> ready) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("the job was interrupted");
    }
    ready.forEach(group -> group.mayBeListed = true);
    try {
      Optional<String> committed =
          tryCommit(ready.stream().map(group -> requireNonNull(group.result)).toList());
      ready.forEach(group -> group.mayBeListed = committed.isPresent());
      committed.ifPresent(text -> findings.add(new Finding(Finding.Kind.COMMITTED, text)));
      return committed.isPresent();
    } catch (UncheckedIOException | BadInputException e) {
      ready.forEach(group -> group.mayBeListed = false);
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot tell whether "
              + table
              + " has taken the commit; its rows are the same either way, and no file was deleted",
          e);
    }
  }

  @Override
  public final List<Finding> findings() {
    return findings;
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try {
      Map<Location, Set<String>> unlisted = new HashMap<>();
      for (Group group : dryRun ? List.<Group>of() : groups) {
        for (Location folder : group.mayBeListed ? Set.<Location>of() : group.folders) {
          unlisted.computeIfAbsent(folder, first -> new HashSet<>()).add(group.prefix);
        }
      }
      for (Map.Entry<Location, Set<String>> folder : unlisted.entrySet()) {
        delete(folder.getKey(), folder.getValue());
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
  private void delete(Location folder, Set<String> prefixes) throws IOException {
    Predicate<Location> isUnlisted =
        file -> prefixes.contains(file.name().replaceFirst("\\d+-\\p{XDigit}+\\.parquet$", ""));
    if (folder.io() instanceof ObjectStore store) {
      store.abortAll(folder.resolve("part-" + run), isUnlisted);
    }
    for (FileStatus file : folder.isFolder() ? folder.io().list(folder) : List.<FileStatus>of()) {
      if (isUnlisted.test(file.location())) {
        folder.io().delete(file.location());
      }
    }
  }

  /** The write of one group. Its commit only hands the files over to {@link #publish}. */
  private final class Group implements Transaction {
    private final List<DataFile> removed;
    private final boolean hasTableOrder;

    /** What the names of its files start with, and no others'. */
    private final String prefix;

    private final Set<Location> folders = new HashSet<>();
    private final StagingArea area = new StagingArea(root, table, StagingArea.Mode.UNLISTED);
    private @Nullable Replacement result;
    private boolean mayBeListed;

    Group(List<DataFile> removed, boolean hasTableOrder, String prefix) {
      this.removed = removed;
      this.hasTableOrder = hasTableOrder;
      this.prefix = prefix;
    }

    @Override
    public @Nullable StagingArea outputs() {
      return dryRun ? null : area;
    }

    @Override
    public Location locationOf(Placement place, int index) {
      String name = prefix + Names.number(index) + ".parquet";
      Location folder = folderFor(removed.get(0), place.partition(), name);
      folders.add(folder);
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
    public boolean prepare(Change change, FormatWriter writer) {
      return true; // The log keeps the schema of a table without files.
    }

    @Override
    public List<String> commit(Change change) {
      List<Location> places = new ArrayList<>();
      List<Added> added = new ArrayList<>();
      change
          .added()
          .forEach(
              (place, files) -> {
                for (int i = 0; i < files.size(); i++) {
                  NewFile file = files.get(i);
                  Location location =
                      dryRun ? locationOf(place, i) : area.locate(requireNonNull(file.stagedId()));
                  places.add(location);
                  if (!dryRun) {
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
      try {
        TableFiles.settle(
            added.stream().map(Added::location).toList(),
            removed.stream()
                .map(DataFile::file)
                .filter(old -> old.path().root().equals(root.root()))
                .toList());
      } catch (IOException e) {
        throw new UncheckedIOException("cannot write " + table, e);
      }
      result = new Replacement(removed, added, hasTableOrder);
      return places.stream().map(place -> Snapshots.fileOf(table, root, place, 0).name()).toList();
    }

    @Override
    public void close() {}
  }
}
