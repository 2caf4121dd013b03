package dev.divvy.table.internal.inspect;

import dev.divvy.table.internal.scan.FileSummary;
import java.util.List;

/**
 * How much some files hold, and in how many pieces.
 *
 * @param folders the partition folders, or 1 where there are none
 * @param rowGroups 0 for a format that has none
 */
record Extent(long rows, long bytes, long folders, long rowGroups) {
  static Extent of(List<FileSummary> files, long rowGroups) {
    return new Extent(
        files.stream().mapToLong(FileSummary::rows).sum(),
        files.stream().mapToLong(file -> file.bytes().orElse(0)).sum(),
        Math.max(
            1,
            files.stream()
                .map(file -> FileSummary.partitionFolder(file.path()))
                .distinct()
                .count()),
        rowGroups);
  }

  /** The same without partition folders. */
  Extent flattened() {
    return new Extent(rows, bytes, 1, rowGroups);
  }

  long rowsOfARowGroup() {
    return rows / Math.max(1, rowGroups);
  }

  /** The rows of a row group, if the average folder is to have so many of them. */
  long rowsToMake(long rowGroupsOfAFolder) {
    long all = folders * rowGroupsOfAFolder;
    return Math.max(1, (rows + all - 1) / all);
  }
}
