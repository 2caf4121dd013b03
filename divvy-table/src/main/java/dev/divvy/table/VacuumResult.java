package dev.divvy.table;

import dev.divvy.report.Finding;
import dev.divvy.table.internal.vacuum.Sweep;
import java.time.Duration;
import java.util.List;

/**
 * What a {@link Vacuum} has done or, after a dry run, would do.
 *
 * @param olderThan the time for which versions were kept
 * @param expiredSnapshots of an Iceberg table. A Delta table's versions stay in its log.
 * @param deleted the paths of the files, in order
 * @param findings about the files that were kept in doubt
 */
public record VacuumResult(
    Duration olderThan,
    int expiredSnapshots,
    List<String> deleted,
    long deletedBytes,
    List<Finding> findings) {
  static VacuumResult of(Sweep.Result done) {
    return new VacuumResult(
        done.olderThan(),
        done.snapshots(),
        List.copyOf(done.deleted().keySet()),
        done.deleted().values().stream().mapToLong(Long::longValue).sum(),
        done.findings());
  }
}
