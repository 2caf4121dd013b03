package dev.divvy.arrow.internal;

import org.jspecify.annotations.Nullable;

/**
 * The slots of one array that is being written.
 *
 * @param defs the definition level that each reaches, or null if all reach a value
 */
@SuppressWarnings("ArrayRecordComponent")
record Slots(int count, byte @Nullable [] defs) {
  /** The level of a slot that only fills a list of a fixed size which is null. */
  static final byte FILLER = -1;

  /** Whether a slot is not null, in a field with this level. */
  boolean reaches(int slot, int def) {
    return defs == null || defs[slot] >= def;
  }
}
