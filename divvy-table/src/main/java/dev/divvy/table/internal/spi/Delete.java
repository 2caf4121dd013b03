package dev.divvy.table.internal.spi;

import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.io.Location;
import java.io.Serializable;
import java.util.List;

/** Says which rows of a data file no longer belong to its table. */
public sealed interface Delete extends Serializable {
  /** A deletion vector in a file, where its length precedes it and its checksum follows. */
  record StoredVector(Location file, long offset, long rows) implements Delete {}

  /** A deletion vector that the table's log holds, in Base64. */
  record InlineVector(String bytes, long rows) implements Delete {}

  /** A file with the columns {@code file_path} and {@code pos}, and what it calls the data file. */
  record Positions(InputFile file, String dataFile) implements Delete {}

  /**
   * A file of values. A row is deleted if it equals one of its rows in some fields.
   *
   * @param paths the names that lead to each of those
   */
  record Equality(InputFile file, List<List<String>> paths) implements Delete {}
}
