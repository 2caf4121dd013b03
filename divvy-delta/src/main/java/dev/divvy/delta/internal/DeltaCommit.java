package dev.divvy.delta.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.report.Finding;
import dev.divvy.table.internal.snapshot.SnapshotDataset.Added;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.PartitionValues;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.value.JsonValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The actions of the commit that follows the last one of a log. */
final class DeltaCommit {
  private final DeltaLog log;
  private final DeltaDefinition definition;
  private final DeltaStatistics statistics;
  private final List<TableField> keys;
  private final boolean changesData;
  private final long version;
  private final long now = System.currentTimeMillis();
  private final StringBuilder actions = new StringBuilder();

  /** Null unless new files get row ids. */
  private @Nullable Long nextRowId;

  /** Takes the definition that the table is to have afterwards. */
  DeltaCommit(DeltaLog log, DeltaDefinition definition, boolean changesData) {
    this.log = log;
    this.definition = definition;
    this.statistics = definition.statistics();
    this.keys = definition.keys();
    this.changesData = changesData;
    this.version = log.version() + 1;
    if (version == 0) {
      actions.append(line("protocol", definition.protocol().toJson()));
    } else if (RowTracking.assignsIds(log)) {
      nextRowId =
          Objects.requireNonNullElse(
                  log.domain(RowTracking.DOMAIN).numberOrNull("rowIdHighWaterMark"), -1L)
              + 1;
    }
    if (version == 0 || !definition.isThatOf(log)) {
      actions.append(line("metaData", definition.action().members()));
    }
  }

  static String line(String action, Map<?, ?> members) {
    return JsonValues.toJson(Map.of(action, members)) + "\n";
  }

  void remove(AddFile file) {
    actions.append(line("remove", file.removal(now, changesData)));
  }

  /** Takes the file's partition as the log is to spell it. */
  void add(Added file, PartitionValues partition) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    keys.forEach(key -> values.put(key.storedName(), partition.values().get(values.size())));
    actions.append(
        line(
            "add",
            Struct.of(
                "path",
                Paths.relative(log.root, file.location()),
                "partitionValues",
                values,
                "size",
                file.bytes(),
                "modificationTime",
                now,
                "dataChange",
                changesData,
                "stats",
                statistics.toJson(file.rows(), file.stats()),
                "baseRowId",
                nextRowId,
                "defaultRowCommitVersion",
                nextRowId == null ? null : version)));
    nextRowId = nextRowId == null ? null : nextRowId + file.rows();
  }

  void add(String action, Map<String, Object> members) {
    actions.append(line(action, members));
  }

  /**
   * Writes it, unless another writer has taken its number.
   *
   * @param operation the members of its {@code commitInfo} that say what it does
   * @param remark follows the version in the finding
   */
  Optional<List<Finding>> write(Map<String, Object> operation, String remark) throws IOException {
    if (nextRowId != null) {
      add(
          "domainMetadata",
          Struct.of(
              "domain",
              RowTracking.DOMAIN,
              "configuration",
              JsonValues.toJson(Map.of("rowIdHighWaterMark", nextRowId - 1)),
              "removed",
              false));
    }
    String text = line("commitInfo", commitInfo(operation)) + actions;
    if (version > 0) {
      log.requireSameHead();
    }
    if (!TableFiles.createIfAbsent(log.commitFile(version), text.getBytes(UTF_8), modelsOf(log))) {
      return Optional.empty();
    }
    List<Finding> findings = new ArrayList<>();
    findings.add(
        new Finding(Finding.Kind.COMMITTED, log.name + " is now at version " + version + remark));
    findings.addAll(Checkpoints.afterCommit(log, version));
    return Optional.of(findings);
  }

  /** The file whose owner and permissions new ones get, if there is one. */
  static List<InputFile> modelsOf(DeltaLog log) {
    return log.version() < 0
        ? List.of()
        : List.of(Snapshots.fileOf(log.name, log.root, log.commitFile(log.version()), 0));
  }

  private Map<String, Object> commitInfo(Map<String, Object> operation) throws IOException {
    boolean statesTime =
        definition.protocol().has("inCommitTimestamp")
            && definition.metadata().properties().is("delta.enableInCommitTimestamps");
    Map<String, Object> info =
        Struct.of(
            "inCommitTimestamp",
            statesTime ? Math.max(now, log.inCommitTimestamp() + 1) : null,
            "timestamp",
            now);
    info.putAll(operation);
    info.putAll(
        Struct.of(
            "readVersion",
            version == 0 ? null : log.version(),
            "tags",
            nextRowId != null && RowTracking.of(log).isPresent()
                ? Map.of("delta.rowTracking.preserved", "true")
                : null,
            "engineInfo",
            "Divvy",
            "txnId",
            UUID.randomUUID().toString()));
    return info;
  }
}
