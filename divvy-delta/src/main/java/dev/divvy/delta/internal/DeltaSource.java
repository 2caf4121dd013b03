package dev.divvy.delta.internal;

import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.TableSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files and the columns of a log, as Divvy reads any table. */
final class DeltaSource {
  private DeltaSource() {}

  /** For a rewrite, rows come with their hidden columns. */
  static TableSource of(DeltaLog log, ReadSpec options, boolean isForRewrite) {
    try {
      TableSchema all = log.metadata().schema(log.name);
      // Without a file, no partition could give its columns.
      List<AddFile> listed = log.files();
      List<TableField> keys = listed.isEmpty() ? List.of() : log.metadata().keys(all);
      List<TableField> stored = new ArrayList<>(all.fields());
      stored.removeAll(keys);
      Optional<RowTracking> tracking = isForRewrite ? RowTracking.of(log) : Optional.empty();
      tracking.ifPresent(found -> stored.addAll(found.columns()));
      Partitions partitions = new Partitions(keys, options);
      List<DataFile> files = new ArrayList<>();
      for (AddFile file :
          Snapshots.choose(
              log.name,
              listed,
              partitions::of,
              keys.stream().map(TableField::column).toList(),
              options.where(),
              isForRewrite)) {
        files.add(
            new DataFile(
                Snapshots.fileOf(log.name, log.root, file.location(), file.size()),
                isForRewrite ? partitions.asSpelled(file) : partitions.of(file),
                file.vector() == null ? List.of() : List.of(file.vector().toDelete(log.root)),
                tracking.map(found -> found.fillsOf(file)).orElse(Map.of())));
      }
      PartitionSpec partitioning =
          new PartitionSpec(
              keys.stream()
                  .map(
                      key ->
                          new PartitionSpec.Key(
                              key.name(), all.fields().indexOf(key), key.type(), null, null))
                  .toList(),
              false);
      return Snapshots.sourceOf(
          log.root,
          all.with(isForRewrite ? Snapshots.withoutVoids(log.name, stored) : stored).withKeys(keys),
          files,
          partitioning,
          partitions.assumed(log.name));
    } catch (Struct.MalformedException e) {
      throw log.damaged(e);
    }
  }
}
