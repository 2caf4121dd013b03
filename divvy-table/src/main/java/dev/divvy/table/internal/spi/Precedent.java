package dev.divvy.table.internal.spi;

import dev.divvy.table.internal.vector.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a write makes its files like those that a dataset has.
 *
 * @param folder one that the dataset has
 * @param recorded what the dataset says of those
 * @param keepsKeys whether the old files hold the keys' columns too
 * @param files reads some old files, whose dialect or footer the new ones get
 * @param fields of the new files, if their format has types; or else none
 * @param table what the dataset declares, if it has a log
 */
public record Precedent(
    PartitionValues folder,
    PartitionSpec recorded,
    boolean keepsKeys,
    FormatReader files,
    List<Field> fields,
    @Nullable TableDefinition table) {
  /** The names of the keys. */
  public List<String> keys() {
    return folder.columns();
  }

  /** Whether a key may be an empty string, for which no plain folder can stand. */
  public boolean takesEmptyKeys() {
    return table != null && table.hasHiddenKeys();
  }
}
