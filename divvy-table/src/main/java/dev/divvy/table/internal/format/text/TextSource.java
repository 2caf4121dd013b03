package dev.divvy.table.internal.format.text;

/**
 * A text that several threads read by position. One task owns it. The others may ask only for bytes
 * that the owner has had loaded, and has not released.
 */
interface TextSource {
  /** Has the text loaded up to a position. What goes wrong is thrown by {@link #sizeUpTo}. */
  default void load(long position) {}

  /** Whether the text, as far as it is loaded, is known to end at a position or before it. */
  boolean endsBy(long position);

  /** The text's size, or the position if that is less. */
  long sizeUpTo(long position);

  /** Fills the start of an array from a position. */
  void read(long position, byte[] into, int length);

  /** Says that the bytes before a position are no longer needed. */
  default void release(long position) {}

  /** Where in its file a position lies, or -1 if it cannot be read from there again. */
  long offsetOf(long position);
}
