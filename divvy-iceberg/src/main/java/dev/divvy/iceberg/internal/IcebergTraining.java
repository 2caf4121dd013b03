package dev.divvy.iceberg.internal;

import dev.divvy.Divvy;
import dev.divvy.internal.bridge.Training;
import dev.divvy.internal.io.Location;
import dev.divvy.table.InPlace;
import dev.divvy.table.Row;
import dev.divvy.table.Table;
import dev.divvy.table.Vacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;

/** Makes a table of two files, compacts it and vacuums it. */
public final class IcebergTraining implements Training {
  /** For {@link ServiceLoader}. */
  public IcebergTraining() {}

  @Override
  public boolean isExtra() {
    return true;
  }

  @Override
  public void run(Path work) throws IOException {
    Path folder = work.resolve("table");
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "key", Types.StringType.get()),
            Types.NestedField.optional(3, "score", Types.DoubleType.get()));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("key").build();
    TableMetadata empty =
        TableMetadata.newTableMetadata(
            schema,
            spec,
            folder.toString(),
            Map.of(
                TableProperties.DEFAULT_NAME_MAPPING,
                NameMappingParser.toJson(MappingUtil.create(schema))));
    Files.writeString(
        Files.createDirectories(folder.resolve("metadata")).resolve("v1.metadata.json"),
        TableMetadataParser.toJson(empty));
    AppendFiles append =
        new BaseTable(new PathOperations(Location.of(folder), new StorageIO()), "training")
            .newAppend();
    try (Divvy divvy = Divvy.local()) {
      for (Path file : List.of(work.resolve("1.parquet"), work.resolve("2.parquet"))) {
        Table.of(
                divvy,
                dev.divvy.table.Schema.parse("id long, key string, score double"),
                List.of(Row.of(1L, "a", 0.5)))
            .write()
            .parquet(file.toString());
        append.appendFile(
            DataFiles.builder(spec)
                .withPath(file.toString())
                .withPartitionPath("key=a")
                .withRecordCount(1)
                .withFileSizeInBytes(Files.size(file))
                .build());
      }
      append.commit();
      InPlace.of(divvy, folder.toString()).rebalance();
      Vacuum.of(folder.toString()).olderThan(Duration.ZERO).force(true).run();
    }
  }
}
