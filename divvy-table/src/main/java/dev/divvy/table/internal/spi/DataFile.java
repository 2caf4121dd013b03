package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.InputFile;
import java.util.List;
import java.util.Map;

/**
 * A file of a table.
 *
 * @param partition the values that all its rows have in the partition columns
 * @param fills by the name of their column
 */
public record DataFile(
    InputFile file,
    PartitionValues partition,
    List<Delete> deletes,
    Map<String, ImplicitValue> fills) {
  public DataFile(InputFile file, PartitionValues partition) {
    this(file, partition, List.of(), Map.of());
  }
}
