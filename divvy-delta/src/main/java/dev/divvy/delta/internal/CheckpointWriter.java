package dev.divvy.delta.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import dev.divvy.internal.io.Sink;
import dev.divvy.internal.io.TableFiles;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.value.ValueText;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Field;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.Shredder;
import dev.divvy.table.type.Column;
import dev.divvy.table.type.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Streams a table's state into one Parquet file. A V2 checkpoint gets the classic name too, and no
 * sidecars, so that an old reader finds the protocol and can say why it cannot read the table.
 */
final class CheckpointWriter {
  private static final String PARSED_KEYS = "partitionValues_parsed";
  private static final int BATCH_ROWS = 1000;
  private static final int BATCH_CHARACTERS = 1 << 20;

  private final DeltaLog log;
  private final long now;
  private final boolean isV2;
  private final boolean hasStruct;
  private final ParsedStatistics statistics;

  /** The partition columns whose values are also stored in their own types. */
  private final List<Column> parsedKeys;

  private final List<Column> columns = new ArrayList<>(Actions.OF_TABLE);
  private long actions;
  private long files;
  private long bytes;

  /** Takes the time by which tombstones and transactions expire. */
  CheckpointWriter(DeltaLog log, long now) {
    this.log = log;
    this.now = now;
    Struct properties = log.metadata().properties();
    this.isV2 =
        log.protocol().has("v2Checkpoint")
            && "v2".equalsIgnoreCase(properties.textOrNull("delta.checkpointPolicy"));
    boolean hasJson = properties.is("delta.checkpoint.writeStatsAsJson", true);
    this.hasStruct = properties.is("delta.checkpoint.writeStatsAsStruct", !hasJson);
    TableSchema schema = log.metadata().schema(log.name);
    List<TableField> keys = log.metadata().keys(schema);
    this.statistics =
        new ParsedStatistics(
            schema.fields().stream().filter(field -> !keys.contains(field)).toList());
    // A timestamp may be spelled in its writer's zone, and a wrong guess would hide its rows.
    this.parsedKeys =
        !hasStruct || keys.stream().anyMatch(key -> key.type() == Type.TIMESTAMP)
            ? List.of()
            : keys.stream().map(key -> new Column(key.storedName(), key.type())).toList();
    List<Column> parsed = new ArrayList<>(hasStruct ? List.of(statistics.column) : List.of());
    if (!parsedKeys.isEmpty()) {
      parsed.add(new Column(PARSED_KEYS, new Type.Struct(parsedKeys)));
    }
    columns.add(Actions.with(hasJson ? Actions.ADD : Actions.ADD_WITHOUT_STATISTICS, parsed));
    columns.add(Actions.REMOVE);
    columns.addAll(isV2 ? Actions.OF_V2 : List.of());
  }

  /** Leaves alone a checkpoint that another writer has made of the same version. */
  void write() throws IOException {
    Location commit = log.commitFile(log.version());
    Location file = commit.resolveSibling(commit.name().replace(".json", ".checkpoint.parquet"));
    List<InputFile> like = List.of(Snapshots.fileOf(log.name, log.root, commit, 0));
    if (TableFiles.streamIfAbsent(file, this::writeTo, like)) {
      Map<String, Object> hint =
          Struct.of(
              "version",
              log.version(),
              "size",
              actions,
              "sizeInBytes",
              bytes,
              "numOfAddFiles",
              files);
      TableFiles.replace(
          file.resolveSibling(Checkpoint.HINT),
          (JsonValues.toJson(hint) + "\n").getBytes(UTF_8),
          like);
    }
  }

  private void writeTo(Sink sink) {
    long oldest = now - Retention.REMOVED_FILES.of(log).toMillis();
    List<Field> fields = columns.stream().map(Field::of).toList();
    try (Cursor<Struct> all =
        Replay.of(log)
            .filter(
                action ->
                    action.child("remove").stream()
                        .allMatch(remove -> remove.number("deletionTimestamp") > oldest))
            .map(this::completed)
            .after(ofTable())) {
      Snapshots.parquet().writeAlone(columns, () -> nextBatch(all, fields), sink);
    }
    bytes = sink.size();
  }

  /** Other readers need each member that the protocol requires, though a commit may lack it. */
  private List<Struct> ofTable() {
    List<Struct> all = new ArrayList<>();
    if (isV2) {
      all.add(new Struct(Map.of("version", log.version())).as("checkpointMetadata"));
    }
    all.add(new Struct(log.protocol().toJson()).as("protocol"));
    Struct metadata = log.metadataAction();
    all.add(
        metadata
            .with("format", metadata.childOrEmpty("format").orElse("options", Map.of()).members())
            .orElse("partitionColumns", List.of())
            .orElse("configuration", Map.of())
            .as("metaData"));
    long oldest = now - Retention.TRANSACTIONS.of(log).toMillis();
    for (Struct transaction : log.transactions()) {
      Long updated = transaction.numberOrNull("lastUpdated");
      if (updated == null || updated > oldest) {
        all.add(transaction.as("txn"));
      }
    }
    log.domains().forEach(domain -> all.add(domain.with("removed", false).as("domainMetadata")));
    return all;
  }

  private Struct completed(Struct action) {
    Struct add = action.child("add").orElse(null);
    if (add == null) {
      return action.childOrEmpty("remove").with("dataChange", false).as("remove");
    }
    files++;
    String text = add.textOrNull("stats");
    String json =
        text != null ? text : add.child(ParsedStatistics.NAME).map(statistics::toJson).orElse(null);
    Struct partition = add.childOrEmpty("partitionValues");
    Map<Object, @Nullable Object> members = new HashMap<>(add.members());
    members.put("size", add.number("size"));
    members.put("partitionValues", partition.members());
    members.putIfAbsent("modificationTime", 0L);
    members.put("dataChange", false);
    members.put("stats", json);
    members.put(ParsedStatistics.NAME, hasStruct && json != null ? statistics.parse(json) : null);
    members.put(PARSED_KEYS, parsedKeys.isEmpty() ? null : parsed(partition));
    return new Struct(members).as("add");
  }

  private Map<String, Object> parsed(Struct partition) {
    Map<String, @Nullable Object> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    partition.members().forEach((name, text) -> texts.put(String.valueOf(name), text));
    Map<String, Object> values = new HashMap<>();
    for (Column key : parsedKeys) {
      if (texts.get(key.name()) instanceof String text && !text.isEmpty()) {
        Object value =
            key.type() == Type.TIMESTAMP_NTZ
                ? ValueText.parse(text, key.type())
                : PartitionSpec.NONE.parse(text, key.type());
        if (value == null) {
          throw new Struct.MalformedException(
              "the partition " + key.name() + "=" + text + " is not of the type " + key.type());
        }
        values.put(key.name(), value);
      }
    }
    return values;
  }

  private @Nullable ColumnBatch nextBatch(Cursor<Struct> all, List<Field> fields) {
    List<Shredder> shredders = fields.stream().map(field -> new Shredder(field, 16)).toList();
    int rows = 0;
    for (long characters = 0; rows < BATCH_ROWS && characters < BATCH_CHARACTERS; rows++) {
      Struct action = all.next();
      if (action == null) {
        break;
      }
      for (int i = 0; i < fields.size(); i++) {
        shredders
            .get(i)
            .add(action.members().get(fields.get(i).name()), RowBatch.Places.UNKNOWN, rows);
      }
      String json = action.childOrEmpty("add").textOrNull("stats");
      characters += json == null ? 0 : json.length();
    }
    actions += rows;
    return rows == 0
        ? null
        : new ColumnBatch(
            fields,
            shredders.stream().map(Shredder::build).toList(),
            rows,
            RowBatch.Places.UNKNOWN);
  }
}
