package dev.divvy.table.option;

/** What to do about an output that exists. No choice deletes anything but a dataset's files. */
public enum Overwrite {
  /** Refuse. */
  NEVER,
  /** Replace it, unless it has partition folders that the new data lacks. */
  SAME_KEYS,
  /** Replace it, and drop partition folders that the new data lacks. */
  ALL,
  /** Replace the partition folders that the new data has, and keep the others. */
  PARTITIONS
}
