package dev.divvy.table.internal.snapshot;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.StagingArea;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.internal.plan.Job;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Replacement;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.FormatWriter;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.Placement;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.Transaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Replaces files of a table in one commit, and takes no lock. No old file is deleted. */
final class SnapshotTransaction implements Transaction {
  static final int MAX_COMMIT_ATTEMPTS = 25;

  private final SnapshotDataset dataset;
  private final UnlistedFiles files;
  private final List<Replacement> unsettled = new ArrayList<>();
  private final List<Replacement> ready = new ArrayList<>();

  /** Null unless the table's types change. */
  private @Nullable TableDefinition next;

  SnapshotTransaction(SnapshotDataset dataset) {
    this.dataset = dataset;
    this.files = new UnlistedFiles(dataset.table, dataset.root, dataset.dryRun, dataset::folderFor);
  }

  @Override
  public @Nullable StagingArea outputs() {
    return files.area();
  }

  @Override
  public Location locationOf(Placement place, int index) {
    return files.locationOf(place);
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
  public void define(TableDefinition table) {
    next = table;
  }

  @Override
  public List<String> add(Change change) {
    List<Added> added = files.of(change);
    if (!dataset.dryRun) {
      unsettled.add(
          new Replacement(change.removed(), added, change.hasDefaultOrder(), change.dropsRows()));
    }
    return files.namesOf(added);
  }

  @Override
  public OptionalLong prepare(FormatWriter writer, Job job) {
    files.wereWrittenBy(job);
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
    if (next != null) {
      if (skipped.isEmpty() && !dataset.dryRun) {
        redefine(next);
      }
      return skipped;
    }
    for (int attempt = 1; !ready.isEmpty() && !tryCommit(); attempt++) {
      Predicate<DataFile> isUnchanged = attempt < MAX_COMMIT_ATTEMPTS ? dataset.refresh() : null;
      ready.removeIf(
          change ->
              (isUnchanged == null || !change.removed().stream().allMatch(isUnchanged))
                  && skipped.add(new Skipped(change.removed(), null)));
    }
    return skipped;
  }

  /** No file of the old types may stay, so even another writer's append is a conflict. */
  private void redefine(TableDefinition definition) {
    if (ready.stream().mapToInt(change -> change.removed().size()).sum()
        != dataset.files().size()) {
      throw new IllegalStateException(
          "some files of " + dataset.table + " have kept the old types");
    }
    SnapshotDataset.Redefining table = (SnapshotDataset.Redefining) dataset;
    for (int attempt = 1;
        !tryCommit(() -> table.tryCommit(definition, List.copyOf(ready)));
        attempt++) {
      if (attempt == MAX_COMMIT_ATTEMPTS || !table.isUnchanged()) {
        throw new ConflictException(
            "other writers kept changing "
                + dataset.table
                + ", so it keeps its types; run again when they are less busy");
      }
    }
  }

  private boolean tryCommit() {
    return tryCommit(() -> dataset.tryCommit(List.copyOf(ready)));
  }

  private boolean tryCommit(UnlistedFiles.Attempt attempt) {
    return files.tryCommit(
        ready.stream().flatMap(change -> change.added().stream()).toList(), attempt);
  }

  @Override
  public List<Finding> findings() {
    return files.findings();
  }

  @Override
  public void close() {
    files.close();
  }
}
