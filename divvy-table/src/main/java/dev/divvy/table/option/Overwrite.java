package dev.divvy.table.option;

/** What to do about an output that exists. No choice deletes anything but a dataset's files. */
public enum Overwrite {
  /** Refuse. */
  NEVER,
  /** Replace it, unless it has key folders that the new data lacks. */
  SAME_KEYS,
  /** Replace it, and drop key folders that the new data lacks. */
  ALL,
  /** Replace the key folders that the new data has, and keep the others. */
  PARTITIONS
}
