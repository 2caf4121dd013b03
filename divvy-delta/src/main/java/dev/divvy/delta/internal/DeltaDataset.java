package dev.divvy.delta.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.LoadState;
import dev.divvy.table.internal.snapshot.SnapshotDataset;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Compacts a table as {@code OPTIMIZE} does: by a commit whose actions change no data. One that
 * drops rows is a {@code DELETE}. One that changes types is a {@code WRITE}, as under Spark's
 * {@code overwriteSchema}.
 */
final class DeltaDataset extends SnapshotDataset implements SnapshotDataset.Redefining {
  private final DeltaLog log;

  /** All that the new files were written for. */
  private final DeltaDefinition definition;

  private final Map<Location, AddFile> files = new HashMap<>();

  /** Where the first file of each partition lies. */
  private final Map<PartitionValues, Location> folders = new HashMap<>();

  DeltaDataset(DeltaLog log, ReadSpec reading, WriteSpec writing) {
    super(
        log.name,
        log.root,
        writing.dryRun(),
        DeltaSource.of(log, reading, true),
        DeltaDefinition.of(log, Map.of(), writing)
            .defaults(LoadState.defaultsOf(log.root, DeltaOutput.lastStateOf(log))));
    this.log = log;
    this.definition = DeltaDefinition.of(log, Map.of(), writing);
    log.files().forEach(file -> files.put(file.location(), file));
    for (DataFile data : files()) {
      folders.computeIfAbsent(
          data.partition(), first -> requireNonNull(data.file().path().parent()).normalize());
    }
  }

  private AddFile entryOf(DataFile data) {
    return requireNonNull(files.get(data.file().path()));
  }

  @Override
  public Map<DataFile, String> pinned(List<DataFile> all) {
    return all.stream()
        .filter(data -> !defaults().clusterBy().isEmpty() && entryOf(data).clusteredBy() != null)
        .collect(Collectors.toMap(data -> data, data -> "clustered by the table's own engine"));
  }

  @Override
  public List<String> hiddenColumns() {
    return RowTracking.of(log)
        .map(own -> List.of(own.idColumn(), own.versionColumn()))
        .orElse(List.of());
  }

  @Override
  public Optional<TableDefinition.Retypable> retypable() {
    LoadState state = LoadState.read(log.root, DeltaOutput.lastStateOf(log)).orElse(LoadState.NONE);
    return Optional.of(DeltaDefinition.of(log, state.derived(), definition.writing()));
  }

  @Override
  public void requireDeletable() {
    WriteRules.requireDeletable(log.name, log.metadata());
  }

  /** A clone lists the files of another table, whose folders are not ours to write in. */
  @Override
  protected Location folderFor(PartitionValues partition, String name) {
    Location folder = folders.getOrDefault(partition, log.root);
    return folder.startsWith(log.root) ? folder : log.root;
  }

  @Override
  protected Optional<List<Finding>> tryCommit(List<Replacement> replacements) throws IOException {
    boolean dropsRows = replacements.stream().anyMatch(Replacement::dropsRows);
    return commit(
        new DeltaCommit(log, definition, dropsRows),
        replacements,
        dropsRows ? "DELETE" : "OPTIMIZE",
        Struct.of("predicate", "[]", "zOrderBy", dropsRows ? null : "[]"));
  }

  @Override
  public Optional<List<Finding>> tryCommit(TableDefinition next, List<Replacement> replacements)
      throws IOException {
    return commit(
        new DeltaCommit(log, (DeltaDefinition) next, true),
        replacements,
        "WRITE",
        Struct.of(
            "mode",
            "Overwrite",
            "partitionBy",
            JsonValues.toJson(definition.metadata().partitionColumns())));
  }

  private Optional<List<Finding>> commit(
      DeltaCommit commit,
      List<Replacement> replacements,
      String operation,
      Map<String, Object> parameters)
      throws IOException {
    for (Replacement replacement : replacements) {
      replacement.removed().forEach(data -> commit.remove(entryOf(data)));
      replacement.added().forEach(file -> commit.add(file, file.partition()));
    }
    return commit.write(
        Struct.of(
            "operation",
            operation,
            "operationParameters",
            parameters,
            "isolationLevel",
            operation.equals("OPTIMIZE") ? "SnapshotIsolation" : "Serializable",
            "isBlindAppend",
            false,
            "operationMetrics",
            Struct.of(
                "numRemovedFiles",
                    Long.toString(
                        replacements.stream().mapToLong(each -> each.removed().size()).sum()),
                "numAddedFiles",
                    Long.toString(
                        replacements.stream().mapToLong(each -> each.added().size()).sum()))),
        replacements.isEmpty() ? "" : Snapshots.OLD_FILES_STAY);
  }

  @Override
  public boolean isUnchanged() {
    log.update();
    return definition.isThatOf(log) && Set.copyOf(log.files()).equals(Set.copyOf(files.values()));
  }

  @Override
  protected Predicate<DataFile> refresh() {
    log.update();
    boolean isSameTable = definition.isThatOf(log);
    return data -> isSameTable && log.lists(entryOf(data));
  }
}
