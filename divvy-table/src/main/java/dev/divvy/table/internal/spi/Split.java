package dev.divvy.table.internal.spi;

import java.io.Serializable;

/**
 * The records of one file that a task reads: all, or those that start in a section of its text.
 *
 * @param from the first byte of a record, or 0 for the first record
 * @param lines how many lie between the file's first record and this section's
 * @param loadedBytes as {@link DataFile#loadedBytes}. A file that has any is not divided.
 */
public record Split(int file, long from, long to, long lines, long loadedBytes)
    implements Serializable {
  public Split(int file, long from, long to, long lines) {
    this(file, from, to, lines, 0);
  }

  /** The records of a file that follow some of its bytes. */
  public static Split after(int file, long loadedBytes) {
    return new Split(file, 0, Long.MAX_VALUE, 0, loadedBytes);
  }

  public static Split whole(int file) {
    return new Split(file, 0, Long.MAX_VALUE, 0);
  }
}
