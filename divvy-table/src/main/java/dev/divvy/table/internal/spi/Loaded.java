package dev.divvy.table.internal.spi;

import java.util.Comparator;

/**
 * One thing that a dataset has loaded: a file with some content, or a batch.
 *
 * @param name a file's real path, or a batch's id
 * @param modified in nanoseconds since the epoch
 * @param checksum of all its bytes
 * @param seen when it was recorded, in milliseconds since the epoch. Of one path, a later entry has
 *     a later time.
 */
public record Loaded(Kind kind, String name, long size, long modified, long checksum, long seen) {
  /** Entries that this takes for equal are about the same thing, and the later one counts. */
  static final Comparator<Loaded> ORDER =
      Comparator.<Loaded, Boolean>comparing(entry -> entry.kind == Kind.BATCH)
          .thenComparing(Loaded::name)
          .thenComparingLong(Loaded::size)
          .thenComparingLong(Loaded::checksum);

  /** Their order is part of the stored format. */
  public enum Kind {
    FILE,
    /** A file that has since been found at another path. */
    MOVED,
    BATCH
  }

  public static Loaded batch(String id) {
    return new Loaded(Kind.BATCH, id, 0, 0, 0, System.currentTimeMillis());
  }

  /** The same entry, once its file has been found elsewhere. */
  public Loaded moved() {
    return new Loaded(Kind.MOVED, name, size, modified, checksum, seen);
  }
}
