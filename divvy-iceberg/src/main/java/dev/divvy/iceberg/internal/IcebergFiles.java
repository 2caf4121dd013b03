package dev.divvy.iceberg.internal;

import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.spi.PartitionValues;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.LocationProvider;

/** Places a table's new files, and describes them to its manifests. */
final class IcebergFiles {
  private final LoadedTable loaded;
  private final PartitionSpec spec;
  private final SortOrder order;
  private final IcebergKeys keys;
  private final IcebergMetrics metrics;
  private final LocationProvider locations;

  /** The partitions of the files that the table has, and of those that have been begun. */
  private final Map<PartitionValues, StructLike> partitions = new HashMap<>();

  /** Each folder of new files, as the table spells it. */
  private final Map<Location, String> folders = new HashMap<>();

  /** Takes the table as it is, and as the new files are to fit it. */
  IcebergFiles(LoadedTable loaded, BaseTable table) {
    String name = loaded.name;
    this.loaded = loaded;
    IcebergSchema schema = new IcebergSchema(name, table.operations().current());
    this.spec = table.spec();
    this.order = table.sortOrder();
    this.keys = new IcebergKeys(name, schema);
    this.metrics = new IcebergMetrics(schema, MetricsConfig.forTable(table));
    this.locations = table.locationProvider();
  }

  /** Learns the partition of old files that have these values. */
  void know(PartitionValues values, StructLike partition) {
    partitions.putIfAbsent(values, partition);
  }

  StructLike partitionOf(PartitionValues values) {
    return partitions.computeIfAbsent(values, first -> keys.partitionOf(spec, values));
  }

  Location folderFor(PartitionValues partition, String name) {
    String path =
        spec.isUnpartitioned()
            ? locations.newDataLocation(name)
            : locations.newDataLocation(spec, partitionOf(partition), name);
    String folder = path.substring(0, path.lastIndexOf('/'));
    folders.put(loaded.locate(folder), folder);
    return loaded.locate(folder);
  }

  DataFile entryOf(Added file, boolean hasTableOrder) {
    DataFiles.Builder entry =
        DataFiles.builder(spec)
            .withPath(folders.get(file.location().parent()) + "/" + file.location().name())
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(file.bytes())
            .withMetrics(metrics.of(file.rows(), file.stats()))
            .withSplitOffsets(file.stats().splitOffsets())
            .withSortOrder(hasTableOrder ? order : SortOrder.unsorted());
    return (spec.isPartitioned() ? entry.withPartition(partitionOf(file.partition())) : entry)
        .build();
  }
}
