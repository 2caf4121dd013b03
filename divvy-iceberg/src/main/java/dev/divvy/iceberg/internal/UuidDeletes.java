package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PartitionMap;

/**
 * The equality deletes whose key has a UUID. The library passes over a delete if its bounds miss
 * those of a data file, but it compares UUIDs as signed numbers, and writers state the bounds of
 * unsigned bytes. So these are matched here, by partition and sequence number alone.
 */
final class UuidDeletes {
  private final Table table;
  private final List<Integer> columns;
  private final List<DeleteFile> global = new ArrayList<>();
  private final PartitionMap<List<DeleteFile>> byPartition;

  UuidDeletes(Table table) {
    this.table = table;
    this.columns =
        TypeUtil.indexById(table.schema().asStruct()).values().stream()
            .filter(field -> field.type() instanceof Types.UUIDType)
            .map(Types.NestedField::fieldId)
            .toList();
    this.byPartition = PartitionMap.create(table.specs());
  }

  boolean arePossible() {
    return !columns.isEmpty();
  }

  private boolean isOne(DeleteFile delete) {
    return delete.content() == FileContent.EQUALITY_DELETES
        && delete.equalityFieldIds().stream().anyMatch(columns::contains);
  }

  /** Takes any delete of the snapshot. */
  void add(DeleteFile delete) {
    if (isOne(delete)) {
      List<DeleteFile> scope =
          requireNonNull(table.specs().get(delete.specId())).isUnpartitioned()
              ? global
              : byPartition.computeIfAbsent(delete.specId(), delete.partition(), ArrayList::new);
      scope.add(delete);
    }
  }

  /** The deletes that the library has found for a file, with all of these that apply to it. */
  List<DeleteFile> completing(FileScanTask task) {
    List<DeleteFile> own = byPartition.get(task.file().specId(), task.file().partition());
    return Stream.concat(
            task.deletes().stream().filter(delete -> !isOne(delete)),
            Stream.concat(global.stream(), own == null ? Stream.empty() : own.stream())
                .filter(delete -> delete.dataSequenceNumber() > task.file().dataSequenceNumber()))
        .toList();
  }
}
