package dev.divvy.table.internal.spi;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The values that a table's metadata gives to one column of one file. */
public sealed interface ImplicitValue extends Serializable {
  /** One value for all rows, if the file lacks the column. */
  record Default(Object value) implements ImplicitValue {}

  /** The value of the file's partition, unless the file has the column under its field id. */
  record OfPartition(@Nullable Object value) implements ImplicitValue {}

  /**
   * For each row that has no value, a number that goes up by a step with its position in the file.
   */
  record Inherited(long first, long step) implements ImplicitValue {}
}
