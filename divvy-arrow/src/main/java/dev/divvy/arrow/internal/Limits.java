package dev.divvy.arrow.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.text.Amounts;

/** How much of a file may be in memory as one piece. */
final class Limits {
  /** The most bytes of a row, a dictionary or a message's metadata. */
  static final long MAX_BYTES = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** What a message says of more. */
  static final String PAST_LIMIT =
      "more than the limit of "
          + Amounts.bytes(MAX_BYTES)
          + " (an eighth of the heap, up to 512 MB)";

  private Limits() {}

  /** Takes a subject for the message, such as "a row". */
  static int require(long bytes, String what) {
    if (bytes > MAX_BYTES) {
      throw new BadInputException(
          what + " takes " + PAST_LIMIT + "; raise the heap, unless the file is damaged");
    }
    return (int) bytes;
  }
}
