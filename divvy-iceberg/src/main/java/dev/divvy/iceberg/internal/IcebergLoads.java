package dev.divvy.iceberg.internal;

import dev.divvy.internal.io.Location;
import dev.divvy.table.internal.snapshot.LoadState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Finds the {@link LoadState} that a table names, and the one that holds after a rollback. */
final class IcebergLoads {
  /**
   * Holds the id of a {@link LoadState}: in a snapshot's summary, which follows a rollback, and in
   * a property of the table, which outlasts the snapshot.
   */
  static final String STATE = "divvy.load";

  private IcebergLoads() {}

  static long lastOf(TableMetadata table) {
    return idOf(table.properties().get(STATE));
  }

  private static long idOf(@Nullable String text) {
    return text != null && text.matches("\\d{1,19}") ? Long.parseUnsignedLong(text) : 0;
  }

  /**
   * The newest that an ancestor of the current snapshot names. If those have expired, it is the
   * newest that came before all ancestors that are left.
   */
  static Optional<LoadState> inEffect(TableMetadata table, Location root, LoadState last) {
    Snapshot current = table.currentSnapshot();
    Snapshot oldest = null;
    for (Snapshot ancestor :
        current == null
            ? List.<Snapshot>of()
            : SnapshotUtil.ancestorsOf(current.snapshotId(), table::snapshot)) {
      if (stateOf(ancestor) != 0) {
        return stateOf(ancestor) == last.id()
            ? Optional.of(last)
            : LoadState.read(root, stateOf(ancestor));
      }
      oldest = ancestor;
    }
    if (oldest == null) {
      return Optional.of(LoadState.NONE);
    }
    // Version 1 has no sequence numbers.
    long limit = oldest.sequenceNumber() == 0 ? Long.MAX_VALUE : oldest.sequenceNumber();
    Snapshot first = oldest;
    Set<Long> undone =
        table.snapshots().stream()
            .filter(snapshot -> stateOf(snapshot) != 0 && isForkedFrom(table, snapshot, first))
            .map(IcebergLoads::stateOf)
            .collect(Collectors.toSet());
    return last.newestThat(root, state -> state.after() < limit && !undone.contains(state.id()));
  }

  /**
   * Whether a snapshot that is no known ancestor lies on another line than the oldest that is. One
   * that only a tag keeps may just be earlier on the same line.
   */
  private static boolean isForkedFrom(TableMetadata table, Snapshot snapshot, Snapshot oldest) {
    for (Snapshot step : SnapshotUtil.ancestorsOf(snapshot.snapshotId(), table::snapshot)) {
      if (step.snapshotId() == oldest.snapshotId()
          || (oldest.parentId() != null && oldest.parentId().equals(step.parentId()))) {
        return true;
      }
    }
    return snapshot.sequenceNumber() > oldest.sequenceNumber();
  }

  static long stateOf(Snapshot snapshot) {
    return snapshot.summary() == null ? 0 : idOf(snapshot.summary().get(STATE));
  }
}
