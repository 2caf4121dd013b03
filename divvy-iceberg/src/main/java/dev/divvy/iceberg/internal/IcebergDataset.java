package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.LoadState;
import dev.divvy.table.internal.snapshot.SnapshotDataset;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.WriteSpec;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.util.DataFileSet;
import org.apache.iceberg.util.DeleteFileSet;

/**
 * Compacts a table as {@code rewrite_data_files} does: by a snapshot that only replaces files. One
 * that drops rows is an overwrite.
 */
final class IcebergDataset extends SnapshotDataset {

  private final LoadedTable loaded;
  private final IcebergSnapshot start;

  private final PartitionSpec spec;
  private final IcebergKeys keys;
  private final IcebergFiles added;

  /**
   * With the old sequence number, equality deletes that come during the run apply to the new files
   * too. But they hold for one partition of one spec, so where rows may move to another, they have
   * to be conflicts. So they are for an overwrite, whose files get a new number.
   */
  private boolean keepsSequenceNumber;

  private IcebergSnapshot newest;

  IcebergDataset(LoadedTable loaded, IcebergSnapshot start, ReadSpec reading, WriteSpec writing) {
    super(
        loaded.folderName(),
        loaded.root(),
        writing.dryRun(),
        start.source(reading, true),
        new IcebergDefinition(loaded.name, loaded.table.operations().current(), List.of(), writing)
            .defaults(
                LoadState.defaultsOf(
                    loaded.root(), IcebergLoads.lastOf(loaded.table.operations().current()))));
    this.loaded = loaded;
    this.start = start;
    this.newest = start;
    this.spec = loaded.table.spec();
    this.keepsSequenceNumber = files().stream().noneMatch(this::hasOldSpec);
    this.keys = new IcebergKeys(loaded.name, start.schema);
    this.added = new IcebergFiles(loaded, loaded.table);
    keys.keysOf(spec); // It refuses a transform that is unknown.
    files().stream()
        .filter(data -> !hasOldSpec(data))
        .forEach(data -> added.know(data.partition(), taskOf(data).partition()));
  }

  private FileScanTask taskOf(DataFile data) {
    return requireNonNull(start.tasks.get(data.file().path()));
  }

  private boolean hasOldSpec(DataFile data) {
    return taskOf(data).file().specId() != spec.specId();
  }

  @Override
  public List<String> newKeysOf(DataFile data) {
    return hasOldSpec(data) ? keys.keysOf(spec) : List.of();
  }

  @Override
  protected Location folderFor(PartitionValues partition, String name) {
    return added.folderFor(partition, name);
  }

  @Override
  public List<String> hiddenKeys() {
    return spec.fields().stream()
        .filter(field -> !field.transform().isVoid())
        .map(field -> keys.expression(field.transform(), field.sourceId()))
        .toList();
  }

  @Override
  public List<String> hiddenColumns() {
    return List.of(
        MetadataColumns.ROW_ID.name(), MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.name());
  }

  @Override
  protected Optional<List<Finding>> tryCommit(List<Replacement> replacements) throws IOException {
    long sequenceNumber = requireNonNull(start.snapshot).sequenceNumber();
    Set<Location> removed = new HashSet<>();
    DataFileSet old = DataFileSet.create();
    DataFileSet fresh = DataFileSet.create();
    for (Replacement replacement : replacements) {
      for (DataFile data : replacement.removed()) {
        removed.add(data.file().path());
        old.add(taskOf(data).file());
      }
      replacement
          .added()
          .forEach(file -> fresh.add(added.entryOf(file, replacement.hasTableOrder())));
    }
    DeleteFileSet spent = DeleteFileSet.create();
    loaded.reading(() -> newest.deletesSpentWith(removed)).stream()
        .filter(delete -> delete.dataSequenceNumber() <= sequenceNumber)
        .forEach(spent::add);
    SnapshotUpdate<?> update =
        replacements.stream().anyMatch(Replacement::dropsRows)
            ? overwrite(old, spent, fresh)
            : rewrite(old, spent, fresh);
    return new IcebergCommit(loaded, update)
        .run(update::commit, List::of, Snapshots.OLD_FILES_STAY);
  }

  private RewriteFiles rewrite(DataFileSet old, DeleteFileSet spent, DataFileSet fresh) {
    RewriteFiles rewrite =
        loaded
            .table
            .newRewrite()
            .validateFromSnapshot(requireNonNull(newest.snapshot).snapshotId());
    if (keepsSequenceNumber) {
      rewrite.dataSequenceNumber(requireNonNull(start.snapshot).sequenceNumber());
    }
    old.forEach(rewrite::deleteFile);
    spent.forEach(rewrite::deleteFile);
    fresh.forEach(rewrite::addFile);
    return rewrite;
  }

  private OverwriteFiles overwrite(DataFileSet old, DeleteFileSet spent, DataFileSet fresh) {
    keepsSequenceNumber = false;
    OverwriteFiles overwrite =
        loaded
            .table
            .newOverwrite()
            .validateFromSnapshot(requireNonNull(newest.snapshot).snapshotId())
            .validateNoConflictingDeletes()
            .deleteFiles(old, spent);
    fresh.forEach(overwrite::addFile);
    return overwrite;
  }

  @Override
  protected Predicate<DataFile> refresh() {
    newest =
        loaded.reading(
            () -> {
              loaded.table.refresh();
              return new IcebergSnapshot(loaded);
            });
    return data -> {
      FileScanTask now = newest.tasks.get(data.file().path());
      return now != null
          && idsOf(newest.deletesOf(now)).equals(idsOf(start.deletesOf(taskOf(data))));
    };
  }

  /**
   * All but the equality deletes that have come since the start, and that will hold for the new
   * files too.
   */
  private Set<String> idsOf(List<DeleteFile> deletes) {
    long sequenceNumber = requireNonNull(start.snapshot).sequenceNumber();
    return deletes.stream()
        .filter(
            delete ->
                delete.content() != FileContent.EQUALITY_DELETES
                    || delete.dataSequenceNumber() <= sequenceNumber
                    || !keepsSequenceNumber)
        .map(IcebergSnapshot::idOf)
        .collect(Collectors.toSet());
  }

  @Override
  public void close() {
    loaded.close();
  }
}
