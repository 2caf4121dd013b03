package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.InputFile;
import java.util.List;
import java.util.Map;

/**
 * A file of a table.
 *
 * @param partition the values that all its rows have in the partition columns
 * @param fills by the name of their column
 * @param loadedBytes how much of a text file an earlier append has taken, and so is passed over
 */
public record DataFile(
    InputFile file,
    PartitionValues partition,
    List<Delete> deletes,
    Map<String, ImplicitValue> fills,
    long loadedBytes) {
  public DataFile(
      InputFile file,
      PartitionValues partition,
      List<Delete> deletes,
      Map<String, ImplicitValue> fills) {
    this(file, partition, deletes, fills, 0);
  }

  public DataFile(InputFile file, PartitionValues partition) {
    this(file, partition, List.of(), Map.of());
  }

  /** The same file, from where an earlier append has left off. */
  public DataFile after(long bytes) {
    return new DataFile(file, partition, deletes, fills, bytes);
  }
}
