package dev.divvy.delta.internal;

import dev.divvy.internal.text.Amounts;
import dev.divvy.internal.verb.Verbs;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * A Delta table's protocol and metadata, as a write sees them.
 *
 * @param action the metadata with all its members, which a new one has to repeat
 * @param clustering the domain of that name
 * @param derived the expressions by which Divvy computes partition columns
 */
record DeltaDefinition(
    String table,
    Protocol protocol,
    Struct action,
    Struct clustering,
    Map<String, String> derived,
    WriteSpec writing)
    implements TableDefinition.Retypable {
  static DeltaDefinition of(DeltaLog log, Map<String, String> derived, WriteSpec writing) {
    return new DeltaDefinition(
        log.name,
        log.protocol(),
        log.metadataAction(),
        log.domain("delta.clustering"),
        derived,
        writing);
  }

  /** A derived key becomes a column of its own, since Delta has no other kind of key. */
  static DeltaDefinition of(String table, Blueprint blueprint, WriteSpec writing) {
    List<TableField> columns = new ArrayList<>(blueprint.columns());
    Map<String, String> derived = new HashMap<>();
    for (PartitionSpec.Key key : blueprint.keys().keys()) {
      if (columns.stream().noneMatch(column -> column.name().equals(key.name()))) {
        columns.add(TableField.of(key.name(), key.type()));
      }
      if (key.derivedFrom() != null) {
        derived.put(key.name(), key.derivedFrom());
      }
    }
    boolean mapsColumns = anyMatch(columns, field -> SchemaEditor.needsMapping(field.name()));
    Struct action =
        new Struct(
            Struct.of(
                "id", UUID.randomUUID().toString(),
                "format", Struct.of("provider", "parquet", "options", Map.of()),
                "schemaString", JsonValues.toJson(Struct.of("type", "struct", "fields", List.of())),
                "partitionColumns",
                    blueprint.keys().keys().stream().map(PartitionSpec.Key::name).toList(),
                "configuration",
                    mapsColumns ? Map.of("delta.columnMapping.mode", "name") : Map.of(),
                "createdTime", System.currentTimeMillis()));
    Protocol protocol =
        Protocol.forNewTable(
            mapsColumns, anyMatch(columns, field -> field.type() == Type.TIMESTAMP_NTZ));
    return new DeltaDefinition(table, protocol, action, new Struct(Map.of()), derived, writing)
        .with(columns.stream().map(column -> new Change(List.of(), column)).toList());
  }

  private static boolean anyMatch(List<TableField> fields, Predicate<TableField> test) {
    return fields.stream().anyMatch(field -> test.test(field) || anyMatch(field.children(), test));
  }

  Metadata metadata() {
    return Metadata.of(action, protocol);
  }

  /** Whether files that were written for it fit a log as that now is. */
  boolean isThatOf(DeltaLog log) {
    DeltaDefinition now = of(log, derived, writing);
    return protocol.equals(now.protocol)
        && metadata().equals(now.metadata())
        && clustering.equals(now.clustering);
  }

  /** The partition columns, in their order. */
  List<TableField> keys() {
    return metadata().keys(metadata().declaredSchema(table));
  }

  private List<TableField> inFiles() {
    List<TableField> fields = new ArrayList<>(metadata().declaredSchema(table).fields());
    fields.removeAll(keys());
    return fields;
  }

  private List<DeltaStatistics.Leaf> clusteringColumns() {
    List<DeltaStatistics.Leaf> leaves = DeltaStatistics.Leaf.allOf(inFiles());
    return clustering.list("clusteringColumns").stream()
        .flatMap(path -> leaves.stream().filter(leaf -> leaf.storedPath().equals(path)))
        .toList();
  }

  DeltaStatistics statistics() {
    return new DeltaStatistics(
        DeltaStatistics.Leaf.allOf(inFiles()), clusteringColumns(), metadata().properties());
  }

  @Override
  public TableSchema stored() {
    return metadata().declaredSchema(table).with(Snapshots.withoutVoids(table, inFiles()));
  }

  /** It forgets how a key was computed once the column that it came from is gone. */
  @Override
  public PartitionSpec partitioning() {
    List<TableField> all = metadata().declaredSchema(table).fields();
    List<PartitionSpec.Key> keys = new ArrayList<>();
    for (TableField key : keys()) {
      String from = derived.get(key.name());
      boolean holds = from != null && all.stream().anyMatch(column -> reads(from, column.name()));
      keys.add(
          new PartitionSpec.Key(
              key.name(), all.indexOf(key), key.type(), null, holds ? from : null));
    }
    return new PartitionSpec(keys, false);
  }

  /** Whether a key's expression takes a column, or a field inside it. */
  private static boolean reads(String expression, String column) {
    String operand =
        expression.replaceFirst("(?s)^\\w+\\((?:\\d+, )?(.*)\\)(?: of numbers| in \\S+)?$", "$1");
    return (operand + ".").startsWith(column + ".");
  }

  @Override
  public boolean hasHiddenKeys() {
    return false;
  }

  @Override
  public WriteDefaults defaults(WriteDefaults remembered) {
    Struct properties = metadata().properties();
    String size = properties.textOrNull("delta.targetFileSize");
    return new WriteDefaults(
            size == null
                ? null
                : WriteDefaults.bytes(Amounts.parseBytes(size.matches("\\d+") ? size + "B" : size)),
            WriteDefaults.codec(
                table,
                properties.textOrNull("delta.parquet.compression.codec"),
                writing.compression()),
            List.of(),
            clusteringColumns().stream().map(DeltaStatistics.Leaf::name).toList(),
            true)
        .or(remembered, Verbs.DEFAULT_BYTES);
  }

  @Override
  public List<List<String>> defaulted() {
    return WriteRules.defaulted(metadata());
  }

  @Override
  public boolean widens() {
    return protocol.has("typeWidening") && metadata().properties().is("delta.enableTypeWidening");
  }

  @Override
  public DeltaDefinition with(List<Change> changes) {
    return edited(changes, false);
  }

  @Override
  public List<TableField> columns() {
    return metadata().declaredSchema(table).fields();
  }

  @Override
  public Optional<String> obstacleToRetyping(String column) {
    for (PartitionSpec.Key key : partitioning().keys()) {
      if (key.name().equals(column)) {
        return Optional.of("it is a partition column");
      } else if (key.derivedFrom() != null && reads(key.derivedFrom(), column)) {
        return Optional.of("the key '" + key.name() + "' is computed from it");
      }
    }
    if (defaulted().stream().anyMatch(path -> path.get(0).equals(column))) {
      return Optional.of("it has a default value");
    } else if (!clustering.list("clusteringColumns").isEmpty()) {
      return Optional.of("the table is clustered");
    }
    return WriteRules.againstRetyping(metadata()).map(rule -> "the table has " + rule);
  }

  @Override
  public DeltaDefinition retyped(List<Change> changes) {
    return edited(changes, true);
  }

  private DeltaDefinition edited(List<Change> changes, boolean rewritesFiles) {
    SchemaEditor editor = new SchemaEditor(table, protocol, metadata(), rewritesFiles);
    changes.forEach(editor::apply);
    Map<Object, Object> members = new LinkedHashMap<>(action.members());
    members.putAll(editor.result());
    members.values().removeIf(Objects::isNull);
    return new DeltaDefinition(table, protocol, new Struct(members), clustering, derived, writing);
  }
}
