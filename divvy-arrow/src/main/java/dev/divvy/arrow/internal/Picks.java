package dev.divvy.arrow.internal;

import org.jspecify.annotations.Nullable;

/**
 * Some slots of an array, in the order in which they are wanted.
 *
 * @param from the first slot of a range that has them all
 * @param span the slots of that range
 * @param places of each in the range, or null if all of it is wanted in order. It may be longer
 *     than the count.
 */
@SuppressWarnings("ArrayRecordComponent")
record Picks(long from, int span, int count, int @Nullable [] places) {
  static Picks range(long from, int count) {
    return new Picks(from, count, count, null);
  }

  int place(int pick) {
    return places == null ? pick : places[pick];
  }

  /** The index of the range's first slot among {@link ArrowArray#bits}. */
  int firstBit() {
    return (int) (from & 7);
  }
}
