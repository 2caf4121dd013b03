package dev.divvy.spark;

import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * A part of a plan on its way to the executors. It may list a great many files, so it is not
 * unpacked for every task. But each thread has its own copy: as in Spark, tasks that run at once
 * never share a user's function.
 */
final class Shipped<V> implements Serializable {
  private static final ThreadLocal<Map<UUID, SoftReference<Object>>> UNPACKED =
      ThreadLocal.withInitial(HashMap::new);

  private final UUID id = UUID.randomUUID();
  private final byte[] bytes;

  Shipped(V value) {
    this.bytes = Shipping.write(value);
  }

  @SuppressWarnings("unchecked") // An id belongs to one value.
  V get() {
    Map<UUID, SoftReference<Object>> unpacked = UNPACKED.get();
    SoftReference<Object> known = unpacked.get(id);
    Object value = known == null ? null : known.get();
    if (value == null) {
      value = Shipping.read(bytes);
      unpacked.values().removeIf(other -> other.refersTo(null));
      unpacked.put(id, new SoftReference<>(value));
    }
    return (V) value;
  }
}
