package dev.divvy.delta.internal;

import dev.divvy.table.internal.spi.ImplicitValue;
import dev.divvy.table.internal.spi.TableField;
import dev.divvy.table.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives each row an id and the version that last changed it. Both follow from a row's place in its
 * file, so a row that moves has to take them along in two hidden columns.
 */
record RowTracking(String idColumn, String versionColumn) {
  static final String DOMAIN = "delta.rowTracking";

  /** Whether each new file has to be given a range of fresh ids, even if no row keeps its own. */
  static boolean assignsIds(DeltaLog log) {
    return log.protocol().has("rowTracking")
        && !log.metadata().properties().is("delta.rowTrackingSuspended");
  }

  static Optional<RowTracking> of(DeltaLog log) {
    Struct properties = log.metadata().properties();
    return assignsIds(log) && properties.is("delta.enableRowTracking")
        ? Optional.of(
            new RowTracking(
                properties.text("delta.rowTracking.materializedRowIdColumnName"),
                properties.text("delta.rowTracking.materializedRowCommitVersionColumnName")))
        : Optional.empty();
  }

  List<TableField> columns() {
    return List.of(TableField.of(idColumn, Type.LONG), TableField.of(versionColumn, Type.LONG));
  }

  Map<String, ImplicitValue> fillsOf(AddFile file) {
    if (file.baseRowId() == null || file.rowCommitVersion() == null) {
      throw new Struct.MalformedException(file.path() + " has no row ids");
    }
    return Map.of(
        idColumn,
        new ImplicitValue.Inherited(file.baseRowId(), 1),
        versionColumn,
        new ImplicitValue.Inherited(file.rowCommitVersion(), 0));
  }
}
