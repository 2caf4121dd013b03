package dev.divvy.delta.internal;

import dev.divvy.Divvy;
import dev.divvy.internal.bridge.Training;
import dev.divvy.table.InPlace;
import dev.divvy.table.ReadOptions;
import dev.divvy.table.Schema;
import dev.divvy.table.Table;
import dev.divvy.table.Vacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** Makes a table of two files, compacts it and vacuums it. */
public final class DeltaTraining implements Training {
  private static final String SCHEMA =
      """
      {"type": "struct", "fields": [
        {"name": "id", "type": "long", "nullable": true, "metadata": {}},
        {"name": "key", "type": "string", "nullable": true, "metadata": {}},
        {"name": "score", "type": "double", "nullable": true, "metadata": {}},
        {"name": "day", "type": "date", "nullable": true, "metadata": {}},
        {"name": "time", "type": "timestamp", "nullable": true, "metadata": {}},
        {"name": "price", "type": "decimal(12,2)", "nullable": true, "metadata": {}},
        {"name": "tags", "nullable": true, "metadata": {},
         "type": {"type": "array", "elementType": "string", "containsNull": true}}]}""";

  /** For {@link ServiceLoader}. */
  public DeltaTraining() {}

  @Override
  public void run(Path folder) throws IOException {
    Path rows =
        Files.writeString(
            folder.resolve("rows.jsonl"),
            """
        {"id": 1, "key": "a", "score": 0.5, "day": "2024-03-01", "time": "2024-03-01T10:00:00Z", \
        "price": 1.50, "tags": ["x"]}
        """);
    Path table = folder.resolve("table");
    StringBuilder log = new StringBuilder();
    log.append(DeltaCommit.line("protocol", Map.of("minReaderVersion", 1, "minWriterVersion", 2)));
    log.append(
        DeltaCommit.line(
            "metaData",
            Map.of(
                "id",
                "training",
                "format",
                Map.of("provider", "parquet"),
                "configuration",
                Map.of("delta.checkpointInterval", "1"),
                "schemaString",
                SCHEMA)));
    ReadOptions typed =
        ReadOptions.defaults()
            .schema(Schema.parse("score double, day date, time timestamp, price decimal(12,2)"));
    try (Divvy divvy = Divvy.local()) {
      for (String name : List.of("1.parquet", "2.parquet")) {
        Table.read(divvy, rows.toString(), typed).write().parquet(table.resolve(name).toString());
        log.append(
            DeltaCommit.line(
                "add",
                Map.of("path", name, "size", Files.size(table.resolve(name)), "dataChange", true)));
      }
      Files.writeString(
          Files.createDirectory(table.resolve(DeltaLog.FOLDER)).resolve("0".repeat(20) + ".json"),
          log);
      InPlace.of(divvy, table.toString()).rebalance();
      Vacuum.of(table.toString()).olderThan(Duration.ZERO).force(true).run();
    }
  }
}
