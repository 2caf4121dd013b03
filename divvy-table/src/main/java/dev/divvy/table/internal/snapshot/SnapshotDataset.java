package dev.divvy.table.internal.snapshot;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Dataset;
import dev.divvy.table.internal.spi.Destination;
import dev.divvy.table.internal.spi.FileStats;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.Transaction;
import dev.divvy.table.internal.spi.WriteDefaults;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A table whose log or catalog lists its files, and which is being compacted. */
public abstract class SnapshotDataset implements Dataset {
  /** A new file, in the partition of the files that it replaces or in one of its own keys. */
  public record Added(
      Location location, PartitionValues partition, long rows, long bytes, FileStats stats) {}

  /** The files that leave the table together, if any do, and those that enter it. */
  public record Replacement(
      List<DataFile> removed, List<Added> added, boolean hasTableOrder, boolean dropsRows) {}

  /** A table whose {@link #retypable} definition is present. */
  public interface Redefining {
    /** As {@link SnapshotDataset#tryCommit}, with a new definition and all files replaced. */
    Optional<List<Finding>> tryCommit(TableDefinition next, List<Replacement> replacements)
        throws IOException;

    /**
     * Learns the newest snapshot, and says whether it has the same definition and the same files.
     */
    boolean isUnchanged();
  }

  final String table;
  final Location root;
  final boolean dryRun;
  private final TableSource source;
  private final WriteDefaults defaults;

  /**
   * Takes the table as the user named it, and its folder.
   *
   * @param source whose files have equal partitions if they may be joined
   */
  protected SnapshotDataset(
      String table, Location root, boolean dryRun, TableSource source, WriteDefaults defaults) {
    this.table = table;
    this.root = root;
    this.dryRun = dryRun;
    this.source = source;
    this.defaults = defaults;
  }

  /** The folder for a new file of some name. */
  protected abstract Location folderFor(PartitionValues partition, String name);

  /**
   * Commits on top of the newest snapshot that is known.
   *
   * @return what the user should know of the commit; or nothing, if another writer was first
   * @throws IOException if the commit may have happened or not
   * @throws UncheckedIOException or {@link BadInputException} only if it has not
   */
  protected abstract Optional<List<Finding>> tryCommit(List<Replacement> replacements)
      throws IOException;

  /**
   * Learns the newest snapshot. The result says whether a file still has the rows that were read.
   */
  protected abstract Predicate<DataFile> refresh();

  @Override
  public final TableSource source(Consumer<BadFileException> leftOut) {
    return source;
  }

  /** The files that the table had when it was opened. */
  protected final List<DataFile> files() {
    return source.files();
  }

  @Override
  public final WriteDefaults defaults() {
    return defaults;
  }

  @Override
  public final Object groupOf(DataFile data) {
    return data.partition();
  }

  @Override
  public final Transaction begin(Transaction.Mode mode, Destination.Kind kind) {
    return new SnapshotTransaction(this);
  }
}
