package dev.divvy.internal.io;

/**
 * What lies at a path.
 *
 * @param modified in nanoseconds since the epoch
 */
public record FileStatus(Location location, Kind kind, long size, long modified) {
  /** A pipe or a device is a stream. */
  public enum Kind {
    FILE,
    FOLDER,
    LINK,
    STREAM
  }

  /** In milliseconds. An object store knows only whole seconds, and has a tag in the fraction. */
  public long modifiedMillis() {
    return location.io() instanceof ObjectStore
        ? modified / 1_000_000_000 * 1000
        : modified / 1_000_000;
  }

  public boolean isFolder() {
    return kind == Kind.FOLDER;
  }
}
