package dev.divvy.table.internal.scan;

import java.util.OptionalLong;

/**
 * A file that was read or written.
 *
 * @param bytes on disk, if that is known
 */
public record FileSummary(String path, long rows, OptionalLong bytes) {
  /** The folder that a path lies in, with a closing slash, or else "". */
  public static String folder(String path) {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }

  /** The partition folder that a path lies in, with a closing slash, or else "". */
  public static String partitionFolder(String path) {
    int key = path.lastIndexOf('=', path.lastIndexOf('/'));
    return key < 0 ? "" : path.substring(0, path.indexOf('/', key) + 1);
  }
}
