package dev.divvy.table.option;

/** Which files an append loads. */
public enum Append {
  /** Those that the dataset has not loaded yet, and the new records of those that have grown. */
  NEW,
  /** All, so that the rows of a file that was loaded before are there twice. */
  ALL
}
