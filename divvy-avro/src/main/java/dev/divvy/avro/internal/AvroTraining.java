package dev.divvy.avro.internal;

import dev.divvy.Divvy;
import dev.divvy.internal.bridge.Training;
import dev.divvy.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes Avro, joins it and converts it. */
public final class AvroTraining implements Training {
  /** For {@link java.util.ServiceLoader}. */
  public AvroTraining() {}

  @Override
  public void run(Path folder) throws IOException {
    Path rows =
        Files.writeString(
            folder.resolve("rows.jsonl"),
            "{\"id\":1,\"at\":{\"price\":0.5},\"tags\":[\"a\"]}\n".repeat(2));
    String parts = folder.resolve("parts").toString();
    try (Divvy divvy = Divvy.local()) {
      Table.read(divvy, rows.toString()).rebalance(2).write().save(parts, "avro");
      for (String name : List.of("all.avro", "all.parquet")) {
        Table.read(divvy, parts).coalesce(1).write().save(folder.resolve(name).toString());
      }
    }
  }
}
