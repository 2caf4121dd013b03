package dev.divvy.table.internal.format.parquet;

import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;

/**
 * Decides how large the dictionary of one new chunk may grow. The usual limit is 1 MB. It is raised
 * for values that repeated in the input, and for long values while it saves three quarters of them.
 */
final class DictionaryLimit {
  static final int USUAL_BYTES = 1 << 20;

  /** The values lie in an array that doubles. This keeps it at 32 MB, with the last few of them. */
  private static final int RAISED_BYTES = 30 << 20;

  /** Of the categories that the dictionary starts with. They do not count against the limit. */
  private final int categoryBytes;

  private boolean expectsRepeats;
  private boolean mayBeRaised = true;

  /** What the long values that came as ids would take if each were written out. */
  private long repeatedBytes;

  DictionaryLimit(int categoryBytes) {
    this.categoryBytes = categoryBytes;
  }

  /** Whether these values could raise the limit. */
  static boolean isRaisedBy(Vector vector) {
    return vector.values.mayRepeat() || vector.standsForLongValues();
  }

  /** Takes values that are about to go into the chunk. */
  void observe(Vector vector) {
    expectsRepeats |= vector.values.mayRepeat();
    repeatedBytes += vector.standsForLongValues() ? vector.plainBytes() : 0;
  }

  /** Goes back to the usual limit for good. */
  void lower() {
    mayBeRaised = false;
  }

  /** Whether a dictionary should be started without a trial. */
  boolean expectsRepeats() {
    return expectsRepeats;
  }

  /** Whether the first page had too few of the values to show that their dictionary pays. */
  boolean isTooEarlyToJudge(ValueList known) {
    return expectsRepeats && known.bytes() > 2 * USUAL_BYTES;
  }

  boolean isPassedBy(ValueList known) {
    long raised = expectsRepeats ? RAISED_BYTES : Math.min(RAISED_BYTES, repeatedBytes / 4);
    return known.bytes() - categoryBytes > Math.max(USUAL_BYTES, mayBeRaised ? raised : 0);
  }

  /** Whether a dictionary is larger than the usual limit would have let it become. */
  boolean wasRaisedFor(ValueList known) {
    return known.bytes() - categoryBytes > USUAL_BYTES * 5 / 4;
  }
}
