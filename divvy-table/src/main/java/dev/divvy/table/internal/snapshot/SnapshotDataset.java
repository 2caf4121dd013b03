package dev.divvy.table.internal.snapshot;

import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A table whose log or catalog lists its files. */
public abstract class SnapshotDataset implements Dataset {
  /**
   * A new file.
   *
   * @param keys the values of {@link #newKeysOf}, if there were any
   */
  public record Added(
      Location location, PartitionValues keys, long rows, long bytes, FileStats stats) {}

  /** Some files of one group, and those that hold the same rows. */
  public record Replacement(List<DataFile> removed, List<Added> added, boolean hasTableOrder) {}

  final String table;
  final Location root;
  final boolean dryRun;

  /** Takes the table as the user named it, and its folder. */
  protected SnapshotDataset(String table, Location root, boolean dryRun) {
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
  public final Transaction begin(Transaction.Mode mode, Destination.Kind kind) {
    return new SnapshotTransaction(this);
  }
}
