package dev.divvy.delta.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.error.BadFileException;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.snapshot.SnapshotDataset;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.TableSource;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Compacts a table as {@code OPTIMIZE} does: by a commit whose actions change no data. */
final class DeltaDataset extends SnapshotDataset {
  private static final String CLUSTERING = "delta.clustering";

  private final DeltaLog log;
  private final TableSource source;
  private final List<TableField> keys;
  private final WriteDefaults layout;
  private final DeltaStatistics statistics;
  private final Map<Location, AddFile> files = new HashMap<>();

  /** All that the new files were written for. */
  private final List<Object> definition;

  DeltaDataset(DeltaLog log, ReadSpec reading, WriteSpec writing) {
    super(log.name, log.root, writing.dryRun());
    this.log = log;
    this.source = DeltaSource.of(log, reading, true);
    this.definition = definition();
    log.files().forEach(file -> files.put(file.location(), file));
    TableSchema schema = log.metadata().schema(log.name);
    this.keys = log.metadata().keys(schema);
    List<DeltaStatistics.Leaf> leaves =
        DeltaStatistics.Leaf.allOf(
            schema.fields().stream().filter(field -> !keys.contains(field)).toList());
    List<DeltaStatistics.Leaf> clustering =
        log.domain(CLUSTERING).list("clusteringColumns").stream()
            .flatMap(path -> leaves.stream().filter(leaf -> leaf.storedPath().equals(path)))
            .toList();
    Struct properties = log.metadata().properties();
    String size = properties.textOrNull("delta.targetFileSize");
    this.statistics = new DeltaStatistics(leaves, clustering, properties);
    this.layout =
        new WriteDefaults(
            size == null
                ? Verbs.DEFAULT_BYTES
                : Amounts.parseBytes(size.matches("\\d+") ? size + "B" : size),
            writing.compression() != null
                ? null
                : WriteDefaults.codec(
                    log.name, properties.textOrNull("delta.parquet.compression.codec")),
            List.of(),
            clustering.stream().map(DeltaStatistics.Leaf::name).toList());
  }

  private List<Object> definition() {
    return List.of(log.protocol(), log.metadata(), log.domain(CLUSTERING));
  }

  private AddFile entryOf(DataFile data) {
    return requireNonNull(files.get(data.file().path()));
  }

  @Override
  public TableSource source(Consumer<BadFileException> leftOut) {
    return source;
  }

  @Override
  public WriteDefaults defaults() {
    return layout;
  }

  @Override
  public Map<DataFile, String> pinned(List<DataFile> all) {
    return all.stream()
        .filter(data -> !layout.clusterBy().isEmpty() && entryOf(data).clusteredBy() != null)
        .collect(Collectors.toMap(data -> data, data -> "clustered by the table's own engine"));
  }

  /**
   * A new file takes over the text of its partition's values. Two texts may be one moment in the
   * zone that was assumed, and two in that of another reader, so their files stay apart.
   */
  @Override
  public Object groupOf(DataFile data) {
    return Partitions.textsOf(entryOf(data), keys);
  }

  /** A clone lists the files of another table, whose folders are not ours to write in. */
  @Override
  protected Location folderFor(DataFile replaced, PartitionValues values, String name) {
    Location folder = requireNonNull(replaced.file().path().parent()).normalize();
    return folder.startsWith(log.root) ? folder : log.root;
  }

  @Override
  protected Optional<String> tryCommit(List<Replacement> replacements) throws IOException {
    long version = log.version() + 1;
    long now = System.currentTimeMillis();
    boolean assignsIds = RowTracking.assignsIds(log);
    long nextRowId =
        Objects.requireNonNullElse(
                log.domain(RowTracking.DOMAIN).numberOrNull("rowIdHighWaterMark"), -1L)
            + 1;
    StringBuilder commit = new StringBuilder(line("commitInfo", commitInfo(replacements, now)));
    for (Replacement replacement : replacements) {
      replacement
          .removed()
          .forEach(data -> commit.append(line("remove", entryOf(data).removal(now))));
      for (Added file : replacement.added()) {
        commit.append(
            line(
                "add",
                Struct.of(
                    "path",
                    Paths.relative(log.root, file.location()),
                    "partitionValues",
                    entryOf(replacement.removed().get(0)).partitionValues().members(),
                    "size",
                    file.bytes(),
                    "modificationTime",
                    now,
                    "dataChange",
                    false,
                    "stats",
                    statistics.toJson(file.rows(), file.stats()),
                    "baseRowId",
                    assignsIds ? nextRowId : null,
                    "defaultRowCommitVersion",
                    assignsIds ? version : null)));
        nextRowId += file.rows();
      }
    }
    if (assignsIds) {
      commit.append(
          line(
              "domainMetadata",
              Struct.of(
                  "domain",
                  RowTracking.DOMAIN,
                  "configuration",
                  JsonValues.toJson(Map.of("rowIdHighWaterMark", nextRowId - 1)),
                  "removed",
                  false)));
    }
    InputFile previous = Snapshots.fileOf(log.name, log.root, log.commitFile(log.version()), 0);
    log.requireSameHead();
    return TableFiles.createIfAbsent(
            log.commitFile(version), commit.toString().getBytes(UTF_8), List.of(previous))
        ? Optional.of(
            log.name
                + " is now at version "
                + version
                + "; the old files stay until VACUUM deletes them")
        : Optional.empty();
  }

  private Map<String, Object> commitInfo(List<Replacement> replacements, long now)
      throws IOException {
    boolean statesTime =
        log.protocol().has("inCommitTimestamp")
            && log.metadata().properties().is("delta.enableInCommitTimestamps");
    return Struct.of(
        "inCommitTimestamp",
        statesTime ? Math.max(now, log.inCommitTimestamp() + 1) : null,
        "timestamp",
        now,
        "operation",
        "OPTIMIZE",
        "operationParameters",
        Struct.of("predicate", "[]", "zOrderBy", "[]"),
        "readVersion",
        log.version(),
        "isolationLevel",
        "SnapshotIsolation",
        "isBlindAppend",
        false,
        "operationMetrics",
        Struct.of(
            "numRemovedFiles",
                Long.toString(replacements.stream().mapToLong(each -> each.removed().size()).sum()),
            "numAddedFiles",
                Long.toString(replacements.stream().mapToLong(each -> each.added().size()).sum())),
        "tags",
        RowTracking.of(log).isPresent() ? Map.of("delta.rowTracking.preserved", "true") : null,
        "engineInfo",
        "Divvy",
        "txnId",
        UUID.randomUUID().toString());
  }

  private static String line(String action, Map<String, Object> members) {
    return JsonValues.toJson(Map.of(action, members)) + "\n";
  }

  @Override
  protected Predicate<DataFile> refresh() {
    log.update();
    boolean isSameTable = definition().equals(definition);
    return data -> isSameTable && log.lists(entryOf(data));
  }
}
