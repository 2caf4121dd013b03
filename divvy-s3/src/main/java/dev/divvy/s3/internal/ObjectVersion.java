package dev.divvy.s3.internal;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Makes one number of an object's time and tag, which serves as its time of modification. */
final class ObjectVersion {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private ObjectVersion() {}

  /**
   * Times have whole seconds, so the content's tag takes the place of the fraction, and tells two
   * writes in one second apart.
   */
  static long of(Instant modified, @Nullable String tag) {
    return modified.getEpochSecond() * NANOS_PER_SECOND
        + Math.floorMod(String.valueOf(tag).replace("\"", "").hashCode(), NANOS_PER_SECOND);
  }

  /** A listing and a read may round the time differently. */
  static boolean isSameTag(long version, long other) {
    return (version - other) % NANOS_PER_SECOND == 0;
  }
}
