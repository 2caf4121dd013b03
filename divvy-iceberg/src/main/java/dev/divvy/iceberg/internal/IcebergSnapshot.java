package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Names;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.Delete;
import dev.divvy.table.internal.spi.ImplicitValue;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.TableSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The data files of a table's current snapshot, each with the deletes that apply to it. */
final class IcebergSnapshot {
  private static final int FIRST_WITH_LINEAGE = 3;

  private final LoadedTable loaded;
  private final Location root;
  private final String folderName;
  private final boolean hasLineage;
  private final UuidDeletes uuidDeletes;
  final IcebergSchema schema;

  /** Null if nothing has been written yet. */
  final @Nullable Snapshot snapshot;

  /** From the oldest to the newest. */
  final Map<Location, FileScanTask> tasks = new LinkedHashMap<>();

  IcebergSnapshot(LoadedTable loaded) throws IOException {
    this.loaded = loaded;
    this.root = loaded.root();
    this.folderName = loaded.folderName();
    this.hasLineage = loaded.table.operations().current().formatVersion() >= FIRST_WITH_LINEAGE;
    this.schema = new IcebergSchema(loaded);
    this.snapshot = loaded.table.currentSnapshot();
    this.uuidDeletes = new UuidDeletes(loaded.table);
    if (snapshot != null && uuidDeletes.arePossible()) {
      allDeletes().forEach(uuidDeletes::add);
    }
    List<FileScanTask> all = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned =
        snapshot == null
            ? CloseableIterable.empty()
            : loaded.table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
      planned.forEach(all::add);
    }
    all.sort(
        Comparator.comparing((FileScanTask task) -> task.file().dataSequenceNumber())
            .thenComparing(task -> task.file().location(), Names.NATURAL));
    for (FileScanTask task : all) {
      if (tasks.put(loaded.locate(task.file().location()), task) != null) {
        throw Snapshots.unsupported(loaded.name, "the file " + task.file().location() + " twice");
      }
    }
  }

  /**
   * For a rewrite, rows come with their lineage, and files with their partitions. Those of earlier
   * specs have none, since any of them may have rows of any new partition.
   */
  TableSource source(ReadSpec options, boolean isForRewrite) {
    boolean withLineage = isForRewrite && hasLineage;
    Map<String, Delete> equalities = new HashMap<>();
    List<DataFile> files = new ArrayList<>();
    for (FileScanTask task :
        Snapshots.choose(
            loaded.name,
            List.copyOf(tasks.values()),
            each -> IcebergKeys.spelled(specOf(each), each.partition()),
            new IcebergKeys(loaded.name, schema).typesOf(loaded.table.specs().values()),
            options.where(),
            isForRewrite)) {
      files.add(
          new DataFile(
              inputOf(task.file()),
              isForRewrite && task.file().specId() == loaded.table.spec().specId()
                  ? IcebergKeys.identify(specOf(task), task.partition())
                  : PartitionValues.NONE,
              deletesOf(task).stream().map(delete -> deleteOf(delete, task, equalities)).toList(),
              fillsOf(task, withLineage)));
    }
    List<Types.NestedField> hidden =
        withLineage
            ? List.of(MetadataColumns.ROW_ID, MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER)
            : List.of();
    TableSchema columns = schema.toDivvy(hidden);
    return Snapshots.sourceOf(
        root,
        isForRewrite
            ? columns.with(Snapshots.withoutVoids(loaded.name, columns.fields()))
            : columns,
        files,
        PartitionSpec.NONE,
        loaded.assumed());
  }

  /** The task itself would parse it from JSON. */
  private org.apache.iceberg.PartitionSpec specOf(FileScanTask task) {
    return requireNonNull(loaded.table.specs().get(task.file().specId()));
  }

  /** Takes one of {@link #tasks}. */
  List<DeleteFile> deletesOf(FileScanTask task) {
    return uuidDeletes.arePossible() ? uuidDeletes.completing(task) : task.deletes();
  }

  private InputFile inputOf(ContentFile<?> file) {
    if (file.format() != FileFormat.PARQUET) {
      throw Snapshots.unsupported(loaded.name, "files in the format " + file.format());
    }
    return Snapshots.fileOf(
        folderName, root, loaded.locate(file.location()), file.fileSizeInBytes());
  }

  private Delete deleteOf(DeleteFile delete, FileScanTask task, Map<String, Delete> equalities) {
    if (delete.format() == FileFormat.PUFFIN) {
      return new Delete.StoredVector(
          loaded.locate(delete.location()), delete.contentOffset(), delete.recordCount());
    } else if (delete.content() == FileContent.POSITION_DELETES) {
      return new Delete.Positions(inputOf(delete), task.file().location());
    }
    return equalities.computeIfAbsent(
        delete.location(),
        first ->
            new Delete.Equality(
                inputOf(delete), delete.equalityFieldIds().stream().map(schema::pathOf).toList()));
  }

  /**
   * For a column whose id a file lacks, the partition's value comes first, then the name mapping,
   * and then the default value.
   */
  private Map<String, ImplicitValue> fillsOf(FileScanTask task, boolean withLineage) {
    Map<String, ImplicitValue> fills = new HashMap<>();
    for (Types.NestedField column : schema.schema.columns()) {
      if (column.initialDefault() != null) {
        fills.put(
            column.name(),
            new ImplicitValue.Default(
                IcebergValues.toDivvy(column.type(), column.initialDefault())));
      }
    }
    for (int i = 0; i < specOf(task).fields().size(); i++) {
      PartitionField key = specOf(task).fields().get(i);
      Types.NestedField column = schema.schema.asStruct().field(key.sourceId());
      Object value = task.partition().get(i, Object.class);
      if (key.transform().isIdentity() && column != null) {
        fills.put(
            column.name(),
            new ImplicitValue.OfPartition(
                value == null ? null : IcebergValues.toDivvy(column.type(), value)));
      }
    }
    if (withLineage && task.file().firstRowId() != null) {
      fills.put(
          MetadataColumns.ROW_ID.name(), new ImplicitValue.Inherited(task.file().firstRowId(), 1));
      fills.put(
          MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.name(),
          new ImplicitValue.Inherited(task.file().dataSequenceNumber(), 0));
    }
    return Map.copyOf(fills);
  }

  /** Tells one delete from any other, also where a file holds several vectors. */
  static String idOf(DeleteFile delete) {
    return delete.location() + "#" + delete.contentOffset();
  }

  /** The deletes of this snapshot that apply to no file but some. */
  List<DeleteFile> deletesSpentWith(Set<Location> removed) throws IOException {
    Set<String> needed = new HashSet<>();
    tasks.forEach(
        (file, task) -> {
          if (!removed.contains(file)) {
            deletesOf(task).forEach(delete -> needed.add(idOf(delete)));
          }
        });
    return allDeletes().stream().filter(delete -> !needed.contains(idOf(delete))).toList();
  }

  private List<DeleteFile> allDeletes() throws IOException {
    List<DeleteFile> all = new ArrayList<>();
    for (ManifestFile manifest : requireNonNull(snapshot).deleteManifests(loaded.table.io())) {
      try (ManifestReader<DeleteFile> deletes =
          ManifestFiles.readDeleteManifest(manifest, loaded.table.io(), loaded.table.specs())) {
        deletes.forEach(delete -> all.add(delete.copyWithoutStats()));
      }
    }
    return all;
  }
}
