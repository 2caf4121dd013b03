package dev.divvy.table.internal.vector;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** Finds a key that a map has twice. Parquet and Arrow can hold that, and JSON and Avro cannot. */
public final class MapKeys {
  /** Up to so many keys are compared pair by pair. */
  private static final int FEW_KEYS = 16;

  private MapKeys() {}

  /** Whether two of some keys are equal. */
  public static boolean repeat(Vector keys, int from, int to) {
    ValueList values = keys.values;
    Set<ByteBuffer> seen = to - from > FEW_KEYS ? new HashSet<>() : null;
    for (int key = from; key < to; key++) {
      int start = values.start(keys.slot(key));
      int end = values.end(keys.slot(key));
      if (seen != null && !seen.add(ByteBuffer.wrap(values.data, start, end - start))) {
        return true;
      }
      for (int other = from; seen == null && other < key; other++) {
        int slot = keys.slot(other);
        if (Arrays.equals(
            values.data, start, end, values.data, values.start(slot), values.end(slot))) {
          return true;
        }
      }
    }
    return false;
  }
}
