package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.LocationProvider;

/** Compacts a table as {@code rewrite_data_files} does: by a snapshot that only replaces files. */
final class IcebergDataset extends SnapshotDataset {
  private static final String COMMIT_ID = "divvy.commit-id";

  private final LoadedTable loaded;
  private final IcebergSnapshot start;

  private final PartitionSpec spec;
  private final SortOrder order;
  private final IcebergKeys keys;
  private final IcebergMetrics metrics;
  private final LocationProvider locations;

  /** The partitions of the files that the table has, and of those that have been begun. */
  private final Map<PartitionValues, StructLike> partitions = new HashMap<>();

  /** Each folder of new files, as the table spells it. */
  private final Map<Location, String> folders = new HashMap<>();

  /**
   * With the old sequence number, equality deletes that come during the run apply to the new files
   * too. But they hold for one partition of one spec, so where rows may move to another, they have
   * to be conflicts.
   */
  private final boolean keepsSequenceNumber;

  private IcebergSnapshot newest;

  IcebergDataset(LoadedTable loaded, IcebergSnapshot start, ReadSpec reading, WriteSpec writing) {
    super(
        loaded.folderName(),
        loaded.root(),
        writing.dryRun(),
        start.source(reading, true),
        defaultsOf(loaded, start, writing));
    this.loaded = loaded;
    this.start = start;
    this.newest = start;
    this.spec = loaded.table.spec();
    this.keepsSequenceNumber = files().stream().noneMatch(this::hasOldSpec);
    this.order = loaded.table.sortOrder();
    this.keys = new IcebergKeys(loaded.name, start.schema);
    this.metrics = new IcebergMetrics(start.schema, MetricsConfig.forTable(loaded.table));
    this.locations = loaded.table.locationProvider();
    keys.keysOf(spec); // It refuses a transform that is unknown.
    files().stream()
        .filter(data -> !hasOldSpec(data))
        .forEach(data -> partitions.putIfAbsent(data.partition(), taskOf(data).partition()));
  }

  private static WriteDefaults defaultsOf(
      LoadedTable loaded, IcebergSnapshot start, WriteSpec writing) {
    TableMetadata metadata = loaded.table.operations().current();
    return new WriteDefaults(
        metadata.propertyAsLong(
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT),
        WriteDefaults.codec(
            loaded.name, metadata.properties().get(TableProperties.PARQUET_COMPRESSION), writing),
        new IcebergKeys(loaded.name, start.schema).sortBy(loaded.table.sortOrder()),
        List.of());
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

  private StructLike partitionOf(PartitionValues values) {
    return partitions.computeIfAbsent(values, first -> keys.partitionOf(spec, values));
  }

  @Override
  protected Location folderFor(PartitionValues partition, String name) {
    String path =
        spec.isUnpartitioned()
            ? locations.newDataLocation(name)
            : locations.newDataLocation(spec, partitionOf(partition), name);
    String folder = path.substring(0, path.lastIndexOf('/'));
    folders.put(StorageIO.locate(folder), folder);
    return StorageIO.locate(folder);
  }

  @Override
  protected Optional<List<Finding>> tryCommit(List<Replacement> replacements) throws IOException {
    long sequenceNumber = requireNonNull(start.snapshot).sequenceNumber();
    String id = UUID.randomUUID().toString();
    Set<String> unused = ConcurrentHashMap.newKeySet();
    RewriteFiles rewrite =
        loaded
            .table
            .newRewrite()
            .validateFromSnapshot(requireNonNull(newest.snapshot).snapshotId())
            .set(COMMIT_ID, id)
            .deleteWith(unused::add);
    if (keepsSequenceNumber) {
      rewrite.dataSequenceNumber(sequenceNumber);
    }
    Set<Location> removed = new HashSet<>();
    for (Replacement replacement : replacements) {
      for (DataFile data : replacement.removed()) {
        removed.add(data.file().path());
        rewrite.deleteFile(taskOf(data).file());
      }
      replacement.added().forEach(file -> rewrite.addFile(entryOf(file, replacement)));
    }
    loaded.reading(() -> newest.deletesSpentWith(removed)).stream()
        .filter(delete -> delete.dataSequenceNumber() <= sequenceNumber)
        .forEach(rewrite::deleteFile);
    try {
      rewrite.commit();
    } catch (RuntimeException e) {
      if (hasSnapshot(id)) {
        unused.clear(); // The library has taken the commit's own manifests for unused.
      } else if (e instanceof ValidationException || e instanceof CommitFailedException) {
        deleteQuietly(unused);
        return Optional.empty();
      } else if (e instanceof CleanableFailure || e instanceof BadInputException) {
        deleteQuietly(unused);
        throw new UncheckedIOException("cannot commit to " + loaded.name, loaded.described(e));
      } else {
        throw loaded.described(e);
      }
    }
    deleteQuietly(unused);
    return Optional.of(
        List.of(
            new Finding(
                Finding.Kind.COMMITTED,
                loaded.name
                    + " has a new snapshot; the old files stay until their snapshots expire")));
  }

  /** A manifest that stays behind does no harm, and must not hide how the commit has ended. */
  private void deleteQuietly(Set<String> manifests) {
    try {
      manifests.forEach(loaded.table.io()::deleteFile);
    } catch (UncheckedIOException e) {
      // They are left to remove_orphan_files.
    }
  }

  /**
   * A client that has lost the answer to its commit tries again, and then sees a conflict with
   * itself.
   */
  private boolean hasSnapshot(String id) throws IOException {
    try {
      return loaded.table.operations().refresh().snapshots().stream()
          .anyMatch(
              snapshot ->
                  snapshot.summary() != null && id.equals(snapshot.summary().get(COMMIT_ID)));
    } catch (RuntimeException e) {
      throw loaded.described(e);
    }
  }

  private org.apache.iceberg.DataFile entryOf(Added file, Replacement replacement) {
    DataFiles.Builder entry =
        DataFiles.builder(spec)
            .withPath(folders.get(file.location().parent()) + "/" + file.location().name())
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(file.bytes())
            .withMetrics(metrics.of(file.rows(), file.stats()))
            .withSplitOffsets(file.stats().splitOffsets())
            .withSortOrder(replacement.hasTableOrder() ? order : SortOrder.unsorted());
    return (spec.isPartitioned() ? entry.withPartition(partitionOf(file.partition())) : entry)
        .build();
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
