package dev.divvy.iceberg.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.layout.Goal;
import dev.divvy.table.internal.snapshot.Snapshots;
import dev.divvy.table.internal.spi.FormatOptions;
import dev.divvy.table.internal.spi.PartitionSpec;
import dev.divvy.table.internal.spi.TableDefinition;
import dev.divvy.table.internal.spi.TableSchema;
import dev.divvy.table.internal.spi.WriteDefaults;
import dev.divvy.table.internal.spi.WriteSpec;
import dev.divvy.table.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table's metadata, as a write sees it.
 *
 * @param changes those that the metadata has, and the table not yet
 */
record IcebergDefinition(
    String table, TableMetadata metadata, List<Change> changes, WriteSpec writing)
    implements TableDefinition {
  IcebergSchema schema() {
    return new IcebergSchema(table, metadata);
  }

  IcebergKeys keys() {
    return new IcebergKeys(table, schema());
  }

  /** Whether files that were written for it fit a table as that now is. */
  boolean isThatOf(TableMetadata now) {
    return Objects.equals(metadata.uuid(), now.uuid())
        && metadata.currentSchemaId() == now.currentSchemaId()
        && metadata.lastColumnId() == now.lastColumnId()
        && metadata.defaultSpecId() == now.defaultSpecId();
  }

  @Override
  public TableSchema stored() {
    TableSchema all = schema().toDivvy(List.of());
    return all.with(Snapshots.withoutVoids(table, all.fields()));
  }

  /** A field that is a whole column goes by that column's name. */
  @Override
  public PartitionSpec partitioning() {
    List<Types.NestedField> columns = metadata.schema().columns();
    List<PartitionSpec.Key> keys = new ArrayList<>();
    for (PartitionField field : metadata.spec().fields()) {
      if (!field.transform().isVoid()) {
        String from = keys().expression(field.transform(), field.sourceId());
        Types.NestedField column = metadata.schema().asStruct().field(field.sourceId());
        keys.add(
            field.transform().isIdentity() && column != null
                ? new PartitionSpec.Key(
                    from, columns.indexOf(column), schema().fieldOf(column).type(), null, null)
                : new PartitionSpec.Key(field.name(), columns.size(), Type.STRING, null, from));
      }
    }
    return new PartitionSpec(keys, false);
  }

  @Override
  public boolean hasHiddenKeys() {
    return true;
  }

  @Override
  public WriteDefaults defaults(WriteDefaults remembered) {
    IcebergSchema schema = schema();
    List<String> filtered = new ArrayList<>();
    PropertyUtil.propertiesWithPrefix(
            metadata.properties(), TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX)
        .forEach(
            (name, isEnabled) -> {
              Types.NestedField field = schema.schema.findField(name);
              if (Boolean.parseBoolean(isEnabled)
                  && field != null
                  && field.type().isPrimitiveType()
                  && !Set.of(TypeID.BOOLEAN, TypeID.UNKNOWN).contains(field.type().typeId())
                  && schema.isInStructs(field.fieldId())) {
                filtered.add(name);
              }
            });
    return new WriteDefaults(
            bytes(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES),
            WriteDefaults.codec(
                table,
                metadata.properties().get(TableProperties.PARQUET_COMPRESSION),
                writing.compression()),
            keys().sortBy(metadata.sortOrder()),
            List.of(),
            true,
            FormatOptions.NONE
                .with("rowGroupSize", bytes(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES))
                .with("bloomFilter", filtered.isEmpty() ? null : List.copyOf(filtered)))
        .or(remembered, TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
  }

  private @Nullable Goal bytes(String property) {
    String text = metadata.properties().get(property);
    if (text != null && !text.matches("[1-9]\\d{0,17}")) {
      throw new BadInputException(
          table + " has '" + text + "' for " + property + "; set it to a number of bytes");
    }
    return text == null ? null : WriteDefaults.bytes(Long.parseLong(text));
  }

  @Override
  public List<List<String>> defaulted() {
    IcebergSchema schema = schema();
    return TypeUtil.indexById(metadata.schema().asStruct()).values().stream()
        .filter(field -> field.writeDefault() != null)
        .map(field -> schema.pathOf(field.fieldId()))
        .toList();
  }

  @Override
  public boolean widens() {
    return true;
  }

  @Override
  public IcebergDefinition with(List<Change> more) {
    try {
      Schema grown =
          updateOf(new BaseTable(new StaticTableOperations(metadata, null), table), more).apply();
      return new IcebergDefinition(
          table,
          metadata.updateSchema(grown),
          Stream.concat(changes.stream(), more.stream()).toList(),
          writing);
    } catch (IllegalArgumentException | ValidationException e) {
      throw new BadInputException(
          "the schema of "
              + table
              + " cannot take the input's: "
              + e.getMessage()
              + "; drop that column");
    }
  }

  /** The update that gives a table some changes. Their order decides the ids of the new fields. */
  static UpdateSchema updateOf(BaseTable target, List<Change> changes) {
    UpdateSchema update = target.updateSchema();
    for (Change change : changes) {
      String parent = change.parent().isEmpty() ? null : String.join(".", change.parent());
      String path = (parent == null ? "" : parent + ".") + change.field().name();
      org.apache.iceberg.types.Type type = NewMetadata.typeOf(change.field());
      if (target.schema().findField(path) != null && type.isPrimitiveType()) {
        update.updateColumn(path, type.asPrimitiveType());
      } else {
        update.addColumn(parent, change.field().name(), type);
      }
    }
    return update;
  }
}
