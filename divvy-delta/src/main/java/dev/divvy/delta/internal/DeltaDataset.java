package dev.divvy.delta.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.DataFile;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.ReadSpec;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compacts a table as {@code OPTIMIZE} does: by a commit whose actions change no data. */
final class DeltaDataset extends SnapshotDataset {
  private static final String CLUSTERING = "delta.clustering";

  private final DeltaLog log;

  private final List<TableField> keys;

  private final DeltaStatistics statistics;
  private final Map<Location, AddFile> files = new HashMap<>();

  /** Where the first file of each partition lies. */
  private final Map<PartitionValues, Location> folders = new HashMap<>();

  /** All that the new files were written for. */
  private final List<Object> definition;

  DeltaDataset(DeltaLog log, ReadSpec reading, WriteSpec writing) {
    super(
        log.name,
        log.root,
        writing.dryRun(),
        DeltaSource.of(log, reading, true),
        defaultsOf(log, writing));
    this.log = log;
    this.definition = definition();
    this.keys = log.metadata().keys(log.metadata().schema(log.name));
    this.statistics =
        new DeltaStatistics(leavesOf(log), clusteringOf(log), log.metadata().properties());
    log.files().forEach(file -> files.put(file.location(), file));
    for (DataFile data : files()) {
      folders.computeIfAbsent(
          data.partition(), first -> requireNonNull(data.file().path().parent()).normalize());
    }
  }

  private static List<DeltaStatistics.Leaf> leavesOf(DeltaLog log) {
    TableSchema schema = log.metadata().schema(log.name);
    List<TableField> keys = log.metadata().keys(schema);
    return DeltaStatistics.Leaf.allOf(
        schema.fields().stream().filter(field -> !keys.contains(field)).toList());
  }

  private static List<DeltaStatistics.Leaf> clusteringOf(DeltaLog log) {
    return log.domain(CLUSTERING).list("clusteringColumns").stream()
        .flatMap(path -> leavesOf(log).stream().filter(leaf -> leaf.storedPath().equals(path)))
        .toList();
  }

  private static WriteDefaults defaultsOf(DeltaLog log, WriteSpec writing) {
    Struct properties = log.metadata().properties();
    String size = properties.textOrNull("delta.targetFileSize");
    return new WriteDefaults(
        size == null
            ? Verbs.DEFAULT_BYTES
            : Amounts.parseBytes(size.matches("\\d+") ? size + "B" : size),
        WriteDefaults.codec(
            log.name, properties.textOrNull("delta.parquet.compression.codec"), writing),
        List.of(),
        clusteringOf(log).stream().map(DeltaStatistics.Leaf::name).toList());
  }

  private List<Object> definition() {
    return List.of(log.protocol(), log.metadata(), log.domain(CLUSTERING));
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

  /** A clone lists the files of another table, whose folders are not ours to write in. */
  @Override
  protected Location folderFor(PartitionValues partition, String name) {
    Location folder = folders.getOrDefault(partition, log.root);
    return folder.startsWith(log.root) ? folder : log.root;
  }

  @Override
  protected Optional<List<Finding>> tryCommit(List<Replacement> replacements) throws IOException {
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
                    valuesOf(file.partition()),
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
    if (!TableFiles.createIfAbsent(
        log.commitFile(version), commit.toString().getBytes(UTF_8), List.of(previous))) {
      return Optional.empty();
    }
    String text =
        log.name
            + " is now at version "
            + version
            + "; the old files stay until VACUUM deletes them";
    List<Finding> findings = new ArrayList<>(List.of(new Finding(Finding.Kind.COMMITTED, text)));
    findings.addAll(Checkpoints.afterCommit(log, version));
    return Optional.of(findings);
  }

  /** By the stored names of their columns. */
  private Map<String, @Nullable String> valuesOf(PartitionValues partition) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    keys.forEach(key -> values.put(key.storedName(), partition.values().get(values.size())));
    return values;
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

  static String line(String action, Map<String, Object> members) {
    return JsonValues.toJson(Map.of(action, members)) + "\n";
  }

  @Override
  protected Predicate<DataFile> refresh() {
    log.update();
    boolean isSameTable = definition().equals(definition);
    return data -> isSameTable && log.lists(entryOf(data));
  }
}
