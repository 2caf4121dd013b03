package dev.divvy.layout;

import java.util.Locale;

/** The ways to change partitions, cheapest first. */
public enum Strategy {
  /** The partitions stay as they are. */
  KEEP,
  /** Whole neighbours are joined. */
  MERGE,
  /** Partitions are also split at row boundaries. */
  CUT,
  /** Every row is sent to a partition of its own choosing. */
  SHUFFLE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
