package dev.divvy.iceberg.internal;

import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadInputException;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.LoadState;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.snapshot.TableOutput;
import dev.divvy.table.internal.spi.ConflictException;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteSpec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReplacePartitions;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.StructLikeSet;
import org.jspecify.annotations.Nullable;

/** Makes an Iceberg table, adds to it or replaces its rows, each by one snapshot. */
final class IcebergOutput extends TableOutput {
  private final ReadSpec reading;

  /** Null for a new table. */
  private final @Nullable IcebergDefinition start;

  /** Null until a new table has been adopted. */
  private @Nullable LoadedTable loaded;

  /** The metadata that the next commit is made on. */
  private @Nullable TableMetadata base;

  private @Nullable IcebergDefinition next;
  private @Nullable IcebergFiles files;

  /** Takes null for a table that does not exist. */
  IcebergOutput(String name, @Nullable LoadedTable loaded, ReadSpec reading, WriteSpec writing) {
    super(name, writing);
    this.reading = reading;
    this.loaded = loaded;
    this.base = loaded == null ? null : loaded.table.operations().current();
    this.start = base == null ? null : new IcebergDefinition(name, base, List.of(), writing);
  }

  private LoadedTable table() {
    return requireNonNull(loaded);
  }

  private TableMetadata base() {
    return requireNonNull(base);
  }

  @Override
  public Optional<String> folder() {
    return Optional.ofNullable(loaded).map(LoadedTable::folderName);
  }

  @Override
  public Optional<Location> location() {
    return Optional.ofNullable(loaded).map(LoadedTable::root);
  }

  /** A REST catalog that cannot stage a creation makes the table with its first definition. */
  @Override
  public boolean mayDefineAgain() {
    return !reading.isInCatalog(name) || Catalogs.isJdbc(requireNonNull(reading.catalog()));
  }

  @Override
  protected Location root() {
    return loaded == null ? Location.of(name).real() : loaded.root();
  }

  @Override
  protected @Nullable Location newLog() {
    return exists() || reading.isInCatalog(name) ? null : root().resolve("metadata");
  }

  @Override
  protected boolean exists() {
    return start != null;
  }

  @Override
  public TableDefinition define(TableDefinition.Blueprint blueprint) {
    return new IcebergDefinition(
        name,
        NewMetadata.of(name, blueprint, Location.of(name).real().toString()),
        List.of(),
        writing);
  }

  @Override
  protected TableDefinition definition(Map<String, String> derived) {
    return requireNonNull(start);
  }

  @Override
  protected void adopt(TableDefinition definition) {
    next = (IcebergDefinition) definition;
    if (!exists() && loaded != null && !loaded.isStaged()) {
      if (!next.metadata().schema().sameSchema(base().schema())) {
        throw new ConflictException(
            name
                + " has been made without rows, and with other columns than these have; run again");
      }
    } else if (!exists()) {
      close();
      loaded = LoadedTable.stage(name, reading, next.metadata(), writing.dryRun());
      base = loaded.table.operations().current();
    }
    files = table().reading(() -> new IcebergFiles(table(), draft().table()));
  }

  /** The table with the schema that the new files have. */
  private Draft draft() {
    Draft draft = new Draft(table().committer(), base());
    Schema wanted = requireNonNull(next).metadata().schema();
    if (!next.changes().isEmpty()) {
      IcebergDefinition.updateOf(draft.table(), next.changes()).commit();
    }
    if (!wanted.sameSchema(draft.current().schema())) {
      throw new BadInputException(
          name
              + " has given its columns other ids than were expected, so nothing was added; "
              + (exists() ? "change its schema" : "make it")
              + " with another engine first");
    }
    return draft;
  }

  @Override
  protected Location folderFor(PartitionValues partition, String file) {
    return requireNonNull(files).folderFor(partition, file);
  }

  @Override
  protected List<InputFile> models() {
    return !exists()
        ? List.of()
        : List.of(Snapshots.fileOf(name, root(), table().locate(base().metadataFileLocation()), 0));
  }

  @Override
  protected long lastState() {
    return base == null ? 0 : IcebergLoads.lastOf(base);
  }

  @Override
  protected Optional<LoadState> stateInEffect(LoadState last) {
    return IcebergLoads.inEffect(base(), root(), last);
  }

  @Override
  protected long position() {
    return base().currentSnapshot() == null ? 0 : base().currentSnapshot().sequenceNumber();
  }

  @Override
  protected TableSource displacedBy(Load load) {
    IcebergSnapshot snapshot = table().reading(() -> new IcebergSnapshot(table()));
    TableSource all = table().reading(() -> snapshot.source(reading, false));
    PartitionSpec spec = base().spec();
    if (load.removal() == Removal.PARTITIONS && load.files().isEmpty()) {
      return all.with(List.of());
    } else if (load.removal() == Removal.ALL || spec.isUnpartitioned()) {
      return all;
    } else if (snapshot.tasks.values().stream()
        .anyMatch(task -> task.file().specId() != spec.specId())) {
      throw new BadInputException(
          Message.of(
              "some files of "
                  + name
                  + " have its earlier partitioning, and may hold rows of any partition; first rewrite them with ",
              Option.REBALANCE_IN_PLACE,
              " and ",
              Option.SORT_BY));
    }
    StructLikeSet replaced = StructLikeSet.create(spec.partitionType());
    load.files().forEach(file -> replaced.add(requireNonNull(files).partitionOf(file.partition())));
    return all.where(
        file -> replaced.contains(requireNonNull(snapshot.tasks.get(file.path())).partition()));
  }

  @Override
  protected Optional<List<Finding>> tryCommit(Load load) throws IOException {
    Draft draft = table().reading(this::draft);
    boolean removes = exists() && load.removal() != Removal.NONE;
    SnapshotUpdate<?> update = updateFor(load, removes, draft.table());
    IcebergCommit commit = new IcebergCommit(table(), update);
    table()
        .reading(
            () -> {
              if (load.state() != 0) {
                update.set(IcebergLoads.STATE, Long.toString(load.state()));
                draft
                    .table()
                    .updateProperties()
                    .set(IcebergLoads.STATE, Long.toString(load.state()))
                    .commit();
              }
              update.commit();
              return draft;
            });
    return commit.run(
        () -> table().committer().commit(table().isStaged() ? null : base(), draft.current()),
        () -> filesOnlyOf(draft.current().currentSnapshot()),
        removes ? Snapshots.OLD_FILES_STAY : "");
  }

  private SnapshotUpdate<?> updateFor(Load load, boolean removes, Table draft) {
    List<DataFile> entries =
        load.files().stream()
            .map(file -> requireNonNull(files).entryOf(file, load.hasTableOrder()))
            .toList();
    if (!removes) {
      AppendFiles append = draft.newAppend();
      entries.forEach(append::appendFile);
      return append;
    } else if (load.removal() == Removal.PARTITIONS) {
      ReplacePartitions replacement = draft.newReplacePartitions();
      entries.forEach(replacement::addFile);
      return replacement;
    }
    OverwriteFiles overwrite = draft.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
    entries.forEach(overwrite::addFile);
    return overwrite;
  }

  private List<String> filesOnlyOf(Snapshot snapshot) {
    return Stream.concat(
            snapshot.allManifests(table().table.io()).stream()
                .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
                .map(ManifestFile::path),
            Stream.of(snapshot.manifestListLocation()))
        .toList();
  }

  @Override
  protected boolean refresh() {
    base = table().reading(table().committer()::refresh);
    return requireNonNull(start).isThatOf(base());
  }

  @Override
  public void close() {
    if (loaded != null) {
      loaded.close();
    }
  }
}
